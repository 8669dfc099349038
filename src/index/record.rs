//! A lamp in the two texels that a shader reads.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::{math::Vec3A, prelude::*};

use super::audience::AUDIENCE_BITS;
use crate::{
    lamp::Lamp,
    packing::layout,
    problem::{InvalidValue, require},
    switch::CHANNEL_BITS,
};

/// The `edge` of a lamp without a beam: wider than any cone.
const ALL_AROUND: f32 = 2.0;

/// A [`Record`] as it is stored, or a pair of its extra texels.
pub(crate) type Packed = [u32; 8];

layout! {
    /// All zeros is no lamp.
    pub(crate) struct Record: [u32; 8] {
        x: f32 = Float,
        y: f32 = Float,
        z: f32 = Float,
        pub channel: u32 = Uint(CHANNEL_BITS),
        /// The square root of its radius, in ranges.
        root_radius: f32 = Unorm(7),
        red: f32 = Uint(8),
        green: f32 = Uint(8),
        blue: f32 = Uint(8),
        /// The power of two that makes candela of those three.
        scale: f32 = Positive(8),
        pub audience: u32 = Uint(AUDIENCE_BITS),
        /// The beam's axis, or zero.
        axis_x: f32 = Snorm(13),
        axis_y: f32 = Snorm(14),
        axis_z: f32 = Snorm(16),
        inverse_range_squared: f32 = Positive(15),
        pub has_halo: u32 = Uint(1),
        /// One minus the cosine of the outer angle.
        edge: f32 = Positive(15),
        /// One over the difference between the cosines of the two angles.
        sharpness: f32 = Positive(15),
        /// So many pairs of texels follow it, for a lamp that needs more than this.
        pub extra: u32 = Uint(2),
    }
}

impl Record {
    /// The lamp, as yet nowhere and with no switch.
    pub fn new(lamp: &Lamp) -> Result<Self, InvalidValue> {
        lamp.validate()?;
        let candela = lamp.color.to_linear().to_vec3().max(Vec3::ZERO) * lamp.lumens / (4.0 * PI);
        let scale = f32::from_bits((((candela.max_element() / 255.0).to_bits() >> 23) + 1) << 23);
        let [red, green, blue] = (candela / scale).round().to_array();
        let (edge, sharpness) = lamp.beam.map_or((ALL_AROUND, 1.0), |beam| {
            let edge = |angle: f32| 2.0 * (angle.min(FRAC_PI_2 - 0.005) / 2.0).sin().powi(2);
            let outer = edge(beam.outer);
            (outer, 1.0 / (outer - edge(beam.inner)).max(outer.min(1e-4)))
        });
        let (inverse_range_squared, has_halo) = (lamp.range.powi(-2), lamp.halo.into());
        Ok(Self {
            root_radius: (lamp.radius / lamp.range).min(1.0).sqrt(),
            red,
            green,
            blue,
            scale,
            inverse_range_squared,
            has_halo,
            edge,
            sharpness,
            ..default()
        })
    }

    /// The same lamp at `position`. `forward` may have any length, and only matters to a beam.
    #[inline]
    pub fn placed(self, position: Vec3A, forward: Vec3A) -> Result<Self, InvalidValue> {
        let near = position.abs().cmple(Vec3A::splat(1e9)).all();
        require(near, "a lamp's position", position, "within 1e9 m of the origin")?;
        let axis = if self.is_beam() { forward.try_normalize() } else { Some(Vec3A::ZERO) };
        require(axis.is_some(), "a beam's direction", forward, "finite and not zero")?;
        Ok(self.at(position, axis.unwrap_or_default()))
    }

    /// The same lamp, moved with the set that carries it.
    pub fn carried(self, pose: Isometry3d) -> Self {
        self.at(pose * self.position(), pose.rotation * self.direction())
    }

    fn at(self, position: Vec3A, axis: Vec3A) -> Self {
        let ([x, y, z], [axis_x, axis_y, axis_z]) = (position.to_array(), axis.to_array());
        Self { x, y, z, axis_x, axis_y, axis_z, ..self }
    }

