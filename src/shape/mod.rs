//! Procedural meshes, shared among equal shapes.

mod cube;
mod sphere;
mod sphere_uv;

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};

pub use sphere::Polyhedron;

use crate::{
    assets::Shared,
    problem::{InvalidValue, Problems, require},
    schedule::{self, LamplighterSystems},
};

/// Gives each [`Shape`] its `Mesh3d`.
#[derive(Default)]
pub struct ShapePlugin;

impl Plugin for ShapePlugin {
    fn build(&self, app: &mut App) {
        schedule::configure(app);
        app.register_type::<Shape>();
        if app.world().contains_resource::<Assets<Mesh>>() {
            let build = build_meshes.in_set(LamplighterSystems::Build).in_set(BuildShapes);
            app.add_systems(PostUpdate, build).add_observer(remove_mesh);
        }
    }
}

/// Whatever spawns shapes in the same frame runs before this.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BuildShapes;

/// A mesh that is built for you, rebuilt when you change it, and shared with all equal shapes.
/// Scale the entity to size it. Triangles are counter-clockwise from outside.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Transform, Visibility)]
pub enum Shape {
    /// A centred cube of side 1, with the whole texture upright on each face.
    #[default]
    Cube,
    /// The same cube from 8 shared vertices, one for each corner of the RGB colour cube.
    ColorCube,
    /// A sphere of radius 1, with longitude and latitude as its texture coordinates.
    Sphere {
        /// The solid to start from.
        base: Polyhedron,
        /// How many times each triangle is split into four: at most 8.
        subdivisions: u32,
        /// Whether each triangle has one normal, and so vertices of its own.
        flat: bool,
    },
}

impl Shape {
    /// The most subdivisions of a sphere, which give an icosphere 1,310,720 triangles.
    pub const MAX_SUBDIVISIONS: u32 = 8;

    /// A smooth sphere of 20 × 4ⁿ triangles.
    pub const fn icosphere(subdivisions: u32) -> Self {
        Self::Sphere { base: Polyhedron::Icosahedron, subdivisions, flat: false }
    }

    /// Builds the mesh.
    pub fn mesh(&self) -> Result<Mesh, InvalidValue> {
        Ok(match *self {
            Self::Cube => cube::textured(),
            Self::ColorCube => cube::colored(),
            Self::Sphere { base, subdivisions, flat } => {
                let few = subdivisions <= Self::MAX_SUBDIVISIONS;
                require(few, "subdivisions", subdivisions, "from 0 to 8")?;
                let mesh = sphere::mesh(base, subdivisions);
                if flat {
                    mesh.with_duplicated_vertices().with_computed_flat_normals()
                } else {
                    mesh
                }
            }
        })
    }
}

fn indexed(positions: Vec<Vec3>, normals: Vec<Vec3>, indices: Vec<u32>) -> Mesh {
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_indices(Indices::U32(indices))
}

fn build_meshes(
    mut commands: Commands,
    shapes: Query<(Entity, &Shape), Changed<Shape>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut problems: ResMut<Problems>,
    mut built: Local<Shared<Shape, Mesh>>,
) {
    for (entity, shape) in &shapes {
        let mesh = built.get(shape).or_else(|| {
            problems.check_on(entity, shape.mesh()).map(|new| built.insert(*shape, meshes.add(new)))
        });
        if let Some(mesh) = mesh {
            commands.entity(entity).try_insert(Mesh3d(mesh));
        }
    }
}

fn remove_mesh(removed: On<Remove<Shape>>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<Mesh3d>();
}
