//! Which triangle a lamp sees through each corner of its map. Drawing them all is quicker than a
//! ray for each corner, unless they far outnumber the corners.
//!
//! Within an octant a map is a perspective view. So a triangle's sides are lines, and its nearness
//! is linear, with no clipping needed (Olano and Greer, 1997).

use bevy::{
    math::{BVec3A, Vec3A},
    prelude::*,
};

use super::{chart::Chart, sample::Sample};
use crate::blocker::Triangle;

/// Triangles overlap by so many radians, so that no corner falls into a seam.
const OVERLAP: f32 = 2e-6;
/// Below this cosine, that would put a point far off its triangle.
const GRAZING: f32 = 1e-3;

pub(super) struct Raster {
    chart: Chart,
    /// With those on its far sides.
    corners: IRect,
    range: f32,
    /// For each corner: one over the distance, in lengths of its point on the octahedron.
    nearness: Vec<f32>,
    /// For each corner, which of `surfaces` is there.
    nearest: Vec<u32>,
    /// The first stands for none.
    surfaces: Vec<Surface>,
}

#[derive(Clone, Copy, Default)]
struct Surface {
    /// On the side away from the lamp.
    normal: Vec3,
    is_masked: bool,
}

impl Raster {
    pub fn new(chart: Chart, corners: IRect, range: f32) -> Self {
        let len = (corners.size() + 1).element_product() as usize;
        let (nearness, nearest) = (vec![0.0; len], vec![0; len]);
        Self { chart: chart.askew(), corners, range, nearness, nearest, surfaces: vec![default()] }
    }

    pub fn draw(&mut self, triangle: Triangle) {
        let corners @ [a, b, c] = triangle.corners.map(|it| self.chart.local(it));
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        if low.max(-high).max(Vec3A::ZERO).length_squared() > self.range * self.range {
            return;
        }
        let (is_below, is_above) = (low.cmple(Vec3A::ZERO), high.cmpge(Vec3A::ZERO));
        let mut has_drawn = false;
        for octant in (0..8u32).filter(|it| it & !is_below.bitmask() == 0) {
            let is_negative = BVec3A::new(octant & 1 != 0, octant & 2 != 0, octant & 4 != 0);
            if (is_negative | is_above).all() {
                let signs = Vec3A::select(is_negative, Vec3A::NEG_ONE, Vec3A::ONE);
                has_drawn |= self.fill(corners, &Octant::new(signs, &self.chart));
            }
        }
        if has_drawn {
            let [a, b, c] = triangle.corners;
            let normal = (b - a).cross(c - a).normalize_or_zero();
            let normal = (normal * normal.dot(a).signum()).into();
            self.surfaces.push(Surface { normal, is_masked: triangle.is_masked });
        }
    }

    /// Draws a triangle as the next surface. Returns whether it covers any corner.
    fn fill(&mut self, corners @ [a, b, c]: [Vec3A; 3], octant: &Octant) -> bool {
        let Some(IRect { min, max }) = octant.around(corners, self.corners) else { return false };
        let normal = (b - a).cross(c - a);
        let nearness = octant.function(normal / normal.dot(a));
        if !nearness.is_finite() {
            return false;
        }
        let [first, second, third] = [(a, b), (b, c), (c, a)].map(|(from, to)| {
            // This way, the triangle on its other side has exactly the opposite.
            let inward = (from + to).cross(to - from) * normal.dot(a).signum();
            octant.function(inward) + Vec3A::Z * OVERLAP * inward.length()
        });
        let sides = [first, second, third, octant.equator()];
        let (number, mut has_drawn) = (self.surfaces.len() as u32, false);
        for y in min.y..=max.y {
            let Some((left, right)) = span(&sides, y, (min.x, max.x)) else { continue };
            let row = self.index(ivec2(left, y))..=self.index(ivec2(right, y));
            let start = nearness.dot(vec3a(left as f32, y as f32, 1.0));
            let row = self.nearness[row.clone()].iter_mut().zip(&mut self.nearest[row]);
            for (step, (old, nearest)) in row.enumerate() {
                let new = start + nearness.x * step as i32 as f32;
                (*old, *nearest) = if new > *old { (new, number) } else { (*old, *nearest) };
            }
            has_drawn = true;
        }
        has_drawn
    }

