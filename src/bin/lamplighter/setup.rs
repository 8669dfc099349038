//! Everything that can be tuned, in one value: from the options into the world, and back to be saved.

use bevy::prelude::*;
use bevy_lamplighter::prelude::*;

use crate::{
    scene::{
        Choice, Scene,
        workbench::{Texture, Workbench},
    },
    stage::{MainCamera, Resolution, ShowObserver},
};

#[derive(Clone)]
pub struct Setup {
    pub scene: Scene,
    pub clock: WorldClock,
    pub site: Site,
    pub look: Look,
    pub adaptation: Adaptation,
    pub switch: LampOverride,
    pub shading: Shading,
    pub lamp_shadows: bool,
    pub sky_visibility: bool,
    pub bounce: bool,
    pub lens: Lens,
    pub viewpoint: Viewpoint,
    pub observer: bool,
    pub workbench: Workbench,
    pub texture: Texture,
    /// These two suit a machine, not a scene, so they are not saved. `None` leaves them as they are.
    pub quality: Option<Quality>,
    pub resolution: Option<f32>,
}

impl Setup {
    /// How a scene first appears.
    pub fn of(scene: Scene) -> Self {
        let mut clock = WorldClock::default();
        let (lens, viewpoint) = scene.camera();
        clock
            .set_day_length(240.0)
            .and(clock.set_hour(scene.choice.hour()))
            .expect("both are in range");
        clock.set_paused(scene.choice == Choice::Workbench);
        let is_disc = scene.choice == Choice::Disc;
        Self {
            scene,
            clock,
            site: if is_disc { crate::scene::disc::site() } else { default() },
            look: default(),
            adaptation: default(),
            switch: default(),
            shading: if is_disc { Shading::Classic } else { Shading::Physical },
            lamp_shadows: true,
            sky_visibility: true,
            bounce: true,
            lens,
            viewpoint,
            observer: false,
            workbench: default(),
            texture: default(),
            quality: None,
            resolution: None,
        }
    }

    pub fn install(self, world: &mut World) {
        let camera = MainCamera::find(world);
        world.entity_mut(camera).insert((self.lens, self.viewpoint));
        world.resource_mut::<Scene>().set_if_neq(self.scene);
        world.resource_mut::<LampShadows>().enabled = self.lamp_shadows;
        let mut indirect = world.resource_mut::<IndirectLight>();
        (indirect.sky_visibility, indirect.bounce) = (self.sky_visibility, self.bounce);
        world.insert_resource(self.clock);
        world.insert_resource(self.site);
        world.insert_resource(self.look);
        world.insert_resource(self.adaptation);
        world.insert_resource(self.switch);
        world.insert_resource(self.shading);
        world.insert_resource(self.workbench);
        world.insert_resource(self.texture);
        world.insert_resource(ShowObserver(self.observer));
        self.quality.into_iter().for_each(|quality| world.insert_resource(quality));
        self.resolution.into_iter().for_each(|share| world.insert_resource(Resolution(share)));
    }

    pub fn gather(world: &mut World) -> Self {
        let camera = MainCamera::find(world);
        Self {
            scene: world.resource::<Scene>().clone(),
            clock: world.resource::<WorldClock>().clone(),
            site: *world.resource(),
            look: *world.resource(),
            adaptation: *world.resource(),
            switch: *world.resource(),
            shading: *world.resource(),
            lamp_shadows: world.resource::<LampShadows>().enabled,
            sky_visibility: world.resource::<IndirectLight>().sky_visibility,
            bounce: world.resource::<IndirectLight>().bounce,
            lens: world.get(camera).copied().unwrap_or_default(),
            viewpoint: world.get(camera).copied().unwrap_or_default(),
            observer: world.resource::<ShowObserver>().0,
            workbench: *world.resource(),
            texture: world.resource::<Texture>().clone(),
            quality: None,
            resolution: None,
        }
    }
}
