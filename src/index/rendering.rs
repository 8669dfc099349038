//! What a renderer needs of the index. A server does none of this: queries read the chunks.

use bevy::{camera::primitives::Aabb, math::Affine3A, prelude::*};

use super::{
    districts::Summary,
    key::{Key, LEVELS},
    lamps::{FIXED, FRAME_TEXELS, LampIndex, MOVING},
    texels::RECORD_TEXELS,
};
use crate::{
    packing::{Patch, Table, Texel, layout},
    problem::{InvalidValue, Problems},
    switch::Gains,
    viewers::Viewers,
};

layout! {
    /// The pose and the directory of a set that moves as one.
    pub(crate) struct Carrier: [u32; 8] {
        rotation_x: f32 = Float,
        rotation_y: f32 = Float,
        rotation_z: f32 = Float,
        rotation_w: f32 = Float,
        x: f32 = Float,
        y: f32 = Float,
        z: f32 = Float,
        directory: u32 = Uint(32),
    }
}

/// The number that a layer has in the shaders, or zero if it is no carrier's.
fn carrier_of(layer: usize) -> u32 {
    layer.saturating_sub(MOVING) as u32
}

impl LampIndex {
    /// Starts keeping what a renderer needs, for textures of `capacity` texels.
    pub fn upload_up_to(&mut self, capacity: u32) {
        self.records.table.upload_up_to(capacity);
        self.words.upload_up_to(capacity);
    }

    pub fn tables(&self) -> (&Table<Texel>, &Table<u32>) {
        (&self.records.table, &self.words)
    }

    pub fn take_patches(&mut self) -> (Vec<Patch<Texel>>, Vec<Patch<u32>>) {
        (self.records.take_patches(), self.words.take_patches())
    }

    /// Has everything uploaded again, for a GPU that has lost it.
    pub fn rewrite(&mut self) {
        self.records.texels.touch_all();
        self.words.free(std::mem::take(&mut self.gains));
        self.layers.iter_mut().for_each(|layer| layer.touch_all());
    }

    /// The number of the last carrier in use.
    pub fn carriers(&self) -> u32 {
        self.layers.iter().rposition(|it| it.carried().len > 0).map_or(0, carrier_of)
    }

    /// The levels that have lamps, four bits each.
    pub fn levels(&self) -> u32 {
        let in_use = (1..=LEVELS).filter(|&level| self.layers.iter().any(|it| it.uses(level)));
        in_use.fold(0, |levels, level| levels << 4 | level)
    }

    /// The heads of the fixed and the moving directory, and the address of the gains.
    pub fn roots(&self) -> [u32; 3] {
        let head = |layer: usize| self.layers[layer].grids.directory.head().pack()[0];
        [head(FIXED), head(MOVING), self.gains.start]
    }

    /// The addresses of the lists that hold every lit halo in view.
    pub fn halo_lists(&self, gains: &Gains, viewers: &Viewers) -> Vec<u32> {
        let mut lists = Vec::new();
        for layer in &self.layers {
            let to_world = Affine3A::from(layer.pose());
            let is_seen = |lamps: &Summary| {
                let mut bounds = Aabb::from_min_max(lamps.min.into(), lamps.max.into());
                let (centre, size) =
                    (to_world.transform_point3a(bounds.center), bounds.half_extents);
                lamps.circuits & gains.lit_circuits() != 0
                    && viewers.iter().any(|viewer| {
                        // Room for a beam, and for a halo that is a few pixels wide however far.
                        bounds.half_extents =
                            size + lamps.farthest + 32.0 + 0.05 * viewer.eye.distance(centre);
                        viewer.may_see(&bounds, &to_world)
                    })
            };
            layer.districts.search(Key::WORLD, &is_seen, &mut |it| lists.extend(it.halo_lists()));
        }
        lists
    }

    /// Brings the districts up to date.
    pub(super) fn refit(&mut self, gains: &Gains) -> Result<(), InvalidValue> {
        let layers = self.layers.iter_mut().enumerate();
        let layers = layers.filter(|it| it.0 != MOVING || gains.any_on());
        layers
            .map(|(nth, it)| it.refit(carrier_of(nth), &self.records, &mut self.words))
            .fold(Ok(()), Result::and)
    }

    /// Brings the grids, the carriers and the gains up to date.
    pub(super) fn rebuild(
        &mut self,
        gains: &mut Gains,
        viewers: &Viewers,
    ) -> Result<(), InvalidValue> {
        let mut outcome = self.words.mirror(gains.words(), &mut self.gains);
        for (nth, layer) in self.layers.iter_mut().enumerate() {
            match nth != MOVING || gains.any_on() {
                true => {
                    outcome =
                        outcome.and(layer.rebuild(viewers, &mut self.records, &mut self.words))
                }
                false => layer.touch(),
            }
        }
        for (nth, layer) in (0..self.carriers()).zip(&self.layers[MOVING + 1..]) {
            let [rotation_x, rotation_y, rotation_z, rotation_w] = layer.pose().rotation.to_array();
            let [x, y, z] = layer.pose().translation.to_array();
            let [directory] = layer.grids.directory.head().pack();
            let pose =
                Carrier { rotation_x, rotation_y, rotation_z, rotation_w, x, y, z, directory };
            self.records.write(FRAME_TEXELS + RECORD_TEXELS * nth, pose.pack());
        }
        outcome
    }
}

pub(super) fn refit(
    mut index: ResMut<LampIndex>,
    gains: Res<Gains>,
    mut problems: ResMut<Problems>,
) {
    if index.words.is_uploaded {
        problems.check(index.refit(&gains));
    }
}

pub(super) fn rebuild(
    (mut index, mut gains, mut problems): (ResMut<LampIndex>, ResMut<Gains>, ResMut<Problems>),
    viewers: Res<Viewers>,
) {
    index.close();
    match index.words.is_uploaded {
        true => _ = problems.check(index.rebuild(&mut gains, &viewers)),
        false => index.layers.iter_mut().for_each(|layer| layer.skip_rebuild()),
    }
}
