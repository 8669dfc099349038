//! The section for the camera's place.

use bevy_egui::egui;

use super::{
    PanelSections,
    widgets::{edit, vector},
};

impl PanelSections<'_, '_> {
    /// Eye, at and up of the camera's [`Viewpoint`](crate::camera::Viewpoint).
    pub fn view(&mut self, ui: &mut egui::Ui) {
        let camera = self.camera().and_then(|camera| self.cameras.get_mut(camera).ok());
        let Some((.., Some(mut viewpoint))) = camera else {
            ui.weak("The camera has no Viewpoint.");
            return;
        };
        let speed = viewpoint.eye.distance(viewpoint.at) / 300.0;
        edit(
            ui,
            &mut viewpoint,
            |view| view.transform().map(drop),
            |ui, view| {
                vector(ui, &mut view.eye, speed, "eye", "Where the camera is");
                vector(ui, &mut view.at, speed, "at", "The point that it looks at");
                vector(ui, &mut view.up, 0.01, "up", "The direction that appears upright");
            },
        );
    }
}
