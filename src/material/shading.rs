//! The forms of the shaders that depend on the whole scene rather than on one material.

use bevy::prelude::*;

use crate::{
    engine::{Omissions, Shaders},
    index::LampIndex,
    indirect::Probes,
    shadow::Shadows,
    sky::SkyLit,
    tables,
};

/// How every [`LampMaterial`](super::LampMaterial) is shaded. Changing it recompiles the shader.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[type_path = "bevy_lamplighter::material::features"]
pub enum Shading {
    /// Physically based, as Bevy's own materials are.
    #[default]
    Physical,
    /// The colour times a weight, on sRGB values. By day the weight is 0.3 + max(N·L, 0). At night it
    /// is 0.3, and 1 within a lamp's reach. Whatever glows has weight 1.
    Classic,
    /// The number of lamps that each pixel has to look at: black for none; blue, green, yellow and
    /// red at 2, 4, 8 and 16; white from 32. Every material that sees all lamps shows it.
    HeatMap,
}

pub(super) fn apply(shading: Res<Shading>, mut shaders: Shaders) {
    let def = match *shading {
        Shading::Physical => None,
        Shading::Classic => Some("LAMPS_CLASSIC"),
        Shading::HeatMap => Some("LAMPS_HEAT_MAP"),
    };
    shaders.redefine(tables::SHADER.id(), def);
}

/// Code that no pixel runs still takes registers, and so lowers how many pixels are in flight.
pub(super) fn omit_unused(
    mut omissions: ResMut<Omissions>,
    suns: Query<&DirectionalLight>,
    host_lights: Query<(), Or<(With<PointLight>, With<SpotLight>)>>,
    (index, shadows, probes, sky_lit): (Res<LampIndex>, Res<Shadows>, Res<Probes>, Res<SkyLit>),
) {
    let defs = |all: &[(&'static str, bool)]| all.iter().filter(|it| it.1).map(|it| it.0).collect();
    let stable = defs(&[
        ("NO_SKY_MAP", sky_lit.is_empty()),
        ("NO_PROBES", !probes.are_drawn()),
        ("NO_SUN_SHADOWS", !suns.iter().any(|sun| sun.shadow_maps_enabled)),
        ("NO_LAMP_SHADOWS", !shadows.is_drawn()),
    ]);
    let volatile =
        defs(&[("NO_HOST_LIGHTS", host_lights.is_empty()), ("NO_CARRIERS", index.carriers() == 0)]);
    omissions.set_if_neq(Omissions { stable, volatile });
}
