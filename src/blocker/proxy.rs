//! Fitting a few [`Solid`]s to a mesh: one to each of the main joints of a skin, and to any other
//! mesh as many as its shape calls for.

use bevy::{
    math::{Affine3A, FloatOrd, Vec3A},
    mesh::VertexAttributeValues,
    prelude::*,
};

use super::{
    cabin,
    sampling::{Sample, area, enclosed, points, samples},
    sheet,
    solid::Solid,
};

/// About so many triangles of a mesh are looked at, and for a skin eight times as many.
const SAMPLES: usize = 256;
/// A mesh with no skin is cut in two at most so many times over.
const CUTS: u32 = 3;
/// Enough for a body and its limbs, and not for its fingers.
const MOST_JOINTS: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fit {
    Joints,
    Shape,
    /// One box, or none if that would not be all but exact.
    Sheet,
}

impl Fit {
    pub const ALL: [Self; 3] = [Self::Joints, Self::Shape, Self::Sheet];
}

pub(super) struct Proxy {
    parts: Vec<Part>,
    /// Whether they are the walls of a room.
    pub is_cabin: bool,
}

struct Part {
    solid: Solid,
    joint: usize,
    /// What each morph target adds to its centre and its half size.
    morphs: Vec<[Vec3A; 2]>,
}

impl Proxy {
    pub fn new(mesh: &Mesh, how: Fit) -> Option<Self> {
        let (groups, is_cabin) = match how {
            Fit::Joints => (by_joint(mesh)?, false),
            Fit::Shape => by_shape(mesh)?,
            Fit::Sheet => {
                let Aabb3d { min, max } = sheet::bounds(mesh)?;
                let solid = Solid::around([min, max].into_iter(), Mat3A::IDENTITY);
                let parts = vec![Part { solid, joint: 0, morphs: Vec::new() }];
                return Some(Self { parts, is_cabin: false });
            }
        };
        let vertices = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()?.len();
        let targets =
            mesh.try_morph_targets().map_or(&[][..], |it| it).chunks_exact(vertices.max(1));
        let parts = groups.into_iter().map(|(joint, samples)| {
            let solid = fit(&samples);
            let morphs = targets.clone().map(|target| {
                let corners = samples.iter().flat_map(|it| it.corners.into_iter().zip(it.vertices));
                let moved = corners.map(|(at, vertex)| at + Vec3A::from(target[vertex].position));
                let moved = Solid::around(moved, solid.axes);
                [moved.centre - solid.centre, moved.half_size - solid.half_size]
            });
            Part { solid, joint, morphs: morphs.collect() }
        });
        Some(Self { parts: parts.collect(), is_cabin })
    }

    /// `to_world` is given a joint, which is zero for a mesh with no skin.
    pub fn posed(
        &self,
        weights: &[f32],
        to_world: impl Fn(usize) -> Option<Affine3A>,
    ) -> impl Iterator<Item = Solid> {
        self.parts.iter().filter_map(move |part| {
            let mut solid = part.solid;
            for (&[centre, half_size], &weight) in part.morphs.iter().zip(weights) {
                solid.centre += centre * weight;
                solid.half_size += half_size * weight;
            }
            solid.half_size = solid.half_size.abs();
            let solid = solid.transformed(&to_world(part.joint)?);
            let is_near = solid.bounds().max.abs().cmple(Vec3A::splat(1e9)).all();
            is_near.then_some(solid)
        })
    }
}

fn by_joint(mesh: &Mesh) -> Option<Vec<(usize, Vec<Sample>)>> {
    use VertexAttributeValues::{Float32x4, Uint16x4, Unorm8x4, Unorm16x4};
    let Ok(Uint16x4(joints)) = mesh.try_attribute(Mesh::ATTRIBUTE_JOINT_INDEX) else { return None };
    let weights = mesh.try_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT).ok()?;
    let weights = |vertex: usize| match weights {
        Float32x4(all) => all.get(vertex).copied(),
        Unorm16x4(all) => Some(all.get(vertex)?.map(f32::from)),
        Unorm8x4(all) => Some(all.get(vertex)?.map(f32::from)),
        _ => Some([1.0, 0.0, 0.0, 0.0]),
    };
    let mut groups: Vec<(usize, Vec<Sample>)> = Vec::new();
    for sample in samples(mesh, 8 * SAMPLES)? {
        let pulls = sample.vertices.iter().filter_map(|&it| joints.get(it).zip(weights(it)));
        let pulls = pulls.flat_map(|(joints, weights)| joints.iter().zip(weights));
        let total = |joint| pulls.clone().filter(|it| it.0 == joint).map(|it| it.1).sum();
        let joint = usize::from(*pulls.clone().max_by_key(|it| FloatOrd(total(it.0)))?.0);
        match groups.iter_mut().find(|it| it.0 == joint) {
            Some((_, group)) => group.push(sample),
            None => groups.push((joint, vec![sample])),
        }
    }
    groups.sort_by_cached_key(|(_, group)| FloatOrd(-area(group)));
    groups.truncate(MOST_JOINTS);
    Some(groups)
}

