//! The penumbrae that are wider than a cell, as a large lamp or a near blocker gives.
//!
//! Each silhouette is spread over the cells on both sides of it. Such a cell has a plane for the
//! blocker, one for what the shadow falls on, and how far across the penumbra each corner is.

use bevy::{math::Vec3A, platform::collections::HashMap, prelude::*};

use super::{
    cell::{CORNERS, Cell},
    plane::{Link, Plane},
    sample::Sample,
    survey::Survey,
};

/// Half of the widest penumbra, as a share of a map's side. That is about five degrees.
const WIDEST: f32 = 1.0 / 40.0;
/// An outline does for one that is narrower than this many cells either way.
const NARROWEST: f32 = 1.0;
/// A narrower one is spread this far all the same, to reach every corner of the cells that it is in.
const LEAST_SPREAD: f32 = 2.5;

/// A place where the lamp sees one surface end in front of another.
#[derive(Clone, Copy)]
struct Silhouette {
    near: Sample,
    far: Sample,
    /// How far it is spread, in cells either way. A shader finds its penumbra within that.
    width: f32,
}

pub(super) struct Penumbrae {
    /// The lamp's, in ranges.
    radius: f32,
    widest: f32,
    corners: IVec2,
    silhouettes: Vec<Silhouette>,
    /// For each corner: how many of its widths away the closest is, squared, and which that is.
    closest: Vec<(f32, u32)>,
    /// Where a silhouette enters a cell, or `None` once it has left it too.
    crossings: HashMap<IVec2, Option<Vec2>>,
    edges_seen: usize,
}

impl Penumbrae {
    /// How many cells away a silhouette may matter, in a map of this size.
    pub fn reach(size: u32) -> i32 {
        (WIDEST * size as f32) as i32 + 2
    }

    /// For so many `cells` of a map of this size.
    pub fn new(radius: f32, size: u32, cells: IVec2) -> Self {
        let (widest, (silhouettes, closest, crossings, edges_seen)) =
            (WIDEST * size as f32, default());
        Self { radius, widest, corners: cells + 1, silhouettes, closest, crossings, edges_seen }
    }

    /// Takes in the survey's new edges. `angle` says how many radians a cell spans at a place in it.
    pub fn follow(&mut self, survey: &Survey, angle: impl Fn(Vec2) -> f32) {
        for edge in &survey.edges[std::mem::replace(&mut self.edges_seen, survey.edges.len())..] {
            let [first, second] = edge.rims;
            let (near, far) = if nearness(&first) > nearness(&second) {
                (first, second)
            } else {
                (second, first)
            };
            // By similar triangles.
            let width = (self.radius * (nearness(&near) - nearness(&far)) / angle(edge.at))
                .min(self.widest);
            if far.is_hit() && width > NARROWEST {
                let width = width.max(LEAST_SPREAD);
                self.closest.resize(self.corners.element_product() as usize, (f32::MAX, 0));
                self.spread(edge.at, width, width, |at| at.distance_squared(edge.at));
                self.join(edge.at, width);
                self.silhouettes.push(Silhouette { near, far, width });
            }
        }
    }

    /// Close by, the distance to points would ripple, so the crossings of one cell are joined.
    fn join(&mut self, crossing: Vec2, width: f32) {
        for cell in [-0.01, 0.01].map(|aside| (crossing + aside).floor().as_ivec2()) {
            let Some(other) = self.crossings.insert(cell, None).flatten() else {
                self.crossings.insert(cell, Some(crossing));
                continue;
            };
            let line = Segment2d::new(crossing, other);
            self.spread(line.center(), width, LEAST_SPREAD, |at| {
                at.distance_squared(line.closest_point(at))
            });
        }
    }

