//! The shadows of things that move.

use bevy::{
    mesh::{
        VertexAttributeValues::Uint16x4,
        morph::{MeshMorphWeights, MorphAttributes},
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    prelude::*,
};
use bevy_lamplighter::prelude::*;
use image::RgbImage;

use crate::support::*;

fn thing(studio: &mut Studio, mesh: impl Into<Mesh>, more: impl Bundle) -> Entity {
    let mesh = Mesh3d(studio.world_mut().add_asset(mesh.into()));
    let paint = studio.material(StandardMaterial::default());
    studio.spawn((mesh, paint, more))
}

/// Keeps it stepping to and fro until the traced shadows have caught up, and then brings it to a place.
fn walk_to(studio: &mut Studio, thing: Entity, place: Transform) -> RgbImage {
    let mut steps = 0;
    let step = |world: &mut World| {
        steps += 1;
        world
            .entity_mut(thing)
            .insert(place.with_translation(place.translation + 0.1 * (1 + steps % 2) as f32));
        Ok(steps > 3)
    };
    studio.settle(step).unwrap();
    studio.entity(thing).insert(place);
    studio.next_picture()
}

/// The query must say the same.
fn is_lit(studio: &mut Studio, picture: &RgbImage, x: f32, z: f32) -> bool {
    let lux = ask(studio, move |lamps| lamps.light_on(vec3(x, 0.0, z), Dir3::Y).red);
    assert_eq!(lux > 0.0, on_ground(picture, x, z).x > 0.0, "at {x}, {z}");
    lux > 0.0
}

#[test]
fn a_van_casts_its_shadow_under_lamp_after_lamp_in_the_frame_that_it_moves() {
    for way in [Way::Standard, Way::LampMaterial] {
        let mut studio = Studio::dark();
        studio.floor(way);
        let posts = [-16.0, -8.0, 0.0, 8.0, 16.0];
        posts.iter().for_each(|&z| _ = studio.lamp(Lamp::new(9000.0, 7.9), vec3(0.0, 4.0, z)));
        let van = thing(&mut studio, Cuboid::new(1.0, 2.0, 2.0), ());
        walk_to(&mut studio, van, Transform::from_xyz(2.0, 1.0, -30.0));
        // No map can be traced in time.
        studio.set_budget(default());
        for z in posts {
            studio.entity(van).insert(Transform::from_xyz(2.0, 1.0, z));
            let picture = studio.next_picture();
            // The lamp is twice as high as the van, so the shadow ends twice as far out as the van does.
            assert!(
                on_ground(&picture, 4.5, z).x == 0.0 && on_ground(&picture, 5.25, z).x > 0.0,
                "{z}"
            );
            assert_eq!(
                posts.map(|at| on_ground(&picture, 4.0, at).x > 0.0),
                posts.map(|at| at != z)
            );
        }
    }
}

#[test]
fn a_shadow_is_alike_moving_and_at_rest_and_the_thing_does_not_shade_itself() {
    let mut bracket = Mesh::from(Cuboid::new(0.4, 2.4, 0.4));
    bracket
        .merge(&Mesh::from(Cuboid::new(0.4, 0.4, 2.4)).translated_by(vec3(0.0, 1.0, 1.4)))
        .unwrap();
    for mesh in [
        Cuboid::new(1.0, 2.0, 3.0).into(),
        Capsule3d::new(0.4, 1.2).into(),
        Sphere::new(0.9).into(),
        bracket,
    ] {
        let mut studio = Studio::dark();
        studio.floor(Way::Standard);
        studio.lamp(Lamp::new(4000.0, 18.0).with_radius(0.03), vec3(-3.0, 5.0, 0.0));
        studio.look(vec3(1.0, 7.0, 6.0), Vec3::X);
        let place = Transform::from_xyz(0.0, 1.2, 0.0).with_rotation(Quat::from_rotation_y(0.5));
        let thing = thing(&mut studio, mesh, place);
        let at_rest = studio.picture();
        let moving = walk_to(&mut studio, thing, place);
        studio.entity(thing).insert(NotLampBlocker);
        let differing = |other: &RgbImage| {
            at_rest.pixels().zip(other.pixels()).filter(|(a, b)| a[1].abs_diff(b[1]) > 40).count()
        };
        let (wrong, shadow) = (differing(&moving), differing(&studio.picture()));
        assert!(shadow > 150 && wrong < shadow / 5, "{wrong} of {shadow}");
    }
}

#[test]
fn a_skinned_arm_and_a_morphed_awning_cast_shadows_where_they_are_drawn() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    studio.lamp(Lamp::street(), Vec3::Y * 6.0);
    let arm = Mesh::from(Cuboid::new(3.0, 0.2, 1.0)).translated_by(vec3(2.5, 3.0, 0.0));
    let skin = arm
        .clone()
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, Uint16x4(vec![[1, 0, 0, 0]; 24]))
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![Vec4::X; 24]);
    let shoulder = Transform::from_xyz(0.0, 3.0, 0.0);
    let poses =
        SkinnedMeshInverseBindposes::from(vec![Mat4::IDENTITY, shoulder.to_matrix().inverse()]);
    let joints = vec![studio.spawn(Transform::default()), studio.spawn(shoulder)];
    let skinned = SkinnedMesh {
        inverse_bindposes: studio.world_mut().add_asset(poses),
        joints: joints.clone(),
    };
    let figure = thing(&mut studio, skin, skinned);
    let east_and_north = |studio: &mut Studio| {
        let picture = studio.picture();
        [(6.0, 0.0), (0.0, -6.0)].map(|(x, z)| is_lit(studio, &picture, x, z))
    };
    assert_eq!(east_and_north(&mut studio), [false, true]);
    studio.entity(joints[1]).insert(shoulder.with_rotation(Quat::from_rotation_y(1.57)));
    assert_eq!(east_and_north(&mut studio), [true, false]);
    studio.entity(figure).despawn();

    let shift = MorphAttributes { position: vec3(-5.0, 0.0, -6.0), ..default() };
    let awning = thing(
        &mut studio,
        arm.with_morph_targets(vec![shift; 24]),
        MeshMorphWeights::Value { weights: vec![0.0] },
    );
    assert_eq!(east_and_north(&mut studio), [false, true]);
    studio.entity(awning).insert(MeshMorphWeights::Value { weights: vec![0.5] });
    assert_eq!(east_and_north(&mut studio), [true, false]);
}

