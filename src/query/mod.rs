//! Asking about lamps from game code.

use bevy::{ecs::system::SystemParam, math::Vec3A, prelude::*};

use crate::{
    indirect::{Asked, Probes, sky_over},
    lamp::LampSet,
    packing::Texel,
    shadow::{Scene, Shadows},
    sky::SkyLight,
    switch::Wirings,
};

/// A query casts so many for each of the sky's 32 sectors.
const SKY_RAYS: u32 = 4;

/// Reads the state of the lamps and the daylight, as last drawn. It works without a renderer.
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
    probes: Option<Res<'w, Probes>>,
    asked: Option<Res<'w, Asked>>,
    sky: Option<Res<'w, SkyLight>>,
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

    /// The share of the sky's light that gets to level ground at a point: 1 in the open, and 0 in a cellar.
    /// A figure or a car is not in its own shade.
    ///
    /// Where no camera needs the same, the level is taken in only from the first call on, and until then
    /// all is open.
    pub fn sky_visibility(&self, point: Vec3) -> f32 {
        self.asked.iter().for_each(|it| it.note());
        if self.scene.blockers.hide_sky {
            sky_over(point.into(), &self.scene, SKY_RAYS)
        } else {
            1.0
        }
    }

    /// The real lux that sky, sun and moon put on level ground at a point, without any bounce.
    /// Otherwise like [`sky_visibility`](Self::sky_visibility).
    pub fn daylight_at(&self, point: Vec3) -> LinearRgba {
        let (Scene { blockers, world_cameras, .. }, share) =
            (&self.scene, self.sky_visibility(point));
        let lux = self.sky.as_ref().map(|sky| {
            let shows =
                || blockers.shows_sky(point.into(), sky.direction().into(), world_cameras.layers());
            sky.real_lux(share, !blockers.hide_sky || shows())
        });
        LinearRgba::from_vec3(lux.unwrap_or_default())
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

    /// The bytes that [`IndirectLight`](crate::indirect::IndirectLight) takes, on the CPU and the GPU together.
    pub fn indirect_bytes(&self) -> usize {
        self.probes.as_ref().map_or(0, |it| it.bytes())
    }

    /// Whether the sky's visibility and the bounce have caught up too.
    pub fn indirect_settled(&self) -> bool {
        self.scene.blockers.is_built() && self.probes.as_ref().is_none_or(|it| it.are_settled())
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
