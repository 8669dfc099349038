//! What the shaders are told anew in each frame, and for each camera.

use bevy::{prelude::*, render::sync_world::MainEntityHashMap};

use super::sizes::Sizes;
use crate::{
    clock::{Daylight, LampGain},
    index::{Audiences, LampIndex},
    indirect::{Placement, Probes},
    packing::layout,
    shadow::Shadows,
    sky::{FixedDaylight, SkyLight, SkyLit},
    switch::Gains,
    viewers::{Viewer, Viewers},
};

layout! {
    pub(super) struct Frame: [u32; 24] {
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
        indoor_lamp_gain: f32 = Float,
        /// The camera's [`Placement`].
        probes: u32 = Uint(32),
        probe_x: f32 = Float,
        probe_y: f32 = Float,
        probe_z: f32 = Float,
        probe_reach: f32 = Float,
        probe_side: f32 = Uint(16),
        /// The luminance of the sky map's ground.
        ground_red: f32 = Positive(16),
        ground_green: f32 = Positive(16),
        ground_blue: f32 = Positive(16),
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
    (sky, sky_lit, probes, sizes): (Option<Res<SkyLight>>, Res<SkyLit>, Res<Probes>, Res<Sizes>),
    (index, gains, shadows, audiences): (Res<LampIndex>, Res<Gains>, Res<Shadows>, Res<Audiences>),
    (daylight, gain, viewers): (Res<Daylight>, LampGain, Res<Viewers>),
    in_daylight: Query<(), With<FixedDaylight>>,
) -> Frames {
    let levels = if gains.any_on() { index.levels() } else { 0 };
    let ([fixed, moving, gains], carriers) = (index.roots(), index.carriers());
    let ([sun_x, sun_y, sun_z], (tiles, tile_count)) =
        (daylight.sun().direction.to_array(), shadows.directory());
    let [ground_red, ground_green, ground_blue] =
        sky.map(|it| it.surround().ground).unwrap_or_default().to_array();
    let shown = |viewer: &Viewer, sees_world| match in_daylight.contains(viewer.camera) {
        true => 0,
        false => audiences.seen_on(&viewer.layers, sees_world),
    };
    let frame = |viewer: &Viewer, Placement { address, centre, side, reach }| Frame {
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
        lit: shown(viewer, viewer.sees_world),
        // A camera that draws over another must not draw the world's halos again.
        haloed: shown(viewer, false),
        baked: audiences.baked(),
        sky_share: f32::from(has_sky_map && sky_lit.contains(&viewer.camera)),
        indoor_lamp_gain: gain.at_night(),
        probes: sizes.first_probe() + address,
        probe_x: centre.x,
        probe_y: centre.y,
        probe_z: centre.z,
        probe_reach: reach,
        probe_side: side as f32,
        ground_red,
        ground_green,
        ground_blue,
    };
    Frames(
        viewers
            .iter()
            .map(|viewer| (viewer.camera.into(), frame(viewer, probes.placement(viewer.camera))))
            .collect(),
    )
}
