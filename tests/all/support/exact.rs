//! Exact rays against a world's triangles, by the ray library's own builder and test.

use std::f32::consts::TAU;

use bevy::prelude::*;
use obvhs::{
    BvhBuildParams,
    bvh2::{Bvh2, builder::build_bvh2_from_tris},
    ray::RayHit,
    triangle::Triangle,
};

pub struct Exact {
    tree: Bvh2,
    triangles: Vec<Triangle>,
    colors: Vec<Vec3>,
}

#[derive(Clone, Copy)]
pub struct Spot {
    pub point: Vec3,
    /// On the side that the ray came from.
    pub normal: Vec3,
    pub color: Vec3,
}

impl Spot {
    pub fn just_above(&self) -> Vec3 {
        self.point + self.normal * 2e-3
    }

    /// So many directions, evenly spread by the cosine.
    pub fn directions(&self, count: u32) -> impl Iterator<Item = Vec3> + use<> {
        let (normal, (across, along)) = (self.normal, self.normal.any_orthonormal_pair());
        (0..count).map(move |nth| {
            let share = (nth as f32 + 0.5) / count as f32;
            let aside = Vec2::from_angle(TAU * (nth as f32 * 0.618_034).fract()) * share.sqrt();
            across * aside.x + along * aside.y + normal * (1.0 - share).sqrt()
        })
    }
}

impl Exact {
    pub fn of(world: &mut World) -> Self {
        let mut meshes =
            world.query::<(&Mesh3d, &GlobalTransform, &MeshMaterial3d<StandardMaterial>)>();
        let (mut triangles, mut colors) = (Vec::new(), Vec::new());
        for (mesh, place, material) in meshes.iter(world) {
            let all = world.resource::<Assets<Mesh>>().get(mesh).unwrap().triangles().unwrap();
            let corners = all.map(|it| it.vertices.map(|at| (*place * at).to_array().into()));
            triangles.extend(corners.map(|[v0, v1, v2]| Triangle { v0, v1, v2 }));
            let color =
                world.resource::<Assets<StandardMaterial>>().get(material).unwrap().base_color;
            colors.resize(triangles.len(), color.to_linear().to_vec3());
        }
        let tree = build_bvh2_from_tris(&triangles, BvhBuildParams::fast_build(), &mut default());
        Self { tree, triangles, colors }
    }

    /// The first on the way.
    pub fn cast(&self, from: Vec3, to: Vec3) -> Option<Spot> {
        let ((way, length), mut hit) = ((to - from).normalize_and_length(), RayHit::none());
        let ray = obvhs::ray::Ray::new(from.to_array().into(), way.to_array().into(), 0.0, length);
        let nth = |leaf: usize| self.tree.primitive_indices[leaf] as usize;
        self.tree
            .ray_traverse(ray, &mut hit, |ray, leaf| self.triangles[nth(leaf)].intersect(ray))
            .then(|| {
                let nth = nth(hit.primitive_id as usize);
                let normal = Vec3::from(self.triangles[nth].compute_normal().to_array());
                Spot {
                    point: from + way * hit.t,
                    normal: normal * -normal.dot(way).signum(),
                    color: self.colors[nth],
                }
            })
    }

    /// What a surface sees in a direction.
    pub fn beyond(&self, spot: &Spot, way: Vec3) -> Option<Spot> {
        self.cast(spot.just_above(), spot.point + way * 1e3)
    }

    /// The share of a surface's view that is sky, by so many rays.
    pub fn sky_on(&self, spot: &Spot, rays: u32) -> f32 {
        spot.directions(rays).filter(|&way| way.y > 0.0 && self.beyond(spot, way).is_none()).count()
            as f32
            / rays as f32
    }

    /// What a camera's pixel shows, within 20 m.
    pub fn at_pixel(&self, camera: &EntityWorldMut, pixel: UVec2) -> Option<Spot> {
        let (lens, place) =
            (camera.get::<Camera>().unwrap(), camera.get::<GlobalTransform>().unwrap());
        let ray = lens.viewport_to_world(place, pixel.as_vec2() + 0.5).unwrap();
        self.cast(place.translation(), ray.get_point(20.0))
    }
}
