//! Materials that a game has written itself.

use bevy::{
    asset::uuid_handle,
    core_pipeline::prepass::DepthPrepass,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline},
    prelude::*,
    render::render_resource::{
        AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError,
    },
    shader::ShaderRef,
};
use bevy_lamplighter::{
    material::{LampBindings, WithLamps},
    prelude::*,
};

use crate::{
    bevy_features::{Set, compare},
    support::*,
};

const SHADER: Handle<Shader> = uuid_handle!("7d1c6a0e-52b4-4f6d-a1c9-3e8b0f4d9a27");
const SOURCE: &str = r"
import bevy_pbr::render::pbr_fragment::pbr_input_from_standard_material;
import LIBRARY::apply_pbr_lighting;
@if(PREPASS_PIPELINE)
import bevy_pbr::{deferred::functions::deferred_output, prepass::io::{FragmentOutput, VertexOutput}};
@else
import bevy_pbr::render::{forward_io::{FragmentOutput, VertexOutput}, pbr_functions::main_pass_post_lighting_processing};

@group(constants::MATERIAL_BIND_GROUP) @binding(200) var<uniform> tint: vec4<f32>;

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> FragmentOutput {
    var pbr = pbr_input_from_standard_material(in, is_front);
    pbr.material.base_color *= tint;
    @if(PREPASS_PIPELINE) return deferred_output(in, pbr);
    @else return FragmentOutput(main_pass_post_lighting_processing(pbr, apply_pbr_lighting(pbr)));
}
";

/// With a shader of its own, and no shadows.
#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct Tint {
    #[uniform(200)]
    tint: LinearRgba,
}

impl MaterialExtension for Tint {
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn deferred_fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn enable_shadows() -> bool {
        false
    }
}

/// With a shader def that changes Bevy's lighting, and that no list of ours could know.
#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct Complexity {}

impl MaterialExtension for Complexity {
    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let def = "CLUSTERED_FORWARD_DEBUG_CLUSTER_COMPLEXITY";
        descriptor.fragment.iter_mut().for_each(|it| it.shader_defs.push(def.into()));
        Ok(())
    }
}

type Tinted = ExtendedMaterial<StandardMaterial, Tint>;

fn tinted() -> Tinted {
    Tinted { base: default(), extension: Tint { tint: LinearRgba::rgb(0.3, 1.0, 0.5) } }
}

fn add_tint(app: &mut App, library: &str) {
    let shader = Shader::from_wesl(SOURCE.replace("LIBRARY", library), "tint.wesl");
    app.add_plugins(MaterialPlugin::<Tinted>::default());
    app.world_mut().resource_mut::<Assets<Shader>>().insert(&SHADER, shader).unwrap();
}

fn repaint<M: Material>(set: &mut Set, material: M) {
    let material = set.material(material);
    set.on_ball().remove::<MeshMaterial3d<StandardMaterial>>().insert(material);
}

fn tinted_sets() -> [Set; 2] {
    let ours = Studio::new(Studio::only_lamps(), |app| {
        app.add_plugins(WithLampsPlugin::<Tinted>::default());
        add_tint(app, "bevy_lamplighter::pbr");
    });
    [ours, Studio::stock(|app| add_tint(app, "bevy_pbr::render::pbr_functions"))].map(Set::new)
}

#[test]
fn a_shader_of_its_own_joins_by_one_line_and_one_import_and_still_casts_no_shadow() {
    let mut sets = tinted_sets();
    for set in &mut sets {
        repaint(set, tinted());
        set.camera().insert(DepthPrepass);
    }
    compare("own-shader", &mut sets, false);
}

#[test]
fn the_same_shader_fills_a_g_buffer() {
    let mut sets = tinted_sets();
    for set in &mut sets {
        set.defer();
        repaint(set, tinted());
    }
    compare("own-deferred", &mut sets, false);
}

#[test]
fn with_the_tables_in_its_own_group_it_is_the_same() {
    let mut sets = tinted_sets();
    repaint(&mut sets[0], WithLamps { base: tinted(), extension: LampBindings });
    repaint(&mut sets[1], tinted());
    compare("own-group", &mut sets, false);
}

#[test]
fn a_def_that_the_lean_shader_does_not_know_is_left_to_bevy() {
    type Debugged = ExtendedMaterial<StandardMaterial, Complexity>;
    let add = |app: &mut App| _ = app.add_plugins(MaterialPlugin::<Debugged>::default());
    let ours = Studio::new(Studio::only_lamps(), |app| {
        add(app.add_plugins(WithLampsPlugin::<Debugged>::default()))
    });
    let [mut ours, mut bevys] = [ours, Studio::stock(add)].map(Set::new);
    ours.studio.edit(ours.ball, |it| *it = default());
    let plain = ours.picture();
    for set in [&mut ours, &mut bevys] {
        repaint(set, Debugged { base: default(), extension: Complexity {} });
    }
    let debugged = ours.picture();
    assert!(psnr(&debugged, &plain) < 35.0);
    assert_alike(&debugged, &bevys.picture(), 45.0, "unknown-def");

    ours.insert_resource(StandIns { budget: 0 });
    ours.lamp(Lamp::street(), vec3(0.0, 3.0, 4.0));
    assert!(ours.picture().get_pixel(80, 70)[0] > debugged.get_pixel(80, 70)[0] + 60);
}

#[test]
fn one_that_has_not_joined_has_stand_ins_from_the_frame_that_shows_it_and_only_then() {
    let mut studio = Studio::dark_with(|app| add_tint(app, "bevy_lamplighter::pbr"));
    let material = studio.material(tinted());
    studio.cuboid(Vec3::NEG_Y * 0.5, vec3(30.0, 1.0, 30.0)).insert(material);
    studio.lamp(Lamp::new(12_000.0, 18.0), Vec3::Y * 6.0);
    let lit = studio.picture();
    assert_eq!(studio.stand_ins(), 1);
    assert!(on_ground(&lit, 0.0, 0.0).y > 0.3);
    assert_eq!(count::<PointLight>(&mut studio), 0);

    studio.camera().insert(from_above(Vec3::X * 100.0));
    studio.picture();
    assert_eq!(studio.stand_ins(), 0);
    studio.camera().insert(from_above(Vec3::ZERO));
    assert_alike(&studio.next_picture(), &lit, 50.0, "into-view");
}
