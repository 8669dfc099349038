//! Which blocks are traced next.

use bevy::{
    camera::primitives::Sphere,
    math::{FloatOrd, Vec3A},
    prelude::*,
};

use super::{
    block::{Block, Stage},
    daylight::{LOOKUP_REACH, stepped},
    lattice::{Lattice, PROBE_LEVELS, spacing},
    sources::LAMP_LEVELS,
    turn::Turn,
};

/// Each is as urgent as the survey of a block that is so many spacings further away.
const LAMPS_DELAY: f32 = 6.0;
const DAYLIGHT_DELAY: f32 = 10.0;
const OUT_OF_VIEW_DELAY: f32 = 12.0;
/// For each second of a block's unrest, so that what keeps changing starves nothing.
const UNREST_DELAY: f32 = 3.0;
/// With so much of that, its survey is no longer waited for.
const RESTLESS: f32 = 8.0;
/// For a bounce that is only behind the sun: at first, and once it is far behind.
const SUN_DELAYS: (f32, f32) = (60.0, 20.0);

pub(super) struct Agenda {
    /// With their slots, the most urgent last.
    pub due: Vec<(FloatOrd, usize, Stage)>,
    /// Whether anything is left, be it due or waiting for others, and whether the picture depends on any of that.
    pub has_work: bool,
    pub is_behind: bool,
}

impl Agenda {
    /// For a frame that waits, it leaves out what no camera sees.
    pub fn new((blocks, lattice, centre): (&[Block], Lattice, Vec3A), turn: &Turn) -> Self {
        let mut agenda = Self { due: Vec::new(), has_work: false, is_behind: false };
        // A bounce looks up coarser levels, and so waits until they are surveyed. This is how far they are.
        let mut surveyed = f32::INFINITY;
        let levels = blocks.chunks(blocks.len() / PROBE_LEVELS as usize);
        for (level, blocks) in (0..PROBE_LEVELS).zip(levels).rev() {
            let (sun, may_bounce_within) = (stepped(turn.sun, level), surveyed);
            for block in blocks {
                let bounds = block.key.bounds();
                let metres = bounds.closest_point(centre).distance(centre);
                let distance = metres / spacing(level);
                if distance > lattice.reach() {
                    continue;
                }
                let is_awaited =
                    !block.is_done[Stage::Survey as usize] || block.busy == Some(Stage::Survey);
                if is_awaited && block.unrest(turn.now) < RESTLESS {
                    surveyed = surveyed.min(metres - (LOOKUP_REACH + 3.0) * spacing(level));
                }
                let ball = Sphere { center: bounds.center(), radius: bounds.half_size().length() };
                let is_seen = || {
                    turn.scene.viewers.iter().any(|it| it.frustum.intersects_sphere(&ball, false))
                };
                agenda.is_behind |= block.busy.is_some() && is_seen();
                let Some((stage, delay)) = next_stage(block, (turn, sun), is_seen) else {
                    continue;
                };
                // The coarser surveys are looked up, seen or not.
                let matters = is_seen() || (stage == Stage::Survey && level > 0);
                if turn.waits && !matters {
                    continue;
                }
                (agenda.has_work, agenda.is_behind) = (true, agenda.is_behind || matters);
                if block.busy.is_none() && (stage != Stage::Daylight || metres <= may_bounce_within)
                {
                    let urgency =
                        distance + delay + if is_seen() { 0.0 } else { OUT_OF_VIEW_DELAY };
                    agenda.due.push((FloatOrd(-urgency), lattice.slot(block.key), stage));
                }
            }
        }
        agenda.due.sort_unstable_by_key(|it| it.0);
        agenda
    }
}

/// With its delay.
fn next_stage(
    block: &Block,
    (turn, sun): (&Turn, Vec3A),
    is_seen: impl Fn() -> bool,
) -> Option<(Stage, f32)> {
    let (is_due, unrest) = (|stage: Stage| !block.is_done[stage as usize], block.unrest(turn.now));
    let survey = is_due(Stage::Survey).then_some((Stage::Survey, UNREST_DELAY * unrest));
    let bounce = || {
        let (light, (of_lamps, of_daylight)) = (block.light.as_ref()?, turn.lighting.bounced());
        if of_lamps && is_due(Stage::Lamps) && block.key.level < LAMP_LEVELS {
            return Some((Stage::Lamps, LAMPS_DELAY));
        }
        let Some(day) = light.day.as_ref().filter(|_| !is_due(Stage::Daylight)) else {
            return of_daylight.then_some((Stage::Daylight, DAYLIGHT_DELAY));
        };
        let delay = SUN_DELAYS.0.lerp(SUN_DELAYS.1, (5.0 * day.sun.distance(sun)).min(1.0));
        let is_behind = day.sun != sun && turn.lighting.surround.sun != Vec3::ZERO;
        (of_daylight && is_behind && is_seen()).then_some((Stage::Daylight, delay))
    };
    if unrest < RESTLESS { survey.or_else(bounce) } else { bounce().or(survey) }
}
