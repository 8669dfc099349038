//! Keeping a material's systems from running until the material is used.
//!
//! Each material type brings a dozen systems, and a game pays for scheduling them even if it never
//! makes such a material. Most are private to Bevy, so they are found by what a plugin has added.
//!
//! Test: `engine::a_material_that_nobody_uses_costs_two_systems_and_its_first_use_is_not_late`

use std::{
    marker::PhantomData,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use bevy::{
    ecs::schedule::{ConditionWithAccess, InternedScheduleLabel, ScheduleLabel, SystemKey},
    platform::collections::HashSet,
    prelude::*,
    render::{MainWorld, RenderApp, RenderStartup},
};

/// In the render world: whether there has ever been a material of this type.
#[derive(Resource, Clone)]
pub(super) struct Used<M: Material>(Arc<AtomicBool>, PhantomData<M>);

impl<M: Material> Used<M> {
    pub fn note(&self) {
        self.0.store(true, Relaxed);
    }
}

/// The systems that `add` adds wait for the first `M`. They then see all that is there as changed.
pub(crate) fn once_used<M: Material>(app: &mut App, add: impl FnOnce(&mut App)) {
    let old = [systems(app.main()), systems(app.sub_app(RenderApp))];
    add(app);
    let render = app.sub_app_mut(RenderApp).world_mut();
    let used = render.get_resource_or_insert_with(|| Used::<M>(default(), default())).clone();
    let is_used = move |materials: Option<Res<Assets<M>>>, main: Option<Res<MainWorld>>| {
        let materials = materials.as_deref().or_else(|| main.as_ref()?.get_resource());
        materials.filter(|it| !it.is_empty()).inspect(|_| used.note());
        used.0.load(Relaxed)
    };
    let gate = |app: &mut SubApp, old| {
        for &(label, key) in systems(app).difference(old) {
            let schedule = app.get_schedule_mut(label);
            if let Some(all) =
                schedule.and_then(|it| it.graph_mut().systems.get_conditions_mut(key))
            {
                all.push(ConditionWithAccess::new(Box::new(IntoSystem::into_system(
                    is_used.clone(),
                ))));
            }
        }
    };
    gate(app.main_mut(), &old[0]);
    gate(app.sub_app_mut(RenderApp), &old[1]);
}

fn systems(app: &SubApp) -> HashSet<(InternedScheduleLabel, SystemKey)> {
    let schedules = app.world().resource::<Schedules>().iter().map(|(_, schedule)| schedule);
    let each_frame = schedules.filter(|it| it.label() != RenderStartup.intern());
    each_frame.flat_map(|it| it.graph().systems.iter().map(|(key, ..)| (it.label(), key))).collect()
}
