//! A lamp in the two texels that the shader reads. `shaders/tables.wgsl` unpacks the same fields.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::{math::Vec3A, prelude::*};

use super::{Channel, Lamp};
use crate::problem::{InvalidValue, require};

/// The low bits of the fourth word hold the address of the lamp's gain.
pub(crate) const CHANNEL_BITS: u32 = 27;
/// Set in the fourth word if the lamp has a halo.
pub(crate) const HALO_BIT: u32 = 1 << CHANNEL_BITS;
/// The top bits of the fourth word count the steps of light lent to a shadow-casting Bevy light.
pub(crate) const LENT_SHIFT: u32 = CHANNEL_BITS + 1;
pub(crate) const LENT_STEPS: u32 = u32::MAX >> LENT_SHIFT;

/// The low bits of `aim` hold the index of the lamp's audience.
pub(crate) const AUDIENCE_BITS: u32 = 5;
const AUDIENCE_MASK: u32 = (1 << AUDIENCE_BITS) - 1;
/// What a direction's X, Y and Z are multiplied by, to fill 13, 14 and 16 bits.
const AIM_SCALE: Vec3A = Vec3A::new(4095.0, 8191.0, 32767.0);

/// The `edge` of a lamp without a beam: wider than any cone.
const ALL_AROUND: f32 = 2.0;

/// The table of records begins with so many texels for the values of the frame.
pub(crate) const FRAME_TEXELS: u32 = 6;

/// The address of a lamp's first texel.
pub(crate) type Slot = u32;

/// A lamp in world space. All zeros is no lamp.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Record {
    position: [f32; 3],
    flags: u32,
    /// Candela: three 8-bit mantissas under one `f32` exponent.
    color: [u8; 4],
    /// From the top: the Y and X of the beam's axis, and the audience.
    aim: u32,
    aim_z: i16,
    inverse_range_squared: Short,
    /// One minus the cosine of the outer angle.
    edge: Short,
    /// One over the difference between the cosines of the two angles.
    sharpness: Short,
}

/// The top half of an `f32`: 8 bits of precision, and a shift to unpack.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Short(u16);

impl Short {
    fn new(value: f32) -> Self {
        Self(((value.to_bits() + 0x8000) >> 16) as u16)
    }

    fn get(self) -> f32 {
        f32::from_bits(u32::from(self.0) << 16)
    }
}

impl Record {
    /// The lamp, as yet nowhere and always on.
    pub fn new(lamp: &Lamp) -> Result<Self, InvalidValue> {
        lamp.validate()?;
        let candela = lamp.color.to_linear().to_vec3().max(Vec3::ZERO) * lamp.lumens / (4.0 * PI);
        let exponent = ((candela.max_element() / 255.0).to_bits() >> 23) + 1;
        let [r, g, b] = (candela / f32::from_bits(exponent << 23)).round().to_array();
        let (edge, sharpness) = lamp.beam.map_or((ALL_AROUND, 1.0), |beam| {
            let edge = |angle: f32| 2.0 * (angle.min(FRAC_PI_2 - 0.005) / 2.0).sin().powi(2);
            let outer = edge(beam.outer);
            (outer, 1.0 / (outer - edge(beam.inner)).max(outer.min(1e-4)))
        });
        Ok(Self {
            flags: if lamp.halo { HALO_BIT } else { 0 },
            color: [r as u8, g as u8, b as u8, exponent as u8],
            inverse_range_squared: Short::new(lamp.range.powi(-2)),
            edge: Short::new(edge),
            sharpness: Short::new(sharpness),
            ..default()
        })
    }

    /// The same lamp at `position`. `forward` may have any length, and only matters to a beam.
    pub fn placed(mut self, position: Vec3A, forward: Vec3A) -> Result<Self, InvalidValue> {
        let near = position.abs().cmple(Vec3A::splat(1e9)).all();
        require(near, "a lamp's position", position, "within 1e9 m of the origin")?;
        self.position = position.into();
        if self.is_beam() {
            let axis = forward.try_normalize().ok_or_else(|| {
                InvalidValue::new("a beam's direction", forward, "finite and not zero")
            })?;
            let IVec3 { x, y, z } = (axis * AIM_SCALE).round().as_ivec3();
            self.aim = (y as u32) << 18 | (x as u32 & 0x1fff) << AUDIENCE_BITS | self.audience();
            self.aim_z = z as i16;
        }
        Ok(self)
    }

