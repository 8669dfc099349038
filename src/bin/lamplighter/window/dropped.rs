//! Opens a file that is dropped on the window, or named in the panel.

use std::path::Path;

// By this name it hides the trait of Bevy's prelude.
use anyhow::{Context as ContextExt, Result};
use bevy::prelude::*;

use super::scene_section::switch_to;
use crate::{
    notice::Notice,
    options::{Options, SettingsFile},
    platform,
    scene::{
        Choice,
        workbench::{Subject, Texture, Workbench},
    },
    setup::Setup,
};

pub fn plugin(app: &mut App) {
    app.add_systems(Update, |mut drops: MessageReader<FileDragAndDrop>, mut commands: Commands| {
        for drop in drops.read() {
            if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop.clone() {
                commands.queue(move |world: &mut World| open(world, &path_buf));
            }
        }
    });
}

/// A file that cannot be opened changes nothing.
pub fn open(world: &mut World, path: &Path) {
    let result = try_open(world, path).map(|()| format!("Opened {}", path.display()));
    world.insert_resource(Notice(result));
}

fn try_open(world: &mut World, path: &Path) -> Result<()> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if ["png", "jpg", "jpeg"].iter().any(|picture| extension == *picture) {
        let texture = Texture::read(path)?;
        switch_to(world, Choice::Workbench);
        world.insert_resource(texture);
        world.resource_mut::<Workbench>().model.subject = Subject::TexturedCube;
    } else if let Ok(model @ Choice::Model(_)) = path.to_string_lossy().parse() {
        model.check()?;
        switch_to(world, model);
    } else {
        let file = SettingsFile::parse(&platform::read_text(path)?, path)
            .with_context(|| path.display().to_string())?;
        Setup::new(Some(&file), &Options::default())?.install(world);
    }
    Ok(())
}
