//! What the page does for the app, in `web/page.js`. Files are downloads.

use std::path::Path;

use anyhow::{Result, bail};
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(js_namespace = lamplighterPage)]
extern "C" {
    /// The address's keys and values, in turn.
    pub fn query() -> Vec<String>;
    /// Puts keys and values in the address, and returns it.
    pub fn share(pairs: Vec<String>) -> String;
    pub fn download(name: &str, bytes: &[u8]);
    /// Shows a message above the picture.
    pub fn tell(message: &str);
    /// Called each frame, with whether a field is being typed in, and whether the focus is at either end of the controls.
    pub fn focused(is_typing: bool, is_first: bool, is_last: bool);
    /// Called each frame, with whether the scene is all there.
    pub fn drawn(settled: bool, lit: bool);
}

pub fn read(path: &Path, _: u64) -> Result<Vec<u8>> {
    bail!("a page cannot read {}", path.display())
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    download(&path.to_string_lossy(), bytes);
    Ok(())
}
