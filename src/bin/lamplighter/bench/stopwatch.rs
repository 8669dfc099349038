//! The time spent in the sets that follow lamps, index them and trace their shadows.

use std::time::{Duration, Instant};

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*};
use bevy_lamplighter::prelude::*;

#[derive(Resource, Default)]
pub struct Stopwatch(Option<Instant>, Duration);

impl Stopwatch {
    pub fn plugin(app: &mut App) {
        use LamplighterSystems::{Frusta, Index, Lamps, Lens, StandIns};
        let start = |mut watch: ResMut<Self>| watch.0 = Some(Instant::now());
        let stop = |mut watch: ResMut<Self>| {
            watch.1 = watch.1 + watch.0.map_or(Duration::ZERO, |start| start.elapsed())
        };
        app.init_resource::<Self>().add_systems(
            PostUpdate,
            (
                start.after(Lens).before(Lamps),
                stop.after(Lamps).before(StandIns),
                start.after(Frusta).before(Index),
                stop.after(Index),
            ),
        );
        // With one thread, nothing else runs between a start and its stop.
        app.edit_schedule(PostUpdate, |it| _ = it.set_executor(SingleThreadedExecutor::new()));
    }

    /// Since it was last taken.
    pub fn take(app: &mut App) -> Duration {
        std::mem::take(&mut app.world_mut().resource_mut::<Self>().1)
    }
}
