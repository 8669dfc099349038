//! Undo and redo, of every setting.

use bevy::{ecs::system::SystemParam, input::keyboard::Key, prelude::*};
use bevy_egui::egui;
use bevy_lamplighter::{jiff::civil::DateTime, prelude::*};

use crate::{
    options::{Entry, describe},
    setup::Setup,
    stage::Resolution,
};

/// A change becomes a step once nothing has changed for so many seconds, and no button is held.
const CALM: f32 = 0.3;
const MOST_STEPS: usize = 200;

pub fn plugin(app: &mut App) {
    let note_time = |mut history: ResMut<History>, clock: Res<WorldClock>| {
        history.ran_to = Some(clock.date_time());
    };
    app.init_resource::<History>()
        .add_systems(PreUpdate, note_time.after(LamplighterSystems::Clock))
        .add_systems(Last, record);
}

/// What the user has set: all but what moves by itself, and which setting of the time is in force.
#[derive(Clone, Default, PartialEq)]
struct Settings {
    entries: Vec<Entry>,
    picture: (Option<Quality>, Option<f32>),
    time_set: u64,
}

#[derive(Resource, Default)]
struct History {
    steps: Vec<(Settings, Setup)>,
    current: usize,
    /// Those of the last frame, and for how long they have been so.
    latest: (Settings, f32),
    /// Where the clock got to by itself in this frame.
    ran_to: Option<DateTime>,
    times_set: u64,
    /// Steps forward that were asked for, or back.
    wish: isize,
}

fn record(world: &mut World) {
    let (quality, resolution) = (Some(*world.resource()), Some(world.resource::<Resolution>().0));
    let setup = Setup { quality, resolution, ..Setup::gather(world) };
    let seconds = world.resource::<Time<Real>>().delta_secs();
    let is_held = world.resource::<ButtonInput<MouseButton>>().get_pressed().len() > 0
        || world.resource::<Touches>().iter().next().is_some();
    if let Some(wanted) = world.resource_mut::<History>().follow(setup, seconds, is_held) {
        wanted.install(world);
    }
}

impl History {
    /// Takes in this frame's setup, and returns the one that undo or redo asks for.
    fn follow(&mut self, setup: Setup, seconds: f32, is_held: bool) -> Option<Setup> {
        let mut time_set = self.latest.0.time_set;
        if self.ran_to.is_some_and(|time| time != setup.clock.date_time()) {
            self.times_set += 1;
            time_set = self.times_set;
        }
        let moves =
            |key| ["date", "time"].contains(&key) || (key == "rotate" && setup.workbench.pose.spin);
        let entries = describe(&setup).into_iter().flat_map(|it| it.1).filter(|it| !moves(it.0));
        let now = Settings {
            entries: entries.collect(),
            picture: (setup.quality, setup.resolution),
            time_set,
        };
        let calm = if now == self.latest.0 && !is_held { self.latest.1 + seconds } else { 0.0 };
        self.latest = (now.clone(), calm);

        let (wish, time) = (std::mem::take(&mut self.wish), setup.clock.date_time());
        match self.steps.get_mut(self.current) {
            Some(step) if step.0 == now => step.1 = setup,
            Some(_) if calm < CALM && wish == 0 => {}
            _ => {
                self.steps.truncate(self.current + 1);
                self.steps.drain(..self.steps.len().saturating_sub(MOST_STEPS));
                self.current = self.steps.len();
                self.steps.push((now, setup));
            }
        }
        let wanted = self.current.checked_add_signed(wish).filter(|_| wish != 0)?;
        let (settings, mut setup) = self.steps.get(wanted)?.clone();
        // The day has gone on since, and only undoing a setting of the time takes that back.
        if settings.time_set == time_set {
            setup.clock.set_date_time(time).ok();
        }
        (self.current, self.latest) = (wanted, (settings, 0.0));
        Some(setup)
    }
}

#[derive(SystemParam)]
pub struct Undo<'w> {
    history: ResMut<'w, History>,
    keys: Res<'w, ButtonInput<Key>>,
}

impl Undo<'_> {
    /// The buttons, where there is something for them to do, and their keys.
    pub fn show(&mut self, ui: &mut egui::Ui) {
        let History { steps, current, wish, .. } = &mut *self.history;
        // In a long frame the whole chord comes and goes, and egui then sees no modifier.
        let is_down = |key: Key| self.keys.pressed(key.clone()) || self.keys.just_released(key);
        let is_chord =
            (is_down(Key::Control) || is_down(Key::Super)) && !ui.ctx().text_edit_focused();
        let pressed =
            |letter: &str| is_chord && self.keys.just_pressed(Key::Character(letter.into()));
        let (mut undo, mut redo) = (pressed("z"), pressed("Z") || pressed("y"));
        if steps.len() > 1 {
            // They have keys, so Tab does not stop at them.
            let mut button = |can, name, keys| {
                ui.add_enabled(can, egui::Button::new(name).sense(egui::Sense::CLICK))
                    .on_hover_text(keys)
                    .clicked()
            };
            undo |= button(*current > 0, "undo", "Ctrl+Z");
            redo |= button(*current + 1 < steps.len(), "redo", "Ctrl+Y");
        }
        *wish += isize::from(redo) - isize::from(undo);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn undo_takes_back_what_the_user_did_and_not_the_time_that_has_passed() {
        let (mut history, mut setup) = (History::default(), Setup::of(default()));
        setup.clock.set_hour(1.0).unwrap();
        // In each of these frames, an hour passes.
        let mut frame = |wish, edit: fn(&mut Setup)| {
            setup.clock.set_hour(setup.clock.hour() + 1.0).unwrap();
            (history.ran_to, history.wish) = (Some(setup.clock.date_time()), wish);
            edit(&mut setup);
            setup = history.follow(setup.clone(), 1.0, false).unwrap_or(setup.clone());
            (setup.lens.near, setup.clock.hour())
        };
        frame(0, |_| {});
        // One drag, over two frames.
        frame(0, |it| it.lens.near = 2.0);
        frame(0, |it| it.lens.near = 3.0);
        assert_eq!(frame(0, |_| {}), (3.0, 5.0));
        frame(0, |it| it.clock.set_hour(15.0).unwrap());
        assert_eq!(frame(-1, |_| {}), (3.0, 5.0));
        assert_eq!(frame(-1, |_| {}), (0.5, 6.0));
        assert_eq!(frame(-1, |_| {}), (0.5, 7.0));
        assert_eq!(frame(1, |_| {}), (3.0, 8.0));
        assert_eq!(frame(1, |_| {}), (3.0, 16.0));
    }
}
