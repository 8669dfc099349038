//! What the shaders are told anew in each frame, and for each camera.

use bevy::{prelude::*, render::sync_world::MainEntityHashMap};

use crate::{
    clock::{Daylight, LampGain},
    index::{Audiences, LampIndex},
    packing::layout,
    shadow::Shadows,
    sky::SkyLit,
    switch::Gains,
    viewers::{Viewer, Viewers},
};

layout! {
    pub(super) struct Frame: [u32; 16] {
        sun_x: f32 = Float,
        sun_y: f32 = Float,
        sun_z: f32 = Float,
        lamp_gain: f32 = Float,
        fixed: u32 = Uint(32),
        moving: u32 = Uint(32),
        levels: u32 = Uint(32),
        carriers: u32 = Uint(32),
        gains: u32 = Uint(32),
        tiles: u32 = Uint(32),
        tile_count: u32 = Uint(32),
        live: u32 = Uint(32),
        /// A bit for each audience: whose lamps light this view, whose have halos in it, and whose are baked.
        lit: u32 = Uint(32),
        haloed: u32 = Uint(32),
        baked: u32 = Uint(32),
        /// One if the sky map takes the place of the ambient light, or else zero.
        sky_share: f32 = Float,
    }
}

/// That of each active camera.
#[derive(Resource, Default, Deref)]
pub(super) struct Frames(MainEntityHashMap<Frame>);

impl Frames {
    /// That of all cameras, unless they differ.
    pub fn common(&self) -> Option<&Frame> {
        self.values().next().filter(|first| self.values().all(|it| it == *first))
    }
}

pub(super) fn frames(
    In(has_sky_map): In<bool>,
    sky_lit: Res<SkyLit>,
    (index, gains, shadows, audiences): (Res<LampIndex>, Res<Gains>, Res<Shadows>, Res<Audiences>),
    (daylight, gain, viewers): (Res<Daylight>, LampGain, Res<Viewers>),
) -> Frames {
    let levels = if gains.any_on() { index.levels() } else { 0 };
    let ([fixed, moving, gains], carriers) = (index.roots(), index.carriers());
    let ([sun_x, sun_y, sun_z], (tiles, tile_count)) =
        (daylight.sun().direction.to_array(), shadows.directory());
    let frame = |viewer: &Viewer| Frame {
        sun_x,
        sun_y,
        sun_z,
        lamp_gain: gain.now(),
        fixed,
        moving,
        levels,
        carriers,
        gains,
        tiles,
        tile_count,
        live: shadows.live(),
        lit: audiences.seen_on(&viewer.layers, viewer.sees_world),
        // A camera that draws over another must not draw the world's halos again.
        haloed: audiences.seen_on(&viewer.layers, false),
        baked: audiences.baked(),
        sky_share: f32::from(has_sky_map && sky_lit.contains(&viewer.camera)),
    };
    Frames(viewers.iter().map(|viewer| (viewer.camera.into(), frame(viewer))).collect())
}
