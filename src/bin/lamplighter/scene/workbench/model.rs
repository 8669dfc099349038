//! The workbench's mesh, its wireframe and its normals.

use bevy::{
    asset::RenderAssetUsages,
    camera::primitives::MeshAabb,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};
use bevy_lamplighter::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Exhibit, Workbench};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Cube,
    TexturedCube,
    Sphere,
    Triangle,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Model {
    pub subject: Subject,
    pub subdivisions: u32,
    pub base: Polyhedron,
    pub flat: bool,
    pub indexed: bool,
    pub wireframe: bool,
    pub normals: bool,
}

impl Default for Model {
    fn default() -> Self {
        let (flat, indexed, wireframe, normals) = (false, true, false, false);
        Self {
            subject: Subject::Cube,
            subdivisions: 2,
            base: default(),
            flat,
            indexed,
            wireframe,
            normals,
        }
    }
}

fn new_mesh(topology: PrimitiveTopology, positions: Vec<Vec3>) -> Mesh {
    Mesh::new(topology, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
}

fn vectors(mesh: &Mesh, attribute: bevy::mesh::MeshVertexAttribute) -> impl Iterator<Item = Vec3> {
    mesh.attribute(attribute)
        .and_then(|values| values.as_float3())
        .into_iter()
        .flatten()
        .map(|&it| it.into())
}

impl Model {
    fn mesh(&self) -> Result<Mesh, InvalidValue> {
        let Self { subdivisions, base, flat, .. } = *self;
        let mut mesh = match self.subject {
            Subject::Cube => Shape::ColorCube.mesh()?,
            Subject::TexturedCube => Shape::Cube.mesh()?,
            Subject::Triangle => triangle(),
            Subject::Sphere => {
                // Unlit, it would be a plain disc. Its normals as colours show its form.
                let mesh = Shape::Sphere { base, subdivisions, flat }.mesh()?;
                let colors = vectors(&mesh, Mesh::ATTRIBUTE_NORMAL)
                    .map(|normal| (normal / 2.0 + 0.5).extend(1.0));
                let colors: Vec<_> = colors.collect();
                mesh.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
            }
        };
        if !self.indexed {
            mesh.duplicate_vertices();
        }
        Ok(mesh)
    }
}

fn triangle() -> Mesh {
    new_mesh(
        PrimitiveTopology::TriangleList,
        vec![vec3(-0.5, -0.5, 0.0), vec3(0.5, -0.5, 0.0), vec3(0.0, 0.5, 0.0)],
    )
    .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Z; 3])
    .with_inserted_attribute(
        Mesh::ATTRIBUTE_COLOR,
        Vec3::AXES.map(|color| color.extend(1.0)).to_vec(),
    )
    .with_inserted_indices(Indices::U32(vec![0, 1, 2]))
}

/// The edges as a mesh of lines, since WebGL2 cannot draw triangles as lines.
fn wireframe(mesh: &Mesh) -> Mesh {
    let corners: Vec<_> = match mesh.indices() {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..mesh.count_vertices() as u32).collect(),
    };
    let ends = corners.as_chunks().0.iter().flat_map(|&[a, b, c]| [a, b, b, c, c, a]);
    new_mesh(PrimitiveTopology::LineList, vectors(mesh, Mesh::ATTRIBUTE_POSITION).collect())
        .with_inserted_indices(Indices::U32(ends.collect()))
}

fn normals(mesh: &Mesh) -> Mesh {
    let vertices =
        vectors(mesh, Mesh::ATTRIBUTE_POSITION).zip(vectors(mesh, Mesh::ATTRIBUTE_NORMAL));
    new_mesh(
        PrimitiveTopology::LineList,
        vertices.flat_map(|(at, normal)| [at, at + 0.2 * normal]).collect(),
    )
}

pub(super) fn rebuild(
    mut commands: Commands,
    exhibit: Single<(Entity, &mut Exhibit)>,
    bench: Res<Workbench>,
    mut meshes: ResMut<Assets<Mesh>>,
) -> Result {
    let ((entity, mut exhibit), model) = (exhibit.into_inner(), bench.model);
    if exhibit.model.replace(model) == Some(model) {
        return Ok(());
    }
    let mesh = model.mesh()?;
    let lines = [model.wireframe.then(|| wireframe(&mesh)), model.normals.then(|| normals(&mesh))];
    for (entity, lines) in exhibit.lines.into_iter().zip(lines) {
        match lines {
            Some(lines) => {
                commands.entity(entity).insert((Mesh3d(meshes.add(lines)), Visibility::Inherited))
            }
            None => commands.entity(entity).insert(Visibility::Hidden),
        };
    }
    // Bevy finds no bounds for a mesh that is never culled, and the panel asks for them.
    commands.entity(entity).insert((mesh.get_aabb().unwrap_or_default(), Mesh3d(meshes.add(mesh))));
    Ok(())
}

/// With no depth test, the far side's lines show too.
pub(super) fn match_lines(
    exhibit: Single<&Exhibit>,
    bench: Res<Workbench>,
    lines: Query<&MeshMaterial3d<LampMaterial>>,
    mut materials: ResMut<Assets<LampMaterial>>,
) {
    for line in lines.iter_many(exhibit.lines).matched() {
        if materials.get(line).is_some_and(|it| it.depth_test != bench.paint.depth_test)
            && let Some(mut material) = materials.get_mut(line)
        {
            material.depth_test = bench.paint.depth_test;
        }
    }
}
