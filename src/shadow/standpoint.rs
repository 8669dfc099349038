//! The cameras and the fixed lamps for which detail was last shared out.

use bevy::math::Vec3A;

use crate::index::LampIndex;

#[derive(Default)]
pub(super) struct Standpoint(Option<(Vec<Vec3A>, u32)>);

impl Standpoint {
    /// Returns true, and takes the new ones, if lamps have come or gone or an eye has gone a `stride`.
    pub fn moves_to(&mut self, eyes: &[Vec3A], index: &LampIndex, stride: f32) -> bool {
        let holds = self.0.as_ref().is_some_and(|(old, revision)| {
            let stayed = old.iter().zip(eyes).all(|(old, new)| old.distance(*new) < stride);
            *revision == index.fixed().revision() && old.len() == eyes.len() && stayed
        });
        if !holds {
            self.0 = Some((eyes.to_vec(), index.fixed().revision()));
        }
        !holds
    }
}
