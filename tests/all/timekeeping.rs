//! How the clock runs, and how it is saved.

use std::time::Duration;

use bevy::prelude::*;
use bevy_lamplighter::{
    jiff::{Timestamp, civil::DateTime},
    prelude::*,
};

use crate::support::{clock, problems, server, step};

fn shows(app: &mut App) -> String {
    format!("{:.0}", clock(app).date_time())
}

#[test]
fn it_runs_pauses_and_runs_backwards() {
    let mut app = server();
    clock(&mut app).set_day_length(240.0).unwrap();
    step(&mut app, 10.0);
    assert_eq!(shows(&mut app), "2026-03-30T18:00:00");
    clock(&mut app).set_paused(true);
    step(&mut app, 10.0);
    assert_eq!(
        (shows(&mut app).as_str(), clock(&mut app).play_time().as_secs()),
        ("2026-03-30T18:00:00", 20)
    );
    clock(&mut app).set_paused(false);
    clock(&mut app).set_speed(-3.0).unwrap();
    step(&mut app, 70.0);
    assert_eq!(shows(&mut app), "2026-03-29T21:00:00");
}

#[test]
fn it_obeys_virtual_time() {
    let mut app = server();
    app.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(2.0);
    step(&mut app, 30.0);
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    step(&mut app, 30.0);
    assert_eq!(
        (shows(&mut app).as_str(), clock(&mut app).play_time().as_secs()),
        ("2026-03-30T18:00:00", 60)
    );
}

#[test]
fn the_frame_steps_make_no_difference() {
    for pace in [Pace::DayLength(77.7), Pace::DayAndNight { day: 31.3, night: 9.1 }] {
        for speed in [1.0, -1.37] {
            let ends = [1, 8, 640].map(|frames| {
                let mut app = server();
                clock(&mut app).set_pace(pace).unwrap();
                clock(&mut app).set_speed(speed).unwrap();
                clock(&mut app).glide_to_hour(3.0, Duration::from_millis(7301)).unwrap();
                (0..frames).for_each(|_| step(&mut app, 160.0 / f64::from(frames)));
                (clock(&mut app).date_time(), clock(&mut app).play_time())
            });
            assert_eq!(ends, [ends[0]; 3], "{pace:?} at {speed}");
        }
    }
}

#[test]
fn after_weeks_of_play_it_neither_drifts_nor_stalls() {
    let mut app = server();
    clock(&mut app).set_day_length(86_400.0).unwrap();
    (0..1000).for_each(|_| step(&mut app, 3628.8));
    step(&mut app, 0.001);
    assert_eq!(clock(&mut app).date_time(), "2026-05-11T17:00:00.001".parse::<DateTime>().unwrap());
}

#[test]
fn day_and_night_take_their_own_lengths() {
    let mut app = server();
    app.insert_resource(Site::staged(default()));
    clock(&mut app).set_pace(Pace::DayAndNight { day: 100.0, night: 10.0 }).unwrap();
    clock(&mut app).set_hour(6.0).unwrap();
    for (seconds, hour) in [(50.0, 13.0), (55.0, 1.0), (55.0, 13.0)] {
        step(&mut app, seconds);
        assert!((clock(&mut app).hour() - hour).abs() < 1e-3, "{}", shows(&mut app));
    }
}

#[test]
fn a_glide_arrives_on_time_even_while_paused() {
    let mut app = server();
    clock(&mut app).set_paused(true);
    clock(&mut app).glide_to_hour(7.0, Duration::from_secs(4)).unwrap();
    step(&mut app, 2.0);
    assert_eq!(shows(&mut app), "2026-03-31T00:00:00");
    step(&mut app, 3.0);
    assert_eq!(
        (shows(&mut app).as_str(), clock(&mut app).is_gliding()),
        ("2026-03-31T07:00:00", false)
    );
}

