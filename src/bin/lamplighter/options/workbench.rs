//! Options for the workbench.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use bevy::prelude::*;
use bevy_lamplighter::prelude::*;
use clap::Args;

use super::{
    Entry, entry, set,
    values::{count, named, on_off, vector, within},
};
use crate::{
    scene::workbench::{Axis, Filter, Order, Paint, Pose, Preset, Subject, Texture, Winding, Wrap},
    setup::Setup,
};

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Workbench")]
pub struct WorkbenchOptions {
    /// 1: no matrices; 2 and 2b: look-at alone; 3: perspective; 4: the turntable
    #[arg(long, value_name = "N")]
    preset: Option<Preset>,
    /// cube, textured-cube, sphere or triangle
    #[arg(long, value_parser = named::<Subject>)]
    shape: Option<Subject>,
    /// The sphere's, from 0 to 8
    #[arg(long, value_name = "N", value_parser = count(0, Shape::MAX_SUBDIVISIONS.into()))]
    subdivisions: Option<u64>,
    /// The sphere's: icosahedron, octahedron or tetrahedron
    #[arg(long, value_name = "SOLID", value_parser = named::<Polyhedron>, hide_short_help = true)]
    base: Option<Polyhedron>,
    /// One normal for each of the sphere's triangles
    #[arg(long, value_name = "on|off", value_parser = on_off, hide_short_help = true)]
    flat: Option<bool>,
    /// Shared vertices, or one for each corner
    #[arg(long, value_name = "on|off", value_parser = on_off, hide_short_help = true)]
    indexed: Option<bool>,
    /// Draws the edges
    #[arg(long, value_name = "on|off", value_parser = on_off)]
    wireframe: Option<bool>,
    /// Draws the normals
    #[arg(long, value_name = "on|off", value_parser = on_off, hide_short_help = true)]
    normals: Option<bool>,
    /// Lights the shape
    #[arg(long, value_name = "on|off", value_parser = on_off)]
    lit: Option<bool>,
    /// A PNG or JPEG for the textured cube
    #[arg(long, value_name = "FILE")]
    texture: Option<PathBuf>,
    /// linear or nearest
    #[arg(long, value_parser = named::<Filter>, hide_short_help = true)]
    filter: Option<Filter>,
    /// repeat, clamp or mirror
    #[arg(long, value_parser = named::<Wrap>, hide_short_help = true)]
    wrap: Option<Wrap>,
    /// How many times the texture fits across a face
    #[arg(long, value_name = "FACTOR", value_parser = within(Paint::UV_SCALES), hide_short_help = true)]
    uv_scale: Option<f32>,
    /// none, back, front or both
    #[arg(long, value_name = "SIDES", value_parser = named::<Cull>)]
    cull: Option<Cull>,
    /// ccw or cw
    #[arg(long, value_name = "WINDING", value_parser = named::<Winding>, hide_short_help = true)]
    front_face: Option<Winding>,
    /// Whether nearer triangles hide farther ones
    #[arg(long, value_name = "on|off", value_parser = on_off, hide_short_help = true)]
    depth_test: Option<bool>,
    /// The translation T
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, hide_short_help = true)]
    translate: Option<Vec3>,
    /// The scale S
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, hide_short_help = true)]
    scale: Option<Vec3>,
    /// The rotation R = Rz·Ry·Rx, in degrees
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, hide_short_help = true)]
    rotate: Option<Vec3>,
    /// The product: tsr, trs, str, srt, rts or rst
    #[arg(long, value_parser = named::<Order>, hide_short_help = true)]
    order: Option<Order>,
    /// Whether it spins, in the window
    #[arg(long, value_name = "on|off", value_parser = on_off, hide_short_help = true)]
    spin: Option<bool>,
    /// x, y or z
    #[arg(long, value_name = "AXIS", value_parser = named::<Axis>, hide_short_help = true)]
    spin_axis: Option<Axis>,
    /// Degrees a second
    #[arg(long, value_name = "RATE", value_parser = within(Pose::SPIN_SPEEDS), hide_short_help = true)]
    spin_speed: Option<f32>,
    /// Slides, grows and turns it at once, in the window
    #[arg(long, value_name = "on|off", value_parser = on_off, hide_short_help = true)]
    animate: Option<bool>,
}

impl WorkbenchOptions {
    pub fn implies_scene(&self) -> bool {
        self.preset.is_some() || self.shape.is_some() || self.texture.is_some()
    }

    pub fn apply(&self, setup: &mut Setup) -> Result<()> {
        if let Some(preset) = self.preset {
            (setup.workbench, setup.lens, setup.viewpoint) = preset.settings();
        }
        let bench = &mut setup.workbench;
        if let Some(path) = &self.texture {
            setup.texture = Texture::read(path)?;
            bench.model.subject = Subject::TexturedCube;
        }
        set(&mut bench.model.subject, self.shape);
        set(&mut bench.model.subdivisions, self.subdivisions.map(|count| count as u32));
        set(&mut bench.model.base, self.base);
        set(&mut bench.model.flat, self.flat);
        set(&mut bench.model.indexed, self.indexed);
        set(&mut bench.model.wireframe, self.wireframe);
        set(&mut bench.model.normals, self.normals);
        set(&mut bench.paint.lit, self.lit);
        set(&mut bench.paint.filter, self.filter);
        set(&mut bench.paint.wrap, self.wrap);
        set(&mut bench.paint.uv_scale, self.uv_scale);
        set(&mut bench.paint.cull, self.cull);
        set(&mut bench.paint.front_face, self.front_face);
        set(&mut bench.paint.depth_test, self.depth_test);
        set(&mut bench.pose.translation, self.translate);
        set(&mut bench.pose.scale, self.scale);
        set(&mut bench.pose.rotation, self.rotate);
        set(&mut bench.pose.order, self.order);
        set(&mut bench.pose.spin, self.spin);
        set(&mut bench.pose.spin_axis, self.spin_axis);
        set(&mut bench.pose.spin_speed, self.spin_speed);
        set(&mut bench.pose.animate, self.animate);
        ensure!(bench.pose.is_sane(), "translate and scale must each be within 1e6");
        Ok(())
    }
}

pub fn describe(setup: &Setup) -> Vec<Entry> {
    let (model, paint, pose) = (setup.workbench.model, setup.workbench.paint, setup.workbench.pose);
    let mut entries = vec![
        entry("shape", model.subject),
        entry("subdivisions", model.subdivisions),
        entry("base", model.base),
        entry("flat", model.flat),
        entry("indexed", model.indexed),
        entry("wireframe", model.wireframe),
        entry("normals", model.normals),
        entry("lit", paint.lit),
        entry("filter", paint.filter),
        entry("wrap", paint.wrap),
        entry("uv-scale", paint.uv_scale),
        entry("cull", paint.cull),
        entry("front-face", paint.front_face),
        entry("depth-test", paint.depth_test),
        entry("translate", pose.translation),
        entry("scale", pose.scale),
        entry("rotate", pose.rotation),
        entry("order", pose.order),
        entry("spin", pose.spin),
        entry("spin-axis", pose.spin_axis),
        entry("spin-speed", pose.spin_speed),
        entry("animate", pose.animate),
    ];
    entries.extend(setup.texture.path().map(|path| ("texture", path.display().to_string().into())));
    entries
}
