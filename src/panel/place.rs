//! The section for the site.

use bevy_egui::egui;

use super::{
    PanelSections, slider,
    time::time_field,
    typed,
    widgets::{degrees, edit},
};
use crate::clock::{Site, StagedSky};

impl PanelSections<'_, '_> {
    /// Latitude, longitude and time zone, or the hours of a staged sky.
    pub fn place(&mut self, ui: &mut egui::Ui) {
        edit(ui, &mut self.site, Site::validate, controls);
        let sun = self.daylight.sun();
        let [up, round] = [sun.elevation, sun.azimuth].map(f32::to_degrees);
        ui.weak(format!("sun: elevation {up:.1}°, bearing {round:.0}°"));
    }
}

fn controls(ui: &mut egui::Ui, site: &mut Site) {
    let mut staged = site.staged.is_some();
    if ui.checkbox(&mut staged, "staged sky").on_hover_text("The same day on every date").changed()
    {
        site.staged = staged.then(StagedSky::default);
    }
    if let Some(sky) = &mut site.staged {
        for (hour, label) in [(&mut sky.sunrise, "sunrise"), (&mut sky.sunset, "sunset")] {
            ui.add(time_field(hour, label)).on_hover_text("At least half an hour from the other");
        }
        degrees(ui, &mut sky.noon_elevation, 10.0..=90.0, "noon", "The sun's greatest height");
        ui.add(slider(&mut sky.moon_phase, 0.0..=1.0, "moon"))
            .on_hover_text("0 is new, 0.5 is full");
    } else {
        let latitude = slider(&mut site.latitude, -90.0..=90.0, "latitude")
            .suffix("°")
            .read_by(typed::latitude);
        ui.add(latitude).on_hover_text("North of the equator");
        let longitude = slider(&mut site.longitude, -180.0..=180.0, "longitude")
            .suffix("°")
            .read_by(typed::longitude);
        if ui.add(longitude).on_hover_text("East of Greenwich. The time zone follows").changed() {
            site.utc_offset = Site::new(site.latitude, site.longitude).utc_offset;
        }
        let offset = slider(&mut site.utc_offset, -12.0..=14.0, "UTC offset")
            .step_by(0.25)
            .suffix(" h")
            .read_by(typed::utc_offset);
        ui.add(offset).on_hover_text("How far the wall clock is ahead of UTC");
    }
    degrees(ui, &mut site.north, -180.0..=180.0, "north", "How far north is turned from -Z");
}
