//! Telling a lamp's own fixture, which must not black it out, from the wall that it hangs on.
//!
//! Both are close, and may be one mesh. But a wall goes on well past the lamp, in one plane.
//! The lamp is at the origin.

use bevy::{math::Vec3A, prelude::*};

use super::face::Hit;

/// How far the fixture of a lamp of this range may reach from it.
pub(crate) fn clearance(range: f32) -> f32 {
    (range / 24.0).min(0.5)
}

/// Whether a point is close to the lamp, or is on a post: a triangle that comes close, and keeps
/// to the lamp's vertical line.
pub(super) fn may_be(point: Vec3A, corners: impl Fn() -> [Vec3A; 3], clearance: f32) -> bool {
    let is_in_line = |point: &Vec3A| is_in_line(*point, clearance);
    let is_on_post = || {
        let corners = corners();
        let reaches = |way: f32| corners.iter().any(|it| it.y * way < clearance);
        corners.iter().all(is_in_line) && reaches(1.0) && reaches(-1.0)
    };
    is_in_line(&point) && (point.y.abs() < clearance || is_on_post())
}

/// No other point may be.
pub(super) fn is_in_line(point: Vec3A, clearance: f32) -> bool {
    point.xz().abs().max_element() < clearance
}

/// Whether the whole of a box is close to the lamp.
pub(super) fn may_be_all_of(Aabb3d { min, max }: Aabb3d, clearance: f32) -> bool {
    min.abs().max(max.abs()).xz().max_element() < clearance && min.y.max(-max.y) < clearance
}

/// Or a floor or a ceiling.
pub(super) struct Wall {
    normal: Vec3A,
    distance: f32,
}

impl Wall {
    /// A rough one is not all in its plane.
    pub fn has(&self, hit: &Hit) -> bool {
        self.normal.dot(hit.normal) > 0.5 && self.normal.dot(hit.point) > 0.5 * self.distance
    }
}

/// Those within the clearance. `cast` takes an origin, a direction and a reach.
pub(super) fn walls(clearance: f32, cast: impl Fn(Vec3A, Vec3A, f32) -> Option<Hit>) -> Vec<Wall> {
    /// More layers than a lantern has, so that what is behind it is seen.
    const LAYERS: usize = 8;
    let mut walls: Vec<Wall> = Vec::new();
    let steps = (0..27).map(|index| (ivec3(index, index / 3, index / 9) % 3 - 1).as_vec3a());
    for direction in steps.filter(|&it| it != Vec3A::ZERO) {
        // Each step ends on the cube of the clearance.
        let past =
            |hit: &Hit| cast(hit.point, direction, clearance - hit.point.abs().max_element());
        for hit in std::iter::successors(cast(Vec3A::ZERO, direction, clearance), past).take(LAYERS)
        {
            let wall = Wall { normal: hit.normal, distance: hit.normal.dot(hit.point) };
            if !walls.iter().any(|it| it.has(&hit)) && goes_on(&wall, clearance, &cast) {
                walls.push(wall);
            }
        }
    }
    walls
}

/// Whether its plane is still there beyond the clearance, in two ways out of four.
fn goes_on(wall: &Wall, clearance: f32, cast: impl Fn(Vec3A, Vec3A, f32) -> Option<Hit>) -> bool {
    let level = wall.normal.cross(Vec3A::Y).try_normalize().unwrap_or(Vec3A::X);
    let (upward, roughness) = (level.cross(wall.normal), 0.2 * clearance);
    let is_there = |way: &Vec3A| {
        let before = wall.normal * (wall.distance - roughness) + way * 1.5 * clearance;
        cast(before, wall.normal, 2.0 * roughness)
            .is_some_and(|it| it.normal.dot(wall.normal) > 0.7)
    };
    [level, -level, upward, -upward].into_iter().filter(is_there).count() >= 2
}
