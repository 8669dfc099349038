//! Which switch a mesh's emission follows.

use bevy::{
    asset::prelude::AssetChanged,
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        entity_disabling::Disabled,
    },
    mesh::MeshTag,
    prelude::*,
};

use super::LampMaterial;
use crate::switch::{Channel, Gains, Wirings};

/// Of a mesh with a switch on or above it.
#[derive(Clone, Copy, PartialEq)]
struct Emission {
    /// `None` if there is nothing to switch.
    channel: Option<Channel>,
    /// The glow that the switch works: that which the mesh had at first, or while the switch was
    /// last on. A switch further up leaves any other alone, since that is a hit flash or a highlight.
    switched: Vec3,
}

#[derive(Resource, Default)]
pub(super) struct Emissions {
    meshes: EntityHashMap<Emission>,
    /// These are looked at in each frame: a flash that lasts until the switch is on was none.
    flashing: EntityHashSet,
    /// The meshes whose channel may have changed in this frame.
    pub changed: Vec<Entity>,
}

impl Emissions {
    pub fn channel(&self, mesh: Entity) -> Option<Channel> {
        self.meshes.get(&mesh)?.channel
    }
}

type Edited<M> = Or<(Changed<MeshMaterial3d<M>>, AssetChanged<MeshMaterial3d<M>>)>;

pub(super) fn follow(
    mut commands: Commands,
    (mut emissions, mut gains, wirings): (ResMut<Emissions>, ResMut<Gains>, Res<Wirings>),
    (standard, ours): (
        Query<Entity, Edited<StandardMaterial>>,
        Query<Entity, Edited<LampMaterial>>,
    ),
    meshes: Query<(
        AnyOf<(&MeshMaterial3d<StandardMaterial>, &MeshMaterial3d<LampMaterial>)>,
        Option<&MeshTag>,
    )>,
    mut enabled: RemovedComponents<Disabled>,
    materials: (Res<Assets<StandardMaterial>>, Res<Assets<LampMaterial>>),
) {
    let mut due = std::mem::take(&mut emissions.flashing);
    due.extend(ours.iter().chain(wirings.changed()).chain(enabled.read()));
    if !wirings.is_empty() {
        due.extend(standard.iter().filter(|mesh| wirings.contains_key(mesh)));
    }
    emissions.changed.clear();
    for mesh in due {
        let ((standard, ours), tag) = meshes.get(mesh).unwrap_or_default();
        let ours = ours.and_then(|it| materials.1.get(it));
        let glow = standard
            .and_then(|it| materials.0.get(it))
            .map(|it| it.emissive)
            .or(ours.map(|it| it.emissive));
        let (old, wiring) = (emissions.meshes.remove(&mesh), wirings.get(&mesh));
        if let Some((glow, wiring)) = glow.map(LinearRgba::to_vec3).zip(wiring) {
            let may_flash =
                gains.get(wiring.channel) == Vec3::ZERO && !wiring.is_own && glow != Vec3::ZERO;
            let switched = old.filter(|_| may_flash).map_or(glow, |old| old.switched);
            let channel = (glow == switched && glow != Vec3::ZERO).then_some(wiring.channel);
            emissions.meshes.insert(mesh, Emission { channel, switched });
            emissions.flashing.extend((glow != switched).then_some(mesh));
        }
        let channel = emissions.channel(mesh);
        emissions.changed.extend((old.and_then(|it| it.channel) != channel).then_some(mesh));

        // A `LampMaterial`'s shader finds its gain by the mesh's tag.
        let Some(material) = ours else { continue };
        let panes = wiring.filter(|_| material.lit_panes.is_some());
        let new = channel.map_or(0, |own| panes.map_or(own, |it| gains.all_channels(&it.circuit)));
        if tag.map_or(0, |tag| tag.value) != new {
            commands.entity(mesh).try_insert(MeshTag::new(new));
        }
    }
}
