//! A house, from cubes.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, SQRT_2};

use bevy::{math::Affine2, prelude::*};
use bevy_lamplighter::{lamp::kelvin, prelude::*};
use fastrand::Rng;

use super::{between, inn, pick};
use crate::scene::{
    kit::Kit,
    paint::{color, rgb, to_box, window_textures},
};

const WALLS: [u32; 7] = [0xf6e7c8, 0xf0c079, 0xe39a78, 0xb9cdb0, 0xa9c3d6, 0xefc3b8, 0xfaf3e3];
const ROOFS: [u32; 5] = [0xb5543a, 0xa34631, 0xc56b45, 0x566274, 0x6b4a44];
const DOORS: [u32; 4] = [0x35596b, 0x7c3a32, 0x3f6b4a, 0x5a4030];
const TRIM: Vec3 = rgb(0xf3ecdc);
const STOREY: f32 = 3.0;
const PLINTH: f32 = 0.5;

/// What all houses share.
pub struct Style {
    wall: Handle<Image>,
    glow: Handle<Image>,
}

impl Style {
    pub fn new(kit: &mut Kit) -> Self {
        let [wall, glow] =
            window_textures(vec2(0.19, 0.23)).map(|image| kit.world.add_asset(image));
        Self { wall, glow }
    }
}

#[derive(PartialEq)]
pub enum Kind {
    Home,
    Tower,
    Inn,
}

/// It faces the middle of the town.
pub struct House {
    pub centre: Vec3,
    /// Along the street, and away from it.
    pub size: Vec2,
    pub floors: u32,
    pub kind: Kind,
}

impl House {
    pub fn new(centre: Vec3, size: Vec2, floors: u32) -> Self {
        Self { centre, size, floors, kind: Kind::Home }
    }

    /// The signed distance from a point on the ground to its walls.
    pub fn distance(&self, at: Vec2) -> f32 {
        let (offset, outward) = (at - self.centre.xz(), self.centre.xz().normalize());
        to_box(vec2(offset.dot(outward.perp()), offset.dot(outward)), self.size / 2.0)
    }

    pub fn spawn(&self, kit: &mut Kit, style: &Style, rng: &mut Rng) {
        let house =
            kit.root((Transform::from_translation(self.centre).looking_at(Vec3::ZERO, Vec3::Y),));
        let (plaster, tiles) = (pick(rng, &WALLS), pick(rng, &ROOFS));
        let (size, height) = (self.size, self.floors as f32 * STOREY);
        let slab = |margin: f32, thickness: f32| vec3(size.x + margin, thickness, size.y + margin);
        let eaves = PLINTH + height;
        // The floors that are one solid block.
        let floors = self.floors - u32::from(self.kind == Kind::Inn);
        let solid = floors as f32 * STOREY;
        if self.kind == Kind::Inn {
            inn::spawn(kit, house, slab(0.0, eaves - solid), plaster);
        } else {
            kit.block(house, Vec3::Y * PLINTH / 2.0, slab(0.25, PLINTH), rgb(0x948b80));
        }
        kit.block(house, Vec3::Y * eaves, slab(0.4, 0.3), TRIM);

        // Whole repeats look alike, and the offset gives each house other panes.
        let panes = vec2(if self.kind == Kind::Tower { 2.0 } else { 3.0 }, floors as f32);
        let offset = vec2(rng.u32(..40) as f32, rng.u32(..40) as f32);
        let walls = kit.material(LampMaterial {
            base_color: color(plaster),
            perceptual_roughness: 0.9,
            emissive: kelvin(between(rng, 2500.0, 3400.0)).to_linear() * 2.6,
            emissive_texture: Some(style.glow.clone()),
            lit_panes: Some(0.62),
            uv_transform: Affine2::from_scale_angle_translation(panes, 0.0, offset),
            ..style.wall.clone().into()
        });
        let evening = Switch::below(4f32.to_radians()).with_stagger(4000.0).with_warm_up(0.3);
        let windows = if rng.f32() < 0.6 { evening.with_hours(4.0, 0.5) } else { evening };
        kit.block(house, Vec3::Y * (eaves - solid / 2.0), slab(0.0, solid), plaster)
            .insert((walls, windows));

        if self.kind == Kind::Tower {
            return spire(kit, house, size.x, eaves);
        }
        for side in [-1.0, 1.0] {
            let wall = side * size.y / 2.0;
            let door = pick(rng, &DOORS);
            if self.kind == Kind::Home {
                kit.block(house, vec3(0.0, 1.45, wall), vec3(1.6, 2.9, 0.3), TRIM);
                kit.block(house, vec3(0.0, 1.4, wall), vec3(1.2, 2.4, 0.4), door);
            }
            kit.block(house, vec3(0.0, 3.0, wall + side * 0.35), vec3(2.2, 0.16, 0.8), tiles);
        }
        let (turn, size) = if rng.bool() { (0.0, size) } else { (FRAC_PI_2, size.yx()) };
        let attic = Transform::from_xyz(0.0, eaves, 0.0).with_rotation(Quat::from_rotation_y(turn));
        let attic = kit.world.spawn((ChildOf(house), attic, Visibility::default())).id();
        gable(kit, attic, size, size.x * between(rng, 0.32, 0.46), plaster * 0.88, tiles);
    }
}

