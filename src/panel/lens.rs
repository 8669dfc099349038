//! The section for the lens.

use bevy::prelude::*;
use bevy_egui::egui;

use super::{
    PanelSections, slider, typed,
    widgets::{choice, degrees, edit},
};
use crate::camera::{Aspect, Lens, Optics};

impl PanelSections<'_, '_> {
    /// The projection, fovy, aspect, near and far of the camera's [`Lens`].
    pub fn lens(&mut self, ui: &mut egui::Ui) {
        let Some(Ok((entity, camera, projection, lens, viewpoint))) =
            self.camera().map(|camera| self.cameras.get_mut(camera))
        else {
            ui.weak("There is no 3D camera.");
            return;
        };
        let Some(mut lens) = lens else {
            if ui.button("Give the camera a Lens").clicked() {
                self.commands.entity(entity).insert(matching(projection));
            }
            return;
        };
        let fovy = lens.fovy;
        let window = camera.logical_viewport_size().map_or(1.0, |size| size.x / size.y);
        let dolly = viewpoint.is_some().then_some(&mut self.memory.dolly);
        edit(ui, &mut lens, Lens::validate, |ui, lens| controls(ui, lens, window, dolly));
        if let Some(mut viewpoint) = viewpoint.filter(|_| self.memory.dolly && lens.fovy != fovy) {
            // The planes go along, or the subject would back out through far.
            let moved = viewpoint.dolly(fovy, lens.fovy);
            let [before, after] = [*viewpoint, moved].map(|it| it.eye.distance(it.at));
            let near = lens.near * after / before;
            let followed = Lens { near, far: lens.far + after - before, ..*lens };
            if followed.validate().and(moved.transform()).is_ok() {
                (*viewpoint, *lens) = (moved, followed);
            }
        }
        if let Some(reason) = self.clipping.explain(entity, &lens) {
            ui.colored_label(ui.visuals().warn_fg_color, reason);
        }
    }
}

fn matching(projection: &Projection) -> Lens {
    match projection {
        Projection::Perspective(own) => Lens::perspective(own.fov, own.near, own.far),
        Projection::Orthographic(own) => Lens::orthographic(own.area.height(), own.near, own.far),
        Projection::Custom(_) => Lens::default(),
    }
}

fn controls(ui: &mut egui::Ui, lens: &mut Lens, window: f32, dolly: Option<&mut bool>) {
    let mut optics =
        vec![("perspective", Optics::Perspective), ("orthographic", Optics::Orthographic)];
    optics.extend((lens.optics == Optics::Canonical).then_some(("none", Optics::Canonical)));
    if choice(ui, &mut lens.optics, &optics, "Whether things shrink with distance")
        && lens.near <= 0.0
    {
        (lens.near, lens.far) = (0.1, lens.far.max(1.0));
    }
    match lens.optics {
        Optics::Perspective => {
            degrees(
                ui,
                &mut lens.fovy,
                1.0..=179.0,
                "fovy",
                "The field of view, from bottom to top",
            );
            if let Some(dolly) = dolly {
                let tip = "Moves the eye as fovy changes, so that the subject keeps its size";
                ui.checkbox(dolly, "dolly zoom").on_hover_text(tip);
            }
        }
        Optics::Orthographic => {
            let height = slider(&mut lens.height, 0.1..=10_000.0, "height").logarithmic(true);
            ui.add(height).on_hover_text("The height of the view, in metres");
        }
        Optics::Canonical => {}
    }

    let mut ratio = lens.aspect.fixed().unwrap_or(window);
    let aspect = slider(&mut ratio, 0.2..=5.0, "aspect").logarithmic(true).read_by(typed::ratio);
    if ui.add(aspect).on_hover_text("Width over height. Moving it fixes it").changed() {
        lens.aspect = match lens.aspect {
            Aspect::Letterbox(_) => Aspect::Letterbox(ratio),
            _ => Aspect::Stretch(ratio),
        };
    }
    let fits = [
        ("window", Aspect::Window),
        ("stretch", Aspect::Stretch(ratio)),
        ("letterbox", Aspect::Letterbox(ratio)),
    ];
    choice(
        ui,
        &mut lens.aspect,
        &fits,
        "Follow the window, or fix the aspect and fit it one of two ways",
    );

    if lens.optics != Optics::Canonical {
        let least = if lens.optics == Optics::Perspective { 0.01 } else { -1000.0 };
        for (value, most, label, tip) in [
            (&mut lens.near, 10_000.0, "near", "Nothing nearer is drawn"),
            (&mut lens.far, 100_000.0, "far", "Nothing farther is drawn"),
        ] {
            let depth = slider(value, least..=most, label).logarithmic(true);
            ui.add(depth.smallest_positive(0.01)).on_hover_text(tip);
        }
    }
}
