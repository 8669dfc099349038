//! Giving any material the lamp tables.

use std::{hash::Hash, marker::PhantomData};

use bevy::{
    ecs::system::{SystemParamItem, lifetimeless::SRes},
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::{
        render_resource::{
            binding_types::{texture_2d, texture_storage_2d, uniform_buffer},
            *,
        },
        renderer::RenderDevice,
    },
};

use super::{
    gpu::{FORMATS, Frame, GpuTables, has_frame_uniform, is_storage},
    upload::{self, Rebind, Sizes},
};
use crate::{lamp::SeesLamps, schedule::has_renderer};

/// The bindings that `shaders/tables.wgsl` declares: three textures and, where there is room for
/// it, a uniform.
fn bindings(device: &RenderDevice) -> std::ops::Range<u32> {
    200..if has_frame_uniform(device) { 204 } else { 203 }
}

/// Your own material `M`, with the lamp tables at bindings 200 to 203 of its group.
///
/// Add [`WithLampsPlugin`] in place of `MaterialPlugin`. Your shader can then import the lamps:
///
/// ```wgsl
/// #import bevy_lamplighter::lamps::lamp_illuminance
///
/// let lux = lamp_illuminance(in.world_position.xyz, normalize(in.world_normal));
/// return vec4(albedo / PI * lux * view.exposure, 1.0);
/// ```
///
/// For highlights too, pass `bevy_lamplighter::surface::new_surface(..)` to `lamp_luminance`.
pub type WithLamps<M> = ExtendedMaterial<M, LampBindings>;

/// Registers [`WithLamps<M>`] as a material.
pub struct WithLampsPlugin<M>(PhantomData<fn() -> M>);

impl<M> Default for WithLampsPlugin<M> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<M: Material<Data: Copy + Eq + Hash>> Plugin for WithLampsPlugin<M> {
    fn build(&self, app: &mut App) {
        if has_renderer(app) {
            add_material::<WithLamps<M>>(app);
        }
    }
}

/// The extension in [`WithLamps`]. It adds bindings, and leaves the material's shaders as they are.
#[derive(Asset, Clone, Copy, Debug, Default, Reflect)]
pub struct LampBindings;

impl MaterialExtension for LampBindings {}

impl AsBindGroup for LampBindings {
    type Data = ();
    type Param = Option<SRes<GpuTables>>;

    fn label() -> &'static str {
        "lamp_tables"
    }

    fn bind_group_data(&self) {}

    fn unprepared_bind_group(
        &self,
        _: &BindGroupLayout,
        device: &RenderDevice,
        tables: &mut SystemParamItem<Self::Param>,
        _: bool,
    ) -> Result<UnpreparedBindGroup, AsBindGroupError> {
        let tables = tables.as_ref().ok_or(AsBindGroupError::RetryNextUpdate)?;
        let bindings = BindingResources(bindings(device).zip(tables.resources()).collect());
        Ok(UnpreparedBindGroup { bindings })
    }

    fn bind_group_layout_entries(device: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        let tables = FORMATS.map(|format| match is_storage(device) {
            true => texture_storage_2d(format, StorageTextureAccess::ReadOnly),
            false => texture_2d(TextureSampleType::Uint),
        });
        let entries =
            bindings(device).zip(tables.into_iter().chain([uniform_buffer::<Frame>(false)]));
        entries
            .map(|(binding, entry)| entry.build(binding, ShaderStages::VERTEX_FRAGMENT))
            .collect()
    }
}

/// Adds a material that binds the tables.
pub(super) fn add_material<M: Material<Data: Clone + Eq + Hash>>(app: &mut App) {
    if !app.is_plugin_added::<upload::UploadPlugin>() {
        app.add_plugins(upload::UploadPlugin);
    }
    app.add_plugins(MaterialPlugin::<M>::default())
        .add_systems(Last, rebind::<M>.in_set(Rebind))
        .add_observer(|added: On<Add, MeshMaterial3d<M>>, mut commands: Commands| {
            commands.entity(added.entity).try_insert(SeesLamps);
        })
        .add_observer(|removed: On<Remove, MeshMaterial3d<M>>, mut commands: Commands| {
            commands.entity(removed.entity).try_remove::<SeesLamps>();
        });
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
