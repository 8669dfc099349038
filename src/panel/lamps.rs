//! The section for the lamps.

use bevy_egui::egui::{self, Color32};

use super::{
    PanelSections,
    widgets::{choice, edit},
};
use crate::{material::Shading, switch::LampOverride};

impl PanelSections<'_, '_> {
    /// The override, the shading, shadows, and the lamps' counts.
    pub fn lamps(&mut self, ui: &mut egui::Ui) {
        let switches =
            [("auto", LampOverride::Auto), ("on", LampOverride::On), ("off", LampOverride::Off)];
        let tip = "Lets each lamp follow its switch, or overrules them all";
        edit(
            ui,
            &mut self.overrule,
            |_| Ok(()),
            |ui, overrule| _ = choice(ui, overrule, &switches, tip),
        );
        if let Some(shading) = &mut self.shading {
            let modes = [
                ("physical", Shading::Physical),
                ("classic", Shading::Classic),
                ("heat map", Shading::HeatMap),
            ];
            let tip = "Classic is colour times a weight. The heat map shows lamps per pixel";
            edit(ui, shading, |_| Ok(()), |ui, shading| _ = choice(ui, shading, &modes, tip));
            if **shading == Shading::HeatMap {
                heat_legend(ui);
            }
        }
        let tip = "Whether walls stop lamp light";
        edit(
            ui,
            &mut self.shadows,
            |_| Ok(()),
            |ui, it| _ = ui.checkbox(&mut it.enabled, "lamp shadows").on_hover_text(tip),
        );

        let (lamps, megabytes) = (&self.lamps, |bytes: usize| bytes as f32 / 1e6);
        let tracing = if lamps.shadows_settled() { "" } else { ", tracing" };
        ui.weak(format!(
            "{} lamps, {} moving\n{:.1} MB, shadows {:.1} MB{tracing}",
            lamps.count(),
            lamps.moving(),
            megabytes(lamps.bytes()),
            megabytes(lamps.shadow_bytes()),
        ));
    }
}

fn heat_legend(ui: &mut egui::Ui) {
    ui.horizontal(|ui| {
        for (count, color) in [
            ("2", Color32::from_rgb(70, 120, 255)),
            ("4", Color32::GREEN),
            ("8", Color32::YELLOW),
            ("16", Color32::RED),
            ("32", Color32::WHITE),
        ] {
            ui.colored_label(color, count);
        }
        ui.weak("lamps a pixel");
    });
}
