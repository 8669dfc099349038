//! What lamps cost the CPU, and in memory, with nothing to draw.

use anyhow::Result;
use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_lamplighter::prelude::*;

use super::{
    case::Case,
    layouts::{Layout, lattice},
    rig::{Rig, Way, median_ms, new_app, timed},
    stock,
    stopwatch::Stopwatch,
    table::{against, ms, table},
    tuning::Tuning,
    view::View,
};
use crate::{
    headless::Headless,
    scene::{self, Circuit, InScene},
};

pub fn run() -> Result<String> {
    let mut rows = Vec::new();
    for (name, moving) in
        [("100,000 fixed lamps, through dusk", false), ("10,000 moving headlights", true)]
    {
        let (ours, stock) =
            (frame_ms(Way::LampMaterial, moving, true)?, frame_ms(Way::Stock, moving, true)?);
        let bare = frame_ms(Way::Stock, moving, false)?;
        let net = against((ours - bare).max(0.1), Some(stock - bare));
        rows.push(vec![name.into(), against(ours, Some(stock)), ms(stock), ms(bare), net]);
    }
    let mut sizes = Vec::new();
    for side in [316, 1000] {
        sizes.push(edits(side)?);
    }
    let titles = [
        "LampSet of",
        "full rebuild",
        "add one",
        "move one",
        "remove one",
        "move the set",
        "bytes a lamp",
    ];
    Ok(table(
        &["CPU time of a whole frame", "ours", "stock, tuned", "with no lights", "ours, less that"],
        rows,
    ) + &table(&titles, sizes)
        + &queries())
}

fn street_lamps(side: u32) -> LampSet {
    let switch = Switch::default().with_stagger(1200.0).with_warm_up(1.0);
    LampSet::default().with(
        Lamp::street(),
        switch,
        lattice(side, 16.0).map(|at| Transform::from_translation(at.with_y(6.0))),
    )
}

/// The time until a frame is submitted, with every lamp in view, and the better of Bevy's two ways
/// of clustering.
fn frame_ms(way: Way, moving: bool, lit: bool) -> Result<f64> {
    let size = uvec2(160, 90);
    let case = Case {
        layout: Layout::City,
        lamps: 1,
        cars: 0,
        seed: 1,
        size,
        view: View::Aerial,
        hour: 0.0,
    };
    let mut rig = Rig::new(case, way)?;
    rig.case.lamps = 400_000;
    let world = rig.app.world_mut();
    scene::clear(world);
    if moving {
        for (index, at) in lattice(100, 35.0).enumerate() {
            let circuit = Circuit {
                centre: at.with_y(0.75),
                ..Circuit::circle(20.0, 10.0, index as f32 * 0.37)
            };
            world.spawn((InScene, circuit, Lamp::headlight()));
        }
    } else {
        world.spawn((InScene, street_lamps(316)));
    }
    if way == Way::Stock {
        stock::use_bevy_lights(world, lit);
    }

    let mut best = f64::MAX;
    for gpu_clustering in [false, true].into_iter().take(if way == Way::Stock { 2 } else { 1 }) {
        let start =
            if way == Way::Stock { Tuning::for_lights(View::Aerial) } else { Tuning::PLAIN };
        rig.tune(Tuning { gpu_clustering, prepass: false, ..start })?;
        (0..4).try_for_each(|frame| rig.frame(frame).map(drop))?;
        if !moving && way != Way::Stock {
            // Some lamps have come on, some are warming up, and the rest are about to.
            let mut clock = WorldClock::default();
            clock.set_hour(19.0)?;
            rig.app.insert_resource(clock);
        }
        best = best.min(median_ms(9, |_| Ok(rig.app.split_play()?.0))?);
    }
    Ok(best)
}

fn edits(side: u32) -> Result<Vec<String>> {
    let mut app = new_app(LamplighterPlugins.build());
    app.add_plugins(Stopwatch::plugin).insert_resource(LampOverride::On);
    let mut app = Headless::new(app);
    let set = app.world_mut().spawn(street_lamps(side)).id();
    app.frame()?;
    let (bytes, count) = app
        .world_mut()
        .run_system_once(|lamps: Lamps| (lamps.bytes(), lamps.count()))
        .unwrap_or_default();

    let mut cost = |edit: &mut dyn FnMut(&mut World)| {
        Stopwatch::take(&mut app);
        edit(app.world_mut());
        app.frame().map(|()| Stopwatch::take(&mut app))
    };
    let place = |step: u32| Transform::from_xyz(37.0 * step as f32 - 900.0, 6.0, 20.0);
    let mut lamps = Vec::new();
    let add = median_ms(4, |step| {
        cost(&mut |world| lamps.push(world.spawn((Lamp::street(), place(step))).id()))
    })?;
    let mut costs = Vec::new();
    for edit in [
        (|mut lamp| _ = lamp.insert(Transform::from_xyz(5.0, 6.0, 300.0))) as fn(EntityWorldMut),
        |lamp| lamp.despawn(),
    ] {
        // Each edit is to a fixed lamp, the dearer kind.
        costs.push(median_ms(4, |step| {
            let mut lamp = Entity::PLACEHOLDER;
            cost(&mut |world| lamp = world.spawn((Lamp::street(), place(step))).id())?;
            cost(&mut |world| edit(world.entity_mut(lamp)))
        })?);
    }
    let rebuild = median_ms(3, |_| {
        cost(&mut |world| {
            world.entity_mut(set).get_mut::<LampSet>().iter_mut().for_each(|set| set.set_changed())
        })
    })?;
    let mut sail = |step: u32| {
        let place = Transform::from_xyz(step as f32, 0.0, 0.0)
            .with_rotation(Quat::from_rotation_y(0.01 * step as f32));
        cost(&mut |world| _ = world.entity_mut(set).insert(place))
    };
    sail(1)?;
    let sailing = median_ms(4, |step| sail(step + 2))?;
    let share = |time: f64| format!("{} (1/{:.0})", ms(time), rebuild / time);
    Ok(vec![
        count.to_string(),
        ms(rebuild),
        share(add),
        share(costs[0]),
        share(costs[1]),
        share(sailing),
        format!("{:.0}", bytes as f64 / count as f64),
    ])
}

/// The microseconds that `light_at` takes among 100,000 lamps, in worlds of several kinds.
fn queries() -> String {
    let worlds = [
        ("usual", Transform::IDENTITY),
        ("2,000 km out", Transform::from_xyz(2e6, 0.0, 0.0)),
        ("Z up", Transform::from_rotation(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2))),
        ("a thousandth of the scale", Transform::from_scale(Vec3::splat(1e-3))),
    ];
    let rows = worlds.map(|(name, world)| {
        let places = lattice(316, 16.0).map(|at| Transform::from_translation(at.with_y(6.0)));
        let lamp = Lamp::street().with_range(18.0 * world.scale.x);
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, LamplighterPlugins));
        app.world_mut().spawn((LampSet::default().with(lamp, Switch::ON, places), world));
        app.update();
        let ask = move |lamps: Lamps| {
            let points = lattice(32, 7.0).map(|at| lamps.light_at(world * at).red);
            timed(|| Ok(std::hint::black_box(points.sum::<f32>())))
        };
        let time = median_ms(5, |_| {
            app.world_mut().run_system_once(ask).map_err(|it| anyhow::anyhow!("{it}"))?
        });
        vec![name.into(), ms(time.unwrap_or(f64::NAN) * 1e3 / 1024.0)]
    });
    table(&["light_at in a world that is", "microseconds"], rows)
}
