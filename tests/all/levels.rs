//! Other people's levels, loaded by a game with the one line.

use std::path::{Path, PathBuf};

use bevy::{
    camera::RenderTarget, ecs::system::RunSystemOnce, prelude::*,
    render::render_resource::TextureFormat,
};
use bevy_lamplighter::prelude::*;
use fastrand::Rng;

use crate::support::*;

/// Each with an eye at head height, its target, and the range of its lamps.
const LEVELS: [(&str, Vec3, Vec3, f32); 3] = [
    ("living_room", vec3(3.0, 2.6, -1.5), vec3(-3.0, 2.1, 1.5), 7.0),
    ("truck_town", vec3(-15.0, 7.25, -25.0), vec3(0.0, 7.5, -38.0), 16.0),
    ("zdm2", vec3(11.8, -0.35, 7.5), vec3(11.1, 0.0, 17.5), 10.0),
];

/// Leaves its pictures in `target/tmp`, to be looked at.
#[test]
#[ignore = "needs LAMPLIGHTER_LEVELS, a folder of glTF files made by others"]
fn levels_with_500_lamps_look_as_they_do_with_500_lights() {
    let folder =
        PathBuf::from(std::env::var_os("LAMPLIGHTER_LEVELS").expect("LAMPLIGHTER_LEVELS is set"));
    for (name, eye, at, range) in LEVELS {
        let (mut studio, mut rng) = (Studio::outdoors(), Rng::with_seed(4));
        let image = Image::new_target_texture(640, 360, TextureFormat::Rgba8UnormSrgb, None);
        studio.target = RenderTarget::from(studio.world_mut().add_asset(image));
        let target = studio.target.clone();
        studio.camera().insert(target);
        studio.look(eye, at);
        let file = GltfAssetLabel::Scene(0).from_asset(folder.join(format!("{name}.glb")));
        let scene = studio.world().load_asset(file);
        let level = studio.spawn(WorldAssetRoot(scene));
        studio.settle(|world| Ok(world.get::<Children>(level).is_some())).unwrap();
        for index in 0..500 {
            // The first hangs in view, and the rest are scattered.
            let aside =
                vec3(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * 16.0 * range * index.min(1) as f32;
            let lamp =
                Lamp::new(30.0 * range * range, range).with_kelvin(2200.0 + 2500.0 * rng.f32());
            studio.lamp(lamp, eye.lerp(at, 0.6) + aside + Vec3::Y * 0.1 * range);
        }

        let [day, _, night] =
            [("day", 11.0), ("dusk", 18.95), ("night", 23.0)].map(|(when, hour)| {
                studio.set_hour(hour);
                let picture = studio.picture();
                picture
                    .save(Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{when}.png")))
                    .unwrap();
                picture
            });
        assert_eq!(studio.stand_ins(), 0);
        assert_eq!(studio.world_mut().run_system_once(|lamps: Lamps| lamps.count()).unwrap(), 500);

        studio.entity(level).insert(NotExtended);
        studio.insert_resource(StandIns { budget: 500 });
        assert_alike(&night, &studio.picture(), 38.0, name);
        studio.insert_resource(LampOverride::Off);
        assert!(brightness(&night) > 1.5 * brightness(&studio.picture()), "{name}");
        studio.set_hour(11.0);
        assert_alike(&day, &studio.picture(), 45.0, name);
    }
}
