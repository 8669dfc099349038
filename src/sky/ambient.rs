//! Which cameras have the sky's light from its direction, and which have one flat colour.

use bevy::{ecs::entity::EntityHashSet, light::Skybox, prelude::*};

use super::{
    FixedDaylight, NoSky, UndimmedAmbient,
    dimming::{LightmapDimming, is_games_own},
};
use crate::cameras::WorldCameras;

/// Insert this for ambient light that is alike from all sides, as Bevy's is.
///
/// Without it, surfaces are lit by the sky that is drawn and by the ground, and glossy ones reflect those.
/// With it, there is no [`IndirectLight`](crate::indirect::IndirectLight) either.
#[derive(Resource, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Resource, Default)]
pub struct FlatAmbient;

/// The cameras for which the sky map takes the place of the ambient light.
#[derive(Resource, Default, Deref, PartialEq)]
pub(crate) struct SkyLit(EntityHashSet);

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ChooseSkyLit;

/// With no light of its own, and no other sky behind it.
type UnderOurSky = (
    Without<AmbientLight>,
    Without<EnvironmentMapLight>,
    Without<NoSky>,
    Without<Skybox>,
    Without<FixedDaylight>,
);

pub(super) fn choose(
    mut lit: ResMut<SkyLit>,
    cameras: Query<Entity, (With<Camera3d>, UnderOurSky)>,
    (ambient, world_cameras): (Res<GlobalAmbientLight>, Res<WorldCameras>),
    (flat, undimmed): (Option<Res<FlatAmbient>>, Option<Res<UndimmedAmbient>>),
    // It is there with the plugin that drives the ambient light.
    driven: Option<Res<LightmapDimming>>,
) {
    let is_ours = driven.is_some() && undimmed.is_none() && !is_games_own(&ambient);
    let has_sky = |camera: &Entity| is_ours && flat.is_none() && world_cameras.contains(*camera);
    lit.set_if_neq(SkyLit(cameras.iter().filter(has_sky).collect()));
}
