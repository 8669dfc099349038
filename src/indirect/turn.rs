//! What a volume is given for its turn in a frame.

use bevy::{platform::time::Instant, prelude::*};

use super::{lighting::Lighting, sources::Sources};
use crate::{
    blocker::Columns,
    packing::{Table, Texel},
    shadow::Scene,
};

pub(super) struct Turn<'a, 'w> {
    pub scene: &'a Scene<'w>,
    pub table: &'a mut Table<Texel>,
    pub columns: &'a mut Columns,
    pub sources: &'a mut Sources,
    pub lighting: Lighting,
    pub sun: Vec3,
    /// In seconds of real time.
    pub now: f64,
    pub deadline: Instant,
    /// Whether the frame waits for the rays.
    pub waits: bool,
    /// How many jobs are begun together.
    pub batch: usize,
    /// The share of a fade that passes in this frame.
    pub fade: f32,
}
