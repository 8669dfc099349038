//! Schedules of the main world that run on either side of the renderer's extraction.
//!
//! Test: `host_daylight::dimming_and_switching_change_nothing_that_a_game_watches`

use bevy::{ecs::schedule::ScheduleLabel, prelude::*, render::RenderApp};

use super::hidden;

/// Runs after `Last`. Only the renderer looks at the world between this and [`AfterExtraction`].
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BeforeExtraction;

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct AfterExtraction;

/// Sets up [`Hidden`](hidden::Hidden) and [`BeforeExtraction`]. There must be a renderer.
pub(crate) fn require(app: &mut App) {
    if app.is_plugin_added::<hidden::HiddenPlugin>() {
        return;
    }
    app.add_plugins(hidden::HiddenPlugin);
    for mut schedule in [Schedule::new(BeforeExtraction), Schedule::new(AfterExtraction)] {
        // These few short systems are not worth waking threads for.
        schedule.set_executor(bevy::ecs::schedule::SingleThreadedExecutor::new());
        app.add_schedule(schedule);
    }
    let render_app = app.sub_app_mut(RenderApp);
    let Some(mut extract) = render_app.take_extract() else { return };
    render_app.set_extract(move |main, render| {
        main.run_schedule(BeforeExtraction);
        hidden::revealed(main, |main| extract(main, render));
        main.run_schedule(AfterExtraction);
    });
}
