//! Each of Bevy's rendering features draws as it does without us, and gets lamps.

use bevy::{
    asset::RenderAssetUsages,
    camera::Hdr,
    core_pipeline::{
        oit::OrderIndependentTransparencySettings,
        prepass::{DeferredPrepass, DepthPrepass},
    },
    diagnostic::FrameCount,
    light::{IrradianceVolume, ShadowFilteringMethod},
    mesh::{
        VertexAttributeValues,
        morph::{MeshMorphWeights, MorphAttributes},
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    pbr::{
        ContactShadows, DefaultOpaqueRendererMethod, Lightmap, ScreenSpaceAmbientOcclusion,
        ScreenSpaceReflections,
        decal::{ForwardDecal, ForwardDecalMaterial, ForwardDecalMaterialExt},
    },
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_lamplighter::{lamp::BakedLamp, prelude::*};
use image::RgbImage;

use crate::support::*;

/// A ball on a floor, under a sun with shadows.
#[derive(Deref, DerefMut)]
pub struct Set {
    #[deref]
    pub studio: Studio,
    pub floor: Entity,
    pub ball: Entity,
    pub sun: Entity,
}

pub fn ball() -> Mesh {
    Sphere::new(1.5).mesh().uv(24, 12).with_generated_tangents().unwrap()
}

impl Set {
    pub fn new(mut studio: Studio) -> Self {
        let floor = studio.floor(Way::Standard);
        let mesh = Mesh3d(studio.world_mut().add_asset(ball()));
        let paint = studio.material(StandardMaterial::from(Color::srgb(0.8, 0.4, 0.3)));
        let ball = studio.spawn((mesh, paint, Transform::from_xyz(0.0, 1.5, 0.0)));
        let sun = DirectionalLight { illuminance: 500.0, shadow_maps_enabled: true, ..default() };
        let sun =
            studio.spawn((sun, Transform::IDENTITY.looking_to(vec3(1.0, -0.8, 0.3), Vec3::Y)));
        studio.look(vec3(0.0, 3.0, 7.0), Vec3::Y);
        Self { studio, floor, ball, sun }
    }

    /// Always of the same frame, since some of Bevy's effects are noisy.
    pub fn picture(&mut self) -> RgbImage {
        self.settle(|_| Ok(true)).unwrap();
        self.insert_resource(FrameCount(1000));
        self.next_picture()
    }

    fn paint(&mut self, edit: impl FnOnce(&mut StandardMaterial)) {
        self.studio.edit(self.ball, edit);
    }

    pub fn on_ball(&mut self) -> EntityWorldMut<'_> {
        self.studio.entity(self.ball)
    }

    fn shape(&mut self, mesh: Mesh) {
        let mesh = Mesh3d(self.world_mut().add_asset(mesh));
        self.on_ball().insert(mesh);
    }

    /// A chequerboard of two colours.
    pub fn chequers(&mut self, colors: [[u8; 4]; 2]) -> Handle<Image> {
        let texels = (0..64).flat_map(|index| colors[(index + index / 8) % 2]).collect();
        let size = Extent3d { width: 8, height: 8, depth_or_array_layers: 1 };
        let (format, usage) = (TextureFormat::Rgba8Unorm, RenderAssetUsages::default());
        self.world_mut().add_asset(Image::new(size, TextureDimension::D2, texels, format, usage))
    }

    pub fn defer(&mut self) {
        self.insert_resource(DefaultOpaqueRendererMethod::deferred());
        self.camera().insert((Msaa::Off, DepthPrepass, DeferredPrepass));
        // A material reads that resource only when it is prepared.
        self.world_mut().resource_mut::<Assets<StandardMaterial>>().iter_mut().for_each(drop);
    }

    pub fn lightmap(&mut self) {
        let uvs = ball().attribute(Mesh::ATTRIBUTE_UV_0).unwrap().clone();
        self.shape(ball().with_inserted_attribute(Mesh::ATTRIBUTE_UV_1, uvs));
        let image = self.chequers([[0, 255, 255, 255], [0, 0, 0, 255]]);
        self.on_ball().insert(Lightmap { image, ..default() });
        self.paint(|it| it.lightmap_exposure = 1000.0);
    }

    pub fn irradiance_volume(&mut self) -> Entity {
        let size = Extent3d { width: 1, height: 2, depth_or_array_layers: 3 };
        let (format, usage) = (TextureFormat::Rgba8Unorm, RenderAssetUsages::default());
        let voxels =
            Image::new_fill(size, TextureDimension::D3, &[60, 255, 120, 255], format, usage);
        let voxels = self.world_mut().add_asset(voxels);
        let volume = IrradianceVolume { voxels, intensity: 700.0, ..default() };
        self.spawn((volume, Transform::from_scale(Vec3::splat(30.0))))
    }

    pub fn environment_map(&mut self) -> EnvironmentMapLight {
        let (images, blue) = (&mut self.world_mut().resource_mut(), Color::srgb(0.3, 0.5, 1.0));
        EnvironmentMapLight { intensity: 600.0, ..EnvironmentMapLight::solid_color(images, blue) }
    }

    pub fn decal(&mut self, at: Vec3) {
        let texture = self.chequers([[0, 255, 0, 255], [0, 0, 255, 255]]);
        let extension = ForwardDecalMaterialExt { depth_fade_factor: 2.0 };
        let decal = self
            .material(ForwardDecalMaterial { base: StandardMaterial::from(texture), extension });
        let place = Transform::from_translation(at + Vec3::Y * 0.4).with_scale(Vec3::splat(3.0));
        self.spawn((ForwardDecal, decal, place));
        self.camera().insert((DepthPrepass, Msaa::Off));
    }

    pub fn mirror_floor(&mut self) {
        self.defer();
        self.studio.edit(self.floor, |it| (it.perceptual_roughness, it.metallic) = (0.15, 0.7));
        self.paint(|it| it.emissive = LinearRgba::rgb(1.0, 0.2, 0.0));
        self.camera().insert((Hdr, ScreenSpaceReflections::default()));
    }
}

/// One in front of the ball, and a beam from behind it.
fn lamps() -> [(Lamp, Transform); 2] {
    let behind = Transform::from_xyz(1.0, 3.0, -4.0).looking_at(Vec3::Y, Vec3::Y);
    [
        (Lamp::new(4000.0, 16.0), Transform::from_xyz(2.5, 4.0, 3.5)),
        (Lamp::new(4000.0, 16.0).with_beam(0.3, 0.7), behind),
    ]
}

/// Compares our game with Bevy's, first unlit and then with lamps for lights. Returns the unlit picture.
pub fn compare(name: &str, [ours, bevys]: &mut [Set; 2], is_baked: bool) -> RgbImage {
    let unlit = bevys.picture();
    assert_alike(&ours.picture(), &unlit, 45.0, name);

    for (lamp, place) in lamps() {
        match is_baked {
            true => ours.spawn((lamp, place, BakedLamp)),
            false => ours.spawn((lamp, place)),
        };
        let (intensity, range) = (lamp.lumens * NIGHT_GAIN, lamp.range);
        let affects_lightmapped_mesh_diffuse = !is_baked;
        match lamp.beam {
            None => bevys.spawn((
                PointLight { intensity, range, affects_lightmapped_mesh_diffuse, ..default() },
                place,
            )),
            Some(beam) => {
                let (inner_angle, outer_angle) = (beam.inner, beam.outer);
                let spot = SpotLight { intensity, range, inner_angle, outer_angle, ..default() };
                bevys.spawn((SpotLight { affects_lightmapped_mesh_diffuse, ..spot }, place))
            }
        };
    }
    // Bevy's lights have no shadows here.
    ours.insert_resource(LampShadows { enabled: false, ..default() });
    ours.insert_resource(StandIns { budget: 0 });
    let lit = bevys.picture();
    assert!(psnr(&lit, &unlit) < 25.0, "{name}: the lights show");
    assert_alike(&ours.picture(), &lit, 38.0, &format!("{name}-lit"));

    // Beside stand-ins, no lamp counts twice.
    ours.insert_resource(StandIns::default());
    ours.block(Way::NotExtended, Vec3::NEG_Y * 0.5, Vec3::splat(0.1));
    assert_alike(&ours.picture(), &lit, 38.0, &format!("{name}-beside-stand-ins"));
    assert_eq!(ours.stand_ins(), 2);
    unlit
}

pub fn both(more: fn(&mut App)) -> [Set; 2] {
    [Studio::new(Studio::only_lamps(), more), Studio::stock(more)].map(Set::new)
}

/// `feature` must change the picture, or the comparison would prove nothing.
pub fn check(name: &str, mut sets: [Set; 2], feature: fn(&mut Set)) {
    let plain = sets[1].picture();
    sets.iter_mut().for_each(feature);
    let change = psnr(&compare(name, &mut sets, false), &plain);
    assert!(change < 44.0, "{name} hardly shows: {change:.1} dB");
}

macro_rules! features {
    ($($name:ident: $feature:expr,)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), both(|_| {}), $feature);
        }
    )*};
}

