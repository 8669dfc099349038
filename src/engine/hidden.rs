//! Entities that Bevy draws, and that a game's queries do not find.
//!
//! A query leaves out the disabling components that were registered when it was made. So the
//! queries that must find these entities are made before [`Hidden`] is on that list, or while it is
//! taken off. Those of a game's observers are among them: an observer is told of each new mesh and
//! light, and may count on finding it.
//!
//! Test: `host_lights::no_schedule_of_the_game_finds_a_stand_in_the_sky_or_a_halo`

use bevy::{
    camera::visibility::VisibilitySystems,
    ecs::{entity_disabling::DefaultQueryFilters, schedule::NodeId},
    light::SimulationLightSystems,
    prelude::*,
};

use crate::schedule::LamplighterSystems;

/// On a mesh or light of the plugin's own. Only a query that names this component finds it. It has
/// no parent, and nothing propagates its transform.
#[derive(Component, Reflect)]
#[reflect(Component)]
#[require(InheritedVisibility::VISIBLE)]
pub(crate) struct Hidden {
    /// False on a copy, as a save of every entity brings back.
    #[reflect(ignore)]
    is_original: bool,
}

impl Default for Hidden {
    fn default() -> Self {
        Self { is_original: true }
    }
}

fn drop_copies(mut commands: Commands, new: Query<(Entity, &Hidden), Added<Hidden>>) {
    for (copy, _) in new.iter().filter(|(_, hidden)| !hidden.is_original) {
        commands.entity(copy).despawn();
    }
}

pub(super) struct HiddenPlugin;

impl Plugin for HiddenPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<Hidden>()
            .add_systems(PostUpdate, drop_copies.in_set(LamplighterSystems::Build));
    }

    fn cleanup(&self, app: &mut App) {
        let sets = [
            VisibilitySystems::VisibilityPropagate.intern(),
            VisibilitySystems::CheckVisibility.intern(),
            VisibilitySystems::MarkNewlyHiddenEntitiesInvisible.intern(),
            SimulationLightSystems::UpdateBounds.intern(),
            SimulationLightSystems::AssignLightsToClusters.intern(),
            SimulationLightSystems::UpdateLightFrusta.intern(),
            SimulationLightSystems::CheckLightVisibility.intern(),
        ];
        app.world_mut().schedule_scope(PostUpdate, |world, schedule| {
            let graph = schedule.graph_mut();
            let sets = sets.into_iter().filter_map(|set| graph.system_sets.get_key(set));
            let members = sets.flat_map(|set| graph.hierarchy().neighbors(NodeId::Set(set)));
            let systems: Vec<_> = members.filter_map(|member| member.as_system()).collect();
            // A system makes its queries when it is first initialised, and keeps them.
            for system in systems {
                graph.systems.get_mut(system).map(|system| system.initialize(world));
            }
        });
        app.world_mut().register_disabling_component::<Hidden>();
    }
}

/// Runs `work`, whose new queries will find hidden entities.
pub(super) fn revealed(world: &mut World, work: impl FnOnce(&mut World)) {
    let hidden = world.register_component::<Hidden>();
    let mut filters = world.resource_mut::<DefaultQueryFilters>();
    let all = std::mem::replace(&mut *filters, DefaultQueryFilters::empty());
    for other in all.disabling_ids().filter(|&id| id != hidden) {
        filters.register_disabling_component(other);
    }
    work(world);
    *world.resource_mut() = all;
}
