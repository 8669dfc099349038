//! The lens, against GLM and on real pixels.

use bevy::{camera::SubCameraView, prelude::*, render::render_resource::Extent3d};
use bevy_lamplighter::prelude::*;
use image::RgbImage;

use crate::support::*;

#[test]
fn points_land_where_glm_puts_them() {
    let mut studio = Studio::dark();
    for row in rows("camera_points") {
        let lens = Lens::perspective(
            row.number("fovy").to_radians(),
            row.number("near"),
            row.number("far"),
        );
        let lens = lens.with_aspect(Aspect::Stretch(row.number("aspect")));
        let view = Viewpoint::new(row.vector("eye"), row.vector("at")).with_up(row.vector("up"));
        studio.camera().insert((lens, view));
        studio.frame().unwrap();

        let (point, expected, camera) = (row.vector("point"), row.vector("ndc"), studio.camera());
        let place = camera.get::<GlobalTransform>().unwrap();
        let in_view = place.affine().inverse().transform_point3(point);
        let textbook = lens.opengl_matrix(1.0).project_point3(in_view);
        // The camera's own matrix has no far plane; the renderer's has.
        let on_screen = camera.get::<Camera>().unwrap().clip_from_view().project_point3(in_view);
        let bevy = on_screen.with_z(lens.bevy_matrix(1.0).project_point3(in_view).z);
        let tolerance = 3e-4 * expected.abs().max_element().max(1.0);
        assert!(textbook.abs_diff_eq(expected, tolerance), "{textbook} for {row:?}");
        assert!(
            bevy.with_z(1.0 - 2.0 * bevy.z).abs_diff_eq(expected, tolerance),
            "{bevy} for {row:?}"
        );
        let frustum = camera.get::<bevy::camera::primitives::Frustum>().unwrap();
        let is_inside =
            frustum.half_spaces.iter().all(|side| side.normal_d().dot(point.extend(1.0)) > 0.0);
        let is_drawn = is_inside && bevy.z <= 1.0;
        assert_eq!(is_drawn.to_string(), row["visible"], "{row:?}");
    }
}

/// A red square of side 2, 10 m in front of the camera.
fn with_square(mut studio: Studio) -> Studio {
    let red = LampMaterial { unlit: true, ..Color::from(LinearRgba::RED).into() };
    let red = MeshMaterial3d::<LampMaterial>(studio.world_mut().add_asset(red));
    studio.spawn((
        Shape::Cube,
        red,
        Transform::from_xyz(0.0, 0.0, -10.0).with_scale(vec3(2.0, 2.0, 0.001)),
    ));
    studio.camera().insert(Viewpoint::default());
    studio
}

/// The box around the red pixels.
fn red(picture: &RgbImage) -> URect {
    let red = picture.enumerate_pixels().filter(|(.., pixel)| pixel.0 == [255, 0, 0]);
    red.map(|(x, y, _)| URect::new(x, y, x + 1, y + 1))
        .reduce(|all, one| all.union(one))
        .unwrap_or_default()
}

/// A lens that shows 8 m from bottom to top at the square, which makes that 40 pixels high.
fn lens(near: f32, far: f32) -> Lens {
    Lens::perspective(2.0 * 0.4f32.atan(), near, far)
}

fn through(studio: &mut Studio, lens: Lens) -> RgbImage {
    studio.camera().insert(lens);
    studio.picture()
}

#[test]
fn near_and_far_clip_and_the_sky_stays() {
    let mut studio = with_square(Studio::outdoors());
    studio.set_hour(12.0);
    assert_eq!(red(&through(&mut studio, lens(9.9, 10.1))).size(), uvec2(40, 40));
    for clipping in [lens(0.1, 9.9), lens(10.1, 50.0)] {
        let picture = through(&mut studio, clipping);
        assert!(red(&picture).is_empty() && linear(picture.get_pixel(80, 20)).z > 0.2);
    }
}

#[test]
fn fovy_and_aspect_act_and_a_fixed_aspect_survives_a_resize() {
    let mut studio = with_square(Studio::dark());
    let plain = lens(0.1, 50.0);
    assert_eq!(
        red(&through(&mut studio, Lens { fovy: 2.0 * 0.2f32.atan(), ..plain })).size(),
        uvec2(80, 80)
    );
    assert_eq!(
        red(&through(&mut studio, plain.with_aspect(Aspect::Letterbox(2.0)))),
        URect::new(70, 70, 90, 90)
    );
    assert_eq!(
        red(&through(&mut studio, plain.with_aspect(Aspect::Stretch(2.0)))).size(),
        uvec2(20, 40)
    );

    let image = studio.target.as_image().unwrap().clone();
    let wider = Extent3d { width: 320, height: 160, depth_or_array_layers: 1 };
    studio.world_mut().resource_mut::<Assets<Image>>().get_mut(&image).unwrap().resize(wider);
    assert_eq!(red(&studio.picture()).size(), uvec2(40, 40));
    assert_eq!(
        red(&through(&mut studio, plain.with_aspect(Aspect::Stretch(1.0)))).size(),
        uvec2(80, 40)
    );
    assert_eq!(red(&through(&mut studio, plain)).size(), uvec2(40, 40));

    // Shrinking the image must not leave a letterbox sticking out of it, even for a frame.
    through(&mut studio, plain.with_aspect(Aspect::Letterbox(1.0)));
    studio
        .world_mut()
        .resource_mut::<Assets<Image>>()
        .get_mut(&image)
        .unwrap()
        .resize(Extent3d { width: 80, ..wider });
    assert_eq!(red(&studio.picture()), URect::new(30, 70, 50, 90));
}

