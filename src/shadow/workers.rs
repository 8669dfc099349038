//! Running tracings: on all cores within the frame's budget, and the long ones between frames too.

use std::{sync::LazyLock, time::Duration};

use bevy::{
    platform::time::Instant,
    tasks::{
        AsyncComputeTaskPool, ComputeTaskPool, Task, TaskPool, available_parallelism,
        futures::check_ready, futures_lite::future::yield_now,
    },
};

use super::tracing::Tracing;
use crate::index::Slot;

/// About as many cells as the cores are handed at a time.
const BATCH: usize = 4096;
/// Enough cells to keep a thread busy from one frame to the next.
const FINE_BATCH: usize = 100_000;
/// A tracing in the background notices within this time that it is no longer wanted.
const SLICE: Duration = Duration::from_millis(2);

static CORES: LazyLock<usize> = LazyLock::new(available_parallelism);

#[derive(Default)]
pub(super) struct Workers {
    batch: Vec<Tracing>,
    /// Each with its area.
    background: Vec<(Slot, usize, Task<Tracing>)>,
}

fn threads() -> usize {
    ComputeTaskPool::get_or_init(TaskPool::default).thread_num()
}

impl Workers {
    /// Whether nothing is left for the frame to do.
    pub fn is_batch_empty(&self) -> bool {
        self.batch.is_empty()
    }

    pub fn is_idle(&self) -> bool {
        self.batch.is_empty() && self.background.is_empty()
    }

    pub fn has_room_for_coarse(&self) -> bool {
        let coarse = || self.batch.iter().filter(|it| !it.is_fine());
        coarse().count() < threads() || coarse().map(Tracing::area).sum::<usize>() < BATCH
    }

    pub fn has_room_for_fine(&self) -> bool {
        let fine = self.batch.iter().filter(|it| it.is_fine()).map(Tracing::area);
        let all = fine.chain(self.background.iter().map(|it| it.1));
        all.clone().count() <= threads() || all.sum::<usize>() < FINE_BATCH * threads()
    }

    pub fn is_tracing(&self, slot: Slot) -> bool {
        self.batch.iter().any(|it| it.slot == slot) || self.background.iter().any(|it| it.0 == slot)
    }

    pub fn is_tracing_coarse(&self, slot: Slot) -> bool {
        self.batch.iter().any(|it| it.slot == slot && !it.is_fine())
    }

    pub fn add(&mut self, tracing: Tracing) {
        self.batch.push(tracing);
    }

    pub fn cancel(&mut self, is_cancelled: impl Fn(Slot) -> bool) {
        self.batch.retain(|it| !is_cancelled(it.slot));
        self.background.retain(|it| !is_cancelled(it.0));
    }

    /// Returns those that are done.
    pub fn run(&mut self, deadline: Instant) -> Vec<Tracing> {
        self.batch.sort_by_key(Tracing::is_fine);
        // With more threads than cores, the frame would wait for one that has been put aside.
        let is_crowded = !self.background.is_empty() && *CORES <= threads() + 1;
        if is_crowded {
            in_turn(&mut self.batch, Some(deadline), true);
        } else {
            trace(&mut self.batch, Some(deadline));
        }
        self.finished()
    }

    pub fn finished(&mut self) -> Vec<Tracing> {
        let mut done: Vec<_> = self.batch.extract_if(.., |tracing| tracing.is_done()).collect();
        self.background
            .retain_mut(|(.., task)| check_ready(task).map(|it| done.push(it)).is_none());
        done
    }

    /// Lets the fine ones go on after the frame, where there are threads.
    pub fn hand_over(&mut self) {
        let pool = AsyncComputeTaskPool::get_or_init(TaskPool::default);
        while bevy::tasks::cfg::multi_threaded!()
            && let Some(index) = self.batch.iter().position(|it| it.is_fine())
        {
            let mut tracing = self.batch.remove(index);
            let (slot, area) = (tracing.slot, tracing.area());
            let task = pool.spawn(async move {
                while !tracing.is_done() {
                    tracing.run(Some(Instant::now() + SLICE));
                    yield_now().await;
                }
                tracing
            });
            self.background.push((slot, area, task));
        }
    }
}

pub(super) fn trace(tracings: &mut [Tracing], deadline: Option<Instant>) {
    if let [only] = tracings {
        return only.run(deadline);
    }
    let share = tracings.len().div_ceil(4 * threads()).max(1);
    ComputeTaskPool::get().scope(|scope| {
        for (index, batch) in tracings.chunks_mut(share).enumerate() {
            scope.spawn(async move { in_turn(batch, deadline, index == 0) });
        }
    });
}

/// With `must_advance`, the first makes some headway however short the budget.
fn in_turn(tracings: &mut [Tracing], deadline: Option<Instant>, must_advance: bool) {
    for (index, tracing) in tracings.iter_mut().enumerate() {
        if (must_advance && index == 0) || deadline.is_none_or(|end| Instant::now() < end) {
            tracing.run(deadline);
        }
    }
}
