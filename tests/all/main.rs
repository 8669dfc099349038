//! The public API and the app, tested from outside. It is one binary, since each must link Bevy.

#[path = "../../src/bin/lamplighter/headless.rs"]
mod headless;
mod support;

mod architecture;
mod astronomy;
mod bad_values;
#[cfg(feature = "test_extras")]
mod bevy_extras;
mod bevy_features;
mod blockers;
mod bodies;
mod command_line;
mod components;
mod engine;
mod events;
mod examples;
mod host_daylight;
mod host_lights;
mod host_materials;
mod indoors;
mod lamp_light;
mod layers;
mod lens;
mod levels;
mod moving_lamps;
mod own_materials;
mod path_tracing;
mod renderer_features;
mod scenes;
mod shadow_upkeep;
mod shadows;
mod shapes;
mod sky;
mod sky_light;
mod switching;
mod timekeeping;
mod webgl2;
#[cfg(target_os = "linux")]
mod window;
mod workbench;
