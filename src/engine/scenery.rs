//! Meshes of the plugin's own that their vertex shaders place, and that no light falls on.
//!
//! Test: `host_lights::no_schedule_of_the_game_finds_a_stand_in_the_sky_or_a_halo`

use std::collections::BTreeSet;

use bevy::{
    camera::visibility::{NoFrustumCulling, RenderLayers},
    ecs::system::SystemParam,
    light::NotShadowCaster,
    mesh::MeshTag,
    prelude::*,
};

use super::hidden::Hidden;

/// The instances of a mesh in the material `M`, which their tags tell apart.
#[derive(SystemParam)]
pub(crate) struct Scenery<'w, 's, M: Material> {
    commands: Commands<'w, 's>,
    instances: Query<
        'w,
        's,
        (Entity, &'static mut MeshTag, &'static mut RenderLayers),
        (With<MeshMaterial3d<M>>, With<Hidden>),
    >,
}

impl<M: Material> Scenery<'_, '_, M> {
    /// Keeps one instance for each tag.
    pub fn keep(
        &mut self,
        mut tags: BTreeSet<u32>,
        (mesh, material): (&Handle<Mesh>, &Handle<M>),
        layers: &RenderLayers,
    ) {
        let mut spare = Vec::new();
        for (entity, tag, mut own_layers) in &mut self.instances {
            own_layers.set_if_neq(layers.clone());
            spare.extend((!tags.remove(&tag.value)).then_some((entity, tag)));
        }
        for (entity, mut tag) in spare {
            match tags.pop_first() {
                Some(new) => tag.value = new,
                None => self.commands.entity(entity).despawn(),
            }
        }
        for tag in tags {
            let looks = (Mesh3d(mesh.clone()), MeshMaterial3d(material.clone()), MeshTag::new(tag));
            let unseen = (Hidden::default(), NoFrustumCulling, NotShadowCaster);
            self.commands.spawn((Name::new(M::short_type_path()), looks, unseen, layers.clone()));
        }
    }
}
