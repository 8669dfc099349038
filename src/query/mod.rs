//! Asking about lamps from game code.

use bevy::{ecs::system::SystemParam, math::Vec3A, prelude::*};

use crate::{
    lamp::LampSet,
    packing::Texel,
    shadow::{Scene, Shadows},
    switch::Wirings,
};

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
    scene: Scene<'w>,
    shadows: Res<'w, Shadows>,
    wirings: Res<'w, Wirings>,
    sets: Query<'w, 's, &'static LampSet>,
}

impl Lamps<'_, '_> {
    /// Whether the entity's [`Switch`](crate::switch::Switch), or the nearest above it, is on, after any override.
    pub fn is_on(&self, entity: Entity) -> bool {
        self.glow(entity) != LinearRgba::BLACK
    }

    /// What the entity's switch multiplies its light by: black while off, white when warm and steady.
    pub fn glow(&self, entity: Entity) -> LinearRgba {
        LinearRgba::from_vec3(
            self.wirings.get(&entity).map_or(Vec3::ZERO, |it| self.scene.gains.get(it.channel)),
        )
    }

    /// The lux of each colour that lamps bring to a point from all sides, past any blockers; take
    /// `luminance()` for one number. A figure or a car is not in its own shade. It is in real units: the shader multiplies by
    /// [`Adaptation::lamp_gain`](crate::clock::Adaptation::lamp_gain).
    pub fn light_at(&self, point: Vec3) -> LinearRgba {
        self.sum(point.into(), None)
    }

    /// The lux that lamps put on a surface at `point`. Otherwise like [`light_at`](Self::light_at).
    pub fn light_on(&self, point: Vec3, normal: Dir3) -> LinearRgba {
        self.sum(point.into(), Some(normal))
    }

    /// How many visible lamps there are, on or off, those in sets included.
    pub fn count(&self) -> usize {
        self.scene.index.len()
    }

    /// How many of them have moved in the last second or two.
    pub fn moving(&self) -> usize {
        self.scene.index.len() - self.scene.index.fixed().len()
    }

    /// The bytes that sets, records and the index take, on the CPU and the GPU together.
    pub fn bytes(&self) -> usize {
        self.scene.index.bytes() + self.sets.iter().map(LampSet::heap_bytes).sum::<usize>()
    }

    /// The bytes of GPU memory that the lamps' shadows take.
    pub fn shadow_bytes(&self) -> usize {
        self.shadows.table().len() as usize * size_of::<Texel>()
    }

    /// The bytes that the blockers take on the CPU. A mesh counts once, however many entities have it.
    pub fn blocker_bytes(&self) -> usize {
        self.scene.blockers.bytes()
    }

    /// Whether every shadow has caught up with the blockers, the lamps and the cameras.
    pub fn shadows_settled(&self) -> bool {
        self.scene.blockers.is_built() && self.shadows.is_settled()
    }

    fn sum(&self, point: Vec3A, normal: Option<Dir3>) -> LinearRgba {
        let mut sum = Vec3::ZERO;
        self.scene.index.search(point, |lamp| {
            let to_lamp = (lamp.position() - point).normalize_or_zero();
            let share = lamp.falloff(point) * normal.map_or(1.0, |it| it.dot(to_lamp.into()));
            let lux = lamp.candela() * self.scene.gains.get(lamp.channel) * share;
            if lux.max_element() > 0.0 {
                let light = self.scene.light(&lamp);
                sum += lux * self.scene.blockers.transmittance(&light, point, normal.is_some());
            }
        });
        LinearRgba::from_vec3(if point.is_finite() { sum } else { Vec3::ZERO })
    }
}
