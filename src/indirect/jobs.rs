//! Running the tracing of blocks: on other threads, or else a little in each frame.

use std::task::{Context, Poll, Waker};

use bevy::{
    platform::{cell::SyncCell, time::Instant},
    tasks::{AsyncComputeTaskPool, ComputeTaskPool, Task, TaskPool, futures::check_ready},
};

use super::{
    lattice::Key,
    stages::{Job, Traced},
};

#[derive(Default)]
pub(super) struct Jobs {
    here: Vec<SyncCell<Job>>,
    away: Vec<Task<Vec<(Key, Traced)>>>,
}

fn background() -> &'static TaskPool {
    AsyncComputeTaskPool::get_or_init(TaskPool::default)
}

impl Jobs {
    pub fn has_room(&self) -> bool {
        self.here.is_empty() && self.away.len() <= background().thread_num()
    }

    pub fn add(&mut self, jobs: Vec<Job>, is_in_frame: bool) {
        if is_in_frame {
            self.here.extend(jobs.into_iter().map(SyncCell::new));
        } else if !jobs.is_empty() {
            // One task for all of them, so that the lamps' tasks have their turns.
            self.away.push(background().spawn(async move {
                let mut done = Vec::new();
                for job in jobs {
                    done.push(job.await);
                }
                done
            }));
        }
    }

    /// Works until the deadline, and returns all that has been finished.
    pub fn run(&mut self, deadline: Instant) -> Vec<(Key, Traced)> {
        let mut done = Vec::new();
        self.away.retain_mut(|task| check_ready(task).map(|it| done.extend(it)).is_none());
        if self.here.is_empty() {
            return done;
        }
        let outcomes = ComputeTaskPool::get_or_init(TaskPool::default).scope(|scope| {
            for (nth, job) in self.here.iter_mut().map(SyncCell::get).enumerate() {
                scope.spawn(async move { advance(job, deadline, nth == 0) });
            }
        });
        let mut outcomes = outcomes.into_iter();
        self.here.retain(|_| outcomes.next().flatten().map(|it| done.push(it)).is_none());
        done
    }
}

/// With `must_advance`, it makes some headway however short the budget.
fn advance(job: &mut Job, deadline: Instant, mut must_advance: bool) -> Option<(Key, Traced)> {
    while std::mem::take(&mut must_advance) || Instant::now() < deadline {
        if let Poll::Ready(done) = job.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return Some(done);
        }
    }
    None
}