    fn index(&self, at: IVec2) -> usize {
        let at = at - self.corners.min;
        (at.y * (self.corners.width() + 1) + at.x) as usize
    }

    /// What is seen through a corner, counting from the first.
    #[inline]
    pub fn sample(&self, at: IVec2) -> Sample {
        let at = self.corners.min + at;
        let (index, way) = (self.index(at), self.chart.way(at.as_vec2()));
        let nearness = self.nearness[index] * self.range;
        if nearness * nearness < way.length_squared() {
            return Sample::open(way.normalize());
        }
        let normal = self.surfaces[self.nearest[index] as usize].normal.into();
        Sample { point: way / nearness, normal }
    }

    /// The same, or `None` if it takes a ray to tell.
    #[inline]
    pub fn certain(&self, at: IVec2) -> Option<Sample> {
        let sample @ Sample { point, normal } = self.sample(at);
        let surface = self.surfaces[self.nearest[self.index(self.corners.min + at)] as usize];
        let is_grazed = normal.dot(point).powi(2) < GRAZING * GRAZING * point.length_squared();
        (!sample.is_hit() || !(surface.is_masked || is_grazed)).then_some(sample)
    }

    /// Whether it has no triangle at a corner, even beyond the lamp's range.
    pub fn is_empty(&self, at: IVec2) -> bool {
        self.nearest[self.index(self.corners.min + at)] == 0
    }

    /// Whether all of these corners that it has are on one triangle, or on none.
    pub fn is_uniform(&self, IRect { min, max }: IRect) -> bool {
        let first = self.corners.min;
        let IRect { min, max } =
            IRect { min: first + min, max: first + max }.intersect(self.corners);
        let row = |y| &self.nearest[self.index(ivec2(min.x, y))..=self.index(ivec2(max.x, y))];
        let first = row(min.y)[0];
        (min.y..=max.y).all(|y| row(y).iter().fold(true, |all, &it| all & (it == first)))
    }
}

/// The first and last corner of a row at which no function is negative.
fn span(functions: &[Vec3A; 4], y: i32, (first, last): (i32, i32)) -> Option<(i32, i32)> {
    let (mut left, mut right) = (first as f32, last as f32);
    for function in functions {
        let rest = function.y * y as f32 + function.z;
        if function.x > 0.0 {
            left = left.max(-rest / function.x);
        } else if function.x < 0.0 {
            right = right.min(-rest / function.x);
        } else if rest < 0.0 {
            return None;
        }
    }
    (left <= right).then(|| (round_up(left), right as i32)).filter(|(left, right)| left <= right)
}

/// For what is not negative. `ceil` is a call into the C library on many processors.
fn round_up(value: f32) -> i32 {
    value as i32 + i32::from((value as i32 as f32) < value)
}

/// The directions whose coordinates have certain signs: an eighth of a map.
struct Octant {
    signs: Vec3A,
    /// The corner in the middle of the map.
    middle: f32,
    /// The cells from there to the octahedron's equator.
    half_span: f32,
}

impl Octant {
    fn new(signs: Vec3A, chart: &Chart) -> Self {
        Self { signs, middle: chart.size as f32 / 2.0, half_span: chart.half_span() }
    }

    /// The dot product of a vector with a corner's point on the octahedron, as factors of x, y and 1.
    fn function(&self, vector: Vec3A) -> Vec3A {
        let (signs, across) = (self.signs.xy(), vector.xy());
        let (slope, rest) = match self.signs.z > 0.0 {
            true => (across, 0.0),
            false => (-across.yx() * signs.element_product(), across.dot(signs)),
        };
        let slope = (slope - signs * vector.z) / self.half_span;
        slope.extend(rest + vector.z - slope.element_sum() * self.middle).into()
    }

    /// A function that is negative for the corners of its square that are in the opposite octant.
    fn equator(&self) -> Vec3A {
        self.function(Vec3A::Z * self.signs.z) + Vec3A::Z * OVERLAP
    }

