//! Asking about lamps from game code.

use bevy::{ecs::system::SystemParam, math::Vec3A, prelude::*};

use super::{LampSet, LampStore, Shadows, Wiring, record::Record};

/// Reads the state of the lamps, as last drawn. It works without a renderer.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_lamplighter::prelude::*;
/// # #[derive(Component)] struct Thief;
/// fn spot_the_thief(lamps: Lamps, thief: Single<&GlobalTransform, With<Thief>>) {
///     if lamps.light_at(thief.translation()).luminance() > 5.0 {
///         info!("Stop, thief!");
///     }
/// }
/// ```
#[derive(SystemParam)]
pub struct Lamps<'w, 's> {
    store: Res<'w, LampStore>,
    shadows: Res<'w, Shadows>,
    wirings: Query<'w, 's, &'static Wiring>,
    sets: Query<'w, 's, &'static LampSet>,
}

impl Lamps<'_, '_> {
    /// Whether the entity's [`Switch`](super::Switch), or the nearest above it, is on, after any override.
    pub fn is_on(&self, entity: Entity) -> bool {
        self.glow(entity) != LinearRgba::BLACK
    }

    /// What the entity's switch multiplies its light by: black while off, white when warm and steady.
    pub fn glow(&self, entity: Entity) -> LinearRgba {
        let channel = self.wirings.get(entity).ok().and_then(|wiring| wiring.channel);
        LinearRgba::from_vec3(channel.map_or(Vec3::ZERO, |c| self.store.board.gain(c.address)))
    }

    /// The lux of each colour that lamps bring to a point from all sides, past any blockers; take
    /// `luminance()` for one number. It is in real units: the shader multiplies by
    /// [`Adaptation::lamp_gain`](crate::clock::Adaptation::lamp_gain).
    pub fn light_at(&self, point: Vec3) -> LinearRgba {
        self.sum(point.into(), |_| 1.0)
    }

    /// The lux that lamps put on a surface at `point`. Otherwise like [`light_at`](Self::light_at).
    pub fn light_on(&self, point: Vec3, normal: Dir3) -> LinearRgba {
        let to_lamp = |lamp: &Record| (Vec3::from(lamp.position()) - point).normalize_or_zero();
        self.sum(point.into(), |lamp| normal.dot(to_lamp(lamp)))
    }

    /// How many visible lamps there are, on or off, those in sets included.
    pub fn count(&self) -> usize {
        self.store.len()
    }

    /// How many of them have moved in the last second or two.
    pub fn moving(&self) -> usize {
        self.store.moving.lamps
    }

    /// The bytes that sets, records and the index take, on the CPU and the GPU together.
    pub fn bytes(&self) -> usize {
        self.store.bytes() + self.sets.iter().map(LampSet::heap_bytes).sum::<usize>()
    }

    /// The bytes of GPU memory that the lamps' shadows take.
    pub fn shadow_bytes(&self) -> usize {
        self.shadows.tiles.table.len() as usize * size_of::<u32>()
    }

    /// Whether every shadow has caught up with the blockers, the lamps and the cameras.
    pub fn shadows_settled(&self) -> bool {
        self.shadows.is_settled()
    }

    fn sum(&self, point: Vec3A, facing: impl Fn(&Record) -> f32) -> LinearRgba {
        let lux = self.store.near(point).filter(|_| point.is_finite()).filter_map(|lamp| {
            let share = Some(lamp.falloff(point) * facing(&lamp)).filter(|&share| share > 0.0)?;
            let lux = self.store.candela(&lamp) * share;
            (lux != Vec3::ZERO && !self.shadows.blockers.hides(&lamp, point)).then_some(lux)
        });
        LinearRgba::from_vec3(lux.sum())
    }
}
