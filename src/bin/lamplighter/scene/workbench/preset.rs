//! Four steps from bare coordinates to a turning cube.

use std::str::FromStr;

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;

use super::{Subject, Workbench};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Preset {
    NoMatrices,
    LookAt,
    LookAtCloser,
    #[default]
    Perspective,
    Turntable,
}

impl Preset {
    pub const ALL: [(&str, Self); 5] = [
        ("1", Self::NoMatrices),
        ("2", Self::LookAt),
        ("2b", Self::LookAtCloser),
        ("3", Self::Perspective),
        ("4", Self::Turntable),
    ];

    /// What to notice.
    pub fn lesson(self) -> &'static str {
        match self {
            Self::NoMatrices => {
                "With no view or projection, smaller z is nearer, so only the z = -0.5 face shows."
            }
            Self::LookAt => {
                "Look-at alone moves the cube to z = -1.3, so all but one corner is cut off at z = -1."
            }
            Self::LookAtCloser => {
                "From closer, more of the cube is within z = -1, and you look into it through the cut."
            }
            Self::Perspective => {
                "Perspective maps near and far to the canonical volume, and the whole cube fits."
            }
            Self::Turntable => "Only the model matrix changes. Watch the others stand still.",
        }
    }

    pub fn settings(self) -> (Workbench, Lens, Viewpoint) {
        let square = |lens| Lens { height: 2.5, aspect: Aspect::Letterbox(1.0), ..lens };
        let perspective = square(Lens::perspective(60f32.to_radians(), 0.1, 5.0));
        let canonical = Lens { optics: Optics::Canonical, ..perspective };
        let from = |eye: f32| Viewpoint::new(Vec3::splat(eye), Vec3::ZERO);
        let mut bench = Workbench::default();
        let (lens, viewpoint) = match self {
            Self::NoMatrices => (canonical, Viewpoint::default()),
            Self::LookAt => (canonical, from(0.75)),
            Self::LookAtCloser => (canonical, from(0.5)),
            Self::Perspective => (perspective, from(1.75)),
            Self::Turntable => {
                (bench.model.subject, bench.pose.spin) = (Subject::TexturedCube, true);
                // Raising the eye tilts the cube and its axis towards it.
                let eye = Quat::from_rotation_x(-0.5) * Vec3::Z * 8.0;
                (
                    square(Lens::perspective(45f32.to_radians(), 1.0, 20.0)),
                    Viewpoint::new(eye, Vec3::ZERO),
                )
            }
        };
        (bench, lens, viewpoint)
    }
}

impl FromStr for Preset {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
        found.map(|&(_, preset)| preset).ok_or("expected 1, 2, 2b, 3 or 4")
    }
}
