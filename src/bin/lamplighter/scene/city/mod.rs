//! A city of any size, a district at a time: merged meshes, a `LampSet` and some cars.

mod blocks;
mod detail;
mod lamps;
mod plan;

use std::time::Duration;

use bevy::{camera::visibility::VisibilityRange, platform::time::Instant, prelude::*};
use bevy_lamplighter::{lamp::kelvin, prelude::*};

pub use plan::PITCH;

use super::{
    Circuit, InScene, Rebuild, Scene, Unfinished,
    paint::{color, rgb, window_textures},
};
use detail::Detail;
use plan::{Block, Plan};

pub const MOST_LAMPS: u64 = 2_000_000;
pub const MOST_CARS: u64 = 20_000;
/// Farther off than these, a car or a house is smaller than a pixel or two. Their lamps stay.
const CAR_DISTANCE: f32 = 700.0;
const BUILDING_DISTANCE: f32 = 9000.0;

pub fn usual_cars(lamps: u64) -> u64 {
    (lamps / 10).min(MOST_CARS)
}

/// About how far a city of so many lamps reaches from its centre.
pub fn radius(lamps: u64) -> f32 {
    PITCH * (lamps.div_ceil(plan::LAMPS_PER_BLOCK) as f32 / std::f32::consts::PI).sqrt()
}

/// As from an aeroplane coming in to land.
pub fn overview(lamps: u64) -> Viewpoint {
    let radius = radius(lamps).max(100.0);
    Viewpoint::new(vec3(0.62, 0.34, 0.95) * radius, vec3(0.0, -0.02, 0.0) * radius)
}

pub fn plugin(app: &mut App) {
    app.init_resource::<BuildBudget>()
        .add_systems(Update, (build_districts, detail::fit_ranges).chain().after(Rebuild));
}

/// How long a frame may spend on building districts.
#[derive(Resource)]
pub struct BuildBudget(pub Duration);

impl Default for BuildBudget {
    fn default() -> Self {
        Self(Duration::from_millis(8))
    }
}

#[derive(Component)]
#[require(InScene, Unfinished)]
struct Site {
    plan: Plan,
    ground: MeshMaterial3d<LampMaterial>,
    walls: MeshMaterial3d<LampMaterial>,
    car: (Mesh3d, MeshMaterial3d<LampMaterial>),
}

pub fn spawn(world: &mut World, scene: &Scene) {
    let plan = Plan::new(scene.lamps, scene.cars, scene.seed);
    let [wall, glow] = window_textures(vec2(0.32, 0.22)).map(|image| world.add_asset(image));
    let road = world.add_asset(blocks::ground_texture());
    let mut material = |material: LampMaterial| MeshMaterial3d(world.add_asset(material));
    let ground = material(LampMaterial { perceptual_roughness: 0.8, ..road.into() });
    let walls = material(LampMaterial {
        perceptual_roughness: 0.8,
        emissive: kelvin(3700.0).to_linear() * 1.3,
        emissive_texture: Some(glow),
        lit_panes: Some(0.3),
        ..wall.into()
    });
    let paint = material(color(rgb(0xb8bcc4)).into());
    let car = (Mesh3d(world.add_asset(blocks::car())), paint);
    let countryside = Mesh3d(world.add_asset(blocks::countryside(plan.bounds)));
    world.spawn((InScene, countryside, ground.clone()));
    world.spawn(Site { plan, ground, walls, car });
}

/// Builds from the centre outwards, for a while each frame, so that the window stays alive.
fn build_districts(
    mut commands: Commands,
    site: Single<(Entity, &mut Site)>,
    mut meshes: ResMut<Assets<Mesh>>,
    budget: Res<BuildBudget>,
) {
    let ((entity, mut site), start) = (site.into_inner(), Instant::now());
    while let Some(district) = site.plan.districts.pop() {
        let place = (InScene, Transform::from_translation(district.origin()));
        commands.spawn((
            place.clone(),
            Mesh3d(meshes.add(blocks::ground(&district))),
            site.ground.clone(),
        ));
        if !district.blocks.is_empty() {
            commands.spawn((place.clone(), lamps::of(&district)));
            let windows = Switch::below(3f32.to_radians()).with_stagger(4000.0);
            let building = (place, site.walls.clone(), windows);
            let [outline, low] = blocks::buildings(&district);
            let range = VisibilityRange::abrupt(0.0, BUILDING_DISTANCE);
            commands.spawn((building.clone(), Mesh3d(meshes.add(outline)), range));
            if low.count_vertices() > 0 {
                commands.spawn((building, Mesh3d(meshes.add(low)), Detail(blocks::LOW_WALL)));
            }
        }
        for block in &district.blocks {
            (0..block.cars).for_each(|car| spawn_car(&mut commands, &site, block, car));
        }
        if start.elapsed() >= budget.0 {
            return;
        }
    }
    commands.entity(entity).despawn();
}

/// One mesh and three lamps. A `Car` has eleven meshes, which twenty thousand times is too many.
fn spawn_car(commands: &mut Commands, site: &Site, block: &Block, number: u32) {
    let start = block.rng(3).f32() + number as f32 / block.cars as f32;
    let speed = -8.0 - 5.0 * block.rng(4).f32();
    let circuit =
        Circuit { centre: block.centre(), straight: PITCH / 2.0 - 8.0, radius: 5.8, speed, start };
    let switch = Switch::below(0.0).with_stagger(900.0).with_seed(block.rng(5).u32(..));
    let headlight = |x| {
        let place = Transform::from_xyz(x, 0.75, -2.05).with_rotation(Quat::from_rotation_x(-0.09));
        (Lamp::headlight().with_lumens(90_000.0).with_range(24.0), switch, place)
    };
    let tail_light = Transform::from_xyz(0.0, 0.8, 2.05).looking_to(Vec3::Z, Vec3::Y);
    commands.spawn((
        (InScene, circuit, site.car.clone(), VisibilityRange::abrupt(0.0, CAR_DISTANCE)),
        children![
            headlight(-0.6),
            headlight(0.6),
            (Lamp::tail_light().with_lumens(1800.0), switch, tail_light)
        ],
    ));
}
