//! Materials that carry the lamp tables in their own bind group.

use std::hash::Hash;

use bevy::{
    ecs::{
        component::ComponentId,
        system::{SystemParamItem, lifetimeless::SRes},
    },
    mesh::MeshVertexBufferLayoutRef,
    pbr::{
        ExtendedMaterial, MATERIAL_BIND_GROUP_INDEX, MaterialExtension, MaterialExtensionKey,
        MaterialExtensionPipeline,
    },
    platform::collections::HashSet,
    prelude::*,
    render::{render_resource::*, renderer::RenderDevice},
};

use crate::{
    engine::{SharedBindings, add_lamps},
    tables::{self, Binding, Resize, Sizes},
};

/// The material `M`, with the lamp tables at bindings 996 to 999 of its own group.
///
/// [`WithLampsPlugin`](super::WithLampsPlugin) registers it, and draws meshlets with it. Use it
/// yourself for a material that wants the lamps in its prepass too, as in a vertex shader. It cannot
/// do without the tables, so its textures must leave room for three more.
pub type WithLamps<M> = ExtendedMaterial<M, LampBindings>;

/// What a meshlet's `StandardMaterial` is drawn as.
pub type ExtendedStandardMaterial = WithLamps<StandardMaterial>;

/// The extension in [`WithLamps`].
#[derive(Asset, Clone, Copy, Debug, Default, Reflect)]
#[type_path = "bevy_lamplighter::material::bindings"]
pub struct LampBindings;

impl MaterialExtension for LampBindings {
    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        add_lamps(descriptor, MATERIAL_BIND_GROUP_INDEX);
        Ok(())
    }
}

impl AsBindGroup for LampBindings {
    type Data = ();
    type Param = Option<SRes<SharedBindings>>;

    fn label() -> &'static str {
        "lamp_tables"
    }

    fn bind_group_data(&self) {}

    fn build_bind_group(
        &self,
        _: &BindGroupLayout,
        _: &RenderDevice,
        tables: &mut SystemParamItem<Self::Param>,
        _: bool,
        output: &mut BindGroupBuilder,
    ) -> Result<(), AsBindGroupError> {
        let tables = tables.as_ref().ok_or(AsBindGroupError::RetryNextUpdate)?;
        output.extend(tables.resources());
        Ok(())
    }

    fn bind_group_layout_entries(device: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        Binding::of(device).entries()
    }
}

/// The `MeshMaterial3d` components of the materials that read the tables.
#[derive(Resource, Default)]
pub(super) struct Joined(pub HashSet<ComponentId>);

impl Joined {
    /// Returns whether it is new.
    pub fn add<M: Material>(app: &mut App) -> bool {
        let component = app.world_mut().register_component::<MeshMaterial3d<M>>();
        app.world_mut().get_resource_or_init::<Self>().0.insert(component)
    }
}

/// Adds a material that binds the tables.
pub(crate) fn add_material<M: Material<Data: Clone + Eq + Hash>>(app: &mut App) {
    tables::require(app);
    Joined::add::<M>(app);
    app.add_plugins(MaterialPlugin::<M>::default()).add_systems(Last, rebind::<M>.after(Resize));
}

/// A table that has grown is a new texture, to which each material must be bound again.
/// The events are written here because Bevy has already sent this frame's.
fn rebind<M: Material>(
    sizes: Res<Sizes>,
    materials: Res<Assets<M>>,
    mut events: MessageWriter<AssetEvent<M>>,
) {
    if sizes.is_changed() {
        events.write_batch(materials.ids().map(|id| AssetEvent::Modified { id }));
    }
}
