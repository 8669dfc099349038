//! The ground floor of an inn, which can be walked into. Its door faces -Z.

use bevy::prelude::*;
use bevy_lamplighter::{lamp::kelvin, prelude::*};

use crate::scene::{
    kit::Kit,
    paint::{color, rgb},
};

const WALL: f32 = 0.25;
const PLASTER: Vec3 = rgb(0xf1e6d2);
const RED: Vec3 = rgb(0xb23a2a);
const OAK: Vec3 = rgb(0x8a5a3a);
const BOARDS: [Vec3; 2] = [rgb(0xc49a6c), rgb(0xb88d60)];
const SILL: f32 = 0.95;
const LINTEL: f32 = 2.6;

pub fn spawn(kit: &mut Kit, house: Entity, size: Vec3, outside: Vec3) {
    let half = size / 2.0;
    let mut block = |from: Vec3, to: Vec3, srgb| {
        _ = kit.block(house, from.midpoint(to), (to - from).abs(), srgb)
    };
    // The front, from left to right: each part's end, and the heights between which it is open.
    let (window, door, shut) = ((SILL, LINTEL), (0.0, LINTEL), (0.0, 0.0));
    let front = [
        (-3.1, shut),
        (-1.3, window),
        (-0.65, shut),
        (0.65, door),
        (1.3, shut),
        (3.1, window),
        (half.x, shut),
    ];
    let (near, far, mut left) = (-half.z, WALL - half.z, -half.x);
    for (right, (sill, lintel)) in front {
        for (low, high) in [(0.0, sill), (lintel, size.y)].into_iter().filter(|it| it.0 < it.1) {
            block(vec3(left, low, near), vec3(right, high, far), outside);
        }
        if sill > 0.0 {
            let middle = left.midpoint(right);
            block(
                vec3(middle - 0.03, sill, near + 0.08),
                vec3(middle + 0.03, lintel, near + 0.14),
                OAK,
            );
            block(vec3(left, 2.0, near + 0.085), vec3(right, 2.06, near + 0.135), OAK);
            block(
                vec3(left - 0.08, sill - 0.05, near - 0.08),
                vec3(right + 0.08, sill + 0.02, far + 0.08),
                OAK,
            );
        }
        left = right;
    }
    block(vec3(-half.x, 0.0, far), vec3(WALL - half.x, size.y, half.z), outside);
    block(vec3(half.x - WALL, 0.0, far), vec3(half.x, size.y, half.z), outside);
    let inner = half - WALL;
    block(vec3(-inner.x, 0.0, inner.z), vec3(inner.x, size.y, half.z), outside);
    block(vec3(inner.x - 0.02, 0.0, far), vec3(inner.x, size.y, inner.z), RED);
    block(vec3(-inner.x, size.y - 0.2, far), vec3(inner.x, size.y, inner.z), PLASTER);
    for board in 0..14 {
        let [left, right] = [board, board + 1].map(|it| inner.x * (it as f32 / 7.0 - 1.0));
        block(vec3(left, 0.0, far), vec3(right, 0.04, inner.z), BOARDS[board % 2]);
    }
    for z in [-2.0, 0.0, 2.0] {
        block(vec3(-inner.x, size.y - 0.4, z - 0.1), vec3(inner.x, size.y - 0.2, z + 0.1), OAK);
    }
    // The counter.
    block(vec3(-inner.x, 0.0, 2.1), vec3(0.4, 1.0, 2.7), rgb(0x3f6b4a));
    block(vec3(-inner.x, 1.0, 2.0), vec3(0.5, 1.07, 2.8), OAK);

    let tables = [vec3(2.2, 0.0, -2.2), vec3(2.2, 0.0, 1.0), vec3(-2.2, 0.0, -1.4)];
    for table in tables {
        furnish(kit, house, table);
    }
    for under in [tables[1], tables[2], vec3(-1.4, 0.0, 2.4)] {
        hang_lamp(kit, house, under.with_y(2.3), size.y);
    }
}

/// A table with two stools.
fn furnish(kit: &mut Kit, house: Entity, at: Vec3) {
    for (aside, width, height) in [(0.0, 1.1, 0.76), (-0.95, 0.38, 0.46), (0.95, 0.38, 0.46)] {
        let foot = at + Vec3::Z * aside;
        kit.block(house, foot + Vec3::Y * height, vec3(width, 0.06, width), OAK);
        for corner in
            [vec3(1.0, 0.0, 1.0), vec3(1.0, 0.0, -1.0)].into_iter().flat_map(|it| [it, -it])
        {
            let middle = foot + corner * (width / 2.0 - 0.07) + Vec3::Y * height / 2.0;
            kit.block(house, middle, vec3(0.06, height, 0.06), OAK);
        }
    }
}

fn hang_lamp(kit: &mut Kit, house: Entity, at: Vec3, ceiling: f32) {
    kit.block(
        house,
        at.with_y(at.y.midpoint(ceiling)),
        vec3(0.015, ceiling - at.y, 0.015),
        rgb(0x2a2a30),
    );
    let glow = kit.material(LampMaterial {
        emissive: kelvin(2700.0).to_linear() * 6.0,
        ..color(PLASTER).into()
    });
    let place = Transform::from_translation(at).with_scale(Vec3::splat(0.07));
    let lamp = Lamp::new(500.0, 9.0).with_kelvin(2900.0).with_radius(0.07).with_halo(false);
    kit.add(house, Shape::icosphere(2), place, PLASTER).insert((glow, lamp, Switch::below(0.1)));
}
