//! Options for the lens and the viewpoint.

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;
use clap::Args;

use super::{
    Entry, degrees, entry, set,
    values::{aspect, named, number, on_off, vector},
};
use crate::setup::Setup;

#[derive(Args, Default)]
#[command(next_help_heading = "Camera")]
pub struct CameraOptions {
    /// The vertical field of view, between 0 and 180
    #[arg(long, value_name = "DEGREES", value_parser = number)]
    fovy: Option<f32>,
    /// Width over height, as 1.5 or 16:9, or window. It stretches the picture
    #[arg(long, value_name = "RATIO", value_parser = aspect)]
    aspect: Option<Aspect>,
    /// Fits a fixed aspect with bars, and does not stretch
    #[arg(long, value_name = "on|off", value_parser = on_off)]
    pub letterbox: Option<bool>,
    /// Nothing nearer is drawn
    #[arg(long, value_name = "METRES", value_parser = number)]
    near: Option<f32>,
    /// Nothing farther is drawn
    #[arg(long, value_name = "METRES", value_parser = number)]
    far: Option<f32>,
    /// perspective, orthographic, or canonical for none at all
    #[arg(long, value_name = "KIND", value_parser = named::<Optics>)]
    projection: Option<Optics>,
    /// The height of an orthographic view
    #[arg(long, value_name = "METRES", value_parser = number)]
    height: Option<f32>,
    /// Where the camera is
    #[arg(long, value_name = "X,Y,Z", value_parser = vector)]
    eye: Option<Vec3>,
    /// The point that it looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = vector)]
    at: Option<Vec3>,
    /// The direction that appears upright
    #[arg(long, value_name = "X,Y,Z", value_parser = vector)]
    up: Option<Vec3>,
    /// In the window: a second view that shows the camera and its frustum
    #[arg(long, value_name = "on|off", value_parser = on_off)]
    observer: Option<bool>,
}

impl CameraOptions {
    pub fn apply(&self, setup: &mut Setup) {
        let Setup { lens, viewpoint, observer, .. } = setup;
        set(&mut lens.optics, self.projection);
        set(&mut lens.fovy, self.fovy.map(f32::to_radians));
        set(&mut lens.height, self.height);
        set(&mut lens.near, self.near);
        set(&mut lens.far, self.far);
        set(&mut lens.aspect, self.aspect);
        if let Some((ratio, bars)) = lens.aspect.fixed().zip(self.letterbox) {
            lens.aspect = if bars { Aspect::Letterbox(ratio) } else { Aspect::Stretch(ratio) };
        }
        set(&mut viewpoint.eye, self.eye);
        set(&mut viewpoint.at, self.at);
        set(&mut viewpoint.up, self.up);
        set(observer, self.observer);
    }
}

pub fn describe(setup: &Setup) -> Vec<Entry> {
    let Setup { lens, viewpoint, observer, .. } = setup;
    vec![
        entry("projection", lens.optics),
        entry("fovy", degrees(lens.fovy)),
        entry("height", lens.height),
        lens.aspect.fixed().map_or(entry("aspect", "window"), |ratio| entry("aspect", ratio)),
        entry("letterbox", matches!(lens.aspect, Aspect::Letterbox(_))),
        entry("near", lens.near),
        entry("far", lens.far),
        entry("eye", viewpoint.eye),
        entry("at", viewpoint.at),
        entry("up", viewpoint.up),
        entry("observer", observer),
    ]
}
