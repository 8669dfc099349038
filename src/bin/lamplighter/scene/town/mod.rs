//! A small round town: a square, two ring roads, and houses, trees and lamps between them.

mod ground;
mod house;
mod inn;
mod tree;

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;
use fastrand::Rng;

use super::{
    Circuit,
    kit::Kit,
    paint::{color, rgb},
};
use house::{House, Kind, Style};

const RADIUS: f32 = 62.0;
/// The radii of the two roads' centre lines.
const ROADS: [f32; 2] = [18.0, 43.0];
const HALF_ROAD: f32 = 3.2;
const PAVEMENT: f32 = 2.2;
/// Four lanes for walking lead out from the square, along the diagonals.
const HALF_LANE: f32 = 3.0;
const POND: Vec2 = vec2(53.0, 14.0);
const CAR_PAINTS: [u32; 6] = [0xc8402f, 0xf0c24b, 0x2f7f9e, 0xeee6d6, 0x4c8a5e, 0x394a73];

/// The point at `radius`, turned counter-clockwise from +X as seen from above.
fn polar(radius: f32, angle: f32) -> Vec3 {
    Quat::from_rotation_y(angle) * Vec3::X * radius
}

fn lane_angle(quarter: u32) -> f32 {
    FRAC_PI_2 * (quarter as f32 + 0.5)
}

fn between(rng: &mut Rng, least: f32, most: f32) -> f32 {
    least.lerp(most, rng.f32())
}

fn pick(rng: &mut Rng, colors: &[u32]) -> Vec3 {
    rgb(colors[rng.u32(..colors.len() as u32) as usize])
}

pub fn spawn(world: &mut World, seed: u64) {
    let (mut kit, mut rng) = (Kit::new(world), Rng::with_seed(seed));
    let houses = plan_houses(&mut rng);
    kit.island(RADIUS, 5.0, ground::texture());
    let style = Style::new(&mut kit);
    houses.iter().for_each(|house| house.spawn(&mut kit, &style, &mut rng));
    plant_trees(&mut kit, &houses, &mut rng);
    put_up_lamps(&mut kit);

    for (road, cars, speed) in [(ROADS[0], 2, 5.0), (ROADS[1], 4, 8.0)] {
        for (side, car) in
            [-1.0, 1.0].into_iter().flat_map(|side| (0..cars).map(move |car| (side, car)))
        {
            let start = (car as f32 + 0.6 * rng.f32()) / cars as f32;
            let switch = Switch::below(1f32.to_radians()).with_stagger(1200.0);
            let car = Car::new(color(pick(&mut rng, &CAR_PAINTS)));
            kit.root((
                car,
                switch,
                Circuit::circle(road + side * HALF_ROAD / 2.0, side * speed, start),
            ));
        }
    }
}

fn plan_houses(rng: &mut Rng) -> Vec<House> {
    let mut houses = Vec::new();
    for quarter in 0..4 {
        // The side nearest the first view is kept low, so that the square can be seen.
        let is_front = |angle: f32| (angle - lane_angle(3)).cos() > 0.5;
        for lot in 0..4 {
            let angle = lane_angle(quarter) + FRAC_PI_2 * (0.19 + 0.207 * lot as f32);
            let floors = if is_front(angle) { 2 } else { rng.u32(3..=4) };
            let mut house = House::new(
                polar(between(rng, 30.0, 31.0), angle),
                vec2(7.6, between(rng, 8.0, 9.5)),
                floors,
            );
            if (quarter, lot) == (1, 0) {
                house = House { size: Vec2::splat(6.4), floors: 6, kind: Kind::Tower, ..house };
            }
            if (quarter, lot) == (0, 1) {
                house.kind = Kind::Inn;
            }
            houses.push(house);
        }
        for lot in 0..6 {
            let angle =
                lane_angle(quarter) + FRAC_PI_2 * (lot as f32 + between(rng, 0.4, 0.6)) / 6.0;
            let centre = polar(between(rng, 53.0, 54.5), angle);
            if rng.f32() < 0.62 && !is_front(angle) && centre.xz().distance(POND) > 13.0 {
                houses.push(House::new(centre, vec2(between(rng, 6.0, 8.0), 6.0), rng.u32(1..=2)));
            }
        }
    }
    houses
}

fn plant_trees(kit: &mut Kit, houses: &[House], rng: &mut Rng) {
    for step in 0..8 {
        tree::spawn(kit, polar(10.0, TAU * (step as f32 + 0.5) / 8.0), 0.75, step % 2 == 0, rng);
    }
    let mut planted: Vec<Vec3> = Vec::new();
    for _ in 0..500 {
        let at = polar(between(rng, 50.0, RADIUS - 2.0), rng.f32() * TAU);
        // Few stand in the way of the first view.
        let gap = 6.0 + 3.5 * at.normalize().dot(polar(1.0, lane_angle(3))).max(0.0).powi(4);
        let is_clear = houses.iter().all(|house| house.distance(at.xz()) > 2.2)
            && ground::to_pond(at.xz()) > 1.5
            && planted.iter().all(|other| other.distance(at) > gap);
        if is_clear {
            planted.push(at);
            tree::spawn(
                kit,
                at,
                between(rng, 0.7, 1.25) * (6.0 / gap).powf(0.7),
                rng.f32() < 0.14,
                rng,
            );
        }
    }
}

fn put_up_lamps(kit: &mut Kit) {
    let switch = Switch::below(0.0).with_stagger(1500.0).with_warm_up(1.5);
    let lamp = Lamp::street().with_lumens(8000.0).with_range(15.0).with_kelvin(2800.0);
    let mut post = |at: Vec3| {
        kit.root((LampPost { height: 4.6, lamp }, switch, Transform::from_translation(at)))
    };
    let kerb = HALF_ROAD + 0.6;
    for step in 0..8 {
        post(polar(ROADS[0] + kerb, TAU * (step as f32 + 0.5) / 8.0));
    }
    for step in 0..20 {
        post(polar(ROADS[1] + if step % 2 == 0 { kerb } else { -kerb }, TAU * step as f32 / 20.0));
    }
    for quarter in 0..4 {
        post(polar(31.0, lane_angle(quarter) + 0.07));
    }

    let lamp = lamp.with_lumens(26_000.0).with_range(22.0);
    let great = (LampPost { height: 8.0, lamp }, switch.with_stagger(0.0));
    let centre = kit.root((great, Transform::from_xyz(0.0, 0.5, 0.0)));
    for (width, y) in [(3.6, -0.375), (2.4, -0.125)] {
        kit.block(centre, Vec3::Y * y, vec3(width, 0.25, width), rgb(0xc9bfae));
    }
    for step in 0..4 {
        let angle = PI / 2.0 * step as f32;
        let bench = kit
            .root(Transform::from_translation(polar(6.5, angle)).looking_at(Vec3::ZERO, Vec3::Y));
        kit.block(bench, vec3(0.0, 0.25, 0.0), vec3(2.2, 0.5, 0.6), rgb(0x8a5a3a));
        kit.block(bench, vec3(0.0, 0.75, 0.3), vec3(2.2, 0.5, 0.1), rgb(0x8a5a3a));
    }
}
