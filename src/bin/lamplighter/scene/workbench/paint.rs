//! The workbench's material: its texture, and the pipeline's switches.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy::{
    image::{ImageAddressMode, ImageSamplerDescriptor},
    math::Affine2,
    prelude::*,
    render::renderer::RenderDevice,
};
use bevy_lamplighter::prelude::*;
use image::{RgbaImage, imageops};
use serde::{Deserialize, Serialize};

use super::{Exhibit, Subject, Workbench};
use crate::{picture, scene::paint::with_mipmaps};

const OWN_TEXTURE: &[u8] = include_bytes!("../../../../../assets/crate.png");

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    Linear,
    Nearest,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Winding {
    Ccw,
    Cw,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Paint {
    pub lit: bool,
    pub filter: Filter,
    pub wrap: Wrap,
    pub uv_scale: f32,
    pub cull: Cull,
    pub front_face: Winding,
    pub depth_test: bool,
}

impl Paint {
    pub const UV_SCALES: std::ops::RangeInclusive<f32> = 0.01..=100.0;
}

impl Default for Paint {
    fn default() -> Self {
        let (filter, wrap, front_face) = (Filter::Linear, Wrap::Clamp, Winding::Ccw);
        Self {
            lit: false,
            filter,
            wrap,
            uv_scale: 1.0,
            cull: Cull::None,
            front_face,
            depth_test: true,
        }
    }
}

/// The user's picture for the textured cube, and where it came from.
#[derive(Resource, Clone, Default)]
pub struct Texture(Option<Arc<(PathBuf, RgbaImage)>>);

impl Texture {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let picture = picture::read(path)?;
        Ok(Self(Some(Arc::new((std::path::absolute(path)?, picture)))))
    }

    pub fn path(&self) -> Option<&Path> {
        self.0.as_ref().map(|own| own.0.as_path())
    }

    fn image(&self, paint: &Paint, longest_side: u32) -> anyhow::Result<Image> {
        let mut sampler = match paint.filter {
            Filter::Linear => ImageSamplerDescriptor::linear(),
            Filter::Nearest => {
                ImageSamplerDescriptor { lod_max_clamp: 0.0, ..ImageSamplerDescriptor::nearest() }
            }
        };
        sampler.set_address_mode(match paint.wrap {
            Wrap::Repeat => ImageAddressMode::Repeat,
            Wrap::Clamp => ImageAddressMode::ClampToEdge,
            Wrap::Mirror => ImageAddressMode::MirrorRepeat,
        });
        let Some((_, picture)) = self.0.as_deref() else {
            return Ok(with_mipmaps(&picture::decode(OWN_TEXTURE)?, sampler));
        };
        let [width, height] =
            [picture.width(), picture.height()].map(|side| side.min(longest_side));
        Ok(match (width, height) == picture.dimensions() {
            true => with_mipmaps(picture, sampler),
            false => with_mipmaps(&imageops::thumbnail(picture, width, height), sampler),
        })
    }
}

pub(super) fn repaint(
    mut commands: Commands,
    exhibit: Single<(Entity, &mut Exhibit)>,
    (bench, texture, device): (Res<Workbench>, Res<Texture>, Res<RenderDevice>),
    mut materials: ResMut<Assets<LampMaterial>>,
    mut images: ResMut<Assets<Image>>,
    mut sampled: Local<Option<((Filter, Wrap), Handle<Image>)>>,
) -> Result {
    let ((entity, mut exhibit), paint, subject) =
        (exhibit.into_inner(), bench.paint, bench.model.subject);
    sampled
        .take_if(|(sampling, _)| texture.is_changed() || *sampling != (paint.filter, paint.wrap));
    if exhibit.paint.replace((paint, subject)) == Some((paint, subject)) && !texture.is_changed() {
        return Ok(());
    }
    let is_textured = subject == Subject::TexturedCube;
    if is_textured && sampled.is_none() {
        let image = texture.image(&paint, device.limits().max_texture_dimension_2d)?;
        *sampled = Some(((paint.filter, paint.wrap), images.add(image)));
    }
    commands.entity(entity).insert(MeshMaterial3d(materials.add(LampMaterial {
        base_color_texture:
            sampled.as_ref().filter(|_| is_textured).map(|(_, image)| image.clone()),
        uv_transform: Affine2::from_scale(Vec2::splat(paint.uv_scale)),
        cull: paint.cull,
        clockwise: paint.front_face == Winding::Cw,
        depth_test: paint.depth_test,
        unlit: !paint.lit,
        srgb_vertex_colors: true,
        ..default()
    })));
    Ok(())
}