    pub fn wired(self, channel: u32, audience: u32) -> Self {
        Self { channel, audience, ..self }
    }

    pub fn exists(&self) -> bool {
        self.inverse_range_squared != 0.0
    }

    /// What decides the points that it reaches.
    pub fn reach(&self) -> (Vec3A, Vec3A, f32, f32) {
        (self.position(), self.direction(), self.inverse_range_squared, self.edge)
    }

    /// All that decides its shadows.
    pub fn shadow_key(&self) -> Packed {
        let Self {
            x,
            y,
            z,
            axis_x,
            axis_y,
            axis_z,
            inverse_range_squared,
            edge,
            audience,
            root_radius,
            ..
        } = *self;
        Self {
            x,
            y,
            z,
            axis_x,
            axis_y,
            axis_z,
            inverse_range_squared,
            edge,
            audience,
            root_radius,
            ..default()
        }
        .pack()
    }

    pub fn position(&self) -> Vec3A {
        vec3a(self.x, self.y, self.z)
    }

    /// The beam's axis, or zero.
    pub fn direction(&self) -> Vec3A {
        vec3a(self.axis_x, self.axis_y, self.axis_z)
    }

    pub fn range(&self) -> f32 {
        self.inverse_range_squared.sqrt().recip()
    }

    pub fn radius(&self) -> f32 {
        self.root_radius * self.root_radius * self.range()
    }

    /// While its switch is fully on.
    pub fn candela(&self) -> Vec3 {
        vec3(self.red, self.green, self.blue) * self.scale
    }

    pub fn is_beam(&self) -> bool {
        self.edge < ALL_AROUND
    }

    /// The cosine and sine of the beam's outer angle.
    pub fn outer(&self) -> (f32, f32) {
        (1.0 - self.edge, (self.edge * (2.0 - self.edge)).sqrt())
    }

    /// The cosine of the beam's inner angle.
    pub fn inner_cosine(&self) -> f32 {
        (1.0 - self.edge + self.sharpness.recip()).min(1.0)
    }

    /// Lux per candela at `point`, on a surface that faces the lamp.
    pub fn falloff(&self, point: Vec3A) -> f32 {
        let to_lamp = self.position() - point;
        let squared = to_lamp.length_squared().max(1e-4);
        let window = (1.0 - (squared * self.inverse_range_squared).powi(2)).max(0.0);
        let off_axis = 0.5 * (to_lamp / squared.sqrt() + self.direction()).length_squared();
        let cone = ((self.edge - off_axis) * self.sharpness).clamp(0.0, 1.0);
        (window * cone).powi(2) / squared
    }

    /// The smallest box around everything that it lights.
    #[inline]
    pub fn bounds(&self) -> Aabb3d {
        let (position, range, axis) = (self.position(), self.range(), self.direction());
        let extent = |axis| if self.is_beam() { self.extent(axis) } else { Vec3A::ONE };
        Aabb3d { min: position - range * extent(-axis), max: position + range * extent(axis) }
    }

    /// No side of its bounds goes farther than this as it moves and turns into another.
    #[inline]
    pub fn sweep_to(&self, other: &Self) -> f32 {
        let chord = other.direction().distance(self.direction());
        // Its arc is no longer than this.
        let turn = chord * (1.0 + 0.3 * chord);
        (other.position() - self.position()).abs().max_element() + turn * self.range()
    }

    /// How far the unit cone reaches along directions that have these cosines to its axis.
    pub fn extent(&self, cosines: Vec3A) -> Vec3A {
        cone_extent(self.outer(), cosines).max(Vec3A::ZERO)
    }
}

/// How far the rim or the cap of a cone reaches, which has this cosine and sine.
#[inline]
pub(crate) fn cone_extent((cos, sin): (f32, f32), cosines: Vec3A) -> Vec3A {
    let sines = (1.0 - cosines * cosines).max(Vec3A::ZERO).sqrt();
    let rim = (cosines * cos + sines * sin + 1e-3).max(Vec3A::NEG_ONE).min(Vec3A::ONE);
    Vec3A::select(cosines.cmpge(Vec3A::splat(cos)), Vec3A::ONE, rim)
}
