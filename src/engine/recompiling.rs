//! Changing shaders while they are in use.
//!
//! Test: `host_materials::no_mesh_blinks_while_pipelines_are_compiled_in_the_background`

use bevy::{
    ecs::system::SystemParam,
    prelude::*,
    render::{
        MainWorld, Render, RenderApp, RenderSystems,
        render_resource::{CachedRenderPipelineId, PipelineCache},
    },
};

/// Whether meshes in view have been given other shaders in this frame. Each world has one.
#[derive(Resource, Default)]
pub(crate) struct Recompiling(pub bool);

#[derive(SystemParam)]
pub(crate) struct Shaders<'w> {
    assets: ResMut<'w, Assets<Shader>>,
    events: MessageWriter<'w, AssetEvent<Shader>>,
    recompiling: ResMut<'w, Recompiling>,
}

impl Shaders<'_> {
    /// Sets the one def of a module, which reaches every shader that imports it, for this very frame.
    pub fn redefine(&mut self, id: AssetId<Shader>, def: Option<&'static str>) {
        let defs = Vec::from_iter(def.map(Into::into));
        if let Some(shader) = self.assets.get_mut_untracked(id).filter(|it| it.shader_defs != defs)
        {
            shader.shader_defs = defs;
            // Bevy's own event would come a frame late.
            self.events.write(AssetEvent::Modified { id });
            self.recompiling.0 = true;
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    let extract = |mut main: ResMut<MainWorld>, mut own: ResMut<Recompiling>| {
        own.0 |= std::mem::take(&mut main.resource_mut::<Recompiling>().0);
    };
    app.init_resource::<Recompiling>()
        .sub_app_mut(RenderApp)
        .init_resource::<Recompiling>()
        .add_systems(ExtractSchedule, extract)
        .add_systems(Render, wait.in_set(RenderSystems::PrepareBindGroups));
}

/// One long frame is better than several in which the world is missing.
fn wait(mut recompiling: ResMut<Recompiling>, mut cache: ResMut<PipelineCache>) {
    if std::mem::take(&mut recompiling.0) {
        cache.process_queue();
        for id in cache.waiting_pipelines().collect::<Vec<_>>() {
            cache.block_on_render_pipeline(CachedRenderPipelineId::new(id));
        }
    }
}
