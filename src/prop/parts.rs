//! Turning a prop's list of parts into child entities.

use bevy::{camera::visibility::RenderLayers, light::NotShadowCaster, prelude::*};

use crate::{
    assets::Shared,
    blocker::NotLampBlocker,
    lamp::Lamp,
    material::LampMaterial,
    problem::{InvalidValue, Problems},
    shape::Shape,
    switch::{Switch, first_seed},
};

pub(super) trait Prop: Component {
    fn parts(&self) -> Result<Vec<Part>, InvalidValue>;
}

pub(super) struct Part {
    shape: Shape,
    place: Transform,
    color: Color,
    roughness: f32,
    lamp: Option<Lamp>,
    /// Whether it stops the light of lamps.
    blocks: bool,
}

impl Part {
    pub fn new(shape: Shape, centre: Vec3, scale: Vec3, color: Color) -> Self {
        let place = Transform::from_translation(centre).with_scale(scale);
        Self { shape, place, color, roughness: 0.7, lamp: None, blocks: true }
    }

    pub fn glossy(self) -> Self {
        Self { roughness: 0.35, ..self }
    }

    pub fn turned(self, rotation: Quat) -> Self {
        Self { place: self.place.with_rotation(rotation), ..self }
    }

    pub fn blocking(self, blocks: bool) -> Self {
        Self { blocks, ..self }
    }

    /// Makes it a bulb. Lamp and mesh share an entity, and so a switch.
    pub fn shining(self, lamp: Lamp) -> Self {
        Self { lamp: Some(lamp), ..self }
    }

    fn material(&self) -> LampMaterial {
        let glow = self.lamp.filter(|lamp| lamp.validate().is_ok() && lamp.lumens > 0.0);
        LampMaterial {
            base_color: self.color,
            perceptual_roughness: self.roughness,
            emissive: glow.map_or(LinearRgba::BLACK, |lamp| lamp.color.to_linear() * 9.0),
            ..default()
        }
    }
}

/// Reflected, so that a prop that is saved in a scene finds its parts again.
#[derive(Component, Reflect)]
#[reflect(Component)]
pub(super) struct IsPart;

/// The materials in use, by their numbers, so that equal parts share one.
#[derive(Resource, Default)]
pub(super) struct Paints(Shared<[u32; 7], LampMaterial>);

impl Paints {
    fn get(&mut self, part: &Part, materials: &mut Assets<LampMaterial>) -> Handle<LampMaterial> {
        let material = part.material();
        let ([r, g, b], [x, y, z]) = (
            part.color.to_linear().to_f32_array_no_alpha(),
            material.emissive.to_f32_array_no_alpha(),
        );
        let key = [r, g, b, x, y, z, part.roughness].map(f32::to_bits);
        self.0.get_or_add(key, || materials.add(material))
    }
}

pub(super) fn assemble<P: Prop>(
    mut commands: Commands,
    mut props: Query<
        (Entity, &P, &mut Switch, Option<&RenderLayers>, Option<&Children>),
        Or<(Changed<P>, Changed<Switch>, Changed<RenderLayers>)>,
    >,
    old_parts: Query<Entity, With<IsPart>>,
    transforms: TransformHelper,
    mut materials: Option<ResMut<Assets<LampMaterial>>>,
    mut paints: ResMut<Paints>,
    mut problems: ResMut<Problems>,
) {
    for (entity, prop, mut switch, layers, children) in &mut props {
        let Some(parts) = problems.check_on(entity, prop.parts()) else { continue };
        // One seed for the whole prop, so that a car's lights come on together.
        let switch = switch.bypass_change_detection();
        let seed = *switch.seed.get_or_insert_with(|| first_seed(entity, &transforms));

        // Parts are reused, so a lamp keeps its slot and its shadow through a change of switch.
        let mut old = old_parts.iter_many(children.into_iter().flatten()).matched();
        for part in parts {
            let child =
                old.next().unwrap_or_else(|| commands.spawn((IsPart, ChildOf(entity))).id());
            let mut child = commands.entity(child);
            child.insert((part.shape, part.place)).remove::<NotLampBlocker>();
            child.insert_if(NotLampBlocker, || !part.blocks);
            if let Some(layers) = layers {
                child.insert(layers.clone());
            }
            if let Some(materials) = &mut materials {
                child.insert(MeshMaterial3d(paints.get(&part, materials)));
            }
            if let Some(lamp) = part.lamp {
                child.insert((lamp, Switch::IMPLIED.with_seed(seed), NotShadowCaster));
            }
        }
    }
}

/// An observer that does something to each part of a prop that loses a `C`.
pub(super) fn on_losing<C: Component>(
    change: fn(&mut EntityCommands),
) -> impl Fn(On<Remove<C>>, Commands, Query<&Children>, Query<Entity, With<IsPart>>) {
    move |removed, mut commands, children, parts| {
        for part in parts.iter_many(children.get(removed.entity).into_iter().flatten()).matched() {
            change(&mut commands.entity(part));
        }
    }
}
