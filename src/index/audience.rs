//! Whom a lamp shines for: the cameras of some render layers, and lightmapped meshes or not.

use bevy::{camera::visibility::RenderLayers, prelude::*};

use crate::problem::{InvalidValue, require};

pub(super) const AUDIENCE_BITS: u32 = 5;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Audience {
    /// `None` for every camera that looks at the world.
    pub layers: Option<RenderLayers>,
    pub is_baked: bool,
}

/// The audiences that lamps have had. A record holds an index, and a camera has a bit for each.
#[derive(Resource)]
pub(crate) struct Audiences(Vec<Audience>);

impl Default for Audiences {
    fn default() -> Self {
        Self(vec![Audience::default()])
    }
}

impl Audiences {
    pub(super) fn index_of(
        &mut self,
        layers: Option<&RenderLayers>,
        is_baked: bool,
    ) -> Result<u32, InvalidValue> {
        let is_same = |it: &Audience| it.layers.as_ref() == layers && it.is_baked == is_baked;
        let index = self.0.iter().position(is_same).unwrap_or(self.0.len());
        let what = "the number of different sets of render layers on lamps";
        require(index < 1 << AUDIENCE_BITS, what, index, "at most 31")?;
        if index == self.0.len() {
            self.0.push(Audience { layers: layers.cloned(), is_baked });
        }
        Ok(index as u32)
    }

    pub fn get(&self, index: u32) -> &Audience {
        &self.0[index as usize]
    }

    /// The bits of those that a camera with these layers is in.
    pub fn seen_on(&self, layers: &RenderLayers, sees_world: bool) -> u32 {
        self.bits(|audience| match &audience.layers {
            Some(own) => own.intersects(layers),
            None => sees_world || layers.intersects(&default()),
        })
    }

    pub fn baked(&self) -> u32 {
        self.bits(|audience| audience.is_baked)
    }

    /// The default layer, and every other that a lamp names.
    pub fn layers(&self) -> RenderLayers {
        let named = self.0.iter().filter_map(|audience| audience.layers.as_ref());
        named.fold(default(), |all, layers| all.union(layers))
    }

    fn bits(&self, holds: impl Fn(&Audience) -> bool) -> u32 {
        self.0.iter().rev().fold(0, |bits, audience| bits << 1 | u32::from(holds(audience)))
    }
}
