//! The section for the look of the sky.

use bevy_egui::egui;

use super::{
    PanelSections, slider,
    widgets::{choice, edit},
};
use crate::{clock::Adaptation, indirect::IndirectLight, sky::Look};

impl PanelSections<'_, '_> {
    /// The [`Look`], how dark the night may get, and the [`IndirectLight`].
    pub fn sky(&mut self, ui: &mut egui::Ui) {
        if let Some(look) = &mut self.look {
            edit(ui, look, Look::validate, controls);
        }
        edit(ui, &mut self.adaptation, Adaptation::validate, |ui, adaptation| {
            if let Adaptation::Auto { night_floor } = adaptation {
                let floor = slider(night_floor, 0.0..=1.0, "night floor").logarithmic(true);
                let tip = "The least ambient light, as a share of noon's";
                ui.add(floor.smallest_positive(0.005)).on_hover_text(tip);
            }
        });
        if let Some(indirect) = &mut self.indirect {
            edit(ui, indirect, |_| Ok(()), indirect_controls);
        }
    }
}

fn indirect_controls(ui: &mut egui::Ui, it: &mut IndirectLight) {
    ui.checkbox(&mut it.sky_visibility, "sky visibility")
        .on_hover_text("Whether roofs and walls hide the sky");
    ui.checkbox(&mut it.bounce, "bounce").on_hover_text("Whether surfaces throw light back");
}

fn controls(ui: &mut egui::Ui, look: &mut Look) {
    choice(ui, look, &Look::PRESETS, "A ready-made look");
    for (value, most, label, tip) in [
        (&mut look.haze, 1.0, "haze", "Dust and mist, which also give lamps their halos and beams"),
        (&mut look.cloud_cover, 1.0, "clouds", "How much of the sky is cloud"),
        (&mut look.disc_scale, 40.0, "sun size", "How much larger than life the sun and moon are"),
        (&mut look.stars, 10.0, "stars", "The stars' brightness"),
    ] {
        ui.add(slider(value, 0.0..=most, label)).on_hover_text(tip);
    }
}
