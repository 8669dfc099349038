//! Putting WGSL that is compiled into the crate among Bevy's shaders.

use bevy::{asset::uuid::Uuid, prelude::*, shader::ShaderRef};

/// A file in `shaders/`.
#[derive(Clone, Copy)]
pub(crate) struct Wgsl {
    pub name: &'static str,
    pub source: &'static str,
}

macro_rules! wgsl {
    ($name:literal) => {
        $crate::shaders::Wgsl {
            name: $name,
            source: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name)),
        }
    };
}
pub(crate) use wgsl;

impl Wgsl {
    pub fn handle(self) -> Handle<Shader> {
        handle(self.name)
    }

    pub fn install(self, shaders: &mut Assets<Shader>) {
        insert(shaders, self.name, parse(self.name, self.source.to_owned()));
    }

    /// Sets the shader's defs, and returns the event that has its pipelines compiled again. Bevy's
    /// own would come a frame late.
    pub fn redefine(self, shaders: &mut Assets<Shader>, defs: &[&str]) -> AssetEvent<Shader> {
        let id = self.handle().id();
        if let Some(shader) = shaders.get_mut_untracked(id) {
            shader.shader_defs = defs.iter().map(|&def| def.into()).collect();
        }
        AssetEvent::Modified { id }
    }
}

impl From<Wgsl> for ShaderRef {
    fn from(wgsl: Wgsl) -> Self {
        wgsl.handle().into()
    }
}

pub(crate) fn parse(name: &str, source: String) -> Shader {
    Shader::from_wgsl(source, format!("bevy_lamplighter/{name}"))
}

pub(crate) fn insert(shaders: &mut Assets<Shader>, name: &str, shader: Shader) {
    // Inserting fails only for an index that has been given up, never for a UUID.
    shaders.insert(&handle(name), shader).ok();
}

/// A handle that is never dropped, and that a material can name without access to the world.
fn handle(name: &str) -> Handle<Shader> {
    let seed = 0x6c61_6d70_6c69_6768_7465_7277_6773_6c21_u128;
    Uuid::from_u128(name.bytes().fold(seed, |id, byte| id.wrapping_mul(257) ^ u128::from(byte)))
        .into()
}
