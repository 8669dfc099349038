//! The lean material.

use bevy::{
    math::Affine2,
    prelude::*,
    render::render_resource::{AsBindGroup, ShaderType},
};

use crate::{
    assets::edited,
    problem::{InvalidValue, Problems, require},
};

/// A lean material, lit by every lamp, the sun, the sky and the game's own lights.
///
/// It looks like a `StandardMaterial` with the same fields, and adds lit window panes and
/// [classic shading](super::Shading). It uses the mesh's `MeshTag` for itself.
#[derive(Asset, AsBindGroup, Clone, Debug, PartialEq, Reflect)]
#[reflect(Default)]
#[uniform(0, Values)]
#[bind_group_data(Variant)]
#[type_path = "bevy_lamplighter::material::lamp_material"]
pub struct LampMaterial {
    /// Multiplied by the texture and the mesh's vertex colours.
    pub base_color: Color,
    /// The surface's picture.
    #[texture(1)]
    #[sampler(2)]
    pub base_color_texture: Option<Handle<Image>>,
    /// From 0, a mirror, to 1, chalk.
    pub perceptual_roughness: f32,
    /// 1 for bare metal, else 0.
    pub metallic: f32,
    /// Light of its own, where 1 is white at any exposure. A `Switch` on the mesh turns it on and off.
    pub emissive: LinearRgba,
    /// Multiplies the emission.
    #[texture(3)]
    #[sampler(4)]
    pub emissive_texture: Option<Handle<Image>>,
    /// Makes each whole repeat of the texture coordinates a window pane, with a seed of its own for
    /// the switch's stagger and flicker. This share of the panes is ever lit, some more brightly.
    pub lit_panes: Option<f32>,
    /// Moves, turns and scales the texture coordinates.
    pub uv_transform: Affine2,
    /// What the colour's alpha does.
    pub alpha_mode: AlphaMode,
    /// Which sides of triangles are left out.
    pub cull: Cull,
    /// Whether a triangle's front is the side from which it runs clockwise.
    pub clockwise: bool,
    /// If false, each triangle covers whatever was drawn before it.
    pub depth_test: bool,
    /// Shows the colour as it is: no light, emission or fog, and no tonemapping unless the camera is HDR.
    pub unlit: bool,
    /// Takes vertex colours as sRGB, so that they blend as they do in WebGL. Bevy's are linear.
    pub srgb_vertex_colors: bool,
}

/// Which sides of triangles are left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[type_path = "bevy_lamplighter::material::lamp_material"]
pub enum Cull {
    /// Both sides are drawn, and lit.
    None,
    /// Only fronts are drawn.
    #[default]
    Back,
    /// Only backs are drawn.
    Front,
    /// Nothing is drawn.
    Both,
}

impl Default for LampMaterial {
    fn default() -> Self {
        Self {
            base_color: Color::WHITE,
            base_color_texture: None,
            perceptual_roughness: 0.5,
            metallic: 0.0,
            emissive: LinearRgba::BLACK,
            emissive_texture: None,
            lit_panes: None,
            uv_transform: Affine2::IDENTITY,
            alpha_mode: AlphaMode::Opaque,
            cull: Cull::Back,
            clockwise: false,
            depth_test: true,
            unlit: false,
            srgb_vertex_colors: false,
        }
    }
}

impl From<Color> for LampMaterial {
    fn from(base_color: Color) -> Self {
        let alpha_mode =
            if base_color.alpha() < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        Self { base_color, alpha_mode, ..default() }
    }
}

impl From<Handle<Image>> for LampMaterial {
    fn from(texture: Handle<Image>) -> Self {
        Self { base_color_texture: Some(texture), ..default() }
    }
}

impl LampMaterial {
    /// Names the first value that is out of range. Such a material is drawn with the default numbers.
    pub fn validate(&self) -> Result<(), InvalidValue> {
        for (what, color) in
            [("a base colour", self.base_color.into()), ("an emission", self.emissive)]
        {
            let color = LinearRgba::to_vec4(color);
            let plain = color.to_array().iter().all(|part| (-1e-3..=1e9).contains(part));
            require(plain, what, color, "from 0 to 1e9 in each channel")?;
        }
        for (what, share) in [
            ("a roughness", self.perceptual_roughness),
            ("a material's metallic", self.metallic),
            ("the share of lit panes", self.lit_panes.unwrap_or_default()),
        ] {
            require((0.0..=1.0).contains(&share), what, share, "from 0 to 1")?;
        }
        require(self.uv_transform.is_finite(), "a UV transform", self.uv_transform, "finite")
    }
}

/// The shader defs that a material may turn on, and when.
pub(super) const DEFS: [(&str, fn(&LampMaterial) -> bool); 8] = [
    ("LAMP_MATERIAL_BASE_COLOR_TEXTURE", |material| material.base_color_texture.is_some()),
    ("LAMP_MATERIAL_EMISSIVE", |material| material.emissive.to_vec3() != Vec3::ZERO),
    ("LAMP_MATERIAL_EMISSIVE_TEXTURE", |material| material.emissive_texture.is_some()),
    ("LAMP_MATERIAL_PANES", |material| material.lit_panes.is_some()),
    ("LAMP_MATERIAL_UNLIT", |material| material.unlit),
    ("LAMP_MATERIAL_SRGB_VERTEX_COLORS", |material| material.srgb_vertex_colors),
    ("LAMP_MATERIAL_TRANSLUCENT", |material| {
        !matches!(material.alpha_mode, AlphaMode::Opaque | AlphaMode::Mask(_))
    }),
    ("LAMP_MATERIAL_ADDITIVE", |material| material.alpha_mode == AlphaMode::Add),
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variant {
    pub(super) defs: [bool; DEFS.len()],
    pub(super) cull: Cull,
    pub(super) clockwise: bool,
    pub(super) depth_test: bool,
}

#[derive(Clone, ShaderType)]
struct Values {
    base_color: Vec4,
    emissive: Vec3,
    lit_panes: f32,
    uv_axes: Vec4,
    uv_offset: Vec2,
    perceptual_roughness: f32,
    metallic: f32,
    alpha_cutoff: f32,
}

impl From<&LampMaterial> for Values {
    fn from(material: &LampMaterial) -> Self {
        let plain = LampMaterial::default();
        let numbers = if material.validate().is_ok() { material } else { &plain };
        Self {
            base_color: numbers.base_color.to_linear().to_vec4(),
            emissive: numbers.emissive.to_vec3(),
            lit_panes: numbers.lit_panes.unwrap_or(1.0),
            uv_axes: numbers.uv_transform.matrix2.to_cols_array().into(),
            uv_offset: numbers.uv_transform.translation,
            perceptual_roughness: numbers.perceptual_roughness,
            metallic: numbers.metallic,
            alpha_cutoff: match material.alpha_mode {
                AlphaMode::Mask(cutoff) => cutoff,
                AlphaMode::AlphaToCoverage => 0.5,
                // Only shadow maps ask, and what is all but clear should cast none.
                _ => 0.05,
            },
        }
    }
}

impl From<&LampMaterial> for Variant {
    fn from(material: &LampMaterial) -> Self {
        Self {
            defs: DEFS.map(|(_, applies)| applies(material)),
            cull: material.cull,
            clockwise: material.clockwise,
            depth_test: material.depth_test,
        }
    }
}

pub(super) fn check(
    mut events: MessageReader<AssetEvent<LampMaterial>>,
    materials: Res<Assets<LampMaterial>>,
    mut problems: ResMut<Problems>,
) {
    for material in edited(&mut events).into_iter().filter_map(|id| materials.get(id)) {
        problems.check(material.validate());
    }
}
