//! What light does in the air.

mod halo;

pub use halo::{HaloPlugin, NoHalos};