#[test]
fn it_can_follow_the_system_clock() {
    let (mut app, site) = (server(), Site::new(35.0, 139.0));
    app.insert_resource(site);
    clock(&mut app).set_pace(Pace::SystemClock).unwrap();
    let before = Timestamp::now().as_microsecond();
    step(&mut app, 0.01);
    assert!(
        (before..=Timestamp::now().as_microsecond())
            .contains(&clock(&mut app).moment(&site).as_microsecond())
    );
}

#[test]
fn bad_values_are_refused_and_change_nothing() {
    let mut app = server();
    let (mut clock, before) = (WorldClock::default(), app.world().resource::<Daylight>().clone());
    for refusal in [
        clock.set_day_length(0.0),
        clock.set_day_length(f64::NAN),
        clock.set_speed(f64::INFINITY),
        clock.set_hour(25.0),
        clock.set_date("3000-01-01".parse().unwrap()),
    ] {
        assert!(refusal.unwrap_err().to_string().contains("but must be from"));
    }
    assert_eq!(clock, WorldClock::default());

    for latitude in [91.0, f64::NAN] {
        app.insert_resource(Site { latitude, ..default() });
        step(&mut app, 0.0);
    }
    assert_eq!(problems(&app), ["latitude is 91, but must be from -90 to 90 degrees"]);
    assert_eq!(*app.world().resource::<Daylight>(), before);
}

#[test]
fn the_clock_and_the_settings_round_trip_exactly() {
    fn round_trip<
        T: serde::Serialize + serde::de::DeserializeOwned + PartialEq + std::fmt::Debug,
    >(
        value: T,
    ) {
        assert_eq!(
            serde_json::from_str::<T>(&serde_json::to_string(&value).unwrap()).unwrap(),
            value
        );
    }
    let mut app = server();
    clock(&mut app).set_day_length(77.7).unwrap();
    step(&mut app, 1.234_567_891);
    round_trip(clock(&mut app).clone());
    clock(&mut app).glide_to_hour(2.0, Duration::from_secs(9)).unwrap();
    step(&mut app, 0.3);
    round_trip(clock(&mut app).clone());
    round_trip((
        Site::new(-33.856_784_4, 151.215_296_7),
        Site::staged(default()),
        Look::ALIEN,
        Adaptation::default(),
    ));
    round_trip((
        Lamp::headlight(),
        Switch::between(1.0, 2.5).with_seed(3),
        LampOverride::Off,
        Lens::default(),
    ));
    round_trip((LampShadows::default(), StandIns::default(), Shading::Classic));
}

#[test]
fn a_version_1_clock_opens_whole() {
    let saved = include_str!("../fixtures/clock-v1.json");
    let clock: WorldClock = serde_json::from_str(saved).unwrap();
    assert_eq!(clock.date_time().to_string(), "2031-10-05T21:14:07.25");
    assert_eq!(
        (clock.pace(), clock.speed()),
        (Pace::DayAndNight { day: 900.0, night: 300.0 }, 2.0)
    );
    assert_eq!(serde_json::to_string_pretty(&clock).unwrap(), saved.trim());

    let newer = serde_json::from_str::<WorldClock>(
        &saved.replace("\"version\": 1", "\"version\": 2, \"tides\": 1"),
    );
    assert!(newer.unwrap_err().to_string().contains("version is 2"));
}

#[test]
fn version_1_switches_open_whole() {
    let saved = include_str!("../fixtures/switches-v1.json");
    let switches: Vec<Switch> = serde_json::from_str(saved).unwrap();
    let porch = Switch::below(-0.25).with_hours(12.0, 2.0).with_stagger(1200.0).with_warm_up(3.0);
    let torch = Switch::new(Rule::OnSince(Duration::from_millis(90_500))).with_warm_up(2.0);
    assert_eq!(switches, [porch.with_seed(7), torch.with_flicker(0.5), Switch::OFF]);
    assert_eq!(serde_json::to_string_pretty(&switches).unwrap(), saved.trim());
}
