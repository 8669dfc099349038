//! The controls that the sections are made of.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use bevy_egui::egui::{self, emath::Numeric};

/// A slider in the panel's style. It takes typed values, refuses NaN, and leaves a value that is
/// out of its range alone until it is used.
pub fn slider<'a, T: Numeric>(
    value: &'a mut T,
    range: RangeInclusive<T>,
    label: &str,
) -> egui::Slider<'a> {
    let range = range.start().to_f64()..=range.end().to_f64();
    let slider = egui::Slider::from_get_set(range, move |new| {
        if let Some(new) = new.filter(|new| new.is_finite()) {
            *value = T::from_f64(new);
        }
        value.to_f64()
    });
    let slider = if T::INTEGRAL { slider.integer() } else { slider };
    slider.text(label).clamping(egui::SliderClamping::Edits).update_while_editing(false)
}

/// A row of buttons, of which one is chosen. Returns whether the choice has changed.
pub fn choice<T: PartialEq + Copy>(
    ui: &mut egui::Ui,
    value: &mut T,
    options: &[(&str, T)],
    tip: &str,
) -> bool {
    let before = *value;
    ui.horizontal_wrapped(|ui| {
        for &(name, option) in options {
            ui.selectable_value(value, option, name).on_hover_text(tip);
        }
    });
    *value != before
}

/// Three numbers to drag or type, by `speed` for each point dragged.
pub fn vector(ui: &mut egui::Ui, value: &mut Vec3, speed: f32, label: &str, tip: &str) {
    ui.horizontal(|ui| {
        for axis in 0..3 {
            let mut part = value[axis];
            let field = egui::DragValue::new(&mut part)
                .speed(speed)
                .max_decimals(3)
                .update_while_editing(false);
            if ui.add_sized([58.0, 18.0], field).on_hover_text(tip).changed() && part.is_finite() {
                value[axis] = part;
            }
        }
        ui.label(label).on_hover_text(tip);
    });
}

/// A slider that shows radians as degrees, and writes them only when it is used.
pub(super) fn degrees(
    ui: &mut egui::Ui,
    radians: &mut f32,
    range: RangeInclusive<f32>,
    label: &str,
    tip: &str,
) {
    let mut shown = radians.to_degrees();
    if ui.add(slider(&mut shown, range, label).suffix("°")).on_hover_text(tip).changed() {
        *radians = shown.to_radians();
    }
}

/// Lets `edit` change a copy, and takes that over if it differs and `is_good`.
pub(super) fn edit<T: Copy + PartialEq>(
    value: &mut impl std::ops::DerefMut<Target = T>,
    is_good: impl Fn(&T) -> bool,
    edit: impl FnOnce(&mut T),
) {
    let mut copy = **value;
    edit(&mut copy);
    if copy != **value && is_good(&copy) {
        **value = copy;
    }
}