#[test]
fn a_body_neither_blacks_out_the_lamp_in_it_nor_hides_its_own_origin_from_a_query() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    let (place, lamp) = (Transform::from_xyz(0.0, 1.0, 0.0), Lamp::new(9000.0, 10.0));
    let bare = studio.spawn((lamp, place));
    let expected = on_ground(&studio.picture(), 4.0, 0.0).x;
    studio.entity(bare).despawn();
    let player = thing(&mut studio, Cuboid::new(1.8, 1.6, 4.0), (place, children![lamp]));
    assert_near(on_ground(&studio.picture(), 4.0, 0.0).x, expected, 0.03);
    assert_near(on_ground(&walk_to(&mut studio, player, place), 4.0, 0.0).x, expected, 0.03);

    let place = Transform::from_xyz(4.0, 1.0, 0.0);
    let thief = thing(&mut studio, Capsule3d::new(0.4, 1.2), place);
    for picture in [|studio: &mut Studio, _, _| studio.picture(), walk_to] {
        let picture = picture(&mut studio, thief, place);
        assert!(!is_lit(&mut studio, &picture, 6.0, 0.0));
        assert!(ask(&mut studio, move |lamps| lamps.light_at(place.translation).red) > 1.0);
    }
}

#[test]
fn a_lens_that_is_a_mesh_of_its_own_passes_its_headlight_moving_as_at_rest() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    let place = Transform::from_xyz(0.0, 0.8, 10.0);
    let car = studio.spawn((Lamp::headlight(), place));
    let expected = on_ground(&studio.picture(), 0.0, 2.0).x;
    assert!(expected > 0.05);
    // Its shadow would fade out if it were under four pixels wide.
    let lens = Cuboid::new(0.8, 0.8, 0.02);
    thing(&mut studio, lens, (Transform::from_xyz(0.0, 0.0, -0.1), ChildOf(car)));
    assert_near(on_ground(&studio.picture(), 0.0, 2.0).x, expected, 0.03);
    assert_near(on_ground(&walk_to(&mut studio, car, place), 0.0, 2.0).x, expected, 0.03);
}

#[test]
fn a_lift_that_is_one_mesh_holds_its_light_in_moving_as_at_rest() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    let mut mesh = Mesh::from(Cuboid::new(2.4, 2.6, 2.4));
    let inside = Mesh::from(Cuboid::new(2.2, 2.4, 2.2)).with_inverted_winding().unwrap();
    mesh.merge(&inside).unwrap();
    let (place, bulb) = (Transform::from_xyz(0.0, 1.5, 0.0), Transform::from_xyz(0.0, 1.18, 0.0));
    let lift = thing(&mut studio, mesh, (place, children![(Lamp::new(9000.0, 10.0), bulb)]));
    for picture in [|studio: &mut Studio, _, _| studio.picture(), walk_to] {
        let picture = picture(&mut studio, lift, place);
        for (x, z) in [(4.0, 0.0), (-3.0, -3.0), (0.5, 5.0)] {
            assert!(!is_lit(&mut studio, &picture, x, z), "at {x}, {z}");
        }
        assert!(ask(&mut studio, move |lamps| lamps.light_at(place.translation).red) > 1.0);
    }
}
