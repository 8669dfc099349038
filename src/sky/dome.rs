//! The mesh and material that draw the sky.

use bevy::{
    asset::{RenderAssetUsages, uuid_handle},
    camera::{Camera3dDepthLoadOp, visibility::VisibilitySystems},
    image::ImageSampler,
    mesh::{MeshTag, MeshVertexBufferLayoutRef},
    pbr::{MaterialPipeline, MaterialPipelineKey},
    prelude::*,
    render::render_resource::{
        AsBindGroup, Extent3d, RenderPipelineDescriptor, ShaderType, SpecializedMeshPipelineError,
        TextureDimension, TextureFormat,
    },
    shader::ShaderRef,
};
use half::f16;

use super::{
    Lit, Look, SkyLight, clouds, stars,
    table::{SIDE, SkyTable},
};
use crate::{
    assets::add_shaders,
    cameras::WorldCameras,
    clock::{Daylight, WorldClock},
    engine::{self, Scenery},
    problem::LastGood,
    schedule::LamplighterSystems,
};

const SHADER: Handle<Shader> = uuid_handle!("5d0f4c1e-7a52-4a0b-9a47-0c6b1f3e8d21");
/// The angular radius of the sun, and near enough of the moon.
const DISC_RADIUS: f32 = 0.267f32.to_radians();

pub(super) fn plugin(app: &mut App) {
    engine::require(app);
    add_shaders!(app, "sky" as SHADER, "firmament");
    app.add_plugins(MaterialPlugin::<SkyMaterial>::default())
        .init_resource::<DomeAssets>()
        .add_systems(
            PostUpdate,
            (
                paint.after(Lit).in_set(LamplighterSystems::Sky),
                keep_domes
                    .after(LamplighterSystems::Lens)
                    .before(LamplighterSystems::Materials)
                    .before(VisibilitySystems::CheckVisibility),
            ),
        );
}

pub(super) type Dome = MeshMaterial3d<SkyMaterial>;

#[derive(Clone, Default, PartialEq, ShaderType)]
pub(super) struct SkyUniform {
    from_equatorial: Mat3,
    sun: Vec3,
    disc_radius: f32,
    moon: Vec3,
    stars: f32,
    sun_scattered: Vec3,
    cloud_cover: f32,
    moon_scattered: Vec3,
    glow: Vec3,
    sun_disc: Vec3,
    moon_disc: Vec3,
    horizon: Vec3,
    overhead: Vec3,
    light: Vec3,
    cloud_light: Vec3,
    cloud_shade: Vec3,
    ground: Vec3,
    least_light: Vec3,
    ambient: Vec3,
    drift: Vec4,
}

#[derive(Asset, AsBindGroup, TypePath, Clone)]
pub(super) struct SkyMaterial {
    #[uniform(0)]
    pub sky: SkyUniform,
    /// The sun's slice above the moon's.
    #[texture(1)]
    #[sampler(2)]
    pub table: Handle<Image>,
    #[texture(3)]
    #[sampler(4)]
    pub clouds: Handle<Image>,
}

impl Material for SkyMaterial {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    /// Masked meshes come after opaque ones, so most of the sky behind those is never shaded.
    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Mask(0.5)
    }

    fn enable_prepass() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        descriptor.primitive.cull_mode = None;
        if let Some(depth) = &mut descriptor.depth_stencil {
            depth.depth_write_enabled = Some(false);
        }
        Ok(())
    }
}

#[derive(Resource)]
pub(super) struct DomeAssets {
    mesh: Handle<Mesh>,
    pub material: Handle<SkyMaterial>,
    table: Handle<Image>,
}

impl FromWorld for DomeAssets {
    fn from_world(world: &mut World) -> Self {
        let size =
            Extent3d { width: SIDE as u32, height: 2 * SIDE as u32, depth_or_array_layers: 1 };
        let (format, usage) = (TextureFormat::Rgba16Float, RenderAssetUsages::default());
        let table = Image::new_fill(size, TextureDimension::D2, &[0; 8], format, usage);
        let table = world.add_asset(Image { sampler: ImageSampler::linear(), ..table });
        let clouds = world.add_asset(clouds::pattern());
        let material =
            world.add_asset(SkyMaterial { sky: default(), table: table.clone(), clouds });
        Self { mesh: world.add_asset(stars::dome_mesh()), material, table }
    }
}

/// The dome lies at the depth to which a camera clears its depth buffer, which is its tag.
pub(super) fn depth_tag(camera: &Camera3d) -> MeshTag {
    match camera.depth_load_op {
        Camera3dDepthLoadOp::Clear(depth) => MeshTag::new(depth.to_bits()),
        Camera3dDepthLoadOp::Load => MeshTag::new(0),
    }
}

/// Keeps a dome for each such depth, on the world's layers.
fn keep_domes(
    mut scenery: Scenery<SkyMaterial>,
    (assets, world_cameras): (Res<DomeAssets>, Res<WorldCameras>),
    cameras: Query<&Camera3d>,
) {
    let tags = cameras.iter().map(|camera| depth_tag(camera).value).collect();
    scenery.keep(tags, (&assets.mesh, &assets.material), world_cameras.layers());
}

fn paint(
    assets: Res<DomeAssets>,
    mut materials: ResMut<Assets<SkyMaterial>>,
    mut images: ResMut<Assets<Image>>,
    (light, table, look): (Res<SkyLight>, Res<SkyTable>, Res<LastGood<Look>>),
    (clock, daylight): (Res<WorldClock>, Res<Daylight>),
    mut painted_for: Local<Option<(Vec2, Look)>>,
) {
    let elevations = vec2(daylight.sun().elevation, daylight.moon().elevation);
    let is_fresh = painted_for.is_some_and(|(old, old_look)| {
        old.abs_diff_eq(elevations, 0.02f32.to_radians()) && old_look == **look
    });
    if !is_fresh
        && let Some(skies) = &table.current
        && let Some(mut image) = images.get_mut(&assets.table)
    {
        let texels =
            skies.iter().flat_map(|sky| &sky.texels).flat_map(|texel| texel.extend(1.0).to_array());
        image.data = Some(texels.flat_map(|part| f16::from_f32(part).to_le_bytes()).collect());
        *painted_for = Some((elevations, **look));
    }

    let colors = &light.colors;
    let is_sunlit = daylight.sun().elevation > Daylight::DUSK;
    let sky = SkyUniform {
        from_equatorial: Mat3::from_quat(daylight.stars()),
        sun: daylight.sun().direction,
        disc_radius: DISC_RADIUS * look.disc_scale,
        moon: daylight.moon().direction,
        stars: colors.stars,
        sun_scattered: colors.scattered[0],
        cloud_cover: look.cloud_cover,
        moon_scattered: colors.scattered[1],
        glow: colors.glow,
        sun_disc: colors.discs[0],
        moon_disc: colors.discs[1],
        horizon: light.horizon().to_vec3(),
        overhead: colors.overhead,
        light: daylight.sun().direction.lerp(
            daylight.moon().direction,
            if is_sunlit {
                0.0
            } else {
                (daylight.sun().elevation / Daylight::DUSK - 1.0).min(1.0)
            },
        ),
        cloud_light: colors.cloud_light,
        cloud_shade: colors.cloud_shade,
        ground: colors.ground,
        least_light: light.least,
        ambient: light.ambient().to_vec3().max(Vec3::splat(1e-20)),
        drift: clouds::drift(look.wind, clock.play_time()),
    };
    if materials.get(&assets.material).is_some_and(|material| material.sky != sky)
        && let Some(mut material) = materials.get_mut(&assets.material)
    {
        material.sky = sky;
    }
}