/// A roof whose ridge runs along Z.
fn gable(kit: &mut Kit, attic: Entity, size: Vec2, rise: f32, plaster: Vec3, tiles: Vec3) {
    // A cube on its edge, squashed by its parent, fills the gable. Its lower half is indoors.
    let squash = Transform::from_scale(vec3(size.x / SQRT_2, rise * SQRT_2, size.y - 0.1));
    let squash = kit.world.spawn((ChildOf(attic), squash, Visibility::default())).id();
    kit.add(
        squash,
        Shape::Cube,
        Transform::from_rotation(Quat::from_rotation_z(FRAC_PI_4)),
        plaster,
    );

    let slope = vec2(size.x / 2.0, rise);
    for side in [-1.0, 1.0] {
        let centre =
            vec3(side * (slope.x / 2.0 + 0.25), rise / 2.0 - 0.25 * rise / slope.x + 0.16, 0.0);
        let place = Transform::from_translation(centre)
            .with_rotation(Quat::from_rotation_z(-side * slope.to_angle()))
            .with_scale(vec3(slope.length() + 0.8, 0.26, size.y + 0.9 + 0.01 * side));
        kit.add(attic, Shape::Cube, place, tiles);
    }
    kit.block(
        attic,
        vec3(size.x * 0.2, rise * 0.85, size.y * 0.22),
        vec3(0.8, rise * 0.9, 0.8),
        rgb(0x9c6650),
    );
}

/// A belfry with four lit clock faces, and a spire.
fn spire(kit: &mut Kit, house: Entity, width: f32, eaves: f32) {
    kit.block(house, Vec3::Y * (eaves + 2.2), vec3(width - 0.8, 4.4, width - 0.8), rgb(0xe8dcc0));
    kit.block(house, Vec3::Y * (eaves + 4.4), vec3(width + 0.2, 0.35, width + 0.2), TRIM);
    let glow = kit.material(LampMaterial {
        emissive: kelvin(3600.0).to_linear() * 2.2,
        ..color(TRIM).into()
    });
    for quarter in 0..4 {
        let turn = Transform::from_xyz(0.0, eaves + 2.3, 0.0)
            .with_rotation(Quat::from_rotation_y(FRAC_PI_2 * quarter as f32));
        let side = kit.world.spawn((ChildOf(house), turn, Visibility::default())).id();
        let out = width / 2.0 - 0.4;
        let face = Transform::from_xyz(0.0, 0.0, out).with_scale(vec3(1.6, 1.6, 0.12));
        kit.add(side, Shape::icosphere(2), face, TRIM).insert((glow.clone(), Switch::below(0.0)));
        kit.block(side, vec3(0.0, 0.55, out + 0.14), vec3(0.16, 1.3, 0.05), rgb(0x2a2a30));
        kit.block(side, vec3(0.35, 0.0, out + 0.14), vec3(0.85, 0.18, 0.05), rgb(0x2a2a30));
    }
    // An octahedron is a pyramid, with its other half hidden in the tower.
    let pyramid = Shape::Sphere { base: Polyhedron::Octahedron, subdivisions: 0, flat: true };
    let place = Transform::from_xyz(0.0, eaves + 4.5, 0.0)
        .with_rotation(Quat::from_rotation_y(FRAC_PI_4))
        .with_scale(vec3(width * 0.61, 7.5, width * 0.61));
    kit.add(house, pyramid, place, rgb(0x4f8a7c));
}
