//! The section for the clock.

use bevy_egui::egui;
use jiff::{SignedDuration, civil::Date};

use super::{Field, PanelSections, entry::row, refuse, slider, typed};
use crate::{
    clock::{Pace, hour_text},
    problem::InvalidValue,
};

/// The slider stops short of 24:00, which is the next day's 00:00.
pub(super) const LAST_HOUR: f32 = 24.0 - 1.0 / 60.0;

impl PanelSections<'_, '_> {
    /// The time of day, a plot of the sun and moon, pause, speed and the date.
    pub fn time(&mut self, ui: &mut egui::Ui) {
        let clock = &mut self.clock;
        let check =
            |ui: &egui::Ui, set: Result<(), InvalidValue>| set.unwrap_or_else(|it| refuse(ui, it));
        let mut hour = clock.hour();
        if ui
            .add(time_field(&mut hour, "time"))
            .on_hover_text("The time of day at the site")
            .changed()
        {
            check(ui, clock.set_hour(hour));
        }
        if let Some(hour) = self.memory.plot.show(ui, clock, &self.site) {
            check(ui, clock.set_hour(hour));
        }

        let (mut paused, mut speed) = (clock.is_paused(), clock.speed());
        let factor =
            slider(&mut speed, -100.0..=100.0, "speed").logarithmic(true).smallest_positive(0.01);
        if ui.add(factor.suffix("×")).on_hover_text("Below zero, time runs backwards").changed() {
            check(ui, clock.set_speed(speed));
        }
        if let Pace::DayLength(mut seconds) = clock.pace() {
            let length = slider(&mut seconds, 5.0..=86_400.0, "day").logarithmic(true).suffix(" s");
            if ui.add(length).on_hover_text("How long 24 hours take at speed 1").changed() {
                check(ui, clock.set_day_length(seconds));
            }
        }
        row(ui, |ui, row| {
            if ui.checkbox(&mut paused, "pause").on_hover_text("Holds the day still").changed() {
                clock.set_paused(paused);
            }
            let mut day = day_number(clock.date_time().date());
            let mut date = Field::dragged(&mut day, 0.5, "date")
                .shown_by(|day| date_of(day as i32).to_string())
                .read_by(|text| typed::date(text).map(|date| day_number(date).into()));
            if date.parts(ui, row).on_hover_text("The date. Drag it, or type YYYY-MM-DD").changed()
            {
                check(ui, clock.set_date(date_of(day)));
            }
        });
    }
}

fn day_number(date: Date) -> i32 {
    (date - Date::ZERO).get_days()
}

fn date_of(day_number: i32) -> Date {
    Date::ZERO.saturating_add(SignedDuration::from_hours(24 * i64::from(day_number)))
}

pub(super) fn time_field<'a>(hour: &'a mut f32, label: &str) -> Field<'a, f32> {
    slider(hour, 0.0..=LAST_HOUR, label).read_by(typed::hour).shown_by(|it| hour_text(it as f32))
}
