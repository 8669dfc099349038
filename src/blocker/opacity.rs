//! How much light each mesh's material lets through.

use std::collections::VecDeque;

use bevy::{
    ecs::entity::EntityHashMap,
    math::Affine2,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use super::TakeBlockers;
use crate::{
    assets::edited,
    engine::{Cutout, Drawn, Inquiry},
    schedule::LamplighterSystems,
};

/// The renderer is asked about so many meshes in a frame.
const INQUIRIES: usize = 512;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Opacity {
    #[default]
    Solid,
    Clear,
    /// Solid where the texture's alpha reaches the cutoff.
    Masked {
        texture: AssetId<Image>,
        cutoff: f32,
        uv_transform: Affine2,
    },
}

impl Opacity {
    pub fn new(
        mode: AlphaMode,
        color: Color,
        texture: &Option<Handle<Image>>,
        uv_transform: Affine2,
    ) -> Self {
        let texture = texture.as_ref().map(Handle::id);
        Self::of_cutout(Cutout { mode, alpha: color.alpha(), texture, uv_transform })
    }

    fn of_cutout(Cutout { mode, alpha, texture, uv_transform }: Cutout) -> Self {
        let cutoff = match mode {
            AlphaMode::Opaque => return Self::Solid,
            AlphaMode::Mask(cutoff) => cutoff,
            AlphaMode::AlphaToCoverage => 0.5,
            _ => return Self::Clear,
        };
        match texture {
            _ if alpha < cutoff => Self::Clear,
            Some(texture) if cutoff > 0.0 => {
                Self::Masked { texture, cutoff: cutoff / alpha, uv_transform }
            }
            _ => Self::Solid,
        }
    }

    pub(super) fn of_standard(it: &StandardMaterial) -> Self {
        if it.specular_transmission > 0.0 || it.diffuse_transmission > 0.0 {
            return Self::Clear;
        }
        Self::new(it.alpha_mode, it.base_color, &it.base_color_texture, it.uv_transform)
    }
}

#[derive(Resource, Default)]
pub(super) struct Opacities {
    /// Of the meshes whose type of material is followed.
    followed: EntityHashMap<Opacity>,
    /// The textures that a material uses as a mask.
    pub masks: HashSet<AssetId<Image>>,
    /// What the renderer last said of the others: `None` for one that has no material.
    reported: EntityHashMap<Option<Opacity>>,
    /// The order in which it is asked again.
    to_ask: VecDeque<Entity>,
    /// Those for which either has changed, until the blockers take them.
    pub changed: Vec<Entity>,
}

impl Opacities {
    /// A mesh with no material is not drawn, and blocks only if it `is_marked`.
    pub fn of(&mut self, mesh: Entity, is_marked: bool) -> Opacity {
        if let Some(&opacity) = self.followed.get(&mesh) {
            return opacity;
        }
        let reported = self.reported.entry(mesh).or_insert_with(|| {
            self.to_ask.push_front(mesh);
            Some(Opacity::Solid)
        });
        reported.unwrap_or(if is_marked { Opacity::Solid } else { Opacity::Clear })
    }

    /// The meshes that a texture cuts holes in.
    pub fn masked_by(&self, mask: AssetId<Image>) -> impl Iterator<Item = Entity> {
        let reported = self.reported.iter().filter_map(|(mesh, it)| Some((mesh, it.as_ref()?)));
        let all = self.followed.iter().chain(reported);
        all.filter(move |it| matches!(*it.1, Opacity::Masked { texture, .. } if texture == mask))
            .map(|it| *it.0)
    }

    fn set(&mut self, mesh: Entity, opacity: Option<Opacity>) {
        let old = match opacity {
            Some(opacity) => self.followed.insert(mesh, opacity),
            None => self.followed.remove(&mesh),
        };
        self.changed.extend((old != opacity).then_some(mesh));
    }
}

pub(super) fn inquire(
    mut opacities: ResMut<Opacities>,
    mut inquiry: ResMut<Inquiry>,
    meshes: Query<(), With<Mesh3d>>,
) {
    let Opacities { followed, reported, to_ask, changed, .. } = &mut *opacities;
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
pub(crate) fn follow_material<M: Material>(app: &mut App, opacity: fn(&M) -> Opacity) {
    let follow = move |opacities: Option<ResMut<Opacities>>,
                       materials: Option<(Res<Assets<M>>, MessageReader<AssetEvent<M>>)>,
                       all: Query<(Entity, &MeshMaterial3d<M>)>,
                       swapped: Query<(Entity, &MeshMaterial3d<M>), Changed<MeshMaterial3d<M>>>,
                       mut known: Local<HashMap<AssetId<M>, Opacity>>| {
        let (Some(mut opacities), Some((materials, mut events))) = (opacities, materials) else {
            return;
        };
        let of = |id| materials.get(id).map(opacity).unwrap_or_default();
        // Most edits, such as a pulsing colour, leave it as it was.
        let mut differing: HashSet<_> = edited(&mut events);
        differing.retain(|&id| known.get(&id).copied().unwrap_or_default() != of(id));
        if !differing.is_empty() {
            known.extend(differing.iter().map(|&id| (id, of(id))));
            known.retain(|&id, it| *it != Opacity::Solid && materials.contains(id));
        }
        for &id in &differing {
            if let Opacity::Masked { texture, .. } = of(id) {
                opacities.masks.insert(texture);
            }
        }
        let users = all.iter().take_while(|_| !differing.is_empty());
        for (mesh, material) in users.filter(|it| differing.contains(&it.1.id())).chain(&swapped) {
            opacities.set(mesh, Some(of(material.id())));
        }
    };
    let forget = |removed: On<Remove<MeshMaterial3d<M>>>, opacities: Option<ResMut<Opacities>>| {
        opacities.into_iter().for_each(|mut it| it.set(removed.entity, None));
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
