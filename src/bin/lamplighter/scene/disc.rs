//! A disc, a lamp post, a car and a sun ball: day and night with as little as possible.

use bevy::{light::NotShadowCaster, prelude::*};
use bevy_lamplighter::prelude::*;

use super::{
    Circuit,
    kit::Kit,
    paint::{color, inside, mottle, rgb, texture},
};

const RADIUS: f32 = 20.0;
const ROAD: f32 = 12.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, follow_sun.after(super::Rebuild));
}

/// Twelve hours of day, with the sun passing nearly overhead.
pub fn site() -> Site {
    Site::staged(StagedSky { sunset: 18.0, noon_elevation: 80f32.to_radians(), ..default() })
}

#[derive(Component)]
struct SunBall;

/// `reach` is the lamps' range as a share of the radius.
pub fn spawn(world: &mut World, reach: f32) {
    let mut kit = Kit::new(world);
    kit.island(RADIUS, 0.6, ground(RADIUS, ROAD));

    let (range, switch) = (reach * RADIUS, Switch::below(0.0));
    let lamp = Lamp::street().with_lumens(1500.0).with_range(range);
    kit.root((LampPost { height: 1.5, lamp }, switch));
    let headlight = Lamp::headlight().with_lumens(6000.0).with_range(range).with_beam(0.2, 0.5);
    let car = Car { headlight, tail_light: Lamp::tail_light().with_range(0.2), ..default() };
    kit.root((
        car,
        switch,
        Circuit::circle(ROAD, 4.0, 0.8),
        Transform::from_scale(Vec3::splat(0.6)),
    ));

    let material = kit.material(LampMaterial { unlit: true, ..color(rgb(0xffdc50)).into() });
    kit.root((
        SunBall,
        Shape::icosphere(3),
        material,
        NotShadowCaster,
        Transform::from_scale(Vec3::splat(1.4)),
    ));
}

/// Grass, with a paved middle and a road round it.
pub fn ground(radius: f32, road: f32) -> Image {
    texture(1024, |uv| {
        let at = (uv - 0.5) * 2.0 * radius;
        let (from_centre, from_road) = (at.length(), (at.length() - road).abs());
        let grass =
            rgb(0x5f9a4a).lerp(rgb(0x86b55a), 0.6 * mottle(at * 0.4) + 0.4 * mottle(at * 3.0));
        let joint = (at.fract_gl() - 0.5).abs().max_element();
        let paving = rgb(0xd9cfba).lerp(rgb(0xb0a58f), inside(0.46 - joint, 0.04));
        let dash = inside(from_road - 0.06, 0.04) * inside((at.to_angle() * 24.0).sin(), 0.1);
        let asphalt = (rgb(0x66676e) * (0.95 + 0.1 * mottle(at * 5.0))).lerp(rgb(0xf0ead8), dash);
        grass
            .lerp(paving, inside(from_centre - road * 0.45, 0.04))
            .lerp(asphalt, inside(from_road - 1.9, 0.04))
    })
}

fn follow_sun(
    mut balls: Query<&mut Transform, With<SunBall>>,
    clock: Res<WorldClock>,
    site: Res<Site>,
) {
    for mut ball in &mut balls {
        // `Daylight` does not yet know of a time that was set in this frame.
        ball.translation = Daylight::at(&clock, &site).sun().direction * RADIUS * 1.12;
    }
}
