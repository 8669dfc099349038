//! Skinned figures that walk about, as a function of play time.

use std::f32::consts::TAU;

use bevy::{
    mesh::{
        VertexAttributeValues::Uint16x4,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    prelude::*,
};
use bevy_lamplighter::prelude::*;
use fastrand::Rng;

use crate::scene::{Circuit, InScene};

/// Each hangs from its joint: its parent, the joint's x and y, its length and radius, and its swing.
const LIMBS: [(Option<usize>, f32, f32, f32, f32, f32); 10] = [
    (None, 0.0, 1.52, 0.64, 0.16, 0.0),
    (None, 0.0, 1.8, 0.27, 0.11, 0.0),
    (None, -0.1, 0.98, 0.52, 0.08, 0.45),
    (None, 0.1, 0.98, 0.52, 0.08, -0.45),
    (Some(2), -0.1, 0.52, 0.52, 0.06, 0.2),
    (Some(3), 0.1, 0.52, 0.52, 0.06, -0.2),
    (None, -0.23, 1.48, 0.34, 0.05, -0.4),
    (None, 0.23, 1.48, 0.34, 0.05, 0.4),
    (Some(6), -0.23, 1.17, 0.34, 0.04, -0.2),
    (Some(7), 0.23, 1.17, 0.34, 0.04, 0.2),
];

#[derive(Component)]
pub struct Swing {
    radians: f32,
    phase: f32,
}

pub fn swing(mut joints: Query<(&Swing, &mut Transform)>, clock: Res<WorldClock>) {
    for (swing, mut joint) in &mut joints {
        let turn = (clock.play_time().as_secs_f32() + swing.phase) * TAU;
        joint.rotation = Quat::from_rotation_x(swing.radians * turn.sin());
    }
}

fn skin() -> Mesh {
    let limbs = (0..).zip(LIMBS).map(|(joint, (_, x, y, length, radius, _))| {
        let capsule =
            Capsule3d::new(radius, length - 2.0 * radius).mesh().longitudes(12).latitudes(8);
        let mesh = capsule.build().translated_by(vec3(x, y - length / 2.0, 0.0));
        let count = mesh.count_vertices();
        mesh.with_inserted_attribute(
            Mesh::ATTRIBUTE_JOINT_INDEX,
            Uint16x4(vec![[joint, 0, 0, 0]; count]),
        )
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![Vec4::X; count])
    });
    let join = |mut all: Mesh, limb| all.merge(&limb).map(|()| all).expect("the limbs are alike");
    limbs.reduce(join).expect("there are limbs")
}

/// In the 40 m of street north of a point.
pub fn spawn(world: &mut World, count: usize, start: Vec3) {
    let joints = LIMBS.map(|(_, x, y, ..)| vec3(x, y, 0.0));
    let poses =
        SkinnedMeshInverseBindposes::from(joints.map(|it| Mat4::from_translation(-it)).to_vec());
    let (inverse_bindposes, mesh) = (world.add_asset(poses), Mesh3d(world.add_asset(skin())));
    let cloth = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::srgb(0.3, 0.45, 0.7)));
    let mut rng = Rng::with_seed(2);
    for _ in 0..count {
        let centre = start.with_y(0.0) + vec3(7.0 * rng.f32() - 4.5, 0.0, -7.0 - 33.0 * rng.f32());
        let (circuit, phase) =
            (Circuit { centre, ..Circuit::circle(2.0, 1.4, rng.f32()) }, rng.f32());
        let root =
            world.spawn((InScene, circuit, Transform::default(), Visibility::default())).id();
        let mut bones = Vec::new();
        for (at, (parent, .., radians)) in joints.into_iter().zip(LIMBS) {
            let (parent, origin) = parent.map_or((root, Vec3::ZERO), |it| (bones[it], joints[it]));
            let place = Transform::from_translation(at - origin);
            bones.push(world.spawn((Swing { radians, phase }, place, ChildOf(parent))).id());
        }
        let skinned = SkinnedMesh { inverse_bindposes: inverse_bindposes.clone(), joints: bones };
        world.spawn((mesh.clone(), cloth.clone(), skinned, ChildOf(root)));
    }
}