#[test]
fn an_orthographic_lens_sees_behind_the_eye_and_a_sub_view_is_a_part_of_the_whole() {
    let mut studio = with_square(Studio::dark());
    studio.camera().insert(Viewpoint::new(Vec3::NEG_Z * 12.0, Vec3::NEG_Z * 13.0));
    assert_eq!(
        red(&through(&mut studio, Lens::orthographic(4.0, -5.0, 5.0))).size(),
        uvec2(80, 80)
    );
    assert!(red(&through(&mut studio, Lens::orthographic(4.0, 0.0, 5.0))).is_empty());

    let top_right =
        SubCameraView { full_size: uvec2(2, 2), offset: vec2(1.0, 0.0), size: UVec2::ONE };
    studio.camera().insert(Viewpoint::default()).get_mut::<Camera>().unwrap().sub_camera_view =
        Some(top_right);
    assert_eq!(red(&through(&mut studio, lens(0.1, 50.0))), URect::new(0, 120, 40, 160));
}

#[test]
fn a_dolly_zoom_holds_the_subjects_size() {
    let mut studio = with_square(Studio::dark());
    let (plain, view) = (lens(0.1, 500.0), Viewpoint::new(Vec3::ZERO, Vec3::NEG_Z * 10.0));
    for fovy in [0.1, 2.0] {
        studio.camera().insert(view.dolly(plain.fovy, fovy));
        assert_eq!(red(&through(&mut studio, Lens { fovy, ..plain })).size(), uvec2(40, 40));
    }
}

#[test]
fn a_bad_lens_or_viewpoint_is_reported_once_and_the_last_good_one_stays() {
    let mut studio = with_square(Studio::dark());
    let good = through(&mut studio, lens(0.1, 50.0));
    for bad in [
        lens(0.0, 50.0),
        lens(-1.0, 50.0),
        lens(f32::NAN, 50.0),
        lens(5.0, 5.0),
        Lens::perspective(3.2, 1.0, 2.0),
    ] {
        assert_eq!(through(&mut studio, bad), good);
    }
    for bad in [Viewpoint::new(Vec3::ONE, Vec3::ONE), Viewpoint::new(Vec3::Y, Vec3::ZERO)] {
        studio.camera().insert(bad);
        assert_eq!(studio.picture(), good);
    }
    let names: Vec<_> = problems(&studio)
        .iter()
        .map(|problem| problem.split(' ').next().unwrap().to_owned())
        .collect();
    assert_eq!(names, ["near", "far", "fovy", "eye", "up"]);
}

#[test]
fn it_works_on_a_camera_that_the_orbit_crate_pans() {
    use bevy::input::mouse::MouseMotion;
    use bevy_panorbit_camera::{ActiveCameraData, PanOrbitCamera, PanOrbitCameraPlugin};
    let mut studio = with_square(Studio::new(Studio::only_lamps(), |app| {
        _ = app.add_plugins(PanOrbitCameraPlugin)
    }));
    let orbit = PanOrbitCamera {
        focus: Vec3::NEG_Z * 10.0,
        pan_smoothness: 0.0,
        use_real_time: true,
        ..default()
    };
    studio.look(Vec3::ZERO, Vec3::NEG_Z);
    studio.camera().insert((orbit, Msaa::Off));
    let before = red(&through(&mut studio, lens(0.1, 50.0).with_aspect(Aspect::Stretch(2.0))));

    let (entity, size) = (Some(studio.camera), Some(Vec2::splat(160.0)));
    studio.insert_resource(ActiveCameraData {
        entity,
        viewport_size: size,
        window_size: size,
        manual: true,
    });
    studio.world_mut().resource_mut::<ButtonInput<MouseButton>>().press(MouseButton::Right);
    studio.world_mut().write_message(MouseMotion { delta: Vec2::X * 30.0 });
    let after = red(&studio.picture());
    assert!(
        after.min.x > before.min.x + 20 && after.size() == uvec2(20, 40),
        "{before:?} to {after:?}"
    );
}

#[test]
fn with_a_near_far_plane_depths_decals_and_reflections_are_as_without_a_lens() {
    use crate::bevy_features::Set;
    let features: [fn(&mut Set); 2] = [|set| set.decal(vec3(2.0, 0.0, 2.0)), Set::mirror_floor];
    for feature in features {
        let mut set = Set::new(Studio::outdoors());
        set.set_hour(12.0);
        set.studio
            .entity(set.floor)
            .insert(Transform::from_xyz(0.0, -0.5, 1.0).with_scale(vec3(8.0, 1.0, 8.0)));
        feature(&mut set);
        let plain = set.picture();
        // Beyond the far plane, where culling must not hide that it is clipped.
        let beam = set.block(Way::Standard, vec3(0.0, 4.0, -30.0), vec3(40.0, 6.0, 1.0));
        set.entity(beam).insert(bevy::camera::visibility::NoFrustumCulling);
        assert!(psnr(&set.picture(), &plain) < 35.0);
        set.camera().insert(Lens::perspective(1.0, 0.1, 12.0));
        assert_alike(&set.picture(), &plain, 44.0, "near-far");

        let camera = set.camera();
        let place = camera.get::<GlobalTransform>().unwrap();
        let ahead = place.transform_point(Vec3::NEG_Z * 9.0);
        let found = camera.get::<Camera>().unwrap().world_to_viewport_with_depth(place, ahead);
        assert_near(found.unwrap().z, 9.0, 1e-3);
    }
}
