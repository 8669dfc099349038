//! Arrangements of lamps that are unlike a city, to find where the index does badly.

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;
use clap::ValueEnum;
use fastrand::Rng;

use crate::scene::{Circuit, InScene};

const FAR_VILLAGE: Vec3 = vec3(50_000.0, 0.0, -50_000.0);

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Layout {
    #[value(skip)]
    Game,
    City,
    /// Sixty storeys, lit on every floor
    Tower,
    /// Nine villages, 50 km apart
    Villages,
    /// Six 500 m floodlights among 10,000 candles
    Floodlights,
    /// 2,000 lamps in one room
    Room,
    /// 10,000 lamps, all moving
    Moving,
    /// 1,000 materials
    Materials,
    /// The city, through four cameras
    Cameras,
}

/// `count` squared points, `pitch` apart, around the origin.
pub fn lattice(count: u32, pitch: f32) -> impl Iterator<Item = Vec3> {
    let centre = (count - 1) as f32 / 2.0;
    (0..count * count)
        .map(move |i| vec3((i % count) as f32 - centre, 0.0, (i / count) as f32 - centre) * pitch)
}

struct Builder<'a> {
    world: &'a mut World,
    grey: Handle<LampMaterial>,
    cube: Handle<Mesh>,
}

impl Builder<'_> {
    fn block(&mut self, centre: Vec3, size: Vec3) -> EntityWorldMut<'_> {
        let looks = (Mesh3d(self.cube.clone()), MeshMaterial3d(self.grey.clone()));
        self.world.spawn((InScene, looks, Transform::from_translation(centre).with_scale(size)))
    }

    fn floor(&mut self, centre: Vec3, side: f32) {
        self.block(centre - Vec3::Y * 0.15, vec3(side, 0.3, side));
    }

    fn lamps(&mut self, lamp: Lamp, places: impl Iterator<Item = Vec3>) {
        let set = LampSet::default().with(lamp, default(), places.map(Transform::from_translation));
        self.world.spawn((InScene, set));
    }
}

impl Layout {
    /// The eye and its target, unless they depend on the number of lamps.
    pub fn view(self) -> Option<(Vec3, Vec3)> {
        Some(match self {
            Self::Game | Self::City | Self::Cameras => return None,
            Self::Tower => (vec3(30.0, 130.0, 44.0), vec3(0.0, 105.0, 0.0)),
            Self::Villages => (FAR_VILLAGE + vec3(6.0, 25.0, 90.0), FAR_VILLAGE),
            Self::Floodlights => (vec3(0.0, 14.0, 60.0), vec3(0.0, 0.0, 25.0)),
            Self::Room => (vec3(0.0, 2.5, 14.0), vec3(0.0, 1.5, 0.0)),
            Self::Moving => (vec3(0.0, 160.0, 260.0), vec3(0.0, 0.0, 90.0)),
            Self::Materials => (vec3(0.0, 70.0, 150.0), vec3(0.0, 0.0, 50.0)),
        })
    }

    pub fn replace_city(self, world: &mut World) {
        if self.view().is_none() {
            return;
        }
        crate::scene::clear(world);
        let grey = world.add_asset(LampMaterial {
            perceptual_roughness: 0.8,
            ..Color::srgb(0.6, 0.6, 0.6).into()
        });
        let (cube, mut rng) = (world.add_asset(Cuboid::default()), Rng::with_seed(7));
        let mut scene = Builder { world, grey, cube };
        let warm = |lumens, range| Lamp::new(lumens, range).with_kelvin(2600.0);
        match self {
            Self::Game | Self::City | Self::Cameras => {}
            Self::Tower => {
                scene.block(Vec3::Y * 105.0, vec3(14.0, 210.0, 14.0));
                for floor in (0..60).map(|floor| Vec3::Y * 3.5 * floor as f32) {
                    scene.floor(floor, 40.0);
                    scene.lamps(
                        warm(900.0, 7.0),
                        lattice(6, 6.5).map(|at| at + floor + Vec3::Y * 2.6),
                    );
                }
            }
            Self::Villages => {
                for village in lattice(3, FAR_VILLAGE.x) {
                    scene.floor(village, 500.0);
                    lattice(8, 45.0)
                        .for_each(|at| _ = scene.block(village + at, vec3(9.0, 14.0, 9.0)));
                    scene.lamps(
                        Lamp::street(),
                        lattice(32, 15.0).map(|at| village + at.with_y(6.0) + 5.0 * Vec3::X),
                    );
                }
            }
            Self::Floodlights => {
                scene.floor(Vec3::ZERO, 1000.0);
                scene.lamps(warm(40.0, 2.0), lattice(100, 2.0).map(|at| at.with_y(0.5)));
                scene.lamps(
                    Lamp::new(4e5, 500.0),
                    lattice(3, 170.0).take(6).map(|at| at.with_y(80.0)),
                );
            }
            Self::Room => {
                scene.floor(Vec3::ZERO, 30.0);
                scene.floor(Vec3::Y * 5.3, 30.0);
                for wall in [Vec3::X, Vec3::NEG_X, Vec3::NEG_Z] {
                    scene.block(wall * 15.0, 30.0 - 29.7 * wall.abs());
                }
                let places = (0..2000).map(|_| {
                    vec3(rng.f32() * 28.0 - 14.0, 0.5 + rng.f32() * 4.0, rng.f32() * 28.0 - 14.0)
                });
                scene.lamps(warm(60.0, 4.0), places);
            }
            Self::Moving => {
                scene.floor(Vec3::ZERO, 1400.0);
                for centre in lattice(100, 13.0) {
                    let circuit = Circuit {
                        centre: centre.with_y(4.0),
                        ..Circuit::circle(9.0, 8.0, rng.f32())
                    };
                    scene.world.spawn((InScene, circuit, warm(4000.0, 12.0)));
                }
            }
            Self::Materials => {
                scene.floor(Vec3::ZERO, 400.0);
                for at in lattice(32, 9.0).take(1000) {
                    let paint: Handle<LampMaterial> =
                        scene.world.add_asset(Color::hsl(rng.f32() * 360.0, 0.5, 0.6));
                    scene.block(at, Vec3::splat(4.0)).insert(MeshMaterial3d(paint));
                }
                scene.lamps(warm(4000.0, 12.0), lattice(32, 9.0).map(|at| at + 4.5));
            }
        }
    }
}
