//! The `Lamp` component.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;

use crate::{
    problem::{InvalidValue, require},
    switch::Switch,
};

/// A source of light that follows its entity's transform and visibility. Its [`Switch`] says when
/// it is on. On an entity that also has an emissive mesh, that mesh glows with it. With
/// `RenderLayers` it shines only for the cameras that see one of them.
///
/// At distance `d` it gives a surface that faces it
/// `lumens / 4π × (1 - (d / range)⁴)² / d²` lux, times its colour, as a Bevy `PointLight` does.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[require(Transform, Visibility, Switch = Switch::IMPLIED)]
#[type_path = "bevy_lamplighter::lamp::emitter"]
pub struct Lamp {
    /// The light that it would give in all directions. A beam cuts a cone out of that, as Bevy's
    /// `SpotLight` does, so narrowing a beam does not brighten it.
    pub lumens: f32,
    /// A filter on the light. See [`kelvin`].
    pub color: Color,
    /// Metres at which the light has faded to nothing. Scale does not change it.
    pub range: f32,
    /// The size of the bulb, in metres: 0.1 by default. A larger one has softer shadows.
    pub radius: f32,
    /// A cone about the entity's forward (-Z) direction, or `None` to shine all around.
    pub beam: Option<Beam>,
    /// Whether it is drawn with a halo, and seen as a point of light from afar.
    pub halo: bool,
}

/// The cone of a [`Lamp`]. Both angles are in radians from its axis.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "bevy_lamplighter::lamp::emitter"]
pub struct Beam {
    /// The light is full within this angle.
    pub inner: f32,
    /// The light has faded to nothing at this angle, which is from 0.1° to 90°.
    pub outer: f32,
}

/// On a [`Lamp`] or [`LampSet`](super::LampSet) whose light is in the lightmaps
/// already. On a lightmapped mesh it adds only highlights.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_lamplighter::lamp::emitter"]
pub struct BakedLamp;

impl Default for Lamp {
    fn default() -> Self {
        Self::street()
    }
}

impl Lamp {
    /// A white lamp that shines all around.
    pub fn new(lumens: f32, range: f32) -> Self {
        Self { lumens, color: Color::WHITE, range, radius: 0.1, beam: None, halo: true }
    }

    /// A warm street lamp, to stand about 5 m high.
    pub fn street() -> Self {
        Self::new(12_000.0, 18.0).with_kelvin(3000.0)
    }

    /// A car's headlight.
    pub fn headlight() -> Self {
        Self::new(160_000.0, 30.0).with_kelvin(4600.0).with_beam(0.1, 0.42)
    }

    /// A car's tail light. Turn it to face backwards.
    pub fn tail_light() -> Self {
        Self::new(900.0, 4.0).with_color(LinearRgba::rgb(1.0, 0.02, 0.01)).with_beam(0.5, 1.3)
    }

    /// Sets the lumens.
    pub fn with_lumens(self, lumens: f32) -> Self {
        Self { lumens, ..self }
    }

    /// Sets the range.
    pub fn with_range(self, range: f32) -> Self {
        Self { range, ..self }
    }

    /// Sets the radius.
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Sets the colour.
    pub fn with_color(self, color: impl Into<Color>) -> Self {
        Self { color: color.into(), ..self }
    }

    /// Sets the colour by its temperature.
    pub fn with_kelvin(self, temperature: f32) -> Self {
        self.with_color(kelvin(temperature))
    }

    /// Narrows it to a [`Beam`].
    pub fn with_beam(self, inner: f32, outer: f32) -> Self {
        Self { beam: Some(Beam { inner, outer }), ..self }
    }

    /// Sets whether it has a halo.
    pub fn with_halo(self, halo: bool) -> Self {
        Self { halo, ..self }
    }

    /// Names the first value that is out of range.
    pub fn validate(&self) -> Result<(), InvalidValue> {
        let Self { lumens, range, radius, .. } = *self;
        require((0.0..=1e12).contains(&lumens), "a lamp's lumens", lumens, "from 0 to 1e12")?;
        require((1e-3..=1e5).contains(&range), "a lamp's range", range, "from 1 mm to 100 km")?;
        require((0.0..=1e5).contains(&radius), "a lamp's radius", radius, "from 0 to 100 km")?;
        let color = self.color.to_linear().to_vec3();
        let plain = color.cmpge(Vec3::splat(-1e-3)).all() && color.cmple(Vec3::splat(1e6)).all();
        require(plain, "a lamp's colour", color, "from 0 to 1e6 in each channel")?;
        let Some(Beam { inner, outer }) = self.beam else { return Ok(()) };
        let open = (0.1f32.to_radians()..=FRAC_PI_2).contains(&outer);
        require(open, "a beam's outer angle", outer, "from 0.1° to 90°, in radians")?;
        require(
            (0.0..=outer).contains(&inner),
            "a beam's inner angle",
            inner,
            "from 0 to the outer",
        )
    }
}

/// The colour of a glowing body at this temperature, with its strongest channel at 1. Candles are
/// 1900 K, tungsten 2700 K, daylight 6500 K. Temperatures are held to 1000 to 15,000 K.
pub fn kelvin(temperature: f32) -> Color {
    // Krystek's (1985) fit of the Planckian locus in CIE 1960 (u, v).
    let t = temperature.clamp(1000.0, 15_000.0);
    let u = (0.860_117_8 + t * (1.541_182_5e-4 + t * 1.286_412e-7))
        / (1.0 + t * (8.424_202e-4 + t * 7.081_452e-7));
    let v = (0.317_398_73 + t * (4.228_062e-5 + t * 4.204_817e-8))
        / (1.0 + t * (-2.897_418e-5 + t * 1.614_56e-7));
    let xyz = Xyza::xyz(1.5 * u / v, 1.0, (2.0 - 0.5 * u - 5.0 * v) / v);
    let rgb = LinearRgba::from(xyz).to_vec3().max(Vec3::ZERO);
    LinearRgba::from_vec3(rgb / rgb.max_element()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tungsten_has_the_chromaticity_of_cie_illuminant_a() {
        let Xyza { x, y, z, .. } = kelvin(2856.0).into();
        let chromaticity = Vec2::new(x, y) / (x + y + z);
        assert!(chromaticity.abs_diff_eq(Vec2::new(0.44757, 0.40745), 1e-3), "{chromaticity}");
    }
}
