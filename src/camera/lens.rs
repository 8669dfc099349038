//! The `Lens` component and its matrices.

use std::f32::consts::PI;

use bevy::{math::proj, prelude::*};

use crate::problem::{InvalidValue, require};

/// A camera's projection, in which `far` really clips and the aspect can be fixed. It takes over
/// the camera's `Projection`. A bad value is reported once, and the last good lens stays in force.
///
/// ```
/// # use bevy::{math::proj, prelude::*};
/// # use bevy_lamplighter::prelude::*;
/// # fn setup(mut commands: Commands) {
/// let lens = Lens::perspective(60f32.to_radians(), 0.1, 500.0);
/// commands.spawn((Camera3d::default(), lens.with_aspect(Aspect::Letterbox(2.39))));
/// # }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Lens {
    /// The kind of projection.
    pub optics: Optics,
    /// The vertical field of view in radians, for [`Optics::Perspective`].
    pub fovy: f32,
    /// The height of the view in metres, for [`Optics::Orthographic`].
    pub height: f32,
    /// Width over height.
    pub aspect: Aspect,
    /// Nothing nearer is drawn. It may be zero or negative only if the lens is orthographic.
    pub near: f32,
    /// Nothing farther is drawn, apart from the sky.
    pub far: f32,
}

/// The kind of projection that a [`Lens`] makes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Optics {
    /// Things shrink with distance.
    #[default]
    Perspective,
    /// Things keep their size.
    Orthographic,
    /// No projection: the view is OpenGL's canonical volume, from -1 to 1, with smaller z nearer.
    Canonical,
}

/// The ratio of width to height of a [`Lens`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Aspect {
    /// That of the window, image or viewport.
    #[default]
    Window,
    /// Fixed, with the picture stretched to fill the viewport.
    Stretch(f32),
    /// Fixed, with the viewport narrowed to suit.
    Letterbox(f32),
}

impl Aspect {
    /// The ratio, unless it follows the window.
    pub fn fixed(self) -> Option<f32> {
        match self {
            Self::Window => None,
            Self::Stretch(ratio) | Self::Letterbox(ratio) => Some(ratio),
        }
    }
}

impl Default for Lens {
    fn default() -> Self {
        Self::perspective(PI / 4.0, 0.1, 1000.0)
    }
}

impl Lens {
    /// A perspective lens that follows the window's aspect.
    pub const fn perspective(fovy: f32, near: f32, far: f32) -> Self {
        Self { optics: Optics::Perspective, fovy, height: 10.0, aspect: Aspect::Window, near, far }
    }

    /// An orthographic lens that follows the window's aspect.
    pub const fn orthographic(height: f32, near: f32, far: f32) -> Self {
        Self { optics: Optics::Orthographic, height, ..Self::perspective(PI / 4.0, near, far) }
    }

    /// No projection at all. See [`Optics::Canonical`].
    pub fn canonical() -> Self {
        Self { optics: Optics::Canonical, ..default() }
    }

    /// Sets the aspect.
    pub const fn with_aspect(self, aspect: Aspect) -> Self {
        Self { aspect, ..self }
    }

    /// Names the first value that is out of range.
    pub fn validate(&self) -> Result<(), InvalidValue> {
        let Self { optics, fovy, height, near, far, .. } = *self;
        let degrees = (fovy.to_degrees() * 1e4).round() / 1e4;
        require((1e-6..PI).contains(&fovy), "fovy", degrees, "between 0 and 180 degrees")?;
        require((1e-6..=1e9).contains(&height), "the view's height", height, "from 1e-6 to 1e9")?;
        let ratio = self.aspect.fixed().unwrap_or(1.0);
        require((1e-3..=1e3).contains(&ratio), "aspect", ratio, "from 0.001 to 1000")?;
        if optics == Optics::Perspective {
            require(near >= 1e-6, "near", near, "greater than 0 in perspective (1e-6 at least)")?;
        }
        require(near.abs() <= 1e9, "near", near, "from -1e9 to 1e9")?;
        require(
            far - near >= 1e-6 && far <= 1e12,
            "far",
            far,
            "greater than near, and at most 1e12",
        )
    }

    /// The projection as OpenGL's textbooks give it: depth runs from -1 at near to 1 at far.
    pub fn opengl_matrix(&self, viewport_aspect: f32) -> Mat4 {
        let flip_depth = Mat4::from_translation(Vec3::Z) * Mat4::from_scale(vec3(1.0, 1.0, -2.0));
        flip_depth * self.bevy_matrix(viewport_aspect)
    }

    /// The projection as Bevy draws with it: depth runs from 1 at near to 0 at far.
    pub fn bevy_matrix(&self, viewport_aspect: f32) -> Mat4 {
        let (half, (near, far)) = (self.half_size(viewport_aspect), self.depths());
        match self.optics {
            Optics::Perspective => {
                proj::perspective(self.fovy, self.ratio(viewport_aspect), far, near)
            }
            _ => proj::orthographic(-half.x, half.x, -half.y, half.y, far, near),
        }
    }

    pub(super) fn ratio(&self, viewport_aspect: f32) -> f32 {
        self.aspect.fixed().unwrap_or(viewport_aspect)
    }

    /// Half the width and height of a view without perspective.
    pub(super) fn half_size(&self, viewport_aspect: f32) -> Vec2 {
        match self.optics {
            Optics::Canonical => Vec2::ONE,
            _ => vec2(self.ratio(viewport_aspect), 1.0) * self.height / 2.0,
        }
    }

    /// Near and far. The canonical volume is `glOrtho(-1, 1, -1, 1, 1, -1)`, which looks along +Z.
    pub(super) fn depths(&self) -> (f32, f32) {
        if self.optics == Optics::Canonical { (1.0, -1.0) } else { (self.near, self.far) }
    }
}
