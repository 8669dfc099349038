//! The city's meshes. A district has one for its ground, and two for its buildings.

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};

use super::plan::{DISTRICT, District, PITCH};
use crate::scene::paint::{color, inside, mottle, rgb, texture};

pub const HALF_BUILDING: f32 = 16.0;
/// The tallest of the walls that are left out from afar.
pub const LOW_WALL: f32 = 10.5;
const FACADES: [u32; 6] = [0xd8cdb8, 0xb89c84, 0xa8b0b8, 0xc4a890, 0x98a4ac, 0xb07a62];
/// The metres of wall that have one window.
const PANE: Vec2 = vec2(4.0, 3.5);
/// Where the wall's texture is plain, and where the ground's is grass.
const BARE_WALL: Rect = Rect { min: Vec2::splat(0.05), max: Vec2::splat(0.05) };
const GRASS: Rect = Rect { min: Vec2::splat(0.5), max: Vec2::splat(0.5) };

#[derive(Default)]
struct Quads {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    colors: Vec<Vec4>,
}

impl Quads {
    /// `right` and `up` are its sides, as seen from the front.
    fn add(&mut self, corner: Vec3, right: Vec3, up: Vec3, uv: Rect, srgb: Vec3) {
        self.positions.extend([corner, corner + right, corner + right + up, corner + up]);
        self.normals.extend([right.cross(up).normalize(); 4]);
        self.uvs.extend([vec2(uv.min.x, uv.max.y), uv.max, vec2(uv.max.x, uv.min.y), uv.min]);
        self.colors.extend([color(srgb).to_linear().to_vec4(); 4]);
    }

    fn add_level(&mut self, area: Rect, y: f32, uv: Rect, srgb: Vec3) {
        self.add(
            vec3(area.min.x, y, area.max.y),
            Vec3::X * area.width(),
            Vec3::NEG_Z * area.height(),
            uv,
            srgb,
        );
    }

    /// `panes` is where their windows start in the texture.
    fn add_walls(&mut self, foot: Vec3, size: Vec3, panes: Vec2, srgb: Vec3) {
        for (side, outward) in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].into_iter().enumerate()
        {
            let right = Vec3::Y.cross(outward) * size;
            let min = panes + Vec2::X * 9.0 * side as f32;
            let uv = Rect { min, max: min + (vec2(right.length(), size.y) / PANE).round() };
            self.add(foot + (outward * size - right) / 2.0, right, Vec3::Y * size.y, uv, srgb);
        }
    }

    fn add_roof(&mut self, foot: Vec3, size: Vec3, srgb: Vec3) {
        self.add_level(
            Rect::from_center_size(foot.xz(), size.xz()),
            foot.y + size.y,
            BARE_WALL,
            srgb * 0.55,
        );
    }

    fn mesh(self) -> Mesh {
        let quads = 0..self.positions.len() as u16 / 4;
        let indices = quads.flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| 4 * quad + corner));
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_indices(Indices::U16(indices.collect()))
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, self.positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, self.normals)
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, self.uvs)
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, self.colors)
    }
}

/// The roofs and tall walls, and then the low walls, which are most of the triangles.
pub fn buildings(district: &District) -> [Mesh; 2] {
    let (mut outline, mut low) = (Quads::default(), Quads::default());
    for block in &district.blocks {
        let (mut rng, foot, height) =
            (block.rng(2), block.centre() - district.origin(), block.height());
        let facade = rgb(FACADES[rng.u32(..6) as usize]);
        let panes = vec2(rng.u32(..200) as f32, rng.u32(..200) as f32);
        let mut add_box = |foot, size: Vec3, panes| {
            let walls = if size.y > LOW_WALL { &mut outline } else { &mut low };
            walls.add_walls(foot, size, panes, facade);
            outline.add_roof(foot, size, facade);
        };
        // A tall one is a tower on a podium.
        let podium = if height > 25.0 { LOW_WALL } else { height };
        add_box(foot, vec3(2.0 * HALF_BUILDING, podium, 2.0 * HALF_BUILDING), panes);
        if height > podium {
            let [width, depth] = [0, 1].map(|_| PANE.x * rng.u32(4..=7) as f32);
            add_box(foot.with_y(podium), vec3(width, height - podium, depth), panes + 30.0);
        }
    }
    [outline.mesh(), low.mesh()]
}

/// Each row's run of built or open blocks is one quad.
pub fn ground(district: &District) -> Mesh {
    let mut quads = Quads::default();
    let is_built = |x, z| {
        district.blocks.iter().any(|block| block.cell == district.cell * DISTRICT + ivec2(x, z))
    };
    let rows: Vec<Vec<_>> =
        (0..DISTRICT).map(|z| (0..DISTRICT).map(|x| is_built(x, z)).collect()).collect();
    let mut z = 0.0;
    for same_rows in rows.chunk_by(|a, b| a == b) {
        let (mut x, depth) = (0.0, same_rows.len() as f32);
        for run in same_rows[0].chunk_by(|a, b| a == b) {
            let cells = Rect::new(x, z, x + run.len() as f32, z + depth);
            let [min, max] =
                [cells.min, cells.max].map(|cell| (cell - DISTRICT as f32 / 2.0) * PITCH);
            quads.add_level(Rect { min, max }, 0.0, if run[0] { cells } else { GRASS }, Vec3::ONE);
            x = cells.max.x;
        }
        z += depth;
    }
    quads.mesh()
}

/// Open land from the city's bounds to the horizon.
pub fn countryside(city: Rect) -> Mesh {
    let (mut quads, all) = (Quads::default(), city.inflate(60_000.0));
    for area in [
        Rect::new(all.min.x, all.min.y, all.max.x, city.min.y),
        Rect::new(all.min.x, city.max.y, all.max.x, all.max.y),
        Rect::new(all.min.x, city.min.y, city.min.x, city.max.y),
        Rect::new(city.max.x, city.min.y, all.max.x, city.max.y),
    ] {
        quads.add_level(area, 0.0, GRASS, Vec3::ONE);
    }
    quads.mesh()
}

pub fn car() -> Mesh {
    let mut quads = Quads::default();
    for (foot, size, shade) in [
        (Vec3::Y * 0.2, vec3(1.8, 0.75, 4.0), 1.0),
        (vec3(0.0, 0.95, 0.3), vec3(1.6, 0.55, 2.0), 0.4),
    ] {
        quads.add_walls(foot, size, Vec2::ZERO, Vec3::splat(shade));
        quads.add_roof(foot, size, Vec3::splat(shade));
    }
    quads.mesh()
}

/// One block: half a street on each side, pavement, and grass under the building.
pub fn ground_texture() -> Image {
    texture(512, |uv| {
        let at = (uv - 0.5) * PITCH;
        let (out, along) = (at.abs().max_element(), at.abs().min_element());
        let dash = inside(PITCH / 2.0 - 0.12 - out, 0.1) * inside((along * 1.6).sin(), 0.2);
        let zebra = inside((along - 17.0).abs() - 1.3, 0.1) * inside((out * 5.2).sin(), 0.4);
        let paint = zebra.max(dash * inside(along - 15.0, 0.1));
        let road = (rgb(0x6a6b70) * (0.93 + 0.12 * mottle(at))).lerp(rgb(0xdcd8cc), paint);
        let pavement = rgb(0xa39e94) * (0.95 + 0.08 * mottle(at * 0.7));
        road.lerp(pavement, inside(out - 19.4, 0.1)).lerp(rgb(0x33452c), inside(out - 14.0, 0.1))
    })
}
