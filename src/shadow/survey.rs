//! The rays of one map: through each corner of its cells, and more to find the edges between.

use bevy::{math::Vec3A, prelude::*};

use super::sample::Sample;

/// Each halves the doubt about where an edge is.
const BISECTIONS: u32 = 4;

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
    sample: Sample,
    /// The edges between it and the corners before it, in x and in y.
    edges: [Option<u32>; 2],
    /// Whether any of its four neighbours is beyond an edge.
    is_beside_edge: bool,
}

pub(super) struct Survey {
    /// Cells in a row.
    size: i32,
    /// About how many radians a cell spans.
    pub angle: f32,
    /// How many rows of corners have been cast. There are one more than of cells.
    pub rows: i32,
    /// Only so many of the last are kept, which is a power of two. All would be 12 MB for a fine map.
    kept_rows: i32,
    corners: Vec<Corner>,
    pub edges: Vec<Edge>,
}

impl Survey {
    pub fn new(size: i32, angle: f32, kept_rows: u32) -> Self {
        let kept_rows = kept_rows.next_power_of_two() as i32;
        Self { size, angle, rows: 0, kept_rows, corners: Vec::new(), edges: Vec::new() }
    }

    /// `cast` is given a place, in cells from its first corner. It is spared the corners that are `known`.
    pub fn add_row(
        &mut self,
        known: impl Fn(IVec2) -> Option<Sample>,
        cast: impl Fn(Vec2) -> Sample,
    ) {
        self.corners.resize((self.kept_rows * (self.size + 1)) as usize, default());
        let y = self.rows;
        self.rows += 1;
        for at in (0..=self.size).map(|x| ivec2(x, y)) {
            let sample = known(at).unwrap_or_else(|| cast(at.as_vec2()));
            let mut corner = Corner { sample, edges: [None; 2], is_beside_edge: false };
            for (axis, step) in IVec2::AXES.into_iter().enumerate() {
                let Some(before) = self.index(at - step) else { continue };
                let place = |along| (at - step).as_vec2() + step.as_vec2() * along;
                let between = |along| cast(place(along));
                if let Some((along, rims)) =
                    bisect([self.corners[before].sample, sample], self.angle, between)
                {
                    corner.edges[axis] = Some(self.edges.len() as u32);
                    (corner.is_beside_edge, self.corners[before].is_beside_edge) = (true, true);
                    self.edges.push(Edge { along, at: place(along), rims });
                }
            }
            self.index(at).into_iter().for_each(|index| self.corners[index] = corner);
        }
    }

    fn index(&self, at: IVec2) -> Option<usize> {
        let is_inside = at.min_element() >= 0 && at.x <= self.size && at.y < self.rows;
        is_inside.then(|| ((at.y & (self.kept_rows - 1)) * (self.size + 1) + at.x) as usize)
    }

    /// The samples at a cell's corners, if no edge is beside any, as for most cells.
    #[inline]
    pub fn plain(&self, at: IVec2) -> Option<[Sample; 4]> {
        let [a, b] = self.corners[self.index(at)?..].first_chunk()?;
        let [c, d] = self.corners[self.index(at + IVec2::Y)?..].first_chunk()?;
        let is_plain = !(a.is_beside_edge | b.is_beside_edge | c.is_beside_edge | d.is_beside_edge);
        is_plain.then_some([a.sample, b.sample, c.sample, d.sample])
    }

    fn corner(&self, at: IVec2) -> Option<&Corner> {
        self.corners.get(self.index(at)?)
    }

    pub fn sample(&self, at: IVec2) -> Sample {
        self.corner(at).map_or_else(Sample::default, |corner| corner.sample)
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
