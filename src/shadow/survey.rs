//! What a lamp sees through each corner of its map's cells, and rays to find the edges between.

use bevy::{math::Vec3A, prelude::*};

use super::{plane::Plane, raster::Raster, sample::Sample};

/// Each halves the doubt about where an edge is.
const BISECTIONS: u32 = 4;
/// The cells along the side of a block. Most lie within one triangle, and so need one plane and no more.
const BLOCK: i32 = 4;

/// Where one surface gives way to another, between two corners.
pub(super) struct Edge {
    /// From the first corner to the second, 0 to 1.
    pub along: f32,
    /// The same place, in cells.
    pub at: Vec2,
    /// The last that was seen of each corner's surface.
    pub rims: [Sample; 2],
}

#[derive(Clone, Copy, Default)]
struct Corner {
    /// `None` in a flat block, where few are ever asked for.
    sample: Option<Sample>,
    /// The edges between it and the corners before it, in x and in y.
    edges: [Option<u32>; 2],
    /// Whether any of its four neighbours is beyond an edge.
    is_beside_edge: bool,
}

pub(super) struct Survey {
    /// In cells.
    size: IVec2,
    /// About how many radians a cell spans.
    pub angle: f32,
    /// How many rows of corners have been cast. There are one more than of cells.
    pub rows: i32,
    /// Only so many of the last are kept, which is a power of two. All would be 12 MB for a fine map.
    kept_rows: i32,
    corners: Vec<Corner>,
    pub edges: Vec<Edge>,
    /// Where there is none, each corner takes a ray.
    pub raster: Option<Raster>,
    /// For each block of the rows so far: its plane as a word, if it is flat.
    blocks: Vec<Option<u32>>,
}

impl Survey {
    pub fn new(size: IVec2, angle: f32, kept_rows: u32) -> Self {
        let kept_rows = kept_rows.next_power_of_two() as i32;
        let (rows, corners, edges, raster, blocks) = default();
        Self { size, angle, rows, kept_rows, corners, edges, raster, blocks }
    }

    /// `cast` is given a place, in cells from its first corner. What is in the raster is taken as it
    /// is, if it `is_solid`.
    pub fn add_row(&mut self, cast: impl Fn(Vec2) -> Sample, is_solid: impl Fn(&Sample) -> bool) {
        self.corners.resize((self.kept_rows * (self.size.x + 1)) as usize, default());
        let y = self.rows;
        self.rows += 1;
        let known = |raster: &Option<Raster>, at| raster.as_ref()?.certain(at).filter(&is_solid);
        if y % BLOCK == 0 {
            for first in (0..=self.size.x / BLOCK).map(|x| ivec2(x * BLOCK, y)) {
                self.blocks.push(self.flat_block(first, |at| known(&self.raster, at)));
            }
        }
        for at in (0..=self.size.x).map(|x| ivec2(x, y)) {
            let corner = match self.flat(at) {
                Some(_) => default(),
                None => {
                    let sample = known(&self.raster, at).unwrap_or_else(|| cast(at.as_vec2()));
                    self.find_edges(at, sample, &cast)
                }
            };
            self.index(at).into_iter().for_each(|index| self.corners[index] = corner);
        }
    }

    /// No edge may be beside any of its corners.
    fn flat_block(&self, first: IVec2, known: impl Fn(IVec2) -> Option<Sample>) -> Option<u32> {
        let block = IRect { min: first, max: (first + BLOCK).min(self.size) };
        let raster = self.raster.as_ref().filter(|it| it.is_uniform(block.inflate(1)))?;
        let IRect { min, max } = block;
        let samples =
            [known(min)?, known(min.with_x(max.x))?, known(max.with_x(min.x))?, known(max)?];
        match samples.iter().filter(|it| it.is_hit()).count() {
            0 if raster.is_empty(min) => Some(0),
            4 => Some(Plane::behind(samples.iter(), samples[0].normal).pack()[0]),
            _ => None,
        }
    }

