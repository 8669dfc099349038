//! The workbench's pixels, against a ray caster that shares no code with it.

use bevy::prelude::*;
use glam::camera::rh::{proj::opengl, view::look_at_mat4};
use image::{Rgb, RgbImage};

use crate::support::*;

const GREY: [u8; 3] = [179; 3];
const SIZE: u32 = 96;

fn workbench(options: &str) -> RgbImage {
    render(&format!("workbench --size {SIZE}x{SIZE} {options}"))
}

/// Which of the two places where a line passes through the cube may be seen.
#[derive(Clone, Copy)]
enum Sides {
    Both,
    Entry,
    Exit,
}

/// The colour cube, seen along the line from -1 to 1 in NDC z, given the matrix to clip space.
fn cast(to_clip: Mat4, sides: Sides, paint: impl Fn(Vec3) -> Vec3) -> RgbImage {
    RgbImage::from_fn(SIZE, SIZE, |x, y| {
        let ndc = ((uvec2(x, y).as_vec2() + 0.5) / SIZE as f32 * 2.0 - 1.0) * vec2(1.0, -1.0);
        let [near, far] = [-1.0, 1.0].map(|z| to_clip.inverse().project_point3(ndc.extend(z)));
        let [a, b] = [-0.5, 0.5].map(|face| (face - near) / (far - near));
        let (entry, exit) = (a.min(b).max_element(), a.max(b).min_element());
        let hits = match sides {
            Sides::Both => [entry, exit],
            Sides::Entry => [entry; 2],
            Sides::Exit => [exit; 2],
        };
        let hit = hits.into_iter().find(|t| entry <= exit && (0.0..=1.0).contains(t));
        Rgb(hit.map_or(GREY, |t| {
            (paint(near.lerp(far, t)) * 255.0).round().to_array().map(|it| it as u8)
        }))
    })
}

/// Black at (-,-,+), red at (-,+,+), green at (+,-,+) and blue at (-,-,-).
fn corner_colors(at: Vec3) -> Vec3 {
    vec3(at.y + 0.5, at.x + 0.5, 0.5 - at.z)
}

fn look_at(eye: f32) -> Mat4 {
    look_at_mat4(Vec3::splat(eye), Vec3::ZERO, Vec3::Y)
}

fn preset_3() -> Mat4 {
    opengl::perspective(60f32.to_radians(), 1.0, 0.1, 5.0) * look_at(1.75)
}

#[track_caller]
fn assert_shows(options: &str, expected: &RgbImage) {
    let picture = workbench(options);
    let differs =
        |(a, b): &(&Rgb<u8>, &Rgb<u8>)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 2);
    // A pixel whose centre is on an edge may go either way.
    let wrong = picture.pixels().zip(expected.pixels()).filter(differs).count();
    if wrong > 6 {
        assert_alike(
            &picture,
            expected,
            f32::INFINITY,
            &format!("workbench{}", options.replace(' ', "")),
        );
    }
    assert!(expected.pixels().filter(|pixel| pixel.0 != GREY).count() > 200);
}

#[test]
fn the_presets_show_what_the_matrices_say() {
    for (preset, to_clip) in
        [("1", Mat4::IDENTITY), ("2", look_at(0.75)), ("2b", look_at(0.5)), ("3", preset_3())]
    {
        assert_shows(&format!("--preset {preset}"), &cast(to_clip, Sides::Both, corner_colors));
    }
    assert_shows("--indexed off", &cast(preset_3(), Sides::Both, corner_colors));
}

#[test]
fn culling_and_winding_pick_the_sides() {
    for (options, sides) in [
        ("--cull back", Sides::Entry),
        ("--cull front", Sides::Exit),
        ("--cull back --front-face cw", Sides::Exit),
    ] {
        assert_shows(options, &cast(preset_3(), sides, corner_colors));
    }
    assert!(workbench("--cull both").pixels().all(|pixel| pixel.0 == GREY));
    assert!(psnr(&workbench("--depth-test off"), &workbench("")) < 30.0);
    assert_shows("--depth-test off --cull back", &cast(preset_3(), Sides::Entry, corner_colors));
}

