//! Which meshes move, and so are bodies and not instances.

use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    math::Affine3A,
    mesh::{
        morph::MeshMorphWeights,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    platform::{collections::HashMap, time::Instant},
    prelude::*,
};

use super::{
    proxy::{Fit, Proxy},
    solid::Solid,
    sources::Sources,
};

/// A mesh is in motion from its second step within so many frames. One step is only a new place.
const STEP_FRAMES: u32 = 16;
/// It is at rest again after one to two periods of this many frames.
const REST_FRAMES: u32 = 128;
/// A new mesh that is watched has so many frames to take a step.
const WATCH_FRAMES: u32 = 5;

#[derive(Default)]
pub(super) struct Motion {
    frame: u32,
    /// The frame of each mesh's last step, and whether it is in motion.
    steps: EntityHashMap<(u32, bool)>,
    /// Each with the frame in which it came.
    watched: Vec<(Entity, u32)>,
    proxies: HashMap<(AssetId<Mesh>, Fit), Option<Proxy>>,
    has_fitted: bool,
}

impl Motion {
    /// Begins a frame. Returns the meshes that have come to rest, or been watched for long enough.
    pub fn settle(&mut self) -> Vec<Entity> {
        (self.frame, self.has_fitted) = (self.frame.wrapping_add(1), false);
        let watched =
            self.watched.extract_if(.., |it| self.frame.wrapping_sub(it.1) >= WATCH_FRAMES);
        let mut due: Vec<_> = watched.map(|it| it.0).collect();
        if self.frame.is_multiple_of(REST_FRAMES) {
            let rested =
                self.steps.extract_if(|_, step| self.frame.wrapping_sub(step.0) >= REST_FRAMES);
            due.extend(rested.map(|it| it.0));
        }
        due
    }

    /// Counts a mesh's coming as its first step.
    pub fn watch(&mut self, mesh: Entity) {
        self.steps.insert(mesh, (self.frame, false));
        self.watched.push((mesh, self.frame));
    }

    pub fn is_watching(&self) -> bool {
        !self.watched.is_empty()
    }

    pub fn is_moving(&self, mesh: Entity) -> bool {
        self.steps.get(&mesh).is_some_and(|it| it.1)
    }

    pub fn step(&mut self, mesh: Entity) {
        let is_second = |it: &mut (u32, bool)| {
            *it = (self.frame, it.1 || self.frame.wrapping_sub(it.0) <= STEP_FRAMES);
        };
        self.steps.entry(mesh).and_modify(is_second).or_insert((self.frame, false));
    }

    pub fn forget(&mut self, mesh: AssetId<Mesh>) {
        Fit::ALL.into_iter().for_each(|fit| _ = self.proxies.remove(&(mesh, fit)));
    }

    /// After the deadline, only the frame's first new one is fitted.
    pub fn proxy(
        &mut self,
        key @ (mesh, fit): (AssetId<Mesh>, Fit),
        sources: &Sources,
        deadline: Instant,
    ) -> Option<&Proxy> {
        if !self.proxies.contains_key(&key) && (!self.has_fitted || Instant::now() < deadline) {
            self.proxies.insert(key, sources.get(mesh).and_then(|it| Proxy::new(it, fit)));
            self.has_fitted = true;
        }
        self.proxies.get(&key)?.as_ref()
    }
}

/// The skins and morph weights of meshes.
#[derive(SystemParam)]
pub(super) struct Poses<'w, 's> {
    deformed: Query<
        'w,
        's,
        (Entity, AnyOf<(&'static SkinnedMesh, &'static MeshMorphWeights)>),
        With<Mesh3d>,
    >,
    weights: Query<'w, 's, &'static MorphWeights>,
    joints: Query<'w, 's, &'static GlobalTransform>,
    bind_poses: Option<Res<'w, Assets<SkinnedMeshInverseBindposes>>>,
}

pub(super) struct Pose<'a> {
    pub skin: Option<&'a SkinnedMesh>,
    weights: &'a [f32],
}

impl Pose<'_> {
    pub fn is_deformed(&self) -> bool {
        self.skin.is_some() || self.weights.iter().any(|&it| it != 0.0)
    }
}

impl Poses<'_, '_> {
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.deformed.iter().map(|it| it.0)
    }

    pub fn of(&self, mesh: Entity) -> Pose<'_> {
        let (skin, morph) = self.deformed.get(mesh).map_or((None, None), |it| it.1);
        let weights = match morph {
            Some(MeshMorphWeights::Value { weights }) => weights,
            Some(MeshMorphWeights::Reference(owner)) => {
                self.weights.get(*owner).map_or(&[][..], MorphWeights::weights)
            }
            None => &[],
        };
        Pose { skin, weights }
    }

    pub fn solids(
        &self,
        proxy: &Proxy,
        pose: &Pose,
        place: Affine3A,
    ) -> impl Iterator<Item = Solid> {
        let bind_poses =
            pose.skin.and_then(|it| self.bind_poses.as_ref()?.get(&it.inverse_bindposes));
        proxy.posed(pose.weights, move |joint| {
            let Some(skin) = pose.skin else { return Some(place) };
            let place = self.joints.get(*skin.joints.get(joint)?).ok()?;
            Some(place.affine() * Affine3A::from_mat4(*bind_poses?.get(joint)?))
        })
    }
}
