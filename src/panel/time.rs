//! The section for the clock.

use bevy_egui::egui;
use jiff::civil::Date;

use super::{PanelSections, time_of_day, widgets::slider};
use crate::clock::Pace;

/// The slider stops short of 24:00, which is the next day's 00:00.
pub(super) const LAST_HOUR: f32 = 24.0 - 1.0 / 60.0;

impl PanelSections<'_, '_> {
    /// The time of day, a plot of the sun and moon, pause, speed and the date.
    pub fn time(&mut self, ui: &mut egui::Ui) {
        // The controls stay within what the clock accepts, so its refusals are of no interest.
        let clock = &mut self.clock;
        let mut hour = clock.hour();
        let time = slider(&mut hour, 0.0..=LAST_HOUR, "time")
            .custom_formatter(show_hour)
            .custom_parser(read_hour);
        if ui.add(time).on_hover_text("The time of day at the site").changed() {
            clock.set_hour(hour).ok();
        }
        if let Some(hour) = self.memory.plot.show(ui, clock, &self.site) {
            clock.set_hour(hour).ok();
        }

        let (mut paused, mut speed) = (clock.is_paused(), clock.speed());
        let factor =
            slider(&mut speed, -100.0..=100.0, "speed").logarithmic(true).smallest_positive(0.01);
        if ui.add(factor.suffix("×")).on_hover_text("Below zero, time runs backwards").changed() {
            clock.set_speed(speed).ok();
        }
        if let Pace::DayLength(mut seconds) = clock.pace() {
            let length =
                slider(&mut seconds, 5.0..=86_400.0, "day").logarithmic(true).max_decimals(0);
            if ui
                .add(length.suffix(" s"))
                .on_hover_text("How long 24 hours take at speed 1")
                .changed()
            {
                clock.set_day_length(seconds).ok();
            }
        }
        ui.horizontal(|ui| {
            if ui.checkbox(&mut paused, "pause").on_hover_text("Holds the day still").changed() {
                clock.set_paused(paused);
            }
            if let Some(date) = date_fields(ui, clock.date_time().date()) {
                clock.set_date(date).ok();
            }
        });
    }
}

/// The new date, if one was chosen. A day that the month lacks becomes its last.
fn date_fields(ui: &mut egui::Ui, date: Date) -> Option<Date> {
    let mut parts = [date.year(), date.month().into(), date.day().into()];
    for (part, (last, name)) in parts.iter_mut().zip([(2999, "Year"), (12, "Month"), (31, "Day")]) {
        let field =
            egui::DragValue::new(part).range(1..=last).speed(0.1).update_while_editing(false);
        ui.add(field).on_hover_text(name);
    }
    let month = Date::new(parts[0], parts[1] as i8, 1).ok()?;
    let day = (parts[2] as i8).min(month.days_in_month());
    Date::new(month.year(), month.month(), day).ok().filter(|new| *new != date)
}

pub(super) fn show_hour(hour: f64, _: std::ops::RangeInclusive<usize>) -> String {
    let minutes = (hour * 60.0 + 1e-3) as u32;
    format!("{:02}:{:02}", minutes / 60, minutes % 60)
}

pub(super) fn read_hour(text: &str) -> Option<f64> {
    time_of_day(text).map(|time| time.as_secs_f64() / 3600.0)
}
