//! The game's meshes, and copies of those whose data the renderer takes away.

use bevy::{asset::RenderAssetUsages, platform::collections::HashMap, prelude::*};

/// What shadows need of each mesh that is kept in the render world alone. It can be read only in
/// the frame that it comes in.
#[derive(Default)]
pub(super) struct Copies {
    meshes: HashMap<AssetId<Mesh>, Mesh>,
    bytes: usize,
    /// Whether there has been one that there was no room for.
    pub has_refused: bool,
}

impl Copies {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// For a mesh that has come, changed or gone. All the copies keep within `room` bytes.
    pub fn follow(&mut self, id: AssetId<Mesh>, mesh: Option<&Mesh>, room: usize) {
        self.bytes -= self.meshes.remove(&id).as_ref().map_or(0, bytes_of);
        let Some(copy) = mesh.and_then(copy) else { return };
        if self.bytes + bytes_of(&copy) > room {
            self.has_refused = true;
        } else {
            self.bytes += bytes_of(&copy);
            self.meshes.insert(id, copy);
        }
    }
}

pub(super) struct Sources<'a>(pub &'a Assets<Mesh>, pub &'a Copies);

impl Sources<'_> {
    pub fn get(&self, id: AssetId<Mesh>) -> Option<&Mesh> {
        self.1.meshes.get(&id).or(self.0.get(id))
    }
}

fn bytes_of(copy: &Mesh) -> usize {
    copy.get_vertex_buffer_size()
        + copy.get_index_buffer_bytes().map_or(0, <[u8]>::len)
        + copy.get_morph_targets().map_or(0, size_of_val)
}

fn copy(mesh: &Mesh) -> Option<Mesh> {
    if mesh.asset_usage.contains(RenderAssetUsages::MAIN_WORLD) {
        return None;
    }
    let mut copy = Mesh::new(mesh.primitive_topology(), RenderAssetUsages::MAIN_WORLD);
    (copy.final_aabb, copy.final_uv_ranges) = (mesh.final_aabb, mesh.final_uv_ranges);
    let needed = [
        Mesh::ATTRIBUTE_POSITION,
        Mesh::ATTRIBUTE_UV_0,
        Mesh::ATTRIBUTE_JOINT_INDEX,
        Mesh::ATTRIBUTE_JOINT_WEIGHT,
    ];
    for (attribute, values) in mesh.try_attributes().ok()? {
        if needed.iter().any(|it| it.id == attribute.id) {
            copy.try_insert_attribute(*attribute, values.clone()).ok()?;
        }
    }
    mesh.try_indices_option().ok()?.into_iter().for_each(|it| copy.insert_indices(it.clone()));
    mesh.try_morph_targets().into_iter().for_each(|it| copy.set_morph_targets(it.clone()));
    Some(copy)
}
