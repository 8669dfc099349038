//! The top of the panel: which scene, and its few settings.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_egui::egui;
use bevy_lamplighter::panel::slider;

use super::Initial;
use crate::{
    notice::Notice,
    scene::{Choice, Scene, Unfinished, city},
    setup::Setup,
};

#[derive(SystemParam)]
pub struct SceneSection<'w, 's> {
    commands: Commands<'w, 's>,
    scene: ResMut<'w, Scene>,
    unfinished: Query<'w, 's, (), With<Unfinished>>,
    /// The settings while a slider is held. The scene is built again when it is let go.
    draft: Local<'s, Option<Scene>>,
}

/// Opens a scene as it first appears, keeping the sky and the user's texture.
pub fn switch_to(world: &mut World, choice: Choice) {
    let Setup { scene, look, adaptation, texture, observer, .. } = Setup::gather(world);
    Setup { look, adaptation, texture, observer, ..Setup::of(Scene { choice, ..scene }) }
        .install(world);
    world.remove_resource::<Notice>();
}

/// Back to how the app was started or, in another scene, to that scene's defaults.
fn reset(world: &mut World) {
    let (initial, choice) =
        (world.resource::<Initial>().0.clone(), world.resource::<Scene>().choice.clone());
    let setup = if initial.scene.choice == choice {
        initial
    } else {
        Setup::of(Scene { choice, ..default() })
    };
    setup.install(world);
    world.remove_resource::<Notice>();
}

impl SceneSection<'_, '_> {
    pub fn show(&mut self, ui: &mut egui::Ui) {
        ui.horizontal(|ui| {
            for choice in Choice::BUILT_IN {
                if ui.selectable_label(self.scene.choice == choice, choice.to_string()).clicked() {
                    self.commands.queue(|world: &mut World| switch_to(world, choice));
                }
            }
            if ui.button("reset").on_hover_text("Puts every setting back").clicked() {
                self.commands.queue(reset);
            }
            if !self.unfinished.is_empty() {
                ui.spinner();
            }
        });

        let mut draft = self.draft.take().unwrap_or_else(|| self.scene.clone());
        if draft.choice == Choice::City {
            let lamps = slider(&mut draft.lamps, 100..=1_000_000, "lamps").logarithmic(true);
            if ui.add(lamps).on_hover_text("The city's fixed lamps").changed() {
                draft.cars = city::usual_cars(draft.lamps);
            }
            let cars = slider(&mut draft.cars, 0..=city::MOST_CARS, "cars").logarithmic(true);
            ui.add(cars).on_hover_text("Each has two headlights and a tail light");
        }
        if matches!(draft.choice, Choice::City | Choice::Town) {
            ui.add(slider(&mut draft.seed, 0..=100, "seed")).on_hover_text("Picks another one");
        }
        if draft.choice == Choice::Disc {
            let reach = slider(&mut draft.reach, 0.01..=2.0, "reach").logarithmic(true);
            ui.add(reach).on_hover_text("How far the lamps reach, as a share of the disc's radius");
        }
        if draft != *self.scene {
            match ui.input(|input| input.pointer.any_down()) {
                true => *self.draft = Some(draft),
                false => *self.scene = draft,
            }
        }
    }
}
