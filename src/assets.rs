//! Sharing assets among equal things, noticing when they change, and keeping shader modules.

use std::{
    borrow::Cow,
    hash::Hash,
    marker::PhantomData,
    sync::{Arc, Weak},
};

use bevy::{
    asset::StrongHandle,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

/// An asset for each key, for as long as something else holds on to it.
///
/// `Assets::get_strong_handle` would not do: it counts the handles that it gives out in 16 bits.
pub(crate) struct Shared<K, A> {
    handles: HashMap<K, Weak<StrongHandle>>,
    /// The number of keys at which those of dropped assets are next swept out.
    sweep_at: usize,
    asset: PhantomData<A>,
}

impl<K, A> Default for Shared<K, A> {
    fn default() -> Self {
        Self { handles: default(), sweep_at: 0, asset: PhantomData }
    }
}

impl<K: Eq + Hash, A: Asset> Shared<K, A> {
    pub fn get(&self, key: &K) -> Option<Handle<A>> {
        self.handles.get(key)?.upgrade().map(Handle::Strong)
    }

    /// Notes a new asset, and passes its handle on.
    pub fn insert(&mut self, key: K, handle: Handle<A>) -> Handle<A> {
        if self.handles.len() >= self.sweep_at {
            self.handles.retain(|_, handle| handle.strong_count() > 0);
            self.sweep_at = 2 * self.handles.len() + 1;
        }
        if let Handle::Strong(strong) = &handle {
            self.handles.insert(key, Arc::downgrade(strong));
        }
        handle
    }

    pub fn get_or_add(&mut self, key: K, add: impl FnOnce() -> Handle<A>) -> Handle<A> {
        self.get(&key).unwrap_or_else(|| self.insert(key, add()))
    }
}

/// The assets that were added or changed.
pub(crate) fn edited<A: Asset>(events: &mut MessageReader<AssetEvent<A>>) -> HashSet<AssetId<A>> {
    let ids = events.read().filter_map(|event| match *event {
        AssetEvent::Added { id } | AssetEvent::Modified { id } => Some(id),
        _ => None,
    });
    ids.collect()
}

/// A module of `shaders/`. Its folder is no part of the name that it is imported by.
pub(crate) fn module(path: &str, source: impl Into<Cow<'static, str>>) -> Shader {
    let name = path.rsplit('/').next().unwrap_or(path);
    Shader::from_wesl(source, format!("embedded://bevy_lamplighter/{name}.wesl"))
}

/// Adds modules of `shaders/`. One that is only ever imported needs no handle.
macro_rules! add_shaders {
    ($app:expr, $($name:literal $(as $handle:expr)?),+) => {$({
        let source = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wesl"));
        let mut shaders = $app.world_mut().resource_mut::<Assets<Shader>>();
        let handle = None$(.or(Some($handle)))?.unwrap_or_else(|| shaders.reserve_handle());
        shaders.insert(&handle, $crate::assets::module($name, source)).ok();
        std::mem::forget(handle);
    })+};
}
pub(crate) use add_shaders;
