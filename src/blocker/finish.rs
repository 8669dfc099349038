//! Following what each mesh's material does to light.

use std::collections::VecDeque;

use bevy::{
    ecs::entity::EntityHashMap,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use super::{TakeBlockers, opacity::Opacity, paint::Paint};
use crate::{
    assets::edited,
    engine::{Drawn, Inquiry},
    schedule::LamplighterSystems,
};

/// The renderer is asked about so many meshes in a frame.
const INQUIRIES: usize = 512;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Finish {
    pub opacity: Opacity,
    pub paint: Paint,
}

impl Finish {
    pub(super) fn of_standard(it: &StandardMaterial) -> Self {
        let paint = Paint::new(it.base_color, &it.base_color_texture, it.unlit);
        Self { opacity: Opacity::of_standard(it), paint }
    }
}

#[derive(Resource, Default)]
pub(super) struct Finishes {
    /// Of the meshes whose type of material is followed.
    followed: EntityHashMap<Finish>,
    /// The textures that a material uses as a mask.
    pub masks: HashSet<AssetId<Image>>,
    /// What the renderer last said of the others: `None` for one that has no material.
    reported: EntityHashMap<Option<Opacity>>,
    /// The order in which it is asked again.
    to_ask: VecDeque<Entity>,
    /// Those for which either has changed, until the blockers take them.
    pub changed: Vec<Entity>,
}

impl Finishes {
    /// A mesh with no material is not drawn, and blocks only if it `is_marked`.
    pub fn of(&mut self, mesh: Entity, is_marked: bool) -> Finish {
        if let Some(&finish) = self.followed.get(&mesh) {
            return finish;
        }
        let reported = self.reported.entry(mesh).or_insert_with(|| {
            self.to_ask.push_front(mesh);
            Some(Opacity::Solid)
        });
        let opacity = reported.unwrap_or(if is_marked { Opacity::Solid } else { Opacity::Clear });
        Finish { opacity, ..default() }
    }

    /// The meshes that a texture cuts holes in.
    pub fn masked_by(&self, mask: AssetId<Image>) -> impl Iterator<Item = Entity> {
        let reported = self.reported.iter().filter_map(|(mesh, it)| Some((mesh, it.as_ref()?)));
        let all = self.followed.iter().map(|(mesh, it)| (mesh, &it.opacity)).chain(reported);
        all.filter(move |it| matches!(*it.1, Opacity::Masked { texture, .. } if texture == mask))
            .map(|it| *it.0)
    }

    /// The meshes that a texture colours.
    pub fn painted_with(&self, texture: AssetId<Image>) -> impl Iterator<Item = Entity> {
        self.followed.iter().filter(move |it| it.1.paint.has(texture)).map(|it| *it.0)
    }

    fn set(&mut self, mesh: Entity, finish: Option<Finish>) {
        let old = match finish {
            Some(finish) => self.followed.insert(mesh, finish),
            None => self.followed.remove(&mesh),
        };
        self.changed.extend((old != finish).then_some(mesh));
    }
}

pub(super) fn inquire(
    mut finishes: ResMut<Finishes>,
    mut inquiry: ResMut<Inquiry>,
    meshes: Query<(), With<Mesh3d>>,
) {
    let Finishes { followed, reported, to_ask, changed, .. } = &mut *finishes;
    for (mesh, drawn) in inquiry.answers.drain(..) {
        let opacity = match drawn {
            Drawn::Opaque => Some(Opacity::Solid),
            Drawn::Masked(cutout) => Some(Opacity::of_cutout(cutout)),
            Drawn::SeeThrough => Some(Opacity::Clear),
            Drawn::Never => None,
        };
        if let Some(old) = reported.get_mut(&mesh).filter(|old| **old != opacity) {
            *old = opacity;
            changed.push(mesh);
        }
    }
    inquiry.asked = to_ask.drain(..to_ask.len().min(INQUIRIES)).collect();
    for &mesh in &inquiry.asked {
        if meshes.contains(mesh) && !followed.contains_key(&mesh) {
            to_ask.push_back(mesh);
        } else {
            reported.remove(&mesh);
        }
    }
}

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct Follow;

/// Has the blockers go by the materials of a type, textures included, and without delay.
pub(crate) fn follow_material<M: Material>(app: &mut App, finish: fn(&M) -> Finish) {
    let follow = move |finishes: Option<ResMut<Finishes>>,
                       materials: Option<(Res<Assets<M>>, MessageReader<AssetEvent<M>>)>,
                       all: Query<(Entity, &MeshMaterial3d<M>)>,
                       swapped: Query<(Entity, &MeshMaterial3d<M>), Changed<MeshMaterial3d<M>>>,
                       mut known: Local<HashMap<AssetId<M>, Finish>>| {
        let (Some(mut finishes), Some((materials, mut events))) = (finishes, materials) else {
            return;
        };
        let of = |id| materials.get(id).map(finish).unwrap_or_default();
        // Most edits, such as a pulsing glow, leave it as it was.
        let mut differing: HashSet<_> = edited(&mut events);
        differing.retain(|&id| known.get(&id).copied().unwrap_or_default() != of(id));
        if !differing.is_empty() {
            known.extend(differing.iter().map(|&id| (id, of(id))));
            known.retain(|&id, _| materials.contains(id));
        }
        for &id in &differing {
            if let Opacity::Masked { texture, .. } = of(id).opacity {
                finishes.masks.insert(texture);
            }
        }
        let users = all.iter().take_while(|_| !differing.is_empty());
        for (mesh, material) in users.filter(|it| differing.contains(&it.1.id())).chain(&swapped) {
            finishes.set(mesh, Some(of(material.id())));
        }
    };
    let forget = |removed: On<Remove<MeshMaterial3d<M>>>, finishes: Option<ResMut<Finishes>>| {
        finishes.into_iter().for_each(|mut it| it.set(removed.entity, None));
    };
    app.add_observer(forget).add_systems(
        PostUpdate,
        follow
            .in_set(Follow)
            .ambiguous_with(Follow)
            .before(TakeBlockers)
            .in_set(LamplighterSystems::Index),
    );
}
