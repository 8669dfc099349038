//! A probe's light at this hour, as a shader reads it.

use bevy::{math::Vec3A, prelude::*};

use super::{
    lobes::{Bounce, Openness},
    station::Station,
};
use crate::{
    noise::smoothstep,
    packing::{Texel, layout},
    sky::Surround,
};

/// A place with this share of the open air's light, or more, is shown as it is. In a darker one the
/// eye makes up for this share of the rest, in stops, but by no more than this factor.
const UNLIFTED: f32 = 0.3;
const LIFTED: f32 = 0.6;
const MOST_LIFT: f32 = 10.0;
/// The shares of the sky with which a place is outdoors, and indoors.
const OUTDOORS: f32 = 0.3;
const INDOORS: f32 = 0.1;
/// Indoors, an adapted eye is shown this much of the light again, from all sides. With one bounce alone,
/// what faces away from the window would be black.
const FURTHER_BOUNCES: f32 = 0.4;
/// The share of the night's floor that a place with no sky keeps.
const INDOOR_FLOOR: f32 = 0.2;

layout! {
    /// All zeros is one that is not worked out.
    pub(crate) struct Probe: [u32; 4] {
        /// Its [`Openness`].
        up: f32 = Unorm(12),
        side: f32 = Unorm(12),
        /// The rest of the light is left to the next level.
        known: f32 = Unorm(4),
        outdoors: f32 = Unorm(4),
        x: f32 = Snorm(12),
        z: f32 = Snorm(12),
        /// Its [`Bounce`]. The spread is in three times the sum of the colours.
        even_y: f32 = Snorm(8),
        red: f32 = Uint(8),
        green: f32 = Uint(8),
        blue: f32 = Uint(8),
        /// The power of two that makes cd/m² of those three.
        scale: f32 = Positive(8),
        even_x: f32 = Snorm(7),
        lean_x: f32 = Snorm(7),
        lean_y: f32 = Snorm(9),
        lean_z: f32 = Snorm(7),
        is_in_air: f32 = Uint(1),
        is_fenced: u32 = Uint(1),
    }
}

/// The same, while it can still be mixed.
#[derive(Clone, Copy, Default)]
pub(super) struct Lit {
    sky: Openness,
    bounce: Bounce,
    outdoors: f32,
    pub known: f32,
}

impl Lit {
    pub fn mix(self, new: Self, share: f32) -> Self {
        let known = self.known.lerp(new.known, share);
        // What was not known has no light to start from.
        let share = if self.known > 0.0 { share } else { 1.0 };
        Self {
            sky: Openness(self.sky.0.lerp(new.sky.0, share)),
            bounce: self.bounce * (1.0 - share) + new.bounce * share,
            outdoors: self.outdoors.lerp(new.outdoors, share),
            known,
        }
    }

    pub fn pack(self, station: &Station) -> Texel {
        let Bounce { color, even, lean } = self.bounce;
        let [up, side, x, z] = self.sky.0.min(Vec4::ONE).max(Vec4::NEG_ONE).to_array();
        let scale = f32::from_bits((((color.max_element() / 255.0).to_bits() >> 23) + 1) << 23);
        let [red, green, blue] = (color / scale).round().to_array();
        let spread = |it: Vec3A| {
            (it / (3.0 * color.element_sum()).max(1e-30))
                .min(Vec3A::ONE)
                .max(Vec3A::NEG_ONE)
                .to_array()
        };
        let ([even_x, even_y, _], [lean_x, lean_y, lean_z]) = (spread(even), spread(lean));
        let Self { known, outdoors, .. } = self;
        let (is_in_air, is_fenced) =
            (station.place().is_some().into(), (station.fences() != default()).into());
        Probe {
            up,
            side,
            x,
            z,
            known,
            red,
            green,
            blue,
            scale,
            even_x,
            even_y,
            lean_x,
            lean_y,
            lean_z,
            outdoors,
            is_in_air,
            is_fenced,
        }
        .pack()
    }
}

/// All that a probe's light depends on, but for its lamps.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Lighting {
    pub surround: Surround,
    /// Indoors and outdoors.
    pub lamp_gains: Vec2,
    pub is_adapted: bool,
    pub hides_sky: bool,
    pub bounces: bool,
}

/// How much two colours differ, from 0 to 1.
pub(super) fn difference(old: Vec3, new: Vec3) -> f32 {
    (old - new).abs().max_element() / old.max(new).max_element().max(1e-30)
}

impl Lighting {
    /// Whether lamps are to bounce, and whether daylight is.
    pub fn bounced(&self) -> (bool, bool) {
        (self.bounces && self.lamp_gains != Vec2::ZERO, self.bounces && self.hides_sky)
    }

    /// About how much any probe's light differs under the two, from 0 to 1.
    pub fn difference(&self, other: &Self) -> f32 {
        let parts = |it: &Self| {
            let Surround { sky, sun, ground, floor } = it.surround;
            let flags = Vec3::from([it.is_adapted, it.hides_sky, it.bounces].map(f32::from));
            [
                sky,
                sun + sky,
                ground,
                floor,
                Vec3::splat(it.lamp_gains.x),
                Vec3::splat(it.lamp_gains.y),
                flags,
            ]
        };
        parts(self)
            .into_iter()
            .zip(parts(other))
            .map(|it| difference(it.0, it.1))
            .fold(0.0, f32::max)
    }

    /// `day` is the bounce of a unit of sky and of sun, once it is traced.
    pub fn light(&self, sky: Openness, day: Option<[Bounce; 2]>, lamps: Bounce) -> Lit {
        let Surround { sky: above, sun, ground, floor } = self.surround;
        let sky = if self.hides_sky { sky } else { Openness::FULL };
        let day = day.filter(|_| self.bounced().1);
        let day =
            day.map_or_else(|| sky.mirrored(ground), |it| it[0].tinted(above) + it[1].tinted(sun));

        let here = sky.share() * above.element_sum() + 2.0 * day.color.element_sum();
        let of_open_air = here / (above + ground).element_sum().max(1e-30);
        let most = if self.is_adapted { MOST_LIFT } else { 1.0 };
        let lift = (UNLIFTED / of_open_air.max(1e-9)).powf(LIFTED).clamp(1.0, most);

        let outdoors = smoothstep(INDOORS, OUTDOORS, sky.share());
        let lamp_gain =
            self.lamp_gains.x.lerp(self.lamp_gains.y, outdoors) * f32::from(self.bounces);
        let least = Vec3A::from(floor) * INDOOR_FLOOR * (1.0 - sky.share()).max(0.0);
        let once = day * lift + lamps * lamp_gain;
        let arriving = once.color + Vec3A::from(above) * (sky.share() * lift / 2.0);
        let further = arriving
            * FURTHER_BOUNCES
            * (1.0 - outdoors)
            * f32::from(self.is_adapted && self.bounces);
        // It is paler than the first, or a room would take on its walls' colour twice over.
        let further = further.lerp(Vec3A::splat(further.element_sum() / 3.0), 0.4);
        let bounce = once + Bounce::from_all_sides(least + further);
        Lit { sky: Openness(sky.0 * lift), bounce, outdoors, known: 1.0 }
    }
}
