//! A glTF model, brought to a handy size and stood among lamps.

use std::{f32::consts::TAU, path::Path};

// By this name it hides the trait of Bevy's prelude.
use anyhow::{Context as ContextExt, Result, anyhow, ensure};
use bevy::{
    asset::RecursiveDependencyLoadState, camera::primitives::Aabb, prelude::*,
    world_serialization::WorldInstanceReady,
};
use bevy_lamplighter::prelude::*;

use super::{Choice, Rebuild, Scene, Unfinished, disc, kit::Kit};
use crate::notice::Notice;

const MOST_BYTES: u64 = 1 << 30;
/// The model's longest side is scaled to this.
const SIZE: f32 = 8.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (load, frame).after(Rebuild));
}

pub fn check(path: &Path) -> Result<()> {
    let file = path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(file.is_file(), "{} is not a plain file", path.display());
    ensure!(file.len() <= MOST_BYTES, "{} is larger than the limit of 1 GB", path.display());
    Ok(())
}

#[derive(Component)]
#[require(Unfinished)]
struct Loading(Handle<Gltf>);

/// Spawned, but not yet measured.
#[derive(Component)]
struct Unframed;

pub fn spawn(world: &mut World, path: &Path) {
    let model = world
        .resource::<AssetServer>()
        .load(bevy::asset::AssetPath::from_path_buf(path.to_owned()));
    let mut kit = Kit::new(world);
    kit.island(17.0, 1.0, disc::ground(17.0, 13.5));
    kit.root((Loading(model), Visibility::Hidden));
    for post in 0..5 {
        let place = Quat::from_rotation_y(TAU * (post as f32 + 0.85) / 5.0) * Vec3::Z * 8.5;
        kit.root((LampPost::default(), Transform::from_translation(place)));
    }
}

fn load(
    mut commands: Commands,
    models: Query<(Entity, &Loading)>,
    (server, files, scene): (Res<AssetServer>, Res<Assets<Gltf>>, Res<Scene>),
) {
    for (entity, Loading(model)) in &models {
        let root = match server.recursive_dependency_load_state(model) {
            RecursiveDependencyLoadState::Failed(error) => Err(anyhow!("{error}")),
            RecursiveDependencyLoadState::Loaded => files
                .get(model)
                .and_then(|file| file.default_scene.clone().or(file.scenes.first().cloned()))
                .context("it has no scene"),
            _ => continue,
        };
        let mut model = commands.entity(entity);
        match root {
            Ok(root) => {
                model.remove::<Loading>().insert(WorldAssetRoot(root)).observe(
                    |ready: On<WorldInstanceReady>, mut commands: Commands| {
                        commands.entity(ready.entity).insert(Unframed);
                    },
                );
            }
            Err(error) => {
                model.despawn();
                commands.insert_resource(failure(&scene.choice, error));
            }
        }
    }
}

fn failure(model: &Choice, error: anyhow::Error) -> Notice {
    Notice(Err(error.context(format!("cannot show {model}"))))
}

fn frame(
    mut commands: Commands,
    models: Query<Entity, With<Unframed>>,
    children: Query<&Children>,
    meshes: Query<(&Aabb, &GlobalTransform)>,
    mut lights: Query<AnyOf<(&mut PointLight, &mut SpotLight)>>,
    cameras: Query<Entity, With<Camera>>,
    scene: Res<Scene>,
) {
    for model in &models {
        let parts: Vec<_> = children.iter_descendants(model).collect();
        let boxes = meshes.iter_many(&parts).matched().map(|(bounds, transform)| {
            let to_world = transform.affine();
            Aabb3d::new(
                to_world.transform_point3a(bounds.center),
                to_world.matrix3.abs() * bounds.half_extents,
            )
        });
        let bounds = boxes.reduce(|all, part| all.merge(&part));
        let Some(bounds) = bounds.filter(|bounds| bounds.half_size().max_element().is_normal())
        else {
            commands.entity(model).despawn();
            commands.insert_resource(failure(&scene.choice, anyhow!("it has no mesh of any size")));
            continue;
        };
        let scale = SIZE / 2.0 / bounds.half_size().max_element();
        let foot = Vec3::from(bounds.center().with_y(bounds.min.y));
        // A floor of its own would flicker in the ground.
        let place = Transform::from_translation(Vec3::Y * 0.02 - foot * scale)
            .with_scale(Vec3::splat(scale));

        for &part in &parts {
            let (intensity, range) = match lights.get_mut(part) {
                Ok((Some(point), _)) => {
                    let point = point.into_inner();
                    (&mut point.intensity, &mut point.range)
                }
                Ok((_, Some(spot))) => {
                    let spot = spot.into_inner();
                    (&mut spot.intensity, &mut spot.range)
                }
                _ => continue,
            };
            (*intensity, *range) =
                (*intensity * scale * scale, (*range * scale).clamp(SIZE, 4.0 * SIZE));
        }
        for camera in cameras.iter_many(&parts).matched() {
            commands.entity(camera).remove::<(Camera3d, Camera)>();
        }
        let shown = (place, Visibility::Inherited, LightsAsLamps);
        commands.entity(model).remove::<(Unframed, Unfinished)>().insert(shown);
    }
}
