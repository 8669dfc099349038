//! Shorthand for putting scenes together from shapes.

use std::f32::consts::FRAC_PI_2;

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_lamplighter::prelude::*;

use super::{
    InScene,
    paint::{color, rgb},
};

pub struct Kit<'a> {
    pub world: &'a mut World,
    plain: HashMap<[u32; 3], Handle<LampMaterial>>,
}

impl<'a> Kit<'a> {
    pub fn new(world: &'a mut World) -> Self {
        Self { world, plain: default() }
    }

    pub fn material(&mut self, material: LampMaterial) -> MeshMaterial3d<LampMaterial> {
        MeshMaterial3d(self.world.add_asset(material))
    }

    /// A matte material of an sRGB colour, shared with all others of that colour.
    pub fn plain(&mut self, srgb: Vec3) -> MeshMaterial3d<LampMaterial> {
        let new = || {
            self.world.add_asset(LampMaterial { perceptual_roughness: 0.9, ..color(srgb).into() })
        };
        MeshMaterial3d(
            self.plain.entry(srgb.to_array().map(f32::to_bits)).or_insert_with(new).clone(),
        )
    }

    /// A new entity at the top of the scene.
    pub fn root(&mut self, bundle: impl Bundle) -> Entity {
        self.world.spawn((InScene, bundle)).id()
    }

    /// A plain shape under `parent`.
    pub fn add(
        &mut self,
        parent: Entity,
        shape: Shape,
        place: Transform,
        srgb: Vec3,
    ) -> EntityWorldMut<'_> {
        let material = self.plain(srgb);
        self.world.spawn((ChildOf(parent), shape, place, material))
    }

    pub fn block(
        &mut self,
        parent: Entity,
        centre: Vec3,
        size: Vec3,
        srgb: Vec3,
    ) -> EntityWorldMut<'_> {
        self.add(parent, Shape::Cube, Transform::from_translation(centre).with_scale(size), srgb)
    }

    /// A disc of ground with its top at the origin, cut out of the earth `depth` deep.
    pub fn island(&mut self, radius: f32, depth: f32, top: Image) {
        const SIDES: u32 = 96;
        let top = LampMaterial { perceptual_roughness: 0.85, ..self.world.add_asset(top).into() };
        let (material, mesh) = (
            self.material(top),
            self.world.add_asset(Circle::new(radius).mesh().resolution(SIDES)),
        );
        self.root((
            Mesh3d(mesh),
            material,
            Transform::from_rotation(Quat::from_rotation_x(-FRAC_PI_2)),
        ));

        let mut y = 0.0;
        for (share, soil) in [(0.12, 0x4f6b3a), (0.4, 0x6e4e37), (0.18, 0x8a6a48), (0.3, 0x5d5652)]
        {
            let layer =
                Cylinder::new(radius, share * depth).mesh().resolution(SIDES).without_caps();
            let (mesh, material) = (self.world.add_asset(layer), self.plain(rgb(soil)));
            self.root((
                Mesh3d(mesh),
                material,
                Transform::from_xyz(0.0, y - share * depth / 2.0, 0.0),
            ));
            y -= share * depth;
        }
        let (mesh, material) = (
            self.world.add_asset(Circle::new(radius).mesh().resolution(SIDES)),
            self.plain(rgb(0x5d5652)),
        );
        self.root((
            Mesh3d(mesh),
            material,
            Transform::from_xyz(0.0, y, 0.0).with_rotation(Quat::from_rotation_x(FRAC_PI_2)),
        ));
    }
}
