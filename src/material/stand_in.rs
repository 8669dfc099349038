//! Real Bevy lights for the lamps that matter most, for materials that cannot read the index.

use std::f32::consts::PI;

use bevy::{light::cluster::GlobalClusterSettings, prelude::*};

use super::pool::Pool;
use crate::{
    blocker::clearance,
    clock::LampGain,
    engine::{self, Hidden, STAND_IN_MASK, STAND_IN_TAG},
    index::{Record, Wanted},
    quality::Quality,
    schedule::{LamplighterSystems, has_renderer},
    shadow::{self, LampShadows, Scene},
    tables,
};

/// The default budget, from low quality to high.
const BUDGETS: [usize; 3] = [32, 64, 64];
/// Seconds of real time in which a light fades in or out.
const FADE: f32 = 0.4;

/// Lets lamps light materials that know nothing of them, through a pool of Bevy lights.
#[derive(Default)]
pub struct StandInPlugin;

impl Plugin for StandInPlugin {
    fn build(&self, app: &mut App) {
        shadow::require(app);
        app.register_type::<(StandIns, SeesLamps)>()
            .init_resource::<StandIns>()
            .init_resource::<NeedsStandIns>();
        if has_renderer(app) {
            engine::require(app);
            tables::require(app);
            app.add_systems(PostUpdate, assign.in_set(LamplighterSystems::StandIns));
        }
    }
}

/// The pool of Bevy lights that stand in for lamps on materials that have not
/// [joined](crate::material::WithLampsPlugin). It is empty unless such a material is in view, and
/// a game's queries do not find its lights.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "bevy_lamplighter::lamp::stand_in"]
pub struct StandIns {
    /// The most lights in the pool: 64 by default, which is 32 at low [`Quality`]. On WebGL2 it also
    /// leaves room for the game's own lights, of the 204 that Bevy can have there.
    pub budget: usize,
}

impl Default for StandIns {
    fn default() -> Self {
        Self { budget: BUDGETS[2] }
    }
}

/// Marks a mesh that needs no stand-in lights. Add it to one with an unlit material of
/// your own, to keep the pool empty.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_lamplighter::lamp::stand_in"]
pub struct SeesLamps;

/// A light that the plugin has spawned for a lamp.
#[derive(Component)]
#[require(Hidden)]
pub(crate) struct StandIn;

/// Whether a mesh that cannot read the index is in view. Without the materials' plugin, none can.
#[derive(Resource)]
pub(super) struct NeedsStandIns(pub bool);

impl Default for NeedsStandIns {
    fn default() -> Self {
        Self(true)
    }
}

fn assign(
    mut commands: Commands,
    (scene, needed, gain): (Scene, Res<NeedsStandIns>, LampGain),
    host_lights: Query<(), Or<(With<PointLight>, With<SpotLight>)>>,
    (settings, shadows, quality): (Res<StandIns>, Res<LampShadows>, Res<Quality>),
    limits: Option<Res<GlobalClusterSettings>>,
    time: Res<Time<Real>>,
    mut pools: Local<[Pool; 2]>,
) {
    let Scene { index, blockers, gains, viewers, audiences, .. } = &scene;
    let webgl2 = limits.filter(|limits| !limits.supports_storage_buffers);
    let room = webgl2.as_ref().map_or(usize::MAX, |limits| {
        limits.max_uniform_buffer_clusterable_objects.saturating_sub(host_lights.count())
    });
    // On WebGL2 Bevy has one shadow map for point lights, and none for spots beside the sun's. A
    // lamp that gave its light to one without would shine through walls.
    let can_cast = needed.0 && webgl2.is_none() && blockers.stop_lamps && !blockers.is_empty();
    let shadow_maps = if can_cast { shadows.at(*quality).shadow_maps } else { 0 };
    let plain = if needed.0 { quality.budget(settings.budget, BUDGETS).min(room) } else { 0 };
    let step = (time.delta_secs() / FADE).clamp(1e-3, 1.0);
    let candela = |lamp: &Record| lamp.candela() * gains.get(lamp.channel);

    for (pool, budget) in pools.iter_mut().zip([plain, shadow_maps.min(plain)]) {
        // One more than the budget shows whether any lamp goes without.
        let count = if budget == 0 { 0 } else { budget.saturating_add(1) };
        let wanted = Wanted { count, only_moving: false, audiences: u32::MAX };
        let wanted =
            index.most_important(wanted, (gains, viewers), |it| pool.members.contains_key(&it));
        let is_lit = |slot| index.lamp(slot).is_some_and(|lamp| candela(&lamp) != Vec3::ZERO);
        for light in pool.follow(&wanted, budget, step, is_lit) {
            commands.entity(light).try_despawn();
        }
    }
    let mapped: Vec<_> = pools[1].members.iter().map(|(&slot, it)| (slot, it.share)).collect();
    for (pool, has_shadow_map) in pools.iter_mut().zip([false, true]) {
        for (&slot, member) in &mut pool.members {
            let Some(lamp) = index.lamp(slot) else { continue };
            let taken =
                mapped.iter().find(|it| it.0 == slot && !has_shadow_map).map_or(0.0, |it| it.1);
            if taken == 1.0 {
                commands
                    .get_spawned_entity(member.light)
                    .into_iter()
                    .for_each(|mut it| it.try_despawn());
                continue;
            }
            let (share, blocked) = (member.share * (1.0 - taken), scene.light(&lamp));
            // A shadow map leaves out all that is nearer than this: the lamp's fixture, but no wall.
            let is_at_wall = has_shadow_map && blockers.is_against_wall(&blocked);
            let near = clearance(lamp.range()) * if is_at_wall { 0.1 } else { 1.0 };
            // A game may despawn every light when it changes level.
            if commands.get_spawned_entity(member.light).is_err() {
                member.light = commands.spawn((StandIn, Name::new("Lamp stand-in"))).id();
            }
            let (audience, candela) =
                (audiences.get(lamp.audience), candela(&lamp) * gain.now() * share);
            let peak = candela.max_element().max(1e-9);
            let light = PointLight {
                color: LinearRgba::from_vec3(candela / peak).into(),
                intensity: peak * 4.0 * PI,
                range: lamp.range(),
                shadow_maps_enabled: has_shadow_map,
                shadow_map_near_z: f32::from_bits(near.to_bits() & !STAND_IN_MASK | STAND_IN_TAG),
                affects_lightmapped_mesh_diffuse: !audience.is_baked,
                ..default()
            };
            imitate(commands.entity(member.light).try_insert(blocked.layers.clone()), &lamp, light);
        }
    }
}

/// Gives the entity the lamp's place, and the light with the lamp's beam.
fn imitate(entity: &mut EntityCommands, lamp: &Record, light: PointLight) {
    let place = Transform::from_translation(lamp.position().into())
        .looking_to(Vec3::from(lamp.direction()), Vec3::Y);
    entity.try_insert((place, GlobalTransform::from(place)));
    if !lamp.is_beam() {
        entity.try_remove::<SpotLight>().try_insert(light);
        return;
    }
    entity.try_remove::<PointLight>().try_insert(SpotLight {
        color: light.color,
        intensity: light.intensity,
        range: light.range,
        shadow_maps_enabled: light.shadow_maps_enabled,
        shadow_map_near_z: light.shadow_map_near_z,
        affects_lightmapped_mesh_diffuse: light.affects_lightmapped_mesh_diffuse,
        inner_angle: lamp.inner_cosine().acos(),
        outer_angle: lamp.outer().1.atan2(lamp.outer().0),
        ..default()
    });
}
