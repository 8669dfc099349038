//! Other people's levels, loaded by a game with the one line.

use std::path::Path;

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_lamplighter::prelude::*;
use fastrand::Rng;

use crate::support::*;

/// Each with an eye at head height, its target, and the range of its lamps.
pub const LEVELS: [(&str, Vec3, Vec3, f32); 3] = [
    ("living_room", vec3(3.0, 2.6, -1.5), vec3(-3.0, 2.1, 1.5), 7.0),
    ("truck_town", vec3(-15.0, 7.25, -25.0), vec3(0.0, 7.5, -38.0), 16.0),
    ("zdm2", vec3(11.8, -0.35, 7.5), vec3(11.1, 0.0, 17.5), 10.0),
];

pub fn load(studio: &mut Studio, name: &str) -> Entity {
    studio.load("LAMPLIGHTER_LEVELS", name)
}

/// Leaves its pictures in `target/tmp`, to be looked at.
#[test]
#[ignore = "needs LAMPLIGHTER_LEVELS, a folder of glTF files made by others"]
fn levels_with_500_lamps_look_as_they_do_with_500_lights() {
    for (name, eye, at, range) in LEVELS {
        let (mut studio, mut rng) = (Studio::outdoors().with_all_probes(), Rng::with_seed(4));
        studio.resize(uvec2(640, 360));
        studio.look(eye, at);
        let level = load(&mut studio, name);
        for index in 0..500 {
            // The first hangs in view, and the rest are scattered.
            let aside =
                vec3(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * 16.0 * range * index.min(1) as f32;
            let lamp =
                Lamp::new(30.0 * range * range, range).with_kelvin(2200.0 + 2500.0 * rng.f32());
            studio.lamp(lamp, eye.lerp(at, 0.6) + aside + Vec3::Y * 0.1 * range);
        }

        for (when, hour) in [("day", 11.0), ("dusk", 18.95), ("night", 23.0)] {
            studio.set_hour(hour);
            studio
                .picture()
                .save(Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{when}.png")))
                .unwrap();
        }
        assert_eq!(studio.stand_ins(), 0);
        assert_eq!(studio.world_mut().run_system_once(|lamps: Lamps| lamps.count()).unwrap(), 500);

        // The stand-ins have no shadows to compare with, and Bevy's shader has no sky map.
        studio.insert_resource(FlatAmbient);
        studio.set_hour(11.0);
        let day = studio.picture();
        studio.set_hour(23.0);
        studio.insert_resource(LampShadows { enabled: false, ..default() });
        let night = studio.picture();
        studio.entity(level).insert(NotExtended);
        studio.insert_resource(StandIns { budget: 500 });
        assert_alike(&night, &studio.picture(), 38.0, name);
        studio.insert_resource(LampOverride::Off);
        assert!(brightness(&night) > 1.5 * brightness(&studio.picture()), "{name}");
        studio.set_hour(11.0);
        assert_alike(&day, &studio.picture(), 45.0, name);
    }
}

/// The share of a lamp's disc that a point sees.
fn visibility(exact: &Exact, point: Vec3, lamp: Vec3, radius: f32) -> f32 {
    let (across, up) = (lamp - point).normalize().any_orthonormal_pair();
    let on_disc = |index: u8| {
        let at =
            Vec2::from_angle(2.4 * f32::from(index)) * ((f32::from(index) + 0.5) / 15.0).sqrt();
        lamp + (across * at.x + up * at.y) * radius
    };
    (0..15).filter(|&index| exact.cast(point, on_disc(index)).is_none()).count() as f32 / 15.0
}

#[test]
#[ignore = "needs LAMPLIGHTER_LEVELS, a folder of glTF files made by others"]
fn shadows_in_levels_agree_with_exact_rays_to_the_lamps_disc() {
    let figures = LEVELS.map(|(name, eye, at, range)| {
        let (mut studio, mut rng) = (Studio::dark(), Rng::with_seed(5));
        load(&mut studio, name);
        let white = StandardMaterial { perceptual_roughness: 1.0, ..default() };
        let world = studio.world_mut();
        world
            .resource_mut::<Assets<StandardMaterial>>()
            .iter_mut()
            .for_each(|it| *it.1 = white.clone());
        // Each pixel is compared with one ray.
        studio.camera().insert(Msaa::Off);
        studio.picture();
        let exact = Exact::of(studio.world_mut());

        // One lamp in each channel, in the open near the eye, so that a pixel tells of each by itself.
        let lamps = Vec3::AXES.map(|color| {
            let mut place =
                || eye + vec3(rng.f32() - 0.5, 0.15 * rng.f32(), rng.f32() - 0.5) * range;
            let is_open = |&it: &Vec3| {
                let mut around =
                    Vec3::AXES.into_iter().flat_map(|axis| [it + axis / 2.0, it - axis / 2.0]);
                exact.cast(eye, it).is_none() && around.all(|end| exact.cast(it, end).is_none())
            };
            let place = std::iter::repeat_with(&mut place).find(is_open).unwrap();
            studio.lamp(
                Lamp::new(30.0 * range * range, range).with_color(LinearRgba::from_vec3(color)),
                place,
            );
            place
        });
        let (mut points, mut agreed) = (0.0, 0.0);
        // The light without shadows and with, 10 cm into a shadow: along the surface, and off it too.
        let mut blocked = [Vec2::ZERO; 2];
        for quarter in 0..4 {
            studio.look(
                eye,
                eye + Quat::from_rotation_y(quarter as f32 * 1.57) * (at - eye).with_y(-2.0),
            );
            let [shadowed, plain] = [true, false].map(|enabled| {
                studio.world_mut().resource_mut::<LampShadows>().enabled = enabled;
                studio.picture()
            });
            let (camera, goal) = (studio.camera(), points + 2500.0);
            while points < goal {
                let (x, y, lamp) = (rng.u32(..SIDE), rng.u32(..SIDE), rng.usize(..3));
                let [with, without] =
                    [&shadowed, &plain].map(|it| linear(it.get_pixel(x, y))[lamp]);
                let found = exact
                    .at_pixel(&camera, uvec2(x, y))
                    .filter(|_| (0.004..1.0).contains(&without));
                let Some(Spot { point, normal, .. }) = found else { continue };
                let seen = |aside: Vec3| {
                    visibility(
                        &exact,
                        point + aside + normal * 2e-3,
                        lamps[lamp],
                        Lamp::default().radius,
                    )
                };
                points += 1.0;
                agreed += f32::from((seen(Vec3::ZERO) < 0.5) == (with < 0.5 * without));
                let (u, v) = normal.any_orthonormal_pair();
                if [Vec3::ZERO, u, -u, v, -v].iter().all(|way| seen(way * 0.1) == 0.0) {
                    blocked[0] += vec2(without, with);
                    blocked[1] += vec2(without, with) * f32::from(seen(normal * 0.1) == 0.0);
                }
            }
        }
        (name, 100.0 * agreed / points, blocked.map(|it| 100.0 * it.y / it.x))
    });
    println!("percent that agree, and of blocked light that leaks: {figures:.3?}");
    assert!(figures.iter().all(|it| it.1 >= 99.5 && it.2[1] < 0.1));
}
