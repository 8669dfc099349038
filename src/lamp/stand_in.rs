//! Real Bevy lights for the lamps that matter most: for materials that cannot read the index, and
//! for the shadows of moving things.

use std::f32::consts::PI;

use bevy::{light::cluster::GlobalClusterSettings, platform::collections::HashMap, prelude::*};

use super::{
    LampShadows, LampStore, Shadows,
    ranking::most_important,
    record::{LENT_STEPS, Record, Slot},
    require_store,
    shadow::clearance,
};
use crate::{
    cameras::{Viewers, WorldCameras},
    clock::Gains,
    engine::{self, Hidden},
    schedule::{LamplighterSystems, has_renderer},
};

/// A stand-in has this as its `shadow_map_near_z`, which it does not otherwise use. That is how our
/// shaders, which take every lamp from the index, know to leave it out.
pub(crate) const STAND_IN_TAG: f32 = 0.098_876_95;
/// Seconds of real time in which a light fades in or out.
const FADE: f32 = 0.4;

/// Lets lamps light materials that know nothing of them, through a pool of Bevy lights.
#[derive(Default)]
pub struct StandInPlugin;

impl Plugin for StandInPlugin {
    fn build(&self, app: &mut App) {
        require_store(app);
        app.register_type::<(StandIns, SeesLamps)>().init_resource::<StandIns>();
        if has_renderer(app) {
            engine::require(app);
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
pub struct StandIns {
    /// The most lights in the pool: 64 by default. On WebGL2 it also leaves room for the game's own
    /// lights, of the 204 that Bevy can have there.
    pub budget: usize,
}

impl Default for StandIns {
    fn default() -> Self {
        Self { budget: 64 }
    }
}

/// Marks a mesh that needs no stand-in lights. Add it to one with an unlit material of
/// your own, to keep the pool empty.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct SeesLamps;

/// A light that the plugin has spawned for a lamp.
#[derive(Component)]
#[require(Hidden)]
pub(crate) struct StandIn;

/// Whether a mesh that cannot read the index is in view. Without the materials' plugin, none can.
#[derive(Resource)]
pub(crate) struct NeedsStandIns(pub bool);

impl Default for NeedsStandIns {
    fn default() -> Self {
        Self(true)
    }
}

struct Member {
    light: Entity,
    share: f32,
}

/// Lights that fade from lamp to lamp, and never outnumber their budget.
#[derive(Default)]
struct Pool {
    members: HashMap<Slot, Member>,
    /// Whether a lamp had to go without in the last frame.
    was_full: bool,
}

impl Pool {
    /// Fades towards `wanted`. While there are lights to spare, a lamp is lit at once.
    fn follow(
        &mut self,
        wanted: &[Slot],
        budget: usize,
        step: f32,
        store: &LampStore,
    ) -> Vec<Entity> {
        let chosen = &wanted[..wanted.len().min(budget)];
        let mut sorted = chosen.to_vec();
        sorted.sort_unstable();
        let mut dropped = Vec::new();
        self.members.retain(|slot, member| {
            let step = if sorted.binary_search(slot).is_ok() { step } else { -step };
            member.share = (member.share + step).min(1.0);
            let lit = store.lamp(*slot).is_some_and(|lamp| store.candela(&lamp) != Vec3::ZERO);
            let keep = lit && budget > 0 && member.share >= 0.0;
            dropped.extend((!keep).then_some(member.light));
            keep
        });
        let share = if self.was_full { 0.0 } else { 1.0 };
        for &slot in chosen {
            if self.members.len() < budget {
                self.members.entry(slot).or_insert(Member { light: Entity::PLACEHOLDER, share });
            }
        }
        self.was_full = wanted.len() > budget;
        dropped
    }
}

fn assign(
    mut commands: Commands,
    mut store: ResMut<LampStore>,
    viewers: Viewers,
    (world_cameras, needed): (Res<WorldCameras>, Res<NeedsStandIns>),
    host_lights: Query<(), Or<(With<PointLight>, With<SpotLight>)>>,
    (settings, shadow_settings, shadows): (Res<StandIns>, Res<LampShadows>, Res<Shadows>),
    gains: Gains,
    limits: Option<Res<GlobalClusterSettings>>,
    time: Res<Time<Real>>,
    mut pools: Local<[Pool; 2]>,
) {
    let webgl2 = limits.filter(|limits| !limits.supports_storage_buffers);
    let room = webgl2.as_ref().map_or(usize::MAX, |limits| {
        limits.max_uniform_buffer_clusterable_objects.saturating_sub(host_lights.count())
    });
    // On WebGL2 Bevy has one shadow map for point lights, and none for spots beside the sun's. A
    // lamp that was lent to a light without one would shine through walls.
    let can_cast = webgl2.is_none() && !shadows.blockers.is_empty();
    let casters = if can_cast { shadow_settings.shadow_maps } else { 0 };
    let plain = if needed.0 { settings.budget.min(room) } else { 0 };
    let step = (time.delta_secs() / FADE).clamp(1e-3, 1.0);

    let lent_before: Vec<_> = pools[1].members.keys().copied().collect();
    // With clustering on the GPU, Bevy's lights shine on every layer. So a lamp is lent to one
    // only if every camera sees it anyway.
    let seen_by_all = viewers.iter().fold(u32::MAX, |all, viewer| {
        all & store.audiences.seen_on(&viewer.layers, viewer.sees_world)
    });
    for (pool, (budget, audiences)) in
        pools.iter_mut().zip([(plain, u32::MAX), (casters, seen_by_all)])
    {
        // One more than the budget shows whether any lamp goes without.
        let count = if budget == 0 { 0 } else { budget.saturating_add(1) };
        let is_member = |slot| pool.members.contains_key(&slot);
        let layers = [&store.fixed, &store.moving];
        let wanted = most_important(&store, &layers, &viewers, (count, audiences), is_member);
        for light in pool.follow(&wanted, budget, step, &store) {
            commands.entity(light).try_despawn();
        }
    }

    // A shadow-casting light shines on every material, so the lamp gives up as much as it gains.
    let [plain, casters] = &mut *pools;
    let steps = |member: &Member| (member.share * LENT_STEPS as f32).round() as u32;
    for slot in lent_before.into_iter().chain(casters.members.keys().copied()) {
        store.lend(slot, casters.members.get(&slot).map_or(0, steps));
    }

    let gain = gains.lamps();
    for (pool, casts_shadows) in [(plain, false), (casters, true)] {
        for (&slot, member) in &mut pool.members {
            let lamp = store.record(slot);
            let lent = lamp.lent() as f32 / LENT_STEPS as f32;
            let share = if casts_shadows { lent } else { member.share * (1.0 - lent) };
            // A game may despawn every light when it changes level.
            if commands.get_spawned_entity(member.light).is_err() {
                let name = Name::new("Lamp stand-in");
                member.light = commands.spawn((StandIn, name, InheritedVisibility::VISIBLE)).id();
            }
            let mut light = commands.entity(member.light);
            let audience = store.audiences.get(lamp.audience());
            light.try_insert(audience.layers.as_ref().unwrap_or(world_cameras.layers()).clone());
            let candela = store.candela(&lamp) * gain * share;
            imitate(&mut light, &lamp, candela, casts_shadows, !audience.is_baked);
        }
    }
}

fn imitate(
    light: &mut EntityCommands,
    lamp: &Record,
    candela: Vec3,
    shadow_maps_enabled: bool,
    affects_lightmapped_mesh_diffuse: bool,
) {
    let peak = candela.max_element().max(1e-9);
    let (color, intensity) = (LinearRgba::from_vec3(candela / peak).into(), peak * 4.0 * PI);
    let shadow_map_near_z = if shadow_maps_enabled { clearance(lamp) } else { STAND_IN_TAG };
    let range = lamp.range();
    let place = Transform::from_translation(lamp.position().into())
        .looking_to(Vec3::from(lamp.direction()), Vec3::Y);
    light.try_insert((place, GlobalTransform::from(place)));
    if lamp.is_beam() {
        light.try_remove::<PointLight>().try_insert(SpotLight {
            color,
            intensity,
            range,
            shadow_maps_enabled,
            shadow_map_near_z,
            affects_lightmapped_mesh_diffuse,
            inner_angle: lamp.inner_cosine().acos(),
            outer_angle: lamp.outer().1.atan2(lamp.outer().0),
            ..default()
        });
    } else {
        light.try_remove::<SpotLight>().try_insert(PointLight {
            color,
            intensity,
            range,
            shadow_maps_enabled,
            shadow_map_near_z,
            affects_lightmapped_mesh_diffuse,
            ..default()
        });
    }
}
