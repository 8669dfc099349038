//! The browser's side: options from the address, and files as downloads. `web/page.js` is the rest.

use std::{path::Path, process::ExitCode};

use anyhow::{Result, bail};
use bevy::prelude::*;
use bevy_egui::{EguiContext, EguiPreUpdateSet, egui};
use bevy_lamplighter::prelude::*;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::{
    options::{Options, describe, to_text},
    scene::Unfinished,
    setup::Setup,
    window,
};

#[wasm_bindgen(js_namespace = lamplighterPage)]
extern "C" {
    /// The address's keys and values, in turn.
    fn query() -> Vec<String>;
    /// Puts keys and values in the address, and returns it.
    fn share(pairs: Vec<String>) -> String;
    fn download(name: &str, bytes: &[u8]);
    /// Shows a message above the picture.
    fn tell(message: &str);
    /// Called each frame, with whether the scene is all there.
    fn drawn(settled: bool);
}

pub fn main() -> ExitCode {
    let query = query();
    let pairs = query.as_chunks().0.iter().map(|[key, value]| (key.as_str(), value.as_str()));
    let setup = Options::from_pairs(pairs).and_then(|options| Setup::new(None, &options));
    window::run(setup.unwrap_or_else(|error| {
        tell(&format!("The address was not used: {error:#}"));
        Setup::of(default())
    }));
    ExitCode::SUCCESS
}

pub fn plugin(app: &mut App) {
    app.add_systems(Last, |unfinished: Query<(), With<Unfinished>>, lamps: Lamps| {
        drawn(unfinished.is_empty() && lamps.shadows_settled());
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

/// A link to this setup, with only what differs from the scene's defaults.
pub fn link(setup: &Setup) -> String {
    let entries = |setup| describe(setup).into_iter().flat_map(|(_, entries)| entries);
    let plain = Setup::of(crate::scene::Scene { choice: setup.scene.choice.clone(), ..default() });
    let usual: Vec<_> = entries(&plain).collect();
    // Each of these is implied by another option unless it is given.
    let always = ["scene", "cars", "utc-offset", "staged", "letterbox", "eye", "at"];
    let changed =
        entries(setup).filter(|entry| always.contains(&entry.0) || !usual.contains(entry));
    share(changed.flat_map(|(key, value)| [key.to_owned(), to_text(&value)]).collect())
}

pub fn read(path: &Path, _: u64) -> Result<Vec<u8>> {
    bail!("a page cannot read {}", path.display())
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    download(&path.to_string_lossy(), bytes);
    Ok(())
}
