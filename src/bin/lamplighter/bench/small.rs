//! The two short benchmarks: spheres, and the sky.

use std::hint::black_box;

use anyhow::{Result, ensure};
use bevy::{
    camera::Hdr,
    light::{Atmosphere, AtmosphereEnvironmentMapLight, atmosphere::ScatteringMedium},
    pbr::AtmosphereSettings,
    prelude::*,
    render::renderer::RenderAdapterInfo,
};
use bevy_lamplighter::{prelude::*, sky::SkyPlugin};

use super::{
    rig::{median_ms, new_app, timed},
    table::{against, ms, table},
};
use crate::{headless::Headless, render, stage::new_canvas};

pub fn meshes() -> Result<String> {
    let mut rows = Vec::new();
    for subdivisions in [4, 6] {
        let ours = || Ok(Shape::icosphere(subdivisions).mesh()?);
        // Bevy counts the points added to each edge.
        let bevy = || Ok(Sphere::new(1.0).mesh().ico((1 << subdivisions) - 1)?);
        let shape = |mesh: Mesh| (mesh.indices().map(|it| it.len() / 3), mesh.attributes().count());
        let (triangles, _) = shape(ours()?);
        ensure!(
            shape(ours()?) == shape(bevy()?),
            "the two spheres differ in triangles or attributes"
        );
        let [ours, bevy] = [&ours as &dyn Fn() -> Result<Mesh>, &bevy]
            .map(|build| median_ms(15, |_| timed(|| black_box(build()))));
        let (ours, bevy) = (ours?, bevy?);
        rows.push(vec![triangles.unwrap_or(0).to_string(), against(ours, Some(bevy)), ms(bevy)]);
    }
    Ok(table(&["icosphere's triangles", "ours", "Sphere::ico"], rows))
}

pub fn sky(size: UVec2) -> Result<String> {
    let driver = Headless::new(new_app(LamplighterPlugins.build()))
        .world()
        .resource::<RenderAdapterInfo>()
        .driver_info
        .clone();
    if driver.starts_with("Mesa 22.") && driver.contains("LLVM") {
        return Ok(format!("\nThe sky was not timed: Bevy's atmosphere crashes {driver}.\n"));
    }
    let (ours, bevy) = (sky_ms(size, false)?, sky_ms(size, true)?);
    let row = vec!["the sun moving".into(), against(ours, Some(bevy)), ms(bevy)];
    Ok(table(&["a frame full of sky", "ours", "Atmosphere with its light"], [row]))
}

fn sky_ms(size: UVec2, is_bevys: bool) -> Result<f64> {
    let plugins = LamplighterPlugins.build();
    let mut app = new_app(if is_bevys { plugins.disable::<SkyPlugin>() } else { plugins });
    let world = app.world_mut();
    world.resource_mut::<WorldClock>().set_day_length(240.0)?;
    world.spawn(Sun::default());
    let canvas = new_canvas(world, size);
    let image = canvas.as_image().cloned().unwrap_or_default();
    let upwards = Transform::from_xyz(0.0, 2.0, 0.0).looking_to(vec3(-1.0, 0.45, 0.0), Vec3::Y);
    let camera = world.spawn((Camera3d::default(), Hdr, Msaa::Off, upwards, canvas)).id();
    if is_bevys {
        let air = world.add_asset(ScatteringMedium::earth(256, 256));
        world.spawn(Atmosphere::earth(air));
        world
            .entity_mut(camera)
            .insert((AtmosphereSettings::default(), AtmosphereEnvironmentMapLight::default()));
    }
    let mut app = Headless::new(app);
    app.insert_resource(ClearColor(Color::BLACK));
    app.settle(render::is_ready)?;
    ensure!(app.capture(&image)?.iter().any(|&value| value > 60), "the sky is missing");
    median_ms(5, |_| timed(|| app.play()))
}
