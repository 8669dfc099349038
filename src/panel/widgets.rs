//! The controls that the sections are made of.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use bevy_egui::egui;

use super::{
    entry::{note_use, refuse, row},
    field::{Field, slider},
};
use crate::problem::InvalidValue;

/// A row of buttons, of which one is chosen. Returns whether the choice has changed.
pub fn choice<T: PartialEq + Copy>(
    ui: &mut egui::Ui,
    value: &mut T,
    options: &[(&str, T)],
    tip: &str,
) -> bool {
    let before = *value;
    row(ui, |ui, row| {
        ui.horizontal_wrapped(|ui| {
            for &(name, option) in options {
                ui.selectable_value(value, option, name).on_hover_text(tip);
            }
        });
        if *value != before {
            note_use(ui, row);
        }
    });
    *value != before
}

/// Three numbers to drag or type, by `speed` for each point dragged.
pub fn vector(ui: &mut egui::Ui, value: &mut Vec3, speed: f32, label: &str, tip: &str) {
    row(ui, |ui, row| {
        for axis in 0..3 {
            Field::dragged(&mut value[axis], speed.into(), label)
                .shown_by(millimetres)
                .parts(ui, row)
                .on_hover_text(tip);
        }
        ui.label(label).on_hover_text(tip);
    });
}

fn millimetres(value: f64) -> String {
    ((value * 1e3).round() / 1e3 + 0.0).to_string()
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

/// Lets `edit` change a copy, and takes that over unless `check` refuses it.
pub(super) fn edit<T: Copy + PartialEq>(
    ui: &mut egui::Ui,
    value: &mut impl std::ops::DerefMut<Target = T>,
    check: impl Fn(&T) -> Result<(), InvalidValue>,
    edit: impl FnOnce(&mut egui::Ui, &mut T),
) {
    let mut copy = **value;
    edit(ui, &mut copy);
    if copy != **value {
        check(&copy).map_or_else(|reason| refuse(ui, reason), |()| **value = copy);
    }
}
