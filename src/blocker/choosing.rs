//! Which of the game's meshes are blockers.

use bevy::{
    camera::{
        primitives::Aabb,
        visibility::{RenderLayers, VisibilityRange},
    },
    ecs::{entity_disabling::Disabled, system::SystemParam},
    light::NotShadowCaster,
    mesh::{morph::MeshMorphWeights, skinning::SkinnedMesh},
    prelude::*,
};

use super::{LampBlocker, NotLampBlocker, instances::Instance, world::Blockers};
use crate::{
    engine::Shown,
    inheritance::{Under, follow_marker},
    lamp::Lamp,
    schedule::has_renderer,
};

#[derive(Resource)]
pub(super) struct Choosing {
    /// With no renderer nothing casts the sun's shadow, and only what is marked blocks.
    is_server: bool,
    /// The entities that have lost or gained something that decides whether they block.
    altered: Vec<Entity>,
}

pub(super) fn plugin(app: &mut App) {
    fn note<E: EventPattern<Event: EntityEvent>>(
        event: On<E>,
        blockers: Res<Blockers>,
        mut choosing: ResMut<Choosing>,
    ) {
        choosing.altered.extend(blockers.deadline.map(|_| event.event_target()));
    }
    type Exempting = (Lamp, NotShadowCaster, LampBlocker, Disabled);
    type Shaping = (Mesh3d, SkinnedMesh, MeshMorphWeights, VisibilityRange, RenderLayers);
    follow_marker::<LampBlocker, NotLampBlocker>(app, false);
    follow_marker::<NotLampBlocker, LampBlocker>(app, true);
    app.insert_resource(Choosing { is_server: !has_renderer(app), altered: Vec::new() })
        .add_observer(note::<Remove<(Exempting, Shaping)>>)
        .add_observer(note::<Add<Exempting>>);
}

type Edited = Or<(
    Changed<Mesh3d>,
    Changed<InheritedVisibility>,
    Changed<VisibilityRange>,
    Changed<RenderLayers>,
    Changed<GlobalTransform>,
)>;

#[derive(SystemParam)]
pub(super) struct Meshes<'w, 's> {
    choosing: ResMut<'w, Choosing>,
    marked: Res<'w, Under<LampBlocker>>,
    exempt: Res<'w, Under<NotLampBlocker>>,
    shown: Shown<'w, 's>,
    all: Query<
        'w,
        's,
        (
            (Entity, &'static Mesh3d, &'static GlobalTransform),
            (
                Option<&'static RenderLayers>,
                Option<&'static Aabb>,
                Option<&'static VisibilityRange>,
            ),
            (Has<LampBlocker>, Has<NotShadowCaster>),
        ),
        Without<Lamp>,
    >,
    edited: Query<'w, 's, Entity, (With<Mesh3d>, Edited)>,
}

impl Meshes<'_, '_> {
    /// Those that may have changed, or all. One may come more than once.
    pub fn due(&mut self, all: bool) -> Vec<Entity> {
        let mut due = std::mem::take(&mut self.choosing.altered);
        if all {
            due.extend(self.all.iter().map(|it| it.0.0));
        } else {
            due.extend(
                self.edited.iter().chain(self.marked.changed()).chain(self.exempt.changed()),
            );
        }
        due
    }

    pub fn is_marked(&self, entity: Entity) -> bool {
        self.marked.contains_key(&entity)
    }

    /// It as a blocker, if only its material may keep it from being one.
    pub fn get(&self, entity: Entity) -> Option<Instance> {
        let ((_, mesh, place), (layers, bounds, range), (is_proxy, casts_none)) =
            self.all.get(entity).ok()?;
        // Of a thing's levels of detail, the nearest stands for all.
        let casts = !casts_none
            && self.shown.contains(entity)
            && range.is_none_or(|range| range.start_margin.start <= 0.0)
            && (!self.choosing.is_server || self.is_marked(entity));
        ((casts || is_proxy) && !self.exempt.contains_key(&entity) && place.affine().is_finite())
            .then(|| Instance {
                mesh: mesh.id(),
                to_world: place.affine(),
                mask: None,
                albedo: None,
                layers: layers.cloned().unwrap_or_default(),
                bounds: bounds.map(|it| Aabb3d { min: it.min(), max: it.max() }),
            })
    }
}