    /// Tells the corners within `reach` of `centre` about the next silhouette, which is so many cells
    /// away, `squared`.
    fn spread(&mut self, centre: Vec2, width: f32, reach: f32, squared: impl Fn(Vec2) -> f32) {
        let low = (centre - reach).ceil().as_ivec2().max(IVec2::ZERO);
        let high = (centre + reach).as_ivec2().min(self.corners - 1);
        let (scale, number) = (width.powi(-2), self.silhouettes.len() as u32);
        for y in low.y..=high.y {
            let row = &mut self.closest[(y * self.corners.x) as usize..]
                [low.x as usize..=high.x as usize];
            for (x, closest) in (low.x..).zip(row) {
                let away = squared(ivec2(x, y).as_vec2()) * scale;
                if away < closest.0 {
                    *closest = (away, number);
                }
            }
        }
    }

    /// `sharp` gives the cell as it is without them.
    #[inline]
    pub fn cell(&self, survey: &Survey, at: IVec2, mut sharp: impl FnMut() -> Cell) -> Cell {
        let (first, row) = ((at.y * self.corners.x + at.x) as usize, self.corners.x as usize);
        let Some(rows) = self.closest.get(first..first + row + 2) else { return sharp() };
        let closest = [rows[0], rows[1], rows[row], rows[row + 1]];
        if closest.iter().all(|it| it.0 >= 1.0) {
            return sharp();
        }
        let (soft, is_on_silhouette) = self.encode(survey, at, closest);
        // The outline of another shadow would turn into teeth.
        match (!is_on_silhouette && survey.plain(at).is_none()).then(sharp) {
            Some(outlined @ Cell::Layered([.., (1..)])) => outlined,
            _ => soft,
        }
    }

    /// With whether the silhouette crosses it, or passes within a cell of a corner.
    fn encode(&self, survey: &Survey, at: IVec2, closest: [(f32, u32); 4]) -> (Cell, bool) {
        let number = closest
            .into_iter()
            .fold(closest[0], |best, it| if it.0 < best.0 { it } else { best })
            .1;
        let Silhouette { near, far, width } = self.silhouettes[number as usize];
        let samples = CORNERS.map(|corner| survey.sample(at + corner));
        let half_way = f32::midpoint(nearness(&near), nearness(&far));
        let is_near = |it: &Sample| nearness(it) > half_way;
        let is_on_silhouette = match samples.iter().filter(|it| is_near(it)).count() {
            0 | 4 => closest.iter().any(|it| it.0 * width * width <= 1.0),
            // It may be where the penumbra has become too narrow to be spread.
            _ => self.crossings.get(&at) == Some(&None),
        };
        // Where the blocker ends, it may fall away steeply between two corners, and must stay lit.
        let rim = 0.98 * nearness(&near);
        let least = samples.iter().map(|it| if is_near(it) { nearness(it) } else { rim });
        let least = least.fold(f32::MAX, f32::min);
        let (outward, behind) = (samples[0].point.normalize(), (0.995 * least).max(half_way));
        let blocker = Plane::behind([Sample { point: outward / behind, ..near }].iter(), outward);
        // A shader finds the width from that plane, and not from the silhouette.
        let width = width * (behind - nearness(&far)) / (nearness(&near) - nearness(&far));
        let receivers = samples.iter().filter(|it| !is_near(it));
        let receiver = match receivers.clone().map(|it| it.normal).sum::<Vec3A>() {
            _ if !receivers.clone().all(Sample::is_hit) => Plane::default(),
            // What is hidden is taken to go on as it was last seen, give or take.
            normal if normal == Vec3A::ZERO => {
                Plane::behind([Sample { point: far.point * 1.01, ..far }].iter(), far.normal)
            }
            normal => Plane::behind(receivers, normal),
        };
        let across = |corner: usize| {
            let away = closest[corner].0.sqrt().min(1.0);
            (127.5 + 127.5 * if is_near(&samples[corner]) { -away } else { away }).round() as u8
        };
        let flag = Link { is_link: 1, texel: 0 }.pack()[0];
        let corners = u32::from_le_bytes([0, 1, 2, 3].map(across));
        (
            Cell::Layered([receiver.pack()[0], blocker.pack()[0] | flag, corners, width.to_bits()]),
            is_on_silhouette,
        )
    }
}

fn nearness(sample: &Sample) -> f32 {
    sample.point.length_recip()
}
