//! The app in a browser, with its options from the address.

use std::process::ExitCode;

use bevy::prelude::*;
use bevy_egui::{EguiContext, EguiPreUpdateSet, egui};
use bevy_lamplighter::prelude::*;

use crate::{
    options::address,
    page::{drawn, query, tell},
    scene::Unfinished,
    window,
};

pub fn main() -> ExitCode {
    let query = query();
    let pairs = query.as_chunks().0.iter().map(|[key, value]| (key.as_str(), value.as_str()));
    let (setup, faults) = address::read(pairs);
    if !faults.is_empty() {
        tell(&format!("In the address, {}", faults.join(". ")));
    }
    window::run(setup, plugin);
    ExitCode::SUCCESS
}

fn plugin(app: &mut App) {
    app.add_systems(Last, |unfinished: Query<(), With<Unfinished>>, lamps: Lamps| {
        drawn(unfinished.is_empty() && lamps.shadows_settled(), lamps.indirect_settled());
    });
    app.add_systems(PreUpdate, add_fonts.run_if(run_once).before(EguiPreUpdateSet::BeginPass));
}

/// Two of egui's four usual fonts. The others are emoji, and half a megabyte to download.
fn add_fonts(mut context: Single<&mut EguiContext>) {
    let mut fonts = egui::FontDefinitions::empty();
    for (family, bytes) in [
        (egui::FontFamily::Proportional, epaint_default_fonts::UBUNTU_LIGHT),
        (egui::FontFamily::Monospace, epaint_default_fonts::HACK_REGULAR),
    ] {
        fonts.font_data.insert(family.to_string(), egui::FontData::from_static(bytes).into());
        fonts.families.insert(family.clone(), vec![family.to_string()]);
    }
    context.get_mut().set_fonts(fonts);
}
