//! A tree, with a crown of icospheres.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;
use fastrand::Rng;

use super::{between, pick, polar};
use crate::scene::{kit::Kit, paint::rgb};

const LEAVES: [u32; 4] = [0x4f8a3f, 0x6aa048, 0x3d7548, 0x86ad4c];
const BLOSSOM: [u32; 2] = [0xf2b6c6, 0xf7d6dc];
const CROWN: Shape = Shape::Sphere { base: Polyhedron::Icosahedron, subdivisions: 1, flat: true };

pub fn spawn(kit: &mut Kit, at: Vec3, scale: f32, in_blossom: bool, rng: &mut Rng) {
    let turn = Quat::from_rotation_y(rng.f32() * TAU);
    let tree = kit.root(Transform { translation: at, rotation: turn, scale: Vec3::splat(scale) });
    kit.block(tree, Vec3::Y * 1.5, vec3(0.45, 3.0, 0.45), rgb(0x6b4a34));
    let leaves = pick(rng, if in_blossom { &BLOSSOM } else { &LEAVES });
    let size = vec3(2.1, between(rng, 1.9, 2.8), 2.1);
    kit.add(tree, CROWN, Transform::from_xyz(0.0, 2.2 + size.y, 0.0).with_scale(size), leaves);
    for angle in [0.0, 2.4] {
        let place = Transform::from_translation(polar(1.4, angle).with_y(between(rng, 3.0, 3.9)));
        kit.add(tree, CROWN, place.with_scale(Vec3::splat(between(rng, 1.0, 1.4))), leaves);
    }
}
