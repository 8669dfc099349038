//! The shadows of lamps that move, or that have large things moving around them.

use std::time::Duration;

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;

use crate::{
    shadows::{assert_bars, look_at_bars, railing, wall},
    support::*,
};

fn by_the_railing() -> Studio {
    let mut studio = Studio::dark();
    railing(&mut studio);
    look_at_bars(&mut studio);
    studio
}

#[test]
fn a_railing_casts_bars_in_the_beam_of_a_moving_torch() {
    let mut studio = by_the_railing();
    studio.floor(Way::Standard);
    let place = Transform::from_xyz(0.0, 3.0, 0.0).looking_at(Vec3::NEG_Z * 4.0, Vec3::Y);
    let torch = Lamp::street().with_radius(0.02).with_beam(0.6, 0.75);
    let torch = studio.spawn((torch, Transform::from_xyz(2.0, 3.0, 0.0)));
    studio.picture();
    studio.entity(torch).insert(place);
    assert_bars(&studio.picture());
    assert_eq!(ask(&mut studio, |lamps| lamps.moving()), 1);
}

#[test]
fn a_lantern_casts_the_same_bars_as_it_is_carried_as_it_stops_and_at_rest() {
    let mut studio = by_the_railing();
    studio.floor(Way::Standard);
    let lantern = studio.lamp(Lamp::street().with_radius(0.02), Vec3::Y * 3.0);
    let still = studio.picture();
    let walk = studio.film(10, |studio, frame| {
        studio.entity(lantern).insert(Transform::from_xyz(0.05 * (9 - frame) as f32, 3.0, 0.0));
    });
    assert_bars(&walk[9]);
    assert_alike(&walk[9], &still, 50.0, "carried");
    assert_eq!(ask(&mut studio, |lamps| lamps.moving()), 1);
    // There is time for a coarse map in a frame, and not for a fine one.
    studio.set_budget(Duration::from_millis(3));
    for picture in studio.film(140, |_, _| {}) {
        assert_alike(&picture, &still, 50.0, "coming to rest");
    }
    assert_eq!(ask(&mut studio, |lamps| lamps.moving()), 0);
}

#[test]
fn a_moving_lamp_whose_map_lags_neither_passes_a_wall_nor_leaves_it_dark() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    wall(&mut studio, Way::Standard, Vec2::ZERO, vec2(0.2, 60.0));
    let lamps = [-15.0, -5.0, 5.0, 15.0].map(|z| studio.lamp(Lamp::street(), vec3(8.0, 3.0, z)));
    studio.picture();
    studio.set_budget(Duration::ZERO);
    let film = studio.film(24, |studio, frame| {
        for lamp in lamps {
            studio.entity(lamp).get_mut::<Transform>().unwrap().translation.x =
                1.0 + 0.6 * (frame as f32 - 12.0).abs();
        }
    });
    for picture in film {
        assert!(
            brightness(&crop(&picture, 0, 0, 79, SIDE)) == 0.0
                && on_ground(&picture, 0.25, 5.0).x > 0.1
        );
    }
}

#[test]
fn a_ship_that_sails_and_turns_keeps_its_cabins_lit_and_their_light_in_though_the_maps_lag() {
    let mut studio = Studio::dark();
    let ship = studio.spawn((Transform::default(), Visibility::default()));
    let mut hull = Mesh::from(Cuboid::new(12.0, 1.0, 24.0)).translated_by(Vec3::NEG_Y * 0.5);
    for side in [-4.0, 4.0] {
        let along = Mesh::from(Cuboid::new(0.2, 4.0, 8.0)).translated_by(vec3(side, 2.0, 0.0));
        let across = Mesh::from(Cuboid::new(8.0, 4.0, 0.2)).translated_by(vec3(0.0, 2.0, side));
        [along, across].iter().for_each(|it| hull.merge(it).unwrap());
    }
    let hull = Mesh3d(studio.world_mut().add_asset(hull));
    let paint = studio.material(StandardMaterial::default());
    studio.spawn((hull, paint, ChildOf(ship)));
    studio.spawn((Lamp::new(2000.0, 14.0), Transform::from_xyz(1.0, 2.5, 0.0), ChildOf(ship)));
    studio.look(vec3(3.0, 9.0, 11.0), Vec3::ZERO);
    studio.camera().insert(ChildOf(ship));
    let moored = studio.picture();
    assert!(brightness(&moored) > 0.01);
    let voyage = studio.film(16, |studio, frame| {
        studio.set_budget(Duration::from_secs(if frame < 6 { 2 } else { 0 }));
        let mut place = studio.entity(ship).into_mut::<Transform>().unwrap();
        place.translation += vec3(0.0, 0.03, -0.2);
        place.rotate(Quat::from_euler(EulerRot::YXZ, 0.02, 0.0, 0.01));
    });
    voyage[5..].iter().for_each(|it| assert_alike(it, &moored, 40.0, "under way"));
}

#[test]
fn a_sea_that_bobs_is_lit_hides_its_bed_and_leaves_the_pier_its_bars() {
    let mut waves = Plane3d::default().mesh().size(300.0, 300.0).subdivisions(60).build();
    if let Some(bevy::mesh::VertexAttributeValues::Float32x3(points)) =
        waves.attribute_mut(Mesh::ATTRIBUTE_POSITION)
    {
        points.iter_mut().for_each(|[x, y, z]| *y = 0.2 * (*x + 0.7 * *z).sin());
    }
    for sea in [waves, Cuboid::new(300.0, 0.4, 300.0).into()] {
        let mut studio = by_the_railing();
        studio.block(Way::Standard, vec3(0.0, -0.1, -3.0), vec3(4.0, 0.2, 4.0));
        let sea = Mesh3d(studio.world_mut().add_asset(sea));
        let paint = studio.material(StandardMaterial::default());
        let sea = studio.spawn((sea, paint, Transform::from_xyz(0.0, -1.0, 0.0)));
        studio.lamp(Lamp::street().with_radius(0.02), Vec3::Y * 3.0);
        studio.picture();
        let swell = |studio: &mut Studio, frame: usize| {
            studio.entity(sea).insert(Transform::from_xyz(0.0, -1.1 - 0.05 * frame as f32, 0.0));
        };
        // The fine map that follows the sea's setting off takes ten frames to fade in.
        assert_bars(&studio.film(20, swell)[19]);
        let on_bed = ask(&mut studio, |lamps| lamps.light_on(vec3(6.0, -5.0, 0.0), Dir3::Y).red);
        assert_eq!(on_bed, 0.0);

        studio.camera().remove::<(Viewpoint, Lens)>().insert(from_above(Vec3::ZERO));
        studio.set_budget(Duration::ZERO);
        for picture in studio.film(8, |studio, frame| swell(studio, 20 + 3 * frame)) {
            assert!((-8..8).all(|x| on_ground(&picture, x as f32, 3.0).x > 0.02));
        }
    }
}
