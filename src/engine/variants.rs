//! A second, shorter form of each lit pipeline, without the code that the scene has no use for.
//!
//! The full form is always there, and draws whenever the short one is not ready or will not do. So
//! a game's first point light compiles nothing and shows at once.
//!
//! Test: `engine::a_light_that_the_short_shader_lacks_shows_at_once_and_compiles_nothing`

use bevy::{
    platform::collections::HashMap,
    prelude::*,
    render::{
        GpuResourceAppExt, Render, RenderApp, RenderSystems,
        extract_resource::{ExtractResource, ExtractResourcePlugin},
        render_resource::{CachedRenderPipelineId as Id, PipelineCache, RenderPipeline},
    },
};

/// The shader defs that leave out what this frame can do without.
#[derive(Resource, Clone, Default, PartialEq, ExtractResource)]
#[extract_app(RenderApp)]
pub(crate) struct Omissions {
    /// These change with a level or a menu, and then new short forms are compiled.
    pub stable: Vec<&'static str>,
    /// These may change on any frame.
    pub volatile: Vec<&'static str>,
}

#[derive(Resource, Default)]
pub(super) struct Variants {
    /// For each full form, the short one that will do now.
    current: HashMap<Id, Option<Id>>,
    /// By the full form and the stable omissions: the short form and its volatile ones.
    compiled: HashMap<(Id, Vec<&'static str>), (Id, Vec<&'static str>)>,
}

impl Variants {
    pub fn add(&mut self, full: Id) {
        self.current.insert(full, None);
    }

    pub fn pick<'a>(&self, full: Id, cache: &'a PipelineCache) -> Option<&'a RenderPipeline> {
        let short = self.current.get(&full).and_then(|&short| cache.get_render_pipeline(short?));
        short.or_else(|| cache.get_render_pipeline(full))
    }
}

pub(super) fn plugin(app: &mut App) {
    let prepare =
        prepare.run_if(resource_changed::<Omissions>.or_eager(resource_changed::<Variants>));
    app.init_resource::<Omissions>()
        .add_plugins(ExtractResourcePlugin::<Omissions>::default())
        .sub_app_mut(RenderApp)
        .init_resource::<Omissions>()
        .init_gpu_resource::<Variants>()
        .add_systems(Render, prepare.in_set(RenderSystems::PrepareBindGroups));
}

fn prepare(
    mut variants: ResMut<Variants>,
    omissions: Res<Omissions>,
    mut cache: ResMut<PipelineCache>,
) {
    // A pipeline's descriptor can be read only after this.
    cache.process_queue();
    let Omissions { stable, volatile } = &*omissions;
    let Variants { current, compiled } = variants.bypass_change_detection();
    for (&full, current) in current {
        let (short, lacks) = compiled.entry((full, stable.clone())).or_insert_with(|| {
            let mut descriptor = cache.get_render_pipeline_descriptor(full).clone();
            if stable.is_empty() && volatile.is_empty() {
                return (full, Vec::new());
            }
            let defs = stable.iter().chain(volatile).map(|&def| def.into());
            descriptor.fragment.iter_mut().for_each(|it| it.shader_defs.extend(defs.clone()));
            (cache.queue_render_pipeline(descriptor), volatile.clone())
        });
        *current = lacks.iter().all(|def| volatile.contains(def)).then_some(*short);
    }
}
