//! Render layers hold for lamps, halos, props, the sun and the sky.

use bevy::{
    camera::{Viewport, visibility::RenderLayers},
    prelude::*,
};
use bevy_lamplighter::prelude::*;
use image::RgbImage;

use crate::support::*;

const PREVIEW: RenderLayers = RenderLayers::layer(1);

/// A floor, and in the top left corner a second camera's view of a box that stands on it.
fn with_preview(mut studio: Studio, way: Way) -> Studio {
    studio.floor(way);
    let item = studio.block(way, Vec3::ZERO, Vec3::splat(2.0));
    studio.entity(item).insert(PREVIEW);
    let viewport = Some(Viewport { physical_size: UVec2::splat(40), ..default() });
    let camera = Camera { order: 1, viewport, ..default() };
    let place = Transform::from_xyz(0.0, 4.0, 4.0).looking_at(Vec3::ZERO, Vec3::Y);
    let metered = *studio.camera().get::<bevy::core_pipeline::tonemapping::Tonemapping>().unwrap();
    studio.add_camera((camera, place, PREVIEW, metered));
    studio
}

fn preview(picture: &RgbImage) -> RgbImage {
    crop(picture, 14, 12, 12, 12)
}

#[test]
fn a_lamp_lights_only_the_cameras_of_its_layers() {
    for way in [Way::Standard, Way::LampMaterial] {
        let mut studio = with_preview(Studio::dark(), way);
        let lamp = studio.lamp(Lamp::street(), vec3(0.0, 6.0, 2.0));
        let places = [Transform::from_xyz(1.0, 6.0, 2.0)];
        let set = studio.spawn(LampSet::default().with(Lamp::street(), Switch::ON, places));
        let mut lit_after = |edit: fn(EntityWorldMut)| {
            [lamp, set].into_iter().for_each(|entity| edit(studio.entity(entity)));
            let picture = studio.picture();
            let levels = [on_ground(&picture, 0.0, 3.0).x, brightness(&preview(&picture))];
            assert!(levels.iter().all(|&level| level == 0.0 || level > 0.3), "{levels:?}");
            levels.map(|level| level > 0.0)
        };
        assert_eq!(lit_after(|mut it| _ = it.insert(RenderLayers::layer(0))), [true, false]);
        assert_eq!(lit_after(|mut it| _ = it.insert(PREVIEW)), [false, true]);
        assert_eq!(lit_after(|mut it| *it.get_mut().unwrap() = PREVIEW.with(0)), [true, true]);
        assert_eq!(lit_after(|mut it| _ = it.remove::<RenderLayers>()), [true, false]);
    }
}

#[test]
fn a_preview_gets_no_sun_sky_or_shadow_mapped_lamp() {
    let mut studio = with_preview(Studio::outdoors(), Way::Standard);
    studio.insert_resource(GlobalAmbientLight::NONE).insert_resource(ClearColor(Color::BLACK));
    studio.lamp(Lamp::street(), vec3(0.0, 6.0, 2.0));
    let wall = studio.block(Way::Standard, Vec3::X * 12.0, Vec3::ONE);
    studio.entity(wall).insert(LampBlocker);
    for hour in [0.0, 12.0] {
        studio.set_hour(hour);
        let picture = studio.picture();
        assert!(on_ground(&picture, 0.0, 3.0).x > 0.25);
        assert!(brightness(&preview(&picture)) < 1e-3, "at {hour}");
    }
}

#[test]
fn night_does_not_fall_on_a_previews_own_lights() {
    let mut studio = with_preview(Studio::outdoors(), Way::Standard);
    let mut previews =
        studio.world_mut().query_filtered::<Entity, (With<Camera>, With<RenderLayers>)>();
    let camera = previews.single(studio.world()).unwrap();
    studio.entity(camera).insert(AmbientLight { brightness: 200.0, ..default() });
    studio.spawn((DirectionalLight { illuminance: 900.0, ..default() }, PREVIEW));
    let night = preview(&studio.picture());
    studio.set_hour(12.0);
    assert!(brightness(&night) > 0.1);
    assert_alike(&night, &preview(&studio.picture()), 50.0, "preview-at-night");
}

#[test]
fn a_lamp_with_no_layers_lights_first_person_arms_and_its_halo_is_drawn_once() {
    let mut studio = Studio::outdoors();
    studio.look(Vec3::ZERO, Vec3::NEG_Z);
    studio.lamp(Lamp::street(), vec3(0.0, 2.0, -6.0));
    let alone = studio.picture();
    let arm = studio.block(Way::Standard, vec3(0.0, -0.4, -1.0), vec3(0.4, 0.1, 0.6));
    studio.entity(arm).insert(PREVIEW);
    let over = Camera { order: 1, clear_color: ClearColorConfig::None, ..default() };
    studio.add_camera((
        over,
        PREVIEW,
        Projection::from(PerspectiveProjection { fov: 1.0, ..default() }),
    ));
    let picture = studio.picture();
    assert!(
        linear(picture.get_pixel(80, 130)).x > 0.15 && linear(alone.get_pixel(80, 130)).x < 0.05
    );
    assert_alike(&crop(&picture, 0, 0, 160, 80), &crop(&alone, 0, 0, 160, 80), 45.0, "arms");
}

#[test]
fn a_prop_and_its_halo_are_on_its_layers() {
    let mut studio = Studio::outdoors();
    studio.floor(Way::Standard);
    studio.look(vec3(0.0, 3.0, 12.0), Vec3::Y * 3.0);
    let empty = studio.picture();
    let post = studio.spawn(LampPost::default());
    let shown = studio.picture();
    assert!(psnr(&shown, &empty) < 20.0);
    studio.entity(post).insert(PREVIEW);
    assert_alike(&studio.picture(), &empty, 50.0, "prop-elsewhere");
    studio.camera().insert(PREVIEW.with(0));
    assert_alike(&studio.picture(), &shown, 50.0, "prop-on-its-layer");
    studio.camera().remove::<RenderLayers>();
    studio.entity(post).remove::<RenderLayers>();
    assert_alike(&studio.picture(), &shown, 50.0, "prop-back");
}

#[test]
fn a_world_on_another_layer_has_lamps_and_sun() {
    for way in WAYS {
        let mut studio = Studio::outdoors().metered();
        let floor = studio.floor(way);
        studio.entity(floor).insert(RenderLayers::layer(3));
        studio.camera().insert(RenderLayers::layer(3));
        studio.lamp(Lamp::street(), Vec3::Y * 6.0);
        assert!(on_ground(&studio.picture(), 0.0, 0.0).x > 0.5, "{way:?}");
        studio.set_hour(12.0);
        assert!(brightness(&studio.picture()) > 0.6, "{way:?}");
    }
}

#[test]
fn too_many_sets_of_layers_get_one_message_and_stay_lit() {
    let mut studio = Studio::dark();
    studio.floor(Way::Standard);
    for layer in 1..=40 {
        let at = if layer == 40 { Vec3::Y * 6.0 } else { Vec3::X * 100.0 };
        let lamp = studio.lamp(Lamp::street(), at);
        studio.entity(lamp).insert(RenderLayers::layer(layer).with(0));
        studio.frame().unwrap();
    }
    assert!(on_ground(&studio.picture(), 0.0, 0.0).x > 0.5);
    assert!(matches!(&problems(&studio)[..], [only] if only.contains("sets of render layers")));
}
