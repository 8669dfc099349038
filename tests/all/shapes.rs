//! The procedural meshes.

use std::collections::HashMap;

use bevy::{mesh::VertexAttributeValues, prelude::*};
use bevy_lamplighter::prelude::*;

use crate::support::{problems, step};

struct Corner {
    at: Vec3,
    normal: Vec3,
    uv: Vec2,
}

fn triangles(mesh: &Mesh) -> Vec<[Corner; 3]> {
    let vector = |attribute, index: usize| {
        Vec3::from(mesh.attribute(attribute).unwrap().as_float3().unwrap()[index])
    };
    let corner = |index| Corner {
        at: vector(Mesh::ATTRIBUTE_POSITION, index),
        normal: vector(Mesh::ATTRIBUTE_NORMAL, index),
        uv: match mesh.attribute(Mesh::ATTRIBUTE_UV_0) {
            Some(VertexAttributeValues::Float32x2(uvs)) => uvs[index].into(),
            _ => Vec2::ZERO,
        },
    };
    let indices: Vec<_> =
        mesh.indices().map_or((0..mesh.count_vertices()).collect(), |it| it.iter().collect());
    indices.as_chunks().0.iter().map(|triangle: &[usize; 3]| triangle.map(corner)).collect()
}

/// Checks that it is closed and faces outwards, and returns its distinct points and its triangles.
fn check_solid(shape: Shape) -> (usize, usize) {
    let (triangles, mut edges) = (triangles(&shape.mesh().unwrap()), HashMap::new());
    for [a, b, c] in &triangles {
        let facing = (b.at - a.at).cross(c.at - a.at);
        assert!([a, b, c].iter().all(|it| facing.dot(it.at) > 0.0
            && facing.dot(it.normal) > 0.0
            && it.normal.is_normalized()));
        for edge in [[a, b], [b, c], [c, a]] {
            *edges.entry(edge.map(|end| (end.at * 1e5).round().as_ivec3())).or_insert(0) += 1;
        }
    }
    assert!(
        edges.iter().all(|(&[from, to], &uses)| uses == 1 && edges.contains_key(&[to, from])),
        "{shape:?}"
    );
    (
        edges.keys().map(|edge| edge[0]).collect::<std::collections::HashSet<_>>().len(),
        triangles.len(),
    )
}

#[test]
fn spheres_are_closed_outward_and_of_unit_radius() {
    for (base, faces) in
        [(Polyhedron::Icosahedron, 20), (Polyhedron::Octahedron, 8), (Polyhedron::Tetrahedron, 4)]
    {
        for (subdivisions, flat) in (0..5).flat_map(|n| [(n, false), (n, true)]) {
            let (shape, faces) =
                (Shape::Sphere { base, subdivisions, flat }, faces << (2 * subdivisions));
            // Euler: V - E + F = 2, and E = 3F / 2.
            assert_eq!(check_solid(shape), (faces / 2 + 2, faces));
            assert!(
                triangles(&shape.mesh().unwrap())
                    .iter()
                    .flatten()
                    .all(|it| (it.at.length() - 1.0).abs() < 1e-6)
            );
        }
    }
}

#[test]
fn a_sphere_shares_its_vertices_and_has_no_smeared_seam() {
    let mesh = Shape::icosphere(5).mesh().unwrap();
    assert!((10_242..10_242 + 200).contains(&mesh.count_vertices()));
    for triangle in triangles(&mesh) {
        let [a, b, c] = triangle.each_ref().map(|corner| corner.uv);
        assert!((b - a).perp_dot(c - a) < 0.0, "the picture is mirrored in {a} {b} {c}");
        assert!((a.x - b.x).abs().max((a.x - c.x).abs()) <= 0.21, "{a} {b} {c}");
        for Corner { at, uv, .. } in triangle {
            let turn = Quat::from_euler(
                EulerRot::YXZ,
                (uv.x - 0.5) * std::f32::consts::TAU,
                uv.y * std::f32::consts::PI,
                0.0,
            );
            assert!((turn * Vec3::Y).distance(at) < 1e-4);
        }
    }
}

#[test]
fn cubes_are_closed_and_the_picture_is_upright_and_unmirrored() {
    assert_eq!([Shape::Cube, Shape::ColorCube].map(check_solid), [(8, 12); 2]);
    let colored = Shape::ColorCube.mesh().unwrap();
    assert_eq!((colored.count_vertices(), colored.indices().unwrap().len()), (8, 36));
    for [a, b, c] in triangles(&Shape::Cube.mesh().unwrap()) {
        // V runs down the picture, so counter-clockwise on the cube is clockwise in UV.
        assert_eq!((b.uv - a.uv).perp_dot(c.uv - a.uv), -1.0);
        assert!([a, b, c].iter().all(|it| it.at.abs() == Vec3::splat(0.5)
            && (it.normal.y != 0.0 || it.uv.y == 0.5 - it.at.y)));
    }
}

#[test]
fn equal_shapes_share_a_mesh_which_is_rebuilt_on_change() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default()))
        .init_asset::<Mesh>()
        .add_plugins(LamplighterPlugins);
    let [a, b] = [0; 2].map(|_| app.world_mut().spawn(Shape::icosphere(1)).id());
    let change = |app: &mut App, subdivisions| {
        app.world_mut().entity_mut(b).insert(Shape::icosphere(subdivisions));
        step(app, 0.0);
        let [a, b] = [a, b].map(|entity| app.world().get::<Mesh3d>(entity).unwrap().id());
        (
            a == b,
            app.world().resource::<Assets<Mesh>>().get(b).unwrap().indices().unwrap().len() / 3,
        )
    };
    assert_eq!(
        [1, 2, 30].map(|subdivisions| change(&mut app, subdivisions)),
        [(true, 80), (false, 320), (false, 320)]
    );
    assert_eq!(problems(&app), ["subdivisions is 30, but must be from 0 to 8"]);
}

#[test]
fn a_mesh_that_70_000_shapes_share_outlives_all_but_one_of_them() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default())).init_asset::<Mesh>();
    app.add_plugins(LamplighterPlugins);
    let cubes: Vec<_> = app.world_mut().spawn_batch(vec![Shape::Cube; 70_000]).collect();
    step(&mut app, 0.0);
    cubes[1..].iter().for_each(|&cube| _ = app.world_mut().despawn(cube));
    (0..2).for_each(|_| step(&mut app, 0.0));
    let last = app.world().get::<Mesh3d>(cubes[0]).unwrap();
    assert!(app.world().resource::<Assets<Mesh>>().contains(last));
}
