//! Tells a `LampMaterial`'s shader which switch its mesh's emission follows.

use bevy::{mesh::MeshTag, prelude::*};

use super::{LampMaterial, constants::VARIED_BIT};
use crate::{
    assets::edited,
    lamp::{LampStore, Wiring},
};

pub(super) fn tag_meshes(
    mut commands: Commands,
    meshes: Query<(Entity, Ref<Wiring>, Ref<MeshMaterial3d<LampMaterial>>, Option<&MeshTag>)>,
    materials: Res<Assets<LampMaterial>>,
    mut events: MessageReader<AssetEvent<LampMaterial>>,
    mut store: ResMut<LampStore>,
) {
    let edited = edited(&mut events);
    for (entity, wiring, material, old) in &meshes {
        if !wiring.is_changed() && !material.is_changed() && !edited.contains(&material.id()) {
            continue;
        }
        let has_panes = materials.get(material.id()).is_some_and(|it| it.lit_panes.is_some());
        let tag = match wiring.channel {
            Some(channel) if has_panes && channel.varied => {
                store.board.use_all(channel.bank);
                channel.bank | VARIED_BIT
            }
            channel => channel.unwrap_or_default().address,
        };
        if old.map(|old| old.0) != Some(tag) {
            commands.entity(entity).try_insert(MeshTag(tag));
        }
    }
}
