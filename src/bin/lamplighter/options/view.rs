//! What the window and `render` both take on the command line.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::{Options, SettingsFile};
use crate::{files, scene::Choice, setup::Setup};

#[derive(Args)]
pub struct View {
    /// town, disc, workbench, city, or a .glb or .gltf file [default: town, or the one that the options are for]
    #[arg(id = "choice", value_name = "SCENE", conflicts_with = "scene")]
    choice: Option<Choice>,
    /// A TOML file saved by the panel. Other options override it
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

impl View {
    pub fn setup(mut self) -> Result<Setup> {
        self.options.scene = self.options.scene.or(self.choice);
        let file = self.settings.as_deref().map(|path| {
            let text = files::read_text(path)?;
            SettingsFile::parse(&text, path).with_context(|| path.display().to_string())
        });
        let setup = Setup::new(file.transpose()?.as_ref(), &self.options)?;
        self.options.check_use(&setup).map(|()| setup)
    }
}
