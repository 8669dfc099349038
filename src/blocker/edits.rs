//! Following the game's meshes and textures as they come, change and go.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{finish::Finishes, world::Blockers};

#[derive(SystemParam)]
pub(super) struct Edits<'w, 's> {
    pub meshes: Res<'w, Assets<Mesh>>,
    pub images: Option<Res<'w, Assets<Image>>>,
    mesh_events: MessageReader<'w, 's, AssetEvent<Mesh>>,
    image_events: Option<MessageReader<'w, 's, AssetEvent<Image>>>,
}

impl Edits<'_, '_> {
    pub fn follow(&mut self, blockers: &mut Blockers, finishes: &mut Finishes) {
        use AssetEvent::{Added, LoadedWithDependencies, Modified, Removed, Unused};
        let Blockers { max_bytes, copies, models, masks, tints, intake, .. } = blockers;
        for event in self.mesh_events.read() {
            match *event {
                Added { id } | Modified { id } | Removed { id } => {
                    copies.follow(id, self.meshes.get(id), *max_bytes / 3);
                    models.restart(id);
                    tints.meshes.remove(&id);
                    intake.iter_mut().for_each(|it| it.motion.forget(id));
                }
                Unused { id } => {
                    copies.follow(id, None, 0);
                    models.remove(id);
                    tints.meshes.remove(&id);
                }
                LoadedWithDependencies { .. } => {}
            }
        }
        let (Some(images), Some(events)) = (&self.images, &mut self.image_events) else { return };
        for event in events.read() {
            let (Added { id } | Modified { id } | Removed { id }) = *event else { continue };
            // A video would be read anew in each frame.
            if !matches!(event, Modified { .. }) && tints.textures.remove(&id).is_some() {
                let users = Vec::from_iter(finishes.painted_with(id));
                finishes.changed.extend(users);
            }
            let is_mask = match images.contains(id) {
                true => finishes.masks.contains(&id),
                false => finishes.masks.remove(&id),
            };
            if masks.follow(id, images.get(id), is_mask) {
                let users = Vec::from_iter(finishes.masked_by(id));
                finishes.changed.extend(users);
            }
        }
    }
}
