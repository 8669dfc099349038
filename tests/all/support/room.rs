//! A room on open ground, to be looked at from inside.

use bevy::prelude::*;

use super::{Studio, chalk};

/// It is 6 m by 6 and 3 m high, around the origin, and its walls are 20 cm thick.
pub struct Room {
    /// It fills the opening in the south wall.
    pub shutter: Entity,
    pub roof: Entity,
    pub west_wall: Entity,
}

impl Room {
    /// An opening, in X and Y.
    pub const WINDOW: Rect = Rect { min: vec2(-0.8, 0.9), max: vec2(0.8, 2.2) };
    pub const DOOR: Rect = Rect { min: vec2(-0.6, 0.0), max: vec2(0.6, 2.2) };

    /// It is turned about Y by so many radians, and of chalk that reflects half.
    pub fn new(studio: &mut Studio, Rect { min, max }: Rect, turn: f32) -> Self {
        let turned = Transform::from_rotation(Quat::from_rotation_y(turn));
        let room = studio.spawn((turned, Visibility::default()));
        let mut block = |from: Vec3, to: Vec3| {
            let grey = studio.material(StandardMaterial {
                base_color: Color::linear_rgb(0.5, 0.5, 0.5),
                ..chalk()
            });
            studio.cuboid(from.midpoint(to), to - from).insert((grey, ChildOf(room))).id()
        };
        block(vec3(-60.0, -1.0, -60.0), vec3(60.0, 0.0, 60.0));
        block(vec3(-3.2, 0.0, -3.2), vec3(3.2, 3.0, -3.0));
        block(vec3(3.0, 0.0, -3.0), vec3(3.2, 3.0, 3.0));
        block(vec3(-3.2, 0.0, 3.0), vec3(min.x, 3.0, 3.2));
        block(vec3(max.x, 0.0, 3.0), vec3(3.2, 3.0, 3.2));
        block(vec3(min.x, -0.1, 3.0), vec3(max.x, min.y - 0.001, 3.2));
        block(vec3(min.x, max.y, 3.0), vec3(max.x, 3.0, 3.2));
        Self {
            shutter: block((min - 0.002).extend(3.0), max.extend(3.2)),
            roof: block(vec3(-3.2, 3.0, -3.2), vec3(3.2, 3.2, 3.2)),
            west_wall: block(vec3(-3.2, 0.0, -3.0), vec3(-3.0, 3.0, 3.0)),
        }
    }
}
