//! The top of the panel: which scene, and its few settings.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_egui::egui;
use bevy_lamplighter::{panel::slider, prelude::*};

use crate::{
    notice::Notice,
    scene::{Choice, Scene, Unfinished, city},
    setup::Setup,
    stage::MainCamera,
};

#[derive(SystemParam)]
pub struct SceneSection<'w, 's> {
    commands: Commands<'w, 's>,
    scene: ResMut<'w, Scene>,
    camera: Single<'w, 's, (&'static mut Lens, &'static mut Viewpoint), With<MainCamera>>,
    unfinished: Query<'w, 's, (), With<Unfinished>>,
    /// The settings while a slider is held. The scene is built again when it is let go.
    draft: Local<'s, Option<Scene>>,
}

/// The user's value if they have changed it from the old scene's, and otherwise the new scene's.
fn own_or<T: PartialEq>(own: T, usual: T, fresh: T) -> T {
    if own == usual { fresh } else { own }
}

/// Opens another scene, with its camera. What the user has set stays.
pub fn switch_to(world: &mut World, choice: Choice) {
    let own = Setup::gather(world);
    if own.scene.choice != choice {
        let usual = Setup::of(own.scene.clone());
        let fresh = Setup::of(Scene { choice, ..own.scene.clone() });
        let state = |it: &WorldClock| (it.date_time(), it.is_paused(), it.speed(), it.pace());
        let mut lens = fresh.lens;
        // The workbench's presets set its lens, and would not suit a town.
        if own.scene.choice != Choice::Workbench {
            lens.fovy = own_or(own.lens.fovy, usual.lens.fovy, lens.fovy);
            lens.aspect = own_or(own.lens.aspect, usual.lens.aspect, lens.aspect);
        }
        let setup = Setup {
            clock: if state(&own.clock) == state(&usual.clock) {
                fresh.clock
            } else {
                own.clock.clone()
            },
            site: own_or(own.site, usual.site, fresh.site),
            shading: own_or(own.shading, usual.shading, fresh.shading),
            scene: fresh.scene,
            viewpoint: fresh.viewpoint,
            lens,
            ..own
        };
        setup.install(world);
    }
    world.remove_resource::<Notice>();
}

/// Back to the scene's defaults.
fn reset(world: &mut World) {
    let choice = world.resource::<Scene>().choice.clone();
    Setup::of(Scene { choice, ..default() }).install(world);
    world.remove_resource::<Notice>();
}

impl SceneSection<'_, '_> {
    /// Returns the id of its first control.
    pub fn show(&mut self, ui: &mut egui::Ui) -> egui::Id {
        let buttons = ui.horizontal(|ui| {
            let first = ui.next_auto_id();
            for choice in Choice::BUILT_IN {
                if ui.selectable_label(self.scene.choice == choice, choice.to_string()).clicked() {
                    self.commands.queue(|world: &mut World| switch_to(world, choice));
                }
            }
            if ui
                .button("reset")
                .on_hover_text("Puts every setting back to the scene's default")
                .clicked()
            {
                self.commands.queue(reset);
            }
            if !self.unfinished.is_empty() {
                ui.spinner();
            }
            first
        });

        let mut draft = self.draft.take().unwrap_or_else(|| self.scene.clone());
        if draft.choice == Choice::City {
            let usual_cars = city::usual_cars(draft.lamps);
            let lamps = slider(&mut draft.lamps, 100..=1_000_000, "lamps").logarithmic(true);
            if ui
                .add(lamps.limits(1..=city::MOST_LAMPS))
                .on_hover_text("The city's fixed lamps")
                .changed()
            {
                draft.cars = own_or(draft.cars, usual_cars, city::usual_cars(draft.lamps));
            }
            let cars = slider(&mut draft.cars, 0..=city::MOST_CARS, "cars").logarithmic(true);
            ui.add(cars.limits(0..=city::MOST_CARS))
                .on_hover_text("Each has two headlights and a tail light");
        }
        if matches!(draft.choice, Choice::City | Choice::Town) {
            ui.add(slider(&mut draft.seed, 0..=100, "seed").limits(0..=u32::MAX.into()))
                .on_hover_text("Picks another one");
        }
        if draft.choice == Choice::Disc {
            let reach = slider(&mut draft.reach, Scene::REACHES, "reach").logarithmic(true);
            ui.add(reach.limits(Scene::REACHES))
                .on_hover_text("How far the lamps reach, as a share of the disc's radius");
        }
        if draft != *self.scene {
            match ui.input(|input| input.pointer.any_down()) {
                true => *self.draft = Some(draft),
                false => {
                    // A city of another size stays in frame.
                    let [old, new] = [&*self.scene, &draft].map(|it| it.camera().1.eye.length());
                    if old != new {
                        let viewpoint = &mut self.camera.1;
                        (viewpoint.eye, viewpoint.at) =
                            (viewpoint.eye * new / old, viewpoint.at * new / old);
                    }
                    *self.scene = draft;
                }
            }
        }
        buttons.inner
    }

    pub fn frame_button(&mut self, ui: &mut egui::Ui) {
        if ui.button("frame").on_hover_text("Brings the whole scene into view (F)").clicked() {
            self.frame();
        }
    }

    /// Goes back to the scene's first viewpoint, with near and far at least as wide apart as they were.
    pub fn frame(&mut self) {
        let ((usual, home), (lens, viewpoint)) = (self.scene.camera(), &mut *self.camera);
        (lens.near, lens.far) = (lens.near.min(usual.near), lens.far.max(usual.far));
        (lens.height, **viewpoint) = (usual.height, home);
    }
}
