//! A setup from a scene's defaults and the options over them.

use anyhow::Result;
use bevy::prelude::*;

use super::{Options, SettingsFile};
use crate::{
    scene::{Choice, Scene},
    setup::Setup,
};

impl Setup {
    /// The scene's defaults, under the file, under the options.
    pub fn new(file: Option<&SettingsFile>, options: &Options) -> Result<Self> {
        let attempt = |saved: &Options| Self::layered([saved, options]);
        match file {
            Some(file) => attempt(&file.options()?).map_err(|error| file.blame(error, attempt)),
            None => attempt(&Options::default()),
        }
    }

    fn layered(layers: [&Options; 2]) -> Result<Self> {
        let choice = layers[1].scene.clone().or(layers[0].scene()).or(layers[1].scene());
        let plain = Scene { choice: choice.unwrap_or_default(), ..default() };
        let apply =
            |mut setup: Self| layers.iter().try_for_each(|it| it.apply(&mut setup)).map(|()| setup);
        // The city's default view depends on its size, which the options give.
        let scene =
            if plain.choice == Choice::City { apply(Self::of(plain))?.scene } else { plain };
        let setup = apply(Self::of(scene))?;
        setup.scene.choice.check()?;
        setup.lens.validate()?;
        setup.viewpoint.transform()?;
        setup.look.validate()?;
        setup.adaptation.validate()?;
        Ok(setup)
    }
}
