//! The features that Bevy has only with cargo features of their own, or on a newer adapter than
//! Mesa 22. `make test-extras` runs these.

use bevy::{
    light::ClusteredDecal,
    pbr::{
        PreparedMaterial, RenderMaterialInstances,
        experimental::meshlet::{MeshletMesh, MeshletMesh3d, MeshletPlugin},
    },
    prelude::*,
    render::{RenderApp, erased_render_asset::ErasedRenderAssets},
};
use bevy_lamplighter::prelude::*;

use crate::{
    bevy_features::{Set, ball, both, check},
    support::*,
};

#[test]
fn rect_lights() {
    check("rect-lights", both(|_| {}), |set| {
        let light = RectLight { intensity: 200_000.0, width: 2.0, height: 1.0, ..default() };
        set.spawn((light, Transform::from_xyz(-3.0, 3.0, 2.0).looking_at(Vec3::Y, Vec3::Y)));
    });
}

#[test]
fn a_reflection_probe() {
    check("reflection-probe", both(|_| {}), |set| {
        let map = set.environment_map();
        set.spawn((LightProbe::default(), map, Transform::from_scale(Vec3::splat(6.0))));
    });
}

#[test]
fn anisotropy() {
    check("anisotropy", both(|_| {}), |set| {
        set.studio.edit(set.ball, |it| (it.anisotropy_strength, it.metallic) = (0.8, 1.0));
    });
}

#[test]
fn clustered_decals() {
    check("clustered-decals", both(|_| {}), |set| {
        let base_color_texture = Some(set.chequers([[0, 255, 0, 255], [0, 0, 255, 255]]));
        let place = Transform::from_scale(Vec3::splat(5.0)).looking_to(Vec3::NEG_Y, Vec3::Z);
        set.spawn((ClusteredDecal { base_color_texture, ..default() }, place));
    });
}

fn with_meshlets(app: &mut App) {
    app.add_plugins(MeshletPlugin { cluster_buffer_slots: 1 << 12 });
}

fn meshlet_ball(set: &mut Set) {
    let mut mesh = ball().scaled_by(Vec3::splat(1.3));
    mesh.remove_attribute(Mesh::ATTRIBUTE_TANGENT);
    let meshlets = set.world_mut().add_asset(MeshletMesh::from_mesh(&mesh, 4).unwrap());
    let paint = set.material(StandardMaterial::from(Color::srgb(0.3, 0.8, 0.4)));
    set.on_ball().despawn();
    set.ball = set.spawn((MeshletMesh3d(meshlets), paint, Transform::from_xyz(0.0, 2.0, 0.0)));
}

fn meshlet_sets() -> [Set; 2] {
    both(with_meshlets).map(|mut set| {
        set.camera().insert(Msaa::Off);
        set
    })
}

/// Bevy 0.20.1 cannot draw them in a prepass or deferred: it binds their material to the wrong group.
#[test]
fn forward_meshlets() {
    check("forward-meshlets", meshlet_sets(), meshlet_ball);
}

#[test]
fn materials_stay_bindless_and_share_one_bind_group() {
    let mut studio = Studio::outdoors();
    for x in -10..10 {
        studio.block(Way::Standard, Vec3::X * 2.0 * x as f32, Vec3::ONE);
    }
    studio.lamp(Lamp::street(), vec3(0.0, 6.0, 3.0));
    studio.insert_resource(StandIns { budget: 0 });
    assert!(on_ground(&studio.picture(), 0.0, 0.0).x > 0.25);

    let render = studio.sub_app(RenderApp).world();
    let prepared = render.resource::<ErasedRenderAssets<PreparedMaterial>>();
    let ids = render.resource::<RenderMaterialInstances>().instances.values().map(|it| it.asset_id);
    let ids = ids.filter(|id| id.try_typed::<StandardMaterial>().is_ok());
    let materials: Vec<_> = ids.map(|id| prepared.get(id).unwrap()).collect();
    assert_eq!(materials.len(), 20);
    for material in &materials {
        assert!(
            material.properties.bindless && material.binding.group == materials[0].binding.group
        );
    }
}
