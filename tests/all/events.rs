//! The clock's events and run conditions.

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_lamplighter::prelude::*;

use crate::support::{ask, clock, server, step};

#[derive(Resource, Default)]
struct Heard(Vec<String>);

/// A server under a staged sky, with sunrise at 6:30 and sunset at 20:15, that notes its events.
fn listener() -> App {
    let mut app = server();
    let sky = StagedSky { sunrise: 6.5, sunset: 20.25, ..default() };
    app.insert_resource(Site::staged(sky))
        .init_resource::<Heard>()
        .add_observer(|it: On<SunCrossed>, mut heard: ResMut<Heard>| {
            heard.0.push(format!("{:?}", it.crossing))
        })
        .add_observer(|it: On<HourStruck>, mut heard: ResMut<Heard>| {
            heard.0.push(it.hour.to_string())
        })
        .add_observer(|it: On<NewDay>, mut heard: ResMut<Heard>| heard.0.push(it.date.to_string()))
        .add_observer(|it: On<AlarmRang>, mut heard: ResMut<Heard>| {
            heard.0.push(format!("alarm@{}", it.at.time()))
        });
    app
}

fn heard(app: &mut App) -> String {
    step(app, 0.0);
    std::mem::take(&mut app.world_mut().resource_mut::<Heard>().0).join(" ")
}

const NIGHT: &str =
    "18 19 20 Sunset Dusk 21 22 23 2026-03-31 0 1 2 alarm@02:15:00 3 4 5 6 Dawn Sunrise 7 8";

#[test]
fn sleeping_through_the_night_reports_each_moment_once_and_in_order() {
    let mut app = listener();
    app.world_mut().spawn(Alarm { hour: 2.25 });
    clock(&mut app).skip_to_hour(8.0).unwrap();
    assert_eq!(heard(&mut app), NIGHT);
    assert_eq!(heard(&mut app), "");
}

#[test]
fn living_through_it_reports_the_same() {
    let mut app = listener();
    app.world_mut().spawn(Alarm { hour: 2.25 });
    (0..900).for_each(|_| step(&mut app, 1.0));
    assert_eq!(heard(&mut app), NIGHT);
}

#[test]
fn a_huge_jump_reports_its_last_31_days() {
    let mut app = listener();
    clock(&mut app).set_date("2500-06-30".parse().unwrap()).unwrap();
    let heard = heard(&mut app);
    assert_eq!((heard.matches("Sunrise").count(), heard.matches("2500-").count()), (31, 31));
}

#[test]
fn rewinding_reports_nothing_and_what_is_passed_again_is_reported_again() {
    let mut app = listener();
    clock(&mut app).set_hour(20.4).unwrap();
    assert_eq!(heard(&mut app), "18 19 20 Sunset");
    clock(&mut app).set_speed(-1.0).unwrap();
    step(&mut app, 40.0);
    assert_eq!(heard(&mut app), "");
    clock(&mut app).set_hour(20.4).unwrap();
    assert_eq!(heard(&mut app), "20 Sunset");
}

#[test]
fn a_game_saved_at_night_loads_with_the_same_lamps_and_no_events() {
    let (mut saved, mut loaded) = (listener(), listener());
    let switch = Switch::default().with_stagger(3600.0).with_flicker(0.5);
    let places = (0..40).map(|x| Transform::from_xyz(x as f32, 0.0, 0.0));
    let lamps: Vec<_> =
        saved.world_mut().spawn_batch(places.map(|at| (Lamp::street(), switch, at))).collect();
    step(&mut saved, 250.0);
    let switches: Vec<_> =
        lamps.iter().map(|&lamp| *saved.world().get::<Switch>(lamp).unwrap()).collect();
    let file = serde_json::to_string(&(clock(&mut saved).clone(), switches)).unwrap();

    let (time, switches): (WorldClock, Vec<Switch>) = serde_json::from_str(&file).unwrap();
    // They stand elsewhere now, but their seeds were saved.
    let twins: Vec<_> = loaded.insert_resource(time).world_mut().spawn_batch(switches).collect();
    assert_eq!(heard(&mut loaded), "");
    assert_eq!(clock(&mut loaded).date_time(), clock(&mut saved).date_time());
    let glows = |app, of: Vec<Entity>| {
        ask(app, move |lamps| of.iter().map(|&it| lamps.glow(it)).collect::<Vec<_>>())
    };
    let before = glows(&mut saved, lamps);
    assert!((5..35).contains(&before.iter().filter(|&&glow| glow == LinearRgba::BLACK).count()));
    assert_eq!(glows(&mut loaded, twins), before);
}

#[test]
fn the_event_the_run_condition_and_the_lamp_agree_on_dusk_to_the_microsecond() {
    let mut app = listener();
    app.insert_resource(Site::default());
    let lamp = app.world_mut().spawn(Lamp::street()).id();
    let dusk = Site::default().next(Crossing::Dusk, clock(&mut app).date_time()).unwrap();
    for (time, is_dusk) in [(dusk - std::time::Duration::from_micros(1), false), (dusk, true)] {
        clock(&mut app).set_date_time(time).unwrap();
        let event = heard(&mut app).contains("Dusk");
        let condition = app.world_mut().run_system_once(is_night).unwrap();
        assert_eq!([event, condition, ask(&mut app, move |lamps| lamps.is_on(lamp))], [is_dusk; 3]);
    }
}

#[test]
fn run_conditions_follow_the_day() {
    let mut app = listener();
    for (hour, phase, late) in [
        (1.0, Phase::Night, true),
        (6.3, Phase::MorningTwilight, false),
        (12.0, Phase::Day, false),
        (20.4, Phase::EveningTwilight, false),
        (22.0, Phase::Night, true),
    ] {
        clock(&mut app).set_hour(hour).unwrap();
        step(&mut app, 0.0);
        let world = app.world_mut();
        assert!(world.run_system_once(in_phase(phase)).unwrap(), "{hour}");
        assert_eq!(world.run_system_once(is_day).unwrap(), phase == Phase::Day);
        assert_eq!(world.run_system_once(between_hours(22.0, 2.0)).unwrap(), late);
    }
}

#[test]
fn a_clock_that_is_set_and_then_inserted_reports_only_what_it_goes_on_to_pass() {
    let mut app = listener();
    let mut late = WorldClock::default();
    late.set_hour(21.99).unwrap();
    app.insert_resource(late);
    step(&mut app, 1.0);
    assert_eq!(heard(&mut app), "22");

    let mut live = WorldClock::default();
    live.set_pace(Pace::SystemClock).unwrap();
    app.insert_resource(live);
    step(&mut app, 0.0);
    let shown = clock(&mut app).moment(&Site::default());
    assert!(shown.duration_until(jiff::Timestamp::now()).as_secs().abs() < 60);
    assert_eq!(heard(&mut app), "");
}
