//! Which switch a mesh's emission follows.

use bevy::{asset::prelude::AssetChanged, ecs::entity::EntityHashSet, mesh::MeshTag, prelude::*};

use super::LampMaterial;
use crate::{
    lamp::{Channel, LampStore, Wiring},
    schedule::LamplighterSystems,
    tables::VARIED_BIT,
};

/// On a mesh with a switch on or above it.
#[derive(Component, Clone, Copy, PartialEq)]
pub(super) struct Emission {
    /// `None` if there is nothing to switch.
    pub channel: Option<Channel>,
    /// The glow that the switch works: that which the mesh had at first, or while the switch was
    /// last on. A switch further up leaves any other alone, since that is a hit flash or a highlight.
    switched: Vec3,
}

pub(super) fn plugin(app: &mut App) {
    let standard = follow::<StandardMaterial>(|material| material.emissive);
    let ours = follow::<LampMaterial>(|material| material.emissive);
    app.add_systems(
        PostUpdate,
        (standard, ours, tag_meshes).chain().in_set(LamplighterSystems::Materials),
    );
}

type Edited<M> = Or<(Changed<MeshMaterial3d<M>>, AssetChanged<MeshMaterial3d<M>>)>;

fn follow<M: Material>(emissive: fn(&M) -> LinearRgba) -> impl System<In = (), Out = ()> {
    IntoSystem::into_system(
        move |mut commands: Commands,
              changed: Query<
            Entity,
            (With<Wiring>, With<MeshMaterial3d<M>>, Or<(Changed<Wiring>, Edited<M>)>),
        >,
              meshes: Query<(&Wiring, &MeshMaterial3d<M>, Option<&Emission>)>,
              materials: Res<Assets<M>>,
              store: Res<LampStore>,
              mut due: Local<EntityHashSet>| {
            due.extend(&changed);
            // A flash stays due: if it lasts until the switch is on, it was none.
            due.retain(|&mesh| {
                let Ok((wiring, material, old)) = meshes.get(mesh) else { return false };
                let Some(glow) = materials.get(material).map(|it| emissive(it).to_vec3()) else {
                    return false;
                };
                let is_off =
                    wiring.channel.is_some_and(|it| store.board.gain(it.address) == Vec3::ZERO);
                let may_flash = is_off && !wiring.is_own && glow != Vec3::ZERO;
                let switched = old.filter(|_| may_flash).map_or(glow, |old| old.switched);
                let channel = wiring.channel.filter(|_| glow == switched && glow != Vec3::ZERO);
                let new = Emission { channel, switched };
                if old != Some(&new) {
                    commands.entity(mesh).try_insert(new);
                }
                glow != switched
            });
        },
    )
}

/// A `LampMaterial`'s shader finds its gain by the mesh's tag.
fn tag_meshes(
    mut commands: Commands,
    meshes: Query<
        (Entity, &Emission, &MeshMaterial3d<LampMaterial>, Option<&MeshTag>),
        Or<(Changed<Emission>, Edited<LampMaterial>)>,
    >,
    materials: Res<Assets<LampMaterial>>,
    mut store: ResMut<LampStore>,
) {
    for (entity, emission, material, old) in &meshes {
        let has_panes = materials.get(material).is_some_and(|it| it.lit_panes.is_some());
        let tag = match emission.channel {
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
