//! Traces one lamp's map, or a part of it.

use bevy::{platform::time::Instant, prelude::*};

use super::{
    cell::{Cell, Fitting},
    chart::Chart,
    penumbra::Penumbrae,
    plane::Link,
    raster::Raster,
    sample::Sample,
    scene::Scene,
    survey::Survey,
    sweep::COARSE,
};
use crate::{
    blocker::{Cursor, Movers, Surroundings},
    index::{Record, Slot},
    packing::Texel,
};

/// A ray takes about as long as drawing so many small triangles.
const TRIANGLES_A_RAY: usize = 2;
/// So many are drawn between two looks at the clock.
const TRIANGLES_A_STEP: usize = 128;

pub(super) struct Tracing {
    pub slot: Slot,
    pub lamp: Record,
    pub chart: Chart,
    /// The cells that it is for.
    pub region: IRect,
    /// Those and some more all round, since a cell depends on its neighbours.
    surveyed: IRect,
    surroundings: Option<Surroundings>,
    pub movers: Movers,
    /// The next triangle, while some are to be drawn.
    undrawn: Option<Cursor>,
    survey: Survey,
    penumbrae: Penumbrae,
    /// A word for each cell of the region. Links count from the first of `layered`.
    cells: Vec<u32>,
    pub layered: Vec<Texel>,
}

impl Tracing {
    pub fn new(slot: Slot, lamp: Record, scene: &Scene, size: u32) -> Self {
        let whole = Chart::new(&lamp, size).whole();
        Self::of_region(slot, lamp, scene, size, whole)
    }

    pub fn of_region(slot: Slot, lamp: Record, scene: &Scene, size: u32, region: IRect) -> Self {
        let chart = Chart::new(&lamp, size);
        let surveyed = region.inflate(Penumbrae::reach(size)).intersect(chart.whole());
        let surroundings = scene.blockers.around(&scene.light(&lamp), lamp.bounds());
        let (survey, (cells, layered)) = (
            Survey::new(surveyed.size(), chart.angle(), Penumbrae::reach(size) as u32 + 4),
            default(),
        );
        let penumbrae = Penumbrae::new(lamp.radius() / lamp.range(), size, surveyed.size());
        let movers =
            surroundings.as_ref().map_or_default(|it| scene.blockers.movers(it, lamp.range()));
        let rays = surveyed.size().element_product() as usize;
        let is_drawn = |it: &Surroundings| it.triangle_count() < TRIANGLES_A_RAY * rays;
        Self {
            movers,
            undrawn: surroundings.as_ref().is_some_and(is_drawn).then(default),
            penumbrae,
            slot,
            lamp,
            chart,
            region,
            surveyed,
            surroundings,
            survey,
            cells,
            layered,
        }
    }

    pub fn is_whole(&self) -> bool {
        self.region == self.chart.whole()
    }

    /// Whether it only adds detail, and takes many frames.
    pub fn is_fine(&self) -> bool {
        self.chart.size > COARSE && self.is_whole()
    }

    pub fn area(&self) -> usize {
        self.region.size().element_product() as usize
    }

    pub fn is_done(&self) -> bool {
        self.cells.len() == self.area() || (self.surroundings.is_none() && self.is_whole())
    }

    /// Works until it is done or the deadline has passed, but for at least a step.
    pub fn run(&mut self, deadline: Option<Instant>) {
        let first = self.region.min - self.surveyed.min;
        let mut fitting = Fitting::default();
        self.cells.reserve_exact(self.area() - self.cells.len());
        while !self.is_done() {
            let row = first.y + self.cells.len() as i32 / self.region.width();
            let needed = self.surveyed.height().min(row + 1 + Penumbrae::reach(self.chart.size));
            if self.undrawn.is_some() {
                self.draw_some();
            } else if self.survey.rows <= needed {
                self.survey_row();
            } else {
                for x in first.x..first.x + self.region.width() {
                    let (at, survey) = (ivec2(x, row), &self.survey);
                    self.push(self.penumbrae.cell(survey, at, || fitting.cell(survey, at)));
                }
            }
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return;
            }
        }
        // Giving back this much memory takes time, which is better not the frame's.
        self.penumbrae = Penumbrae::new(0.0, 0, IVec2::ZERO);
        (self.survey.edges, self.survey.raster) = default();
    }

    fn draw_some(&mut self) {
        let Self { surroundings: Some(around), undrawn: Some(next), .. } = self else { return };
        let raster = self
            .survey
            .raster
            .get_or_insert_with(|| Raster::new(self.chart, self.surveyed, self.lamp.range()));
        for _ in 0..TRIANGLES_A_STEP {
            let Some(triangle) = around.next_triangle(next) else { return self.undrawn = None };
            raster.draw(triangle);
        }
    }

    fn survey_row(&mut self) {
        let (range, origin, chart) = (self.lamp.range(), self.surveyed.min, &self.chart);
        let around = self.surroundings.as_ref();
        let cast = |at| {
            let direction = chart.direction(origin.as_vec2() + at);
            match around.and_then(|it| it.cast(direction, range)) {
                Some(hit) => Sample { point: hit.point / range, normal: hit.normal },
                None => Sample::open(direction),
            }
        };
        self.survey.add_row(cast, |it| {
            !it.is_hit() || around.is_some_and(|around| !around.may_pass(it.point * range))
        });
        self.penumbrae.follow(&self.survey, |at| chart.angle_at(origin.as_vec2() + at));
    }

    fn push(&mut self, cell: Cell) {
        self.cells.push(match cell {
            Cell::Plain(plane) => plane,
            Cell::Layered(layers) => {
                self.layered.push(layers);
                Link { is_link: 1, texel: self.layered.len() as u32 - 1 }.pack()[0]
            }
        });
    }

    pub fn has_met_anything(&self) -> bool {
        self.cells.iter().any(|&cell| cell != 0)
    }

    /// The cells, four to a texel, for when `layered` is at an address.
    pub fn cells(&self, layered: u32) -> Vec<Texel> {
        let relink = |word| match Link::unpack([word]) {
            link @ Link { is_link: 1, texel } => Link { texel: texel + layered, ..link }.pack()[0],
            _ => word,
        };
        self.cells.as_chunks().0.iter().map(|texel| texel.map(relink)).collect()
    }
}
