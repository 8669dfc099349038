//! The plot of the sun's and the moon's elevation over the day.

use std::f32::consts::FRAC_PI_2;

use bevy_egui::egui::{self, Color32, Stroke, pos2};
use jiff::civil::Date;

use super::time::LAST_HOUR;
use crate::clock::{Daylight, Phase, Site, WorldClock};

const SAMPLES: usize = 144;
const SUN: Color32 = Color32::from_rgb(255, 200, 90);
const MOON: Color32 = Color32::from_rgb(170, 190, 230);
const DAY: Color32 = Color32::from_rgb(48, 78, 116);
const TWILIGHT: Color32 = Color32::from_rgb(78, 52, 60);
const NIGHT: Color32 = Color32::from_rgb(8, 10, 20);

#[derive(Default)]
pub(super) struct Curves {
    made_for: Option<(Date, Site)>,
    samples: Vec<Daylight>,
}

impl Curves {
    /// Draws the plot, and returns the hour under the pointer while it is pressed.
    pub fn show(&mut self, ui: &mut egui::Ui, clock: &WorldClock, site: &Site) -> Option<f32> {
        site.validate().ok()?;
        if self.made_for.replace((clock.date_time().date(), *site)) != self.made_for {
            let at = |sample| {
                let mut clock = clock.clone();
                clock.set_hour(24.0 * sample as f32 / SAMPLES as f32).ok();
                Daylight::at(&clock, site)
            };
            self.samples = (0..=SAMPLES).map(at).collect();
        }

        let size = egui::vec2(ui.available_width().min(260.0), 60.0);
        let (response, painter) = ui.allocate_painter(size, egui::Sense::click_and_drag());
        let rect = response.rect;
        let x = |sample: f32| rect.left() + rect.width() * sample / SAMPLES as f32;
        let y = |elevation: f32| rect.center().y - rect.height() / 2.0 * elevation / FRAC_PI_2;
        let mut start = 0.0;
        for run in self.samples.chunk_by(|a, b| a.phase() == b.phase()) {
            let end = start + run.len() as f32;
            let color = match run[0].phase() {
                Phase::Day => DAY,
                Phase::Night => NIGHT,
                Phase::MorningTwilight | Phase::EveningTwilight => TWILIGHT,
            };
            let hours = egui::Rect::from_x_y_ranges(x(start - 0.5)..=x(end - 0.5), rect.y_range());
            painter.rect_filled(hours, 0.0, color);
            start = end;
        }
        painter.hline(rect.x_range(), y(0.0), Stroke::new(1.0, ui.visuals().weak_text_color()));
        for (body, color) in [(Daylight::moon as fn(&_) -> _, MOON), (Daylight::sun, SUN)] {
            let points = self.samples.iter().enumerate();
            let points =
                points.map(|(index, sample)| pos2(x(index as f32), y(body(sample).elevation)));
            painter.line(points.collect(), Stroke::new(1.5, color));
        }
        let now = x(clock.hour() / 24.0 * SAMPLES as f32);
        painter.vline(now, rect.y_range(), Stroke::new(1.5, ui.visuals().strong_text_color()));

        let tip = "The sun (gold) and the moon (blue) through night, twilight and day. Drag to set the time";
        let pointer = response.on_hover_text(tip).interact_pointer_pos()?;
        Some((24.0 * (pointer.x - rect.left()) / rect.width()).clamp(0.0, LAST_HOUR))
    }
}
