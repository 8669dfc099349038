//! A material of your own that imports the lamps: here, cel shading.

use bevy::{
    asset::uuid_handle, prelude::*, render::render_resource::AsBindGroup, shader::ShaderRef,
};
use bevy_lamplighter::prelude::*;

const SHADER: Handle<Shader> = uuid_handle!("5b0f3a52-7c1e-4f0b-9a57-0d6f4c1e8b21");
const SOURCE: &str = r"
import bevy_pbr::render::{forward_io::VertexOutput, mesh_view_bindings::{lights, view}};
import bevy_lamplighter::lamps::lamp_illuminance;

@group(constants::MATERIAL_BIND_GROUP) @binding(0) var<uniform> color: vec4<f32>;

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    let lux = lamp_illuminance(in.world_position.xyz, normalize(in.world_normal));
    let light = (lux / 3.14159 + lights.ambient_color.rgb) * view.exposure;
    let peak = max(max(light.r, light.g), max(light.b, 1e-4));
    return vec4(color.rgb * light / peak * exp2(round(log2(peak))), 1.0);
}
";

#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct Cel {
    #[uniform(0)]
    color: LinearRgba,
}

impl Material for Cel {
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }
}

fn main() {
    App::new().add_plugins((DefaultPlugins, LamplighterPlugins, game)).run();
}

/// A ball between two lamps.
pub fn game(app: &mut App) {
    app.add_plugins((MaterialPlugin::<Cel>::default(), WithLampsPlugin::<Cel>::default()))
        .add_systems(Startup, setup);
}

fn setup(
    mut commands: Commands,
    mut clock: ResMut<WorldClock>,
    mut shaders: ResMut<Assets<Shader>>,
    mut materials: ResMut<Assets<Cel>>,
) -> Result {
    clock.set_hour(22.0)?;
    shaders.insert(&SHADER, Shader::from_wesl(SOURCE, "cel.wesl"))?;
    let cel = materials.add(Cel { color: LinearRgba::gray(0.8) });
    commands.spawn((
        Shape::Cube,
        MeshMaterial3d(cel.clone()),
        Transform::from_scale(vec3(60.0, 0.1, 60.0)),
    ));
    let ball = Transform::from_xyz(0.0, 2.0, 0.0).with_scale(Vec3::splat(2.0));
    commands.spawn((Shape::icosphere(4), MeshMaterial3d(cel), ball));
    for (x, kelvin) in [(-7.0, 2200.0), (7.0, 9000.0)] {
        commands.spawn((Lamp::street().with_kelvin(kelvin), Transform::from_xyz(x, 5.0, 3.0)));
    }
    commands.spawn((Camera3d::default(), Viewpoint::new(vec3(0.0, 8.0, 20.0), Vec3::Y)));
    Ok(())
}