features! {
    textures: |set| {
        let texture = Some(set.chequers([[255, 255, 0, 255], [40, 60, 255, 255]]));
        set.paint(|it| {
            (it.metallic, it.emissive) = (1.0, LinearRgba::gray(0.1));
            (it.base_color_texture, it.emissive_texture) = (texture.clone(), texture.clone());
            (it.metallic_roughness_texture, it.occlusion_texture) = (texture.clone(), texture);
        });
    },
    lightmaps: Set::lightmap,
    an_environment_map: |set| {
        let map = set.environment_map();
        set.camera().insert(map);
    },
    an_irradiance_volume: |set| _ = set.irradiance_volume(),
    forward_decals: |set| set.decal(vec3(2.0, 0.0, 2.0)),
    contact_shadows: |set| {
        let light = DirectionalLight { illuminance: 2000.0, contact_shadows_enabled: true, ..default() };
        set.studio.entity(set.sun).insert(light);
        set.camera().insert((Msaa::Off, ContactShadows { length: 3.0, thickness: 2.0, ..default() }));
    },
    temporal_shadow_filtering: |set| {
        let light = DirectionalLight { illuminance: 900.0, shadow_maps_enabled: true, ..default() };
        set.studio.entity(set.sun).insert(light);
        set.camera().insert(ShadowFilteringMethod::Temporal);
    },
    diffuse_transmission: |set| set.paint(|it| (it.diffuse_transmission, it.thickness) = (0.8, 0.3)),
    specular_transmission: |set| {
        set.camera().insert(bevy::pbr::ScreenSpaceTransmission::default());
        set.paint(|it| {
            (it.specular_transmission, it.diffuse_transmission, it.thickness) = (0.5, 0.9, 1.0);
            (it.attenuation_color, it.attenuation_distance) = (Color::srgb(0.2, 0.9, 0.3), 0.5);
        });
    },
    clearcoat: |set| {
        for mesh in [set.ball, set.floor] {
            set.edit(mesh, |it| (it.clearcoat, it.clearcoat_perceptual_roughness, it.metallic) = (1.0, 0.3, 0.8));
        }
    },
    parallax: |set| {
        let depth = set.chequers([[255; 4], [0; 4]]);
        let normals = set.chequers([[200, 128, 230, 255], [128, 60, 230, 255]]);
        set.paint(|it| {
            (it.base_color_texture, it.depth_map) = (Some(depth.clone()), Some(depth));
            (it.normal_map_texture, it.parallax_depth_scale) = (Some(normals), 0.2);
        });
    },
    a_skin: |set| {
        let count = ball().count_vertices();
        let joints = VertexAttributeValues::Uint16x4(vec![[0; 4]; count]);
        let mesh = ball().with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, joints);
        set.shape(mesh.with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![Vec4::X; count]));
        let joints = vec![set.spawn(Transform::from_xyz(1.0, 2.0, 1.0))];
        let inverse_bindposes = set.world_mut().add_asset(SkinnedMeshInverseBindposes::from(vec![Mat4::IDENTITY]));
        set.on_ball().insert(SkinnedMesh { inverse_bindposes, joints });
    },
    a_morph: |set| {
        let shift = MorphAttributes::new(vec3(1.0, 1.0, 1.0), Vec3::ZERO, Vec3::ZERO);
        set.shape(ball().with_morph_targets(vec![shift; ball().count_vertices()]));
        // Bevy does not notice weights that come to a mesh which it has drawn.
        let morphed = set.on_ball().insert(MeshMorphWeights::Value { weights: vec![0.7] }).clone_and_spawn();
        set.on_ball().despawn();
        set.ball = morphed;
    },
    order_independent_transparency: |set| {
        set.paint(|it| *it = StandardMaterial { cull_mode: None, ..Color::srgba(0.2, 0.9, 0.3, 0.5).into() });
        set.camera().insert((Msaa::Off, OrderIndependentTransparencySettings::default()));
    },
    additive_and_masked_materials: |set| {
        let holes = set.chequers([[255; 4], [0; 4]]);
        set.paint(|it| (it.base_color_texture, it.alpha_mode) = (Some(holes), AlphaMode::Mask(0.5)));
        let glass = set.block(Way::Standard, vec3(2.0, 1.0, 2.0), Vec3::splat(1.5));
        set.edit(glass, |it| it.alpha_mode = AlphaMode::Add);
    },
    deferred_rendering_with_fog_and_ambient_occlusion: |set| {
        set.defer();
        let fog = DistanceFog { falloff: FogFalloff::from_visibility(90.0), ..default() };
        set.camera().insert((fog, ScreenSpaceAmbientOcclusion::default()));
    },
    screen_space_reflections: Set::mirror_floor,
}

