//! Copies of the game's `StandardMaterial`s: extended ones, and ones whose emission is switched.

use bevy::{
    ecs::entity::EntityHashSet, material::OpaqueRendererMethod, platform::collections::HashMap,
    prelude::*,
};

use super::{ExtendedStandardMaterial, LampExtension};
use crate::{
    assets::{Shared, edited},
    inherited::{self, Under},
    lamp::{LampStore, Wiring},
    schedule::LamplighterSystems,
};

/// Moves each `StandardMaterial` mesh on and below this entity to a copy that sees every lamp, also
/// in a scene that loads later. Edits to the original carry over. Removing this puts it back.
///
/// Those meshes then have no `MeshMaterial3d<StandardMaterial>`. Inserting one gives them a new original.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
pub struct ExtendMaterials;

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Derive;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(inherited::plugin::<ExtendMaterials>).init_resource::<Copies>().add_systems(
        PostUpdate,
        (assign, refresh).chain().in_set(Derive).in_set(LamplighterSystems::Materials),
    );
}

/// On a mesh that has a copy.
#[derive(Component)]
struct Original {
    material: Handle<StandardMaterial>,
    copy: Duplicate,
}

/// Meshes with the same recipe share a copy.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Recipe {
    original: AssetId<StandardMaterial>,
    extended: bool,
    /// The address of the gain that the emission follows.
    channel: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Duplicate {
    Plain(AssetId<StandardMaterial>),
    Extended(AssetId<ExtendedStandardMaterial>),
}

/// Each copy, and the gain that it was last given. The meshes keep the copies alive.
#[derive(Resource, Default)]
struct Copies(HashMap<Recipe, (Duplicate, Option<Vec3>)>);

type Standard = MeshMaterial3d<StandardMaterial>;

fn assign(
    mut commands: Commands,
    changed: Query<
        Entity,
        (
            Or<(With<Under<ExtendMaterials>>, With<Wiring>)>,
            Or<(Changed<Standard>, Added<Under<ExtendMaterials>>, Changed<Wiring>)>,
            Or<(With<Standard>, With<Original>)>,
        ),
    >,
    switched: Query<(Entity, AnyOf<(&Original, &Standard)>), With<Wiring>>,
    mut events: MessageReader<AssetEvent<StandardMaterial>>,
    mut released: RemovedComponents<Under<ExtendMaterials>>,
    meshes: Query<(
        Option<&Standard>,
        Option<&Original>,
        Has<Under<ExtendMaterials>>,
        Option<&Wiring>,
    )>,
    mut plain: ResMut<Assets<StandardMaterial>>,
    mut extended: ResMut<Assets<ExtendedStandardMaterial>>,
    mut copies: ResMut<Copies>,
    mut shared_plain: Local<Shared<Recipe, StandardMaterial>>,
    mut shared_extended: Local<Shared<Recipe, ExtendedStandardMaterial>>,
    mut due: Local<EntityHashSet>,
) {
    due.extend(changed.iter().chain(released.read()));
    // An edit may have made a material glow, or stop glowing.
    let edited = edited(&mut events);
    if !edited.is_empty() {
        due.extend(switched.iter().filter_map(|(entity, (original, current))| {
            let id = original.map(|it| it.material.id()).or(current.map(|it| it.id()))?;
            edited.contains(&id).then_some(entity)
        }));
    }
    // A mesh stays due until its material has loaded.
    due.retain(|&entity| {
        let Ok((current, original, is_extended, wiring)) = meshes.get(entity) else { return false };
        let material = match (current, original) {
            (Some(current), Some(old)) if old.copy == Duplicate::Plain(current.id()) => {
                old.material.clone()
            }
            (Some(current), _) => current.0.clone(),
            (None, Some(old)) => old.material.clone(),
            (None, None) => return false,
        };
        let may_glow = plain.get(&material).is_none_or(|it| it.emissive.to_vec3() != Vec3::ZERO);
        let channel = wiring.and_then(|it| it.channel).filter(|_| may_glow).map(|it| it.address);
        let mut mesh = commands.entity(entity);
        if !is_extended && channel.is_none() {
            if original.is_some() {
                mesh.try_remove::<(Original, MeshMaterial3d<ExtendedStandardMaterial>)>();
                mesh.try_insert(MeshMaterial3d(material));
            }
            return false;
        }
        if !plain.contains(&material) {
            return true;
        }

        let recipe = Recipe { original: material.id(), extended: is_extended, channel };
        let known = copies.0.get(&recipe).map(|&(copy, _)| copy);
        if known.is_some()
            && known == original.map(|old| old.copy)
            && current.is_none_or(|it| known == Some(Duplicate::Plain(it.id())))
        {
            return false;
        }
        // `refresh` fills a new copy in.
        let copy = if is_extended {
            let handle = shared_extended
                .get_or_add(recipe, || extended.add(ExtendedStandardMaterial::default()));
            let copy = Duplicate::Extended(handle.id());
            mesh.try_remove::<Standard>().try_insert(MeshMaterial3d(handle));
            copy
        } else {
            let handle = shared_plain.get_or_add(recipe, || plain.add(StandardMaterial::default()));
            let copy = Duplicate::Plain(handle.id());
            mesh.try_remove::<MeshMaterial3d<ExtendedStandardMaterial>>()
                .try_insert(MeshMaterial3d(handle));
            copy
        };
        if known != Some(copy) {
            copies.0.insert(recipe, (copy, None));
        }
        mesh.try_insert(Original { material, copy });
        false
    });
}

fn refresh(
    mut copies: ResMut<Copies>,
    mut events: MessageReader<AssetEvent<StandardMaterial>>,
    mut plain: ResMut<Assets<StandardMaterial>>,
    mut extended: ResMut<Assets<ExtendedStandardMaterial>>,
    store: Res<LampStore>,
) {
    let edited = edited(&mut events);
    copies.0.retain(|recipe, (copy, given)| {
        let alive = match *copy {
            Duplicate::Plain(id) => plain.contains(id),
            Duplicate::Extended(id) => extended.contains(id),
        };
        let gain = recipe.channel.map_or(Vec3::ONE, |address| store.board.gain(address));
        let stale = given.replace(gain) != Some(gain) || edited.contains(&recipe.original);
        if let Some(mut base) = plain.get(recipe.original).filter(|_| alive && stale).cloned() {
            base.emissive = LinearRgba::from_vec3(base.emissive.to_vec3() * gain);
            match *copy {
                Duplicate::Plain(id) => plain.insert(id, base).ok(),
                Duplicate::Extended(id) => {
                    base.opaque_render_method = OpaqueRendererMethod::Forward;
                    extended
                        .insert(id, ExtendedStandardMaterial { base, extension: LampExtension })
                        .ok()
                }
            };
        }
        alive
    });
}
