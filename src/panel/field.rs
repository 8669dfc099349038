//! The panel's one kind of field: a number to slide, drag or type.

use std::ops::RangeInclusive;

use bevy_egui::egui::{self, Id, emath::Numeric};

use super::{
    entry::{entry, note_use, refuse, row},
    typed::{self, Parsed},
};

/// A number with a slider. The slider's range does not limit what can be typed: check the value
/// when the response has changed, and [`refuse`] it, or give it [`limits`](Field::limits).
pub fn slider<'a, T: Numeric>(
    value: &'a mut T,
    range: RangeInclusive<T>,
    label: &str,
) -> Field<'a, T> {
    let range = Some(range.start().to_f64()..=range.end().to_f64());
    Field { range, ..Field::dragged(value, 0.0, label) }
}

/// A widget that [`slider`] makes. Enter or leaving applies what was typed, and Escape drops it.
#[must_use = "add it to a `Ui`"]
pub struct Field<'a, T> {
    value: &'a mut T,
    label: String,
    /// The slider's, if it has one.
    range: Option<RangeInclusive<f64>>,
    limits: RangeInclusive<f64>,
    is_logarithmic: bool,
    smallest_positive: f64,
    step: f64,
    /// For each point that the number is dragged.
    speed: f64,
    unit: &'a str,
    show: fn(f64) -> String,
    read: fn(&str) -> Parsed<f64>,
}

impl<'a, T: Numeric> Field<'a, T> {
    /// With no slider.
    pub(super) fn dragged(value: &'a mut T, speed: f64, label: &str) -> Self {
        Self {
            value,
            label: label.into(),
            range: None,
            limits: T::MIN.to_f64()..=T::MAX.to_f64(),
            is_logarithmic: false,
            smallest_positive: if T::INTEGRAL { 1.0 } else { 1e-6 },
            step: if T::INTEGRAL { 1.0 } else { 0.0 },
            speed,
            unit: "",
            show: if T::INTEGRAL { |it| it.to_string() } else { five_digits },
            read: if T::INTEGRAL {
                |text| typed::count(text).map(|it| it as f64)
            } else {
                typed::number
            },
        }
    }

    /// Spreads the slider's range by ratios.
    pub fn logarithmic(self, is_logarithmic: bool) -> Self {
        Self { is_logarithmic, ..self }
    }

    /// Where a logarithmic slider steps to zero.
    pub fn smallest_positive(self, smallest_positive: f64) -> Self {
        Self { smallest_positive, ..self }
    }

    /// Has the slider stop only at multiples of this.
    pub fn step_by(self, step: f64) -> Self {
        Self { step, ..self }
    }

    /// The unit, which may be typed too.
    pub fn suffix(self, unit: &'a str) -> Self {
        Self { unit, ..self }
    }

    /// Refuses a value outside these.
    pub fn limits(self, limits: RangeInclusive<T>) -> Self {
        Self { limits: limits.start().to_f64()..=limits.end().to_f64(), ..self }
    }

    pub(super) fn read_by(self, read: fn(&str) -> Parsed<f64>) -> Self {
        Self { read, ..self }
    }

    pub(super) fn shown_by(self, show: fn(f64) -> String) -> Self {
        Self { show, ..self }
    }

    /// Its slider and its box, in a row that is there already.
    pub(super) fn parts(&mut self, ui: &mut egui::Ui, row: Id) -> egui::Response {
        let old = self.value.to_f64();
        let mut slid = old;
        let slider = self.range.clone().map(|range| {
            let slider = egui::Slider::new(&mut slid, range).clamping(egui::SliderClamping::Edits);
            let slider = slider.logarithmic(self.is_logarithmic).step_by(self.step);
            // It senses only drags, and so would miss a tap that is over within one frame.
            ui.add(slider.smallest_positive(self.smallest_positive).show_value(false))
                .interact(egui::Sense::click())
        });
        let (mut response, text) = entry(ui, &(self.show)(slid), self.unit);
        // The sum is kept, since a slow drag would otherwise be rounded away.
        let dragged = (response.dragged() && self.speed > 0.0).then(|| {
            let step = f64::from(response.drag_delta().x - response.drag_delta().y) * self.speed;
            ui.data_mut(|data| {
                let sum = data.get_temp_mut_or(response.id, old);
                *sum = if response.drag_started() { old } else { *sum } + step;
                *sum
            })
        });
        let unit = self.unit.trim();
        let new = match text {
            Some(text) => (self.read)(text.trim().strip_suffix(unit).unwrap_or(&text)),
            None => Ok(dragged.unwrap_or(slid)),
        };
        let new = new.and_then(|new| {
            let [least, most] = [*self.limits.start(), *self.limits.end()];
            let reason = || {
                format!(
                    "expected from {} to {}{}",
                    (self.show)(least),
                    (self.show)(most),
                    self.unit
                )
            };
            let is_allowed = self.limits.contains(&new) || new.total_cmp(&old).is_eq();
            is_allowed.then_some(new).ok_or_else(reason)
        });
        match new.map(T::from_f64) {
            Ok(new) if new.to_f64().total_cmp(&old).is_eq() => {}
            Ok(new) => {
                note_use(ui, row);
                *self.value = new;
                response.mark_changed();
            }
            Err(reason) => {
                note_use(ui, row);
                refuse(ui, reason);
            }
        }
        slider.map_or(response.clone(), |slider| slider | response)
    }
}

impl<T: Numeric> egui::Widget for Field<'_, T> {
    fn ui(mut self, ui: &mut egui::Ui) -> egui::Response {
        row(ui, |ui, row| self.parts(ui, row) | ui.label(&self.label))
    }
}

fn five_digits(value: f64) -> String {
    let rounded: f32 = format!("{value:.4e}").parse().unwrap_or_default();
    if rounded.abs() < 1e-4 && rounded != 0.0 || rounded.abs() >= 1e7 {
        format!("{rounded:e}")
    } else {
        rounded.to_string()
    }
}
