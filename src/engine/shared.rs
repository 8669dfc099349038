//! Bindings that every lit pipeline gets beside its own, and whether the device has room for them.
//!
//! Test: `webgl2::under_its_limits`

use std::sync::atomic::{AtomicBool, Ordering};

use bevy::{
    pbr::MATERIAL_BIND_GROUP_INDEX,
    prelude::*,
    render::{
        MainWorld, RenderApp, render_asset::RenderAssets, render_resource::*,
        renderer::RenderDevice, storage::GpuShaderBuffer,
    },
};

/// The bind group after the material's.
pub(super) const SPARE_GROUP: usize = MATERIAL_BIND_GROUP_INDEX + 1;

pub(super) fn has_spare_group(device: &RenderDevice) -> bool {
    device.limits().max_bind_groups as usize > SPARE_GROUP
}

pub(super) type Resources = Vec<(u32, UnpreparedBindingResource)>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct SharedLayout {
    /// That of a group that holds nothing else.
    pub group: BindGroupLayoutDescriptor,
    pub has_spare_group: bool,
    most_textures: usize,
    most_uniforms: usize,
}

impl SharedLayout {
    /// Whether the device takes a pipeline of these groups with the shared bindings added.
    pub fn fits_beside(&self, groups: &[BindGroupLayoutDescriptor]) -> bool {
        let entries = groups.iter().chain([&self.group]).flat_map(|group| &group.entries);
        // Binding arrays have limits of their own.
        let counted = entries
            .filter(|it| it.visibility.contains(ShaderStages::FRAGMENT) && it.count.is_none());
        let count = |is: fn(&BindingType) -> bool| counted.clone().filter(|it| is(&it.ty)).count();
        let is_uniform =
            |it: &_| matches!(it, BindingType::Buffer { ty: BufferBindingType::Uniform, .. });
        count(|it| matches!(it, BindingType::Texture { .. })) <= self.most_textures
            && count(is_uniform) <= self.most_uniforms
    }

    /// Which of a pipeline's groups ends with them.
    pub fn group_in(&self, pipeline: &RenderPipelineDescriptor) -> Option<usize> {
        pipeline.layout.iter().rposition(|group| group.entries.last() == self.group.entries.last())
    }
}

/// In the render world. Insert it again whenever one of its resources is replaced.
#[derive(Resource)]
pub struct SharedBindings {
    pub(super) resources: Resources,
    pub(super) layout: SharedLayout,
    pub(super) group: BindGroup,
}

impl SharedBindings {
    pub(crate) fn new(
        world: &World,
        entries: &[BindGroupLayoutEntry],
        resources: Resources,
    ) -> Self {
        let device: &RenderDevice = world.resource();
        let layout = SharedLayout {
            group: BindGroupLayoutDescriptor::new("lamp_tables", entries),
            has_spare_group: has_spare_group(device),
            most_textures: device.limits().max_sampled_textures_per_shader_stage as usize,
            most_uniforms: device.limits().max_uniform_buffers_per_shader_stage as usize,
        };
        let group =
            bind(world, &layout.group, &resources).expect("the tables are textures and a buffer");
        Self { group, layout, resources }
    }

    /// For a material's own bind group.
    pub(crate) fn resources(&self) -> Resources {
        use UnpreparedBindingResource::{Buffer, TextureView};
        let copies = self.resources.iter().filter_map(|(number, resource)| match resource {
            Buffer(buffer) => Some((*number, Buffer(buffer.clone()))),
            TextureView(kind, view) => Some((*number, TextureView(*kind, view.clone()))),
            _ => None,
        });
        copies.collect()
    }
}

/// A bind group of resources, none of which is raw data.
pub(super) fn bind<'a>(
    world: &World,
    layout: &BindGroupLayoutDescriptor,
    resources: impl IntoIterator<Item = &'a (u32, UnpreparedBindingResource)>,
) -> Option<BindGroup> {
    let entries = resources.into_iter().map(|(binding, resource)| {
        let resource = match resource {
            UnpreparedBindingResource::Buffer(buffer) => buffer.as_entire_binding(),
            UnpreparedBindingResource::ShaderBuffer(buffer) => world
                .get_resource::<RenderAssets<GpuShaderBuffer>>()?
                .get(buffer)?
                .buffer
                .as_entire_binding(),
            UnpreparedBindingResource::TextureView(_, view) => BindingResource::TextureView(view),
            UnpreparedBindingResource::Sampler(_, sampler) => BindingResource::Sampler(sampler),
            UnpreparedBindingResource::Data(_) => return None,
        };
        Some(BindGroupEntry { binding: *binding, resource })
    });
    let entries: Vec<_> = entries.collect::<Option<_>>()?;
    let known = world.resource::<PipelineCache>().get_bind_group_layout(layout);
    Some(world.resource::<RenderDevice>().create_bind_group(&*layout.label, &known, &entries))
}

/// Whether the last frame drew something with no room for them. Each world has one.
#[derive(Resource, Default)]
pub(crate) struct FellBack(AtomicBool);

impl FellBack {
    pub(super) fn note(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn get(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

pub(super) fn plugin(app: &mut App) {
    let report = |mut fell_back: ResMut<FellBack>, mut main: ResMut<MainWorld>| {
        *main.resource_mut() = std::mem::take(&mut *fell_back);
    };
    app.init_resource::<FellBack>()
        .sub_app_mut(RenderApp)
        .init_resource::<FellBack>()
        .add_systems(ExtractSchedule, report);
}