#[test]
fn a_baked_lamp_adds_only_highlights_to_a_lightmap() {
    let mut sets = both(|_| {});
    sets.iter_mut().for_each(Set::lightmap);
    compare("baked", &mut sets, true);
}

#[test]
fn a_deferred_floor_is_lit_by_lamps_and_reflects() {
    let mut set = Set::new(Studio::outdoors());
    set.mirror_floor();
    set.insert_resource(StandIns { budget: 0 });
    set.lamp(Lamp::street().with_color(LinearRgba::BLUE), vec3(3.0, 2.0, 2.0));
    let picture = set.picture();
    let [under_ball, under_lamp] =
        [(80, 125), (150, 125)].map(|(x, y)| linear(picture.get_pixel(x, y)));
    assert!(under_ball.x > 0.1 && under_lamp.z > 0.1, "{under_ball} {under_lamp}");
    set.camera().remove::<ScreenSpaceReflections>();
    assert!(linear(set.picture().get_pixel(80, 125)).x < 0.3 * under_ball.x);
}

#[test]
fn a_deferred_mesh_can_be_left_to_bevy_and_its_stand_ins() {
    let mut set = Set::new(Studio::dark());
    set.defer();
    set.studio.entity(set.sun).despawn();
    set.lamp(Lamp::street(), vec3(2.5, 4.0, 3.5));
    let ours = set.picture();
    set.on_ball().insert(NotExtended);
    assert_alike(&set.picture(), &ours, 44.0, "deferred-stand-ins");
    set.insert_resource(StandIns { budget: 0 });
    let picture = set.picture();
    assert!(ours.get_pixel(85, 65)[0] > 100 && picture.get_pixel(85, 65)[0] == 0);
    assert_eq!(picture.get_pixel(120, 140), ours.get_pixel(120, 140));
}