/// With whether they are a cabin's walls.
fn by_shape(mesh: &Mesh) -> Option<(Vec<(usize, Vec<Sample>)>, bool)> {
    let samples = samples(mesh, SAMPLES)?;
    let walls = cabin::walls(&samples, &fit(&samples));
    let is_cabin = walls.is_some();
    let groups = walls.unwrap_or_else(|| cut(samples, CUTS).1);
    Some((groups.into_iter().map(|group| (0, group)).collect(), is_cabin))
}

/// Cuts where that leaves the least volume, if it saves enough. Returns the volume too.
fn cut(samples: Vec<Sample>, cuts: u32) -> (f32, Vec<Vec<Sample>>) {
    let whole = fit(&samples);
    if cuts == 0
        || whole.is_capsule
        || enclosed(&samples, whole.centre).abs() > 0.7 * 8.0 * whole.half_size.element_product()
    {
        return (volume(&whole), vec![samples]);
    }
    let planes = (0..3).flat_map(|axis| [-0.4, 0.0, 0.4].map(|at| (axis, at)));
    let halves = planes.map(|(axis, at)| -> (Vec<_>, Vec<_>) {
        let middle = |it: &Sample| whole.local(it.middle())[axis];
        samples.iter().partition(|it| middle(it) < at * whole.half_size[axis])
    });
    let boxed = |half: &[Sample]| volume(&Solid::around(points(half), whole.axes));
    let best = halves
        .filter(|(first, second)| !first.is_empty() && !second.is_empty())
        .min_by_key(|(first, second)| FloatOrd(boxed(first) + boxed(second)));
    match best.map(|(first, second)| (cut(first, cuts - 1), cut(second, cuts - 1))) {
        Some((first, second)) if first.0 + second.0 < 0.8 * volume(&whole) => {
            (first.0 + second.0, [first.1, second.1].concat())
        }
        _ => (volume(&whole), vec![samples]),
    }
}

/// Of its box. Something flat counts as a little thick, so that its area matters.
fn volume(solid: &Solid) -> f32 {
    (solid.half_size + 0.02 * solid.half_size.max_element()).element_product()
}

fn fit(samples: &[Sample]) -> Solid {
    let [plain, turned] =
        [Mat3A::IDENTITY, principal_axes(samples)].map(|axes| Solid::around(points(samples), axes));
    let best = if volume(&turned) < 0.9 * volume(&plain) { turned } else { plain };
    let longest = best.half_size.max_position();
    let [x, y, z] = [2, 0, 1].map(|step| best.axes.col((longest + step) % 3));
    let solid = Solid::around(points(samples), mat3a(x, y, z));
    let half = solid.half_size;
    // The corners of a square are at 2, and a circle is at 1.
    let is_round = points(samples).all(|it| (solid.local(it) / half).xz().length_squared() < 1.5);
    // On average, a sheet casts a shadow of half its area and a convex body of a quarter (Cauchy).
    let opacity = (area(samples) / (4.0 * half.dot(half.yzx()))).min(1.0);
    let is_capsule = is_round && half.xz().max_element() < 1.8 * half.xz().min_element();
    Solid { is_capsule, opacity: if opacity > 0.5 { 1.0 } else { 2.0 * opacity }, ..solid }
}

/// By power iteration on the covariance.
fn principal_axes(samples: &[Sample]) -> Mat3A {
    let mean = points(samples).sum::<Vec3A>() / (3 * samples.len()) as f32;
    let outer = |it: Vec3A| mat3a(it * it.x, it * it.y, it * it.z);
    let covariance: Mat3A = points(samples).map(|it| outer(it - mean)).sum();
    let greatest = |start: Vec3A, across: Vec3A| {
        let step =
            |axis: Vec3A| (covariance * axis).reject_from_normalized(across).normalize_or(axis);
        (0..16).fold(start, |axis, _| step(axis))
    };
    let first = greatest(vec3a(0.48, 0.6, 0.64), Vec3A::ZERO);
    let third = first.cross(greatest(first.any_orthonormal_vector(), first));
    let third = third.try_normalize().unwrap_or(first.any_orthonormal_vector());
    mat3a(first, third.cross(first), third)
}