    /// Between a corner and those before it.
    #[inline]
    fn find_edges(&mut self, at: IVec2, sample: Sample, cast: impl Fn(Vec2) -> Sample) -> Corner {
        let mut corner = Corner { sample: Some(sample), ..default() };
        for (axis, step) in IVec2::AXES.into_iter().enumerate() {
            let Some(before) = self.index(at - step).map(|it| &mut self.corners[it]) else {
                continue;
            };
            let Some(first) = before.sample else { continue };
            let place = |along| (at - step).as_vec2() + step.as_vec2() * along;
            if let Some((along, rims)) = bisect([first, sample], self.angle, |it| cast(place(it))) {
                corner.edges[axis] = Some(self.edges.len() as u32);
                (corner.is_beside_edge, before.is_beside_edge) = (true, true);
                self.edges.push(Edge { along, at: place(along), rims });
            }
        }
        corner
    }

    /// The plane of a cell, as a word, if its block is flat.
    #[inline]
    pub fn flat(&self, at: IVec2) -> Option<u32> {
        self.blocks[(at.y / BLOCK * (self.size.x / BLOCK + 1) + at.x / BLOCK) as usize]
    }

    #[inline]
    fn index(&self, at: IVec2) -> Option<usize> {
        let is_inside = at.min_element() >= 0 && at.x <= self.size.x && at.y < self.rows;
        is_inside.then(|| ((at.y & (self.kept_rows - 1)) * (self.size.x + 1) + at.x) as usize)
    }

    /// The samples at a cell's corners, if no edge is beside any, as for most cells.
    #[inline]
    pub fn plain(&self, at: IVec2) -> Option<[Sample; 4]> {
        let [a, b] = self.corners[self.index(at)?..].first_chunk()?;
        let [c, d] = self.corners[self.index(at + IVec2::Y)?..].first_chunk()?;
        let is_plain = !(a.is_beside_edge | b.is_beside_edge | c.is_beside_edge | d.is_beside_edge);
        let sample = |it: &Corner, x, y| it.sample.unwrap_or_else(|| self.drawn(at + ivec2(x, y)));
        is_plain.then(|| [sample(a, 0, 0), sample(b, 1, 0), sample(c, 0, 1), sample(d, 1, 1)])
    }

    fn corner(&self, at: IVec2) -> Option<&Corner> {
        self.corners.get(self.index(at)?)
    }

    pub fn sample(&self, at: IVec2) -> Sample {
        self.corner(at).map_or_default(|it| it.sample.unwrap_or_else(|| self.drawn(at)))
    }

    fn drawn(&self, at: IVec2) -> Sample {
        self.raster.as_ref().map_or_default(|it| it.sample(at))
    }

    /// The edge between a corner and the one before it along an axis.
    pub fn edge_before(&self, at: IVec2, axis: usize) -> Option<&Edge> {
        Some(&self.edges[self.corner(at)?.edges[axis]? as usize])
    }
}

#[inline]
fn bisect(
    ends: [Sample; 2],
    angle: f32,
    cast: impl Fn(f32) -> Sample,
) -> Option<(f32, [Sample; 2])> {
    // A surface that only runs out of the lamp's range has no edge there.
    let runs_out = |hit: &Sample, miss: &Sample| {
        !miss.is_hit() && hit.normal.dot(miss.point - hit.point) < 0.0
    };
    if ends[0].joins(&ends[1], angle)
        || runs_out(&ends[0], &ends[1])
        || runs_out(&ends[1], &ends[0])
    {
        return None;
    }
    let (mut rims, mut span) = (ends, [0.0, 1.0]);
    for _ in 0..BISECTIONS {
        let along = f32::midpoint(span[0], span[1]);
        let middle = cast(along);
        let gap = |end: &Sample| match middle.is_hit() {
            true if end.is_hit() => end.normal.dot(middle.point - end.point).abs(),
            _ => Vec3A::distance(middle.point, end.point),
        };
        let side = match rims.map(|rim| rim.joins(&middle, angle)) {
            [first, second] if first != second => usize::from(second),
            _ => usize::from(gap(&rims[1]) < gap(&rims[0])),
        };
        span[side] = along;
        if rims[side].joins(&middle, angle) {
            rims[side] = middle;
        }
    }
    // Under grazing light a ridge shows only from close by. As an edge it would be a bright seam.
    (!rims[0].is_across_ridge(&rims[1], angle)).then(|| (f32::midpoint(span[0], span[1]), rims))
}