    /// Those of some corners that a triangle may cover here.
    fn around(&self, triangle: [Vec3A; 3], corners: IRect) -> Option<IRect> {
        let (signs, depths) = (self.signs.xy(), triangle.map(|it| it.dot(self.signs)));
        let (mut low, mut high) = (signs.min(Vec2::ZERO), signs.max(Vec2::ZERO));
        if depths.iter().all(|&it| it > 0.0) {
            let [a, b, c] = [0, 1, 2].map(|nth| match triangle[nth].xy() / depths[nth] {
                flat if self.signs.z > 0.0 => flat,
                flat => signs - flat.yx() * signs.element_product(),
            });
            low = low.max(a.min(b).min(c) - OVERLAP);
            high = high.min(a.max(b).max(c) + OVERLAP);
        }
        let low = (low * self.half_span + self.middle).max(corners.min.as_vec2());
        let high = (high * self.half_span + self.middle).min(corners.max.as_vec2());
        let (min, max) = (ivec2(round_up(low.x), round_up(low.y)), high.as_ivec2());
        (low.cmple(high) & min.cmple(max)).all().then_some(IRect { min, max })
    }
}

#[cfg(test)]
mod tests {
    use obvhs::{ray::Ray, triangle::Triangle as Exact};

    use super::*;

    #[test]
    fn each_corner_has_what_a_ray_through_it_meets() {
        const RANGE: f32 = 8.0;
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random = move |size: f32| (vec3a(rng.f32(), rng.f32(), rng.f32()) - 0.5) * size;
        let (mut hits, mut misses) = (0, 0);
        for round in 0..24 {
            let chart = Chart::about(random(1.0).normalize(), [8, 13, 30][round % 3], 32);
            let corners = [chart.whole(), IRect::new(4, 9, 20, 32)][round % 2];
            let triangles: Vec<_> = (0..60)
                .map(|nth| {
                    let (centre, size) = (random(14.0), [1.0, 4.0, 1.0, 3.0, 12.0][nth % 5]);
                    [(); 3].map(|()| centre + random(size))
                })
                .collect();
            let mut raster = Raster::new(chart, corners, RANGE);
            for &corners in &triangles {
                raster.draw(Triangle { corners, is_masked: false });
            }
            let IRect { min, max } = corners;
            for at in (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| ivec2(x, y))) {
                let way = chart.askew().direction(at.as_vec2());
                let ray = Ray::new(default(), way.to_array().into(), 0.0, RANGE);
                let exact = triangles.iter().map(|it| it.map(|it| it.to_array().into()));
                let distances = exact.map(|[v0, v1, v2]| Exact { v0, v1, v2 }.intersect(&ray));
                let distance = distances.fold(RANGE, f32::min);
                let sample = raster.certain(at - min).unwrap();
                assert_eq!(sample.is_hit(), distance < RANGE, "{at} in round {round}");
                assert!(sample.point.distance(way * distance / RANGE) < 1e-3, "{at} in {round}");
                *(if sample.is_hit() { &mut hits } else { &mut misses }) += 1;
            }
        }
        assert!(hits > 2000 && misses > 2000, "{hits} and {misses}");
    }

    #[test]
    fn no_corner_falls_into_a_seam_of_a_tiled_wall() {
        let chart = Chart::about(Vec3A::NEG_Y, 8, 512);
        for lamp in (-12..12).map(|z| vec3a(3.0, 3.0, 1.5 * z as f32)) {
            let mut raster = Raster::new(chart, chart.whole(), 12.0);
            for (y, z) in (-20..20).flat_map(|y| (-40..40).map(move |z| (y, z))) {
                let [a, b, c, d] = [(y, z), (y + 1, z), (y + 1, z + 1), (y, z + 1)]
                    .map(|(y, z)| vec3a(0.0, y as f32, z as f32) * 0.8 - lamp);
                for corners in [[a, b, c], [a, c, d]] {
                    raster.draw(Triangle { corners, is_masked: false });
                }
            }
            for at in (0..=512).flat_map(|y| (0..=512).map(move |x| ivec2(x, y))) {
                let is_toward_wall = chart.direction(at.as_vec2()).x < -0.26;
                assert!(!is_toward_wall || raster.sample(at).is_hit(), "{at} from {lamp}");
            }
        }
    }
}
