//! One cell of a lamp's map: up to three planes, two of which may have an outline.
//!
//! A surface is lit if it is in front of each plane, or outside that one's outline. Planes give
//! the foot of a wall exactly, however coarse the map, and an outline lies between the corners.

use bevy::{math::Vec3A, prelude::*};

use super::{plane::Plane, sample::Sample, survey::Survey};

/// An outline is each corner's distance from it, in four bits, out to this many cells either way.
/// A corner that is farther may have no edge beside it to measure by.
pub(crate) const OUTLINE_REACH: f32 = 0.7;

pub(super) const CORNERS: [IVec2; 4] = [ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(1, 1)];

pub(super) enum Cell {
    Plain(u32),
    /// The plane that has no outline, the two others, and their outlines. In a wide penumbra the
    /// second has the bit of a link set, and the rest are its corners and its width.
    Layered([u32; 4]),
}

/// Some of a cell's samples, a bit for each, and the plane that stands for them.
#[derive(Clone, Copy)]
struct Layer {
    members: u64,
    plane: Plane,
}

/// An edge beside one of the cell's corners.
struct Beside {
    corner: usize,
    axis: usize,
    /// In cells.
    distance: f32,
    /// The sample at the next corner, beyond it.
    beyond: usize,
}

/// What was seen in and around a cell. It is kept from one cell to the next for its memory.
#[derive(Default)]
pub(super) struct Fitting {
    /// The first four are the corners'.
    samples: Vec<Sample>,
    /// For each, the samples that are known to be on its surface.
    surfaces: Vec<u64>,
    /// For each corner, the next corners that no edge parts from it.
    unparted: [u64; 4],
    edges: Vec<Beside>,
    layers: Vec<Layer>,
    /// The last plain cell's plane, which the next is likely to share, and a sample that it was for.
    last: (Plane, Sample),
}

impl Fitting {
    /// The survey must have the row of corners after the cell's last, if there is one.
    #[inline]
    pub fn cell(&mut self, survey: &Survey, at: IVec2) -> Cell {
        survey.flat(at).map_or_else(|| self.by_itself(survey, at), Cell::Plain)
    }

    fn by_itself(&mut self, survey: &Survey, at: IVec2) -> Cell {
        if let Some(samples) = survey.plain(at) {
            let hits = samples.iter().filter(|it| it.is_hit());
            let Some(&first) = hits.clone().next() else { return Cell::Plain(0) };
            if !self.last_holds(&samples, survey.angle) {
                self.last = (plane_for(hits), first);
            }
            return Cell::Plain(self.last.0.pack()[0]);
        }
        self.gather(survey, at);
        self.find_layers(survey.angle);
        loop {
            if let Some(cell) = self.encode() {
                return cell;
            }
            self.merge_closest();
        }
    }

    /// Whether the last plane lies just behind all of these too.
    fn last_holds(&self, samples: &[Sample; 4], angle: f32) -> bool {
        let (plane, last) = self.last;
        let slack = 0.02 * angle * last.point.length() + 1e-4;
        samples.iter().all(|it| {
            it.normal.dot(last.normal) > 0.9999 && (-slack..0.0).contains(&plane.depth_of(it.point))
        })
    }

    fn gather(&mut self, survey: &Survey, at: IVec2) {
        let Self { samples, surfaces, unparted, edges, .. } = self;
        *unparted = [0; 4];
        samples.clear();
        surfaces.clear();
        edges.clear();
        samples.extend(CORNERS.map(|corner| survey.sample(at + corner)));
        surfaces.extend([1, 2, 4, 8]);
        let mut add = |sample, with: Option<usize>| {
            surfaces.push(1 << samples.len() | with.map_or(0, |with| 1 << with));
            samples.push(sample);
            samples.len() - 1
        };
        for (corner, offset) in CORNERS.into_iter().enumerate() {
            for (axis, step) in IVec2::AXES.into_iter().enumerate() {
                // The corner is the edge's first end or its second.
                for (end, next) in [offset + step, offset - step].into_iter().enumerate() {
                    let own = CORNERS.iter().position(|&it| it == next);
                    let Some(edge) = survey.edge_before(at + offset.max(next), axis) else {
                        unparted[corner] |= own.map_or(0, |own| 1 << own);
                        continue;
                    };
                    let beyond = own.unwrap_or_else(|| add(survey.sample(at + next), None));
                    if own.is_some() {
                        add(edge.rims[end], Some(corner));
                    } else {
                        add(edge.rims[1 - end], Some(beyond));
                    }
                    let distance = if end == 0 { edge.along } else { 1.0 - edge.along };
                    edges.push(Beside { corner, axis, distance, beyond });
                }
            }
        }
    }

    fn members(&self, set: u64) -> impl Iterator<Item = &Sample> + Clone {
        self.samples.iter().enumerate().filter(move |it| set >> it.0 & 1 != 0).map(|it| it.1)
    }

