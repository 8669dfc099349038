//! The egui panel: whole, or a section at a time in a window of your own.

mod clipping;
mod context;
mod day_plot;
mod entry;
mod field;
mod lamps;
mod lens;
mod place;
mod sky;
mod time;
pub mod typed;
mod view;
mod widgets;

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_egui::{EguiContexts, EguiGlobalSettings, EguiPrimaryContextPass, egui};

pub use entry::refuse;
pub use field::{Field, slider};
pub use typed::time_of_day;
pub use widgets::{choice, vector};

use crate::{
    camera::{Lens, Viewpoint},
    clock::{Adaptation, Daylight, Site, WorldClock},
    indirect::IndirectLight,
    material::Shading,
    problem::Problems,
    query::Lamps,
    shadow::LampShadows,
    sky::Look,
    switch::LampOverride,
};

/// Shows a window with every [section](PanelSections). Add it after `LamplighterPlugins`. It adds
/// `EguiPlugin`, unless you do.
///
/// Input is not absorbed. To keep your camera still under the panel, ask `EguiWantsInput`.
#[derive(Default)]
pub struct PanelPlugin;

impl Plugin for PanelPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<EguiGlobalSettings>().add_systems(EguiPrimaryContextPass, window);
    }

    fn finish(&self, app: &mut App) {
        context::finish(app);
    }
}

/// The panel's sections, each a method that draws into an `egui::Ui`. None can reach a bad state.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_egui::{EguiContexts, egui};
/// # use bevy_lamplighter::prelude::*;
/// fn debug_window(mut contexts: EguiContexts, mut sections: PanelSections) -> Result {
///     egui::Window::new("Debug").show(contexts.ctx_mut()?, |ui| sections.time(ui));
///     Ok(())
/// }
/// ```
#[derive(SystemParam)]
pub struct PanelSections<'w, 's> {
    commands: Commands<'w, 's>,
    cameras: Query<'w, 's, CameraParts, With<Camera3d>>,
    clipping: clipping::Clipping<'w, 's>,
    clock: ResMut<'w, WorldClock>,
    site: ResMut<'w, Site>,
    adaptation: ResMut<'w, Adaptation>,
    daylight: Res<'w, Daylight>,
    look: Option<ResMut<'w, Look>>,
    shading: Option<ResMut<'w, Shading>>,
    overrule: ResMut<'w, LampOverride>,
    shadows: ResMut<'w, LampShadows>,
    indirect: Option<ResMut<'w, IndirectLight>>,
    lamps: Lamps<'w, 's>,
    problems: Res<'w, Problems>,
    real_time: Res<'w, Time<Real>>,
    memory: Local<'s, Memory>,
}

type CameraParts = (
    Entity,
    &'static Camera,
    &'static Projection,
    Option<&'static mut Lens>,
    Option<&'static mut Viewpoint>,
);

/// What the sections keep from frame to frame.
#[derive(Default)]
struct Memory {
    dolly: bool,
    frame_seconds: f32,
    plot: day_plot::Curves,
}

impl PanelSections<'_, '_> {
    /// Every section under a heading that folds, and any problems.
    pub fn all(&mut self, ui: &mut egui::Ui) {
        let sections: [(&str, bool, fn(&mut Self, &mut egui::Ui)); 6] = [
            ("Lens", true, Self::lens),
            ("View", true, Self::view),
            ("Time", true, Self::time),
            ("Lamps", true, Self::lamps),
            ("Place", false, Self::place),
            ("Sky", false, Self::sky),
        ];
        for (title, open, section) in sections {
            egui::CollapsingHeader::new(title).default_open(open).show(ui, |ui| section(self, ui));
        }
        self.status(ui);
    }

    /// The frame time, and the bad values that the plugin has met.
    pub fn status(&mut self, ui: &mut egui::Ui) {
        let seconds = self.real_time.delta_secs();
        self.memory.frame_seconds =
            self.memory.frame_seconds.lerp(seconds, (seconds * 4.0).min(1.0));
        ui.weak(format!("{:.1} ms a frame", self.memory.frame_seconds * 1e3));
        for problem in self.problems.iter() {
            ui.colored_label(ui.visuals().warn_fg_color, problem.to_string());
        }
    }

    /// The camera that is tuned: of those with a lens, if any has, the one that draws first.
    fn camera(&self) -> Option<Entity> {
        let active = self.cameras.iter().filter(|(_, camera, ..)| camera.is_active);
        let first = active
            .min_by_key(|(entity, camera, _, lens, _)| (lens.is_none(), camera.order, *entity));
        first.map(|(entity, ..)| entity)
    }
}

fn window(mut contexts: EguiContexts, mut sections: PanelSections) {
    if let Ok(context) = contexts.ctx_mut() {
        let window = egui::Window::new("Lamplighter").default_size([290.0, 620.0]).vscroll(true);
        window.show(context, |ui| sections.all(ui));
    }
}