    pub fn wired(self, channel: Channel) -> Self {
        Self { flags: self.flags & !(HALO_BIT - 1) | channel.address, ..self }
    }

    pub fn with_audience(self, index: u32) -> Self {
        Self { aim: self.aim & !AUDIENCE_MASK | index, ..self }
    }

    pub fn with_lent(self, steps: u32) -> Self {
        Self { flags: self.flags & !(LENT_STEPS << LENT_SHIFT) | steps << LENT_SHIFT, ..self }
    }

    pub fn exists(&self) -> bool {
        self.inverse_range_squared.0 != 0
    }

    /// Whether both reach exactly the same points.
    pub fn same_reach(&self, other: &Self) -> bool {
        let reach = |r: &Self| {
            (r.position, r.aim >> AUDIENCE_BITS, r.aim_z, r.inverse_range_squared, r.edge)
        };
        reach(self) == reach(other)
    }

    pub fn position(&self) -> Vec3A {
        self.position.into()
    }

    /// The beam's axis, or zero.
    pub fn direction(&self) -> Vec3A {
        let aim = self.aim as i32;
        ivec3(aim << 14 >> 19, aim >> 18, self.aim_z.into()).as_vec3a() / AIM_SCALE
    }

    pub fn audience(&self) -> u32 {
        self.aim & AUDIENCE_MASK
    }

    pub fn channel_address(&self) -> u32 {
        self.flags & (HALO_BIT - 1)
    }

    pub fn lent(&self) -> u32 {
        self.flags >> LENT_SHIFT
    }

    pub fn range(&self) -> f32 {
        self.inverse_range_squared.get().sqrt().recip()
    }

    pub fn candela(&self) -> Vec3 {
        let [r, g, b, exponent] = self.color;
        Vec3::from([r, g, b].map(f32::from)) * f32::from_bits(u32::from(exponent) << 23)
    }

    pub fn is_beam(&self) -> bool {
        self.edge.get() < ALL_AROUND
    }

    /// The cosine and sine of the beam's outer angle.
    pub fn outer(&self) -> (f32, f32) {
        let edge = self.edge.get();
        (1.0 - edge, (edge * (2.0 - edge)).sqrt())
    }

    /// The cosine of the beam's inner angle.
    pub fn inner_cosine(&self) -> f32 {
        (1.0 - self.edge.get() + self.sharpness.get().recip()).min(1.0)
    }

    /// Lux per candela at `point`, on a surface that faces the lamp.
    pub fn falloff(&self, point: Vec3A) -> f32 {
        let to_lamp = self.position() - point;
        let squared = to_lamp.length_squared().max(1e-4);
        let window = (1.0 - (squared * self.inverse_range_squared.get()).powi(2)).max(0.0);
        let off_axis = 0.5 * (to_lamp / squared.sqrt() + self.direction()).length_squared();
        let cone = ((self.edge.get() - off_axis) * self.sharpness.get()).clamp(0.0, 1.0);
        (window * cone).powi(2) / squared
    }

    /// The corners of the smallest box around everything that it lights.
    pub fn bounds(&self) -> (Vec3A, Vec3A) {
        let (position, range) = (self.position(), self.range());
        if !self.is_beam() {
            return (position - range, position + range);
        }
        let axis = self.direction();
        (position - range * self.extent(-axis), position + range * self.extent(axis))
    }

    /// How far the unit cone reaches along directions that have these cosines to its axis.
    pub fn extent(&self, cosines: Vec3A) -> Vec3A {
        let (cos, sin) = self.outer();
        let sines = (1.0 - cosines * cosines).max(Vec3A::ZERO).sqrt();
        let rim = (cosines * cos + sines * sin + 1e-3).clamp(Vec3A::ZERO, Vec3A::ONE);
        Vec3A::select(cosines.cmpge(Vec3A::splat(cos)), Vec3A::ONE, rim)
    }
}
