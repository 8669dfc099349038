//! Each mesh's triangles, kept once for all of its instances and taken a piece at a time.

use std::collections::VecDeque;

use bevy::{
    platform::{
        collections::{HashMap, HashSet},
        time::Instant,
    },
    prelude::*,
};

use super::{
    bvh::Bvh,
    face::Face,
    pieces::{Cutting, PIECE, Piece},
    sources::Sources,
};

/// A mesh goes to the back of the queue after so many triangles.
const TURN: usize = 4 * PIECE;
/// What a triangle is taken to need until its model is built: itself, and its share of the tree.
const BYTES_A_FACE: usize = size_of::<Face>() + 52;

#[derive(Default)]
struct Model {
    /// In the mesh's own space.
    pieces: Option<Bvh<Piece>>,
    bytes: usize,
    /// The pieces that will replace those.
    rebuild: Option<Cutting>,
    /// Whether the mesh has been edited since that began.
    is_stale: bool,
}

#[derive(Default)]
pub(super) struct Models {
    models: HashMap<AssetId<Mesh>, Model>,
    queue: VecDeque<AssetId<Mesh>>,
    bytes: usize,
    /// The meshes that there was no room for, with the bytes that they need.
    refused: HashMap<AssetId<Mesh>, usize>,
}

impl Models {
    pub fn get(&self, mesh: AssetId<Mesh>) -> Option<&Bvh<Piece>> {
        self.models.get(&mesh)?.pieces.as_ref()
    }

    /// Whether it has no triangles yet, but is being built.
    pub fn is_awaited(&self, mesh: AssetId<Mesh>) -> bool {
        self.models.get(&mesh).is_some_and(|it| it.pieces.is_none() && it.rebuild.is_some())
    }

    pub fn are_built(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn all_fit(&self) -> bool {
        self.refused.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Has a mesh taken, unless it has been.
    pub fn request(&mut self, mesh: AssetId<Mesh>) {
        if !self.models.contains_key(&mesh) {
            self.models.insert(mesh, default());
            self.restart(mesh);
        }
    }

    /// Has a mesh taken again, if it has been asked for.
    pub fn restart(&mut self, mesh: AssetId<Mesh>) {
        if let Some(model) = self.models.get_mut(&mesh) {
            // To begin again at each edit would be never to finish.
            model.is_stale = model.rebuild.is_some();
            if !model.is_stale {
                model.rebuild = Some(default());
                self.queue.push_back(mesh);
            }
            self.refused.remove(&mesh);
        }
    }

    pub fn remove(&mut self, mesh: AssetId<Mesh>) {
        if let Some(model) = self.models.remove(&mesh) {
            self.bytes -= model.bytes;
            self.refused.remove(&mesh);
            self.queue.retain(|&other| other != mesh);
        }
    }

    /// Keeps to `room` bytes, by dropping the largest models or by trying a refused one again.
    fn fit(&mut self, room: usize, finished: &mut HashSet<AssetId<Mesh>>) {
        while self.bytes > room
            && let Some((&id, model)) = self.models.iter_mut().max_by_key(|it| it.1.bytes)
        {
            self.bytes -= model.bytes;
            self.refused.insert(id, std::mem::take(model).bytes);
            self.queue.retain(|&other| other != id);
            finished.insert(id);
        }
        let fitting = self.refused.iter().find(|it| self.bytes + 2 * it.1 <= room).map(|it| *it.0);
        fitting.into_iter().for_each(|id| self.restart(id));
    }

    /// Takes in pieces until the deadline, but at least one. Returns the meshes that it has finished.
    pub fn build(
        &mut self,
        sources: &Sources,
        room: usize,
        deadline: Instant,
    ) -> HashSet<AssetId<Mesh>> {
        let (mut finished, mut waiting) = (HashSet::new(), Vec::new());
        while let Some(id) = self.queue.pop_front() {
            let model = self.models.entry(id).or_default();
            let mut rebuild = model.rebuild.take().unwrap_or_default();
            let reader = sources.get(id).and_then(Face::reader);
            let count = reader.as_ref().map_or(0, |it| it.0);
            rebuild.step(count, |face| reader.as_ref()?.1(face));
            self.bytes -= std::mem::replace(&mut model.bytes, count * BYTES_A_FACE);
            if rebuild.is_done(count) {
                model.bytes = rebuild.pieces.iter().map(|piece| piece.heap_bytes()).sum();
                model.pieces = Bvh::new(&rebuild.pieces, |piece| piece.bounds());
                finished.insert(id);
                if std::mem::take(&mut model.is_stale) {
                    model.rebuild = Some(default());
                    waiting.push(id);
                }
            } else {
                match rebuild.next {
                    _ if rebuild.is_handed_over(count) => waiting.push(id),
                    // A large one, which may be edited all the time, must not hold up the others.
                    next if next.is_multiple_of(TURN) => self.queue.push_back(id),
                    _ => self.queue.push_front(id),
                }
                model.rebuild = Some(rebuild);
            }
            self.bytes += model.bytes;
            if Instant::now() >= deadline || self.bytes > room {
                break;
            }
        }
        self.queue.extend(waiting);
        self.fit(room, &mut finished);
        finished
    }
}