    fn such_that(&self, is_so: impl Fn(&Sample) -> bool) -> u64 {
        self.samples.iter().enumerate().map(|(index, it)| u64::from(is_so(it)) << index).sum()
    }

    fn hits(&self) -> u64 {
        self.such_that(Sample::is_hit)
    }

    fn find_layers(&mut self, angle: f32) {
        let mut sets: Vec<u64> = Vec::new();
        for (index, sample) in self.samples.iter().enumerate().filter(|it| it.1.is_hit()) {
            let mut set = self.surfaces[index];
            // A rim goes with its corner.
            if set.is_power_of_two() {
                let earlier = (0..index).filter(|&it| self.surfaces[it].is_power_of_two());
                set |= earlier
                    .map(|it| u64::from(sample.joins(&self.samples[it], angle)) << it)
                    .sum::<u64>();
            }
            set |= self.unparted.get(index).map_or(0, |it| it & self.hits());
            sets.retain(|&other| {
                let is_apart = other & set == 0;
                set |= if is_apart { 0 } else { other };
                is_apart
            });
            sets.push(set);
        }
        self.layers = sets.into_iter().map(|set| self.fit(set)).collect();
    }

    fn fit(&self, members: u64) -> Layer {
        Layer { members, plane: plane_for(self.members(members)) }
    }

    fn merge_closest(&mut self) {
        let depth = |layer: &Layer| {
            self.members(layer.members).map(|it| it.point.length()).fold(0.0, f32::max)
        };
        let mut layers: Vec<_> = self.layers.iter().map(|layer| (depth(layer), *layer)).collect();
        layers.sort_by(|a, b| a.0.total_cmp(&b.0));
        let ratio = |&second: &usize| layers[second].0 / layers[second - 1].0;
        let second = (1..layers.len()).min_by(|a, b| ratio(a).total_cmp(&ratio(b))).unwrap_or(1);
        let members = layers.remove(second).1.members | layers[second - 1].1.members;
        layers[second - 1].1 = self.fit(members);
        self.layers = layers.into_iter().map(|it| it.1).collect();
    }

    /// `None` if there are too many layers.
    fn encode(&self) -> Option<Cell> {
        let (mut words, mut outlined) = ([0; 4], 0);
        for layer in &self.layers {
            let (plane, outline) = (layer.plane.pack()[0], self.outline(layer));
            if outline == 0xffff {
                continue;
            } else if outline == 0 && words[0] == 0 {
                words[0] = plane;
            } else if outlined < 2 {
                words[1 + outlined] = plane;
                words[3] |= outline << (16 * outlined);
                outlined += 1;
            } else {
                return None;
            }
        }
        Some(if outlined == 0 { Cell::Plain(words[0]) } else { Cell::Layered(words) })
    }

    /// Zero where no light gets past the layer.
    fn outline(&self, layer: &Layer) -> u32 {
        // Light passes it on the way to any other surface that has a sample behind it.
        let behind = self.such_that(|it| layer.plane.depth_of(it.point) > 0.0) & !layer.members;
        let surfaces = self.layers.iter().map(|it| it.members).chain([!self.hits()]);
        let open: u64 = surfaces.filter(|members| members & behind != 0).sum();
        let is_open = |sample: usize| open >> sample & 1 != 0;
        let code = |corner: usize| {
            let mut nearest = Vec2::INFINITY;
            let crossed = self
                .edges
                .iter()
                .filter(|it| it.corner == corner && is_open(it.beyond) != is_open(corner));
            crossed.for_each(|it| nearest[it.axis] = nearest[it.axis].min(it.distance));
            let distance = (nearest.recip().length_recip() / OUTLINE_REACH).min(1.0);
            (7.5 + 7.5 * if is_open(corner) { distance } else { -distance }).round() as u32
        };
        (0..4).map(|corner| code(corner) << (4 * corner)).sum()
    }
}

/// Of a few normals, takes the one that lets the least light in behind the samples.
fn plane_for<'a>(samples: impl Iterator<Item = &'a Sample> + Clone) -> Plane {
    let mean: Vec3A = samples.clone().map(|it| it.normal).sum();
    let behind = |normal| Plane::behind(samples.clone(), normal);
    if samples.clone().all(|it| it.normal.dot(mean).powi(2) > 0.98 * mean.length_squared()) {
        return behind(mean);
    }
    let outward = samples.clone().map(|it| it.point).sum();
    let normals = samples.clone().take(4).map(|it| it.normal).chain([outward]);
    let rated = |plane: Plane| {
        let slack =
            |it: &Sample| -plane.depth_of(it.point) / plane.normal().dot(it.point).max(1e-6);
        (samples.clone().map(slack).sum::<f32>(), plane)
    };
    let best = normals
        .map(behind)
        .map(rated)
        .fold(rated(behind(mean)), |best, it| if it.0 < best.0 { it } else { best });
    best.1
}