#[test]
fn every_order_of_the_transforms_is_exact() {
    let [x, y, z] = [20f32, 35.0, 50.0].map(f32::to_radians);
    let factor = |letter| match letter {
        't' => Mat4::from_translation(vec3(0.3, 0.1, -0.2)),
        's' => Mat4::from_scale(vec3(1.5, 0.6, 1.0)),
        _ => Mat4::from_rotation_z(z) * Mat4::from_rotation_y(y) * Mat4::from_rotation_x(x),
    };
    for order in ["tsr", "trs", "str", "srt", "rts", "rst"] {
        let options =
            format!("--translate 0.3,0.1,-0.2 --scale 1.5,0.6,1 --rotate 20,35,50 --order {order}");
        assert_shows(
            &options,
            &cast(
                preset_3() * order.chars().map(factor).product::<Mat4>(),
                Sides::Both,
                corner_colors,
            ),
        );
    }
}

#[test]
fn the_turntable_shows_a_texture_upright_with_each_wrap() {
    let folder = Folder::new();
    let quarters = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0]];
    RgbImage::from_fn(2, 2, |x, y| Rgb(quarters[(2 * y + x) as usize]))
        .save(folder.path("four é.png"))
        .unwrap();
    let to_clip = opengl::perspective(45f32.to_radians(), 1.0, 1.0, 20.0)
        * Mat4::from_translation(Vec3::NEG_Z * 8.0)
        * Mat4::from_rotation_x(0.5)
        * Mat4::from_scale(Vec3::splat(3.0));
    for (wrap, texels) in
        [("repeat", [0, 1, 0, 1]), ("clamp", [0, 1, 1, 1]), ("mirror", [0, 1, 1, 0])]
    {
        let options = format!(
            "render --preset 4 --scale 3,3,3 --size 96x96 --filter nearest --uv-scale 2 --wrap {wrap} --out out.png"
        );
        succeed(folder.command(&options).args(["--texture", "four é.png"]));
        let expected = cast(to_clip, Sides::Both, |at| {
            // The front face and the top one, whose picture has its top at the back.
            let uv = vec2(at.x, if at.z > 0.4999 { -at.y } else { at.z }) + 0.5;
            let [x, y] = uv.to_array().map(|it| texels[((it * 4.0) as usize).min(3)]);
            Vec3::from(quarters[2 * y + x].map(f32::from)) / 255.0
        });
        let picture = image::open(folder.path("out.png")).unwrap().into_rgb8();
        let wrong = picture.pixels().zip(expected.pixels()).filter(|(a, b)| a != b).count();
        assert!(wrong <= 12, "{wrap}: {wrong}");
    }
}

#[test]
fn the_sphere_the_triangle_and_the_lines_are_drawn() {
    let drawn =
        |picture: &RgbImage| picture.pixels().filter(|pixel| pixel.0 != GREY).count() as f32;
    let ortho = "--projection orthographic --height 4 --eye 0,0,2";
    // A metre is 24 pixels.
    assert_near(
        drawn(&workbench(&format!("--shape sphere --subdivisions 5 {ortho}"))),
        std::f32::consts::PI * 576.0,
        0.02,
    );
    assert_near(
        drawn(&workbench(&format!("--shape sphere --subdivisions 0 --base octahedron {ortho}"))),
        2.0 * 576.0,
        0.05,
    );
    assert_near(drawn(&workbench(&format!("--shape triangle {ortho}"))), 0.5 * 576.0, 0.05);
    let edges = (1.0 + 5f32.sqrt()) * 24.0;
    assert_near(
        drawn(&workbench(&format!("--shape triangle --wireframe on --cull both {ortho}"))),
        edges,
        0.15,
    );
    assert!(drawn(&workbench("--normals on")) > drawn(&workbench("")) + 15.0);
    assert!(psnr(&workbench("--lit on"), &workbench("")) < 35.0);
}
