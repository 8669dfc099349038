//! Cutting a mesh into pieces, each with a tree of its own, a step at a time.

use std::sync::Arc;

use bevy::{
    math::{FloatOrd, Vec3A},
    prelude::*,
    tasks::{
        AsyncComputeTaskPool, Task, TaskPool, futures::check_ready, futures_lite::future::yield_now,
    },
};

use super::{bvh::Bvh, face::Face};

/// The most triangles in a piece, which are few enough to be taken within a frame.
pub(super) const PIECE: usize = 2048;
/// So many are sorted by place together. A level's come in any order, and a ray would otherwise
/// have to go through every piece.
const HEAP: usize = 32 * PIECE;
/// More triangles than this go to another thread, where there are threads.
const QUICK: usize = 256;

pub(super) type Piece = Arc<Bvh<Face>>;

#[derive(Default)]
pub(super) struct Cutting {
    pub pieces: Vec<Piece>,
    /// The first triangle that has not been read.
    pub next: usize,
    read: Vec<Face>,
    heaps: Heaps,
    tasks: Vec<Task<Vec<Piece>>>,
}

impl Cutting {
    /// For a mesh of `count` triangles.
    pub fn step(&mut self, count: usize, face: impl Fn(usize) -> Option<Face>) {
        let Self { pieces, next, read, heaps, tasks } = self;
        tasks.retain_mut(|task| check_ready(task).map(|it| pieces.extend(it)).is_none());
        if heaps.0.is_empty() {
            let end = count.min(*next + PIECE).max(*next);
            read.extend((std::mem::replace(next, end)..end).filter_map(face));
            if read.is_empty() || (end < count && read.len() < HEAP) {
                return;
            }
            let is_quick = read.len() <= QUICK || !bevy::tasks::cfg::multi_threaded!();
            *heaps = Heaps(vec![std::mem::take(read)]);
            if !is_quick {
                let pool = AsyncComputeTaskPool::get_or_init(TaskPool::default);
                return tasks.push(pool.spawn(std::mem::take(heaps).finish()));
            }
        }
        pieces.extend(heaps.step());
    }

    /// Whether only other threads have anything left to do.
    pub fn is_handed_over(&self, count: usize) -> bool {
        self.next >= count && self.heaps.0.is_empty()
    }

    pub fn is_done(&self, count: usize) -> bool {
        self.is_handed_over(count) && self.tasks.is_empty()
    }
}

#[derive(Default)]
struct Heaps(Vec<Vec<Face>>);

impl Heaps {
    /// Makes a piece of one, or halves it across its longest side.
    fn step(&mut self) -> Option<Piece> {
        let mut heap = self.0.pop()?;
        if heap.len() <= PIECE {
            return Bvh::with_leaves(&heap, Face::bounds, 4).map(Arc::new);
        }
        let places = heap.iter().map(|it| Vec3A::from(it.corners[0]));
        let (low, high) =
            places.fold((Vec3A::MAX, Vec3A::MIN), |(low, high), it| (low.min(it), high.max(it)));
        let (axis, half) = ((high - low).max_position(), heap.len() / 2);
        heap.select_nth_unstable_by_key(half, |it| FloatOrd(it.corners[0][axis]));
        self.0.extend([heap.split_off(half), heap]);
        None
    }

    async fn finish(mut self) -> Vec<Piece> {
        let mut pieces = Vec::new();
        while !self.0.is_empty() {
            pieces.extend(self.step());
            yield_now().await;
        }
        pieces
    }
}
