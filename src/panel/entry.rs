//! The box in which a value is typed, and the reason when it is refused.

use std::fmt::Display;

use bevy_egui::egui::{
    self, Id, Key,
    text::{CCursor, CCursorRange},
};

const WIDTH: f32 = 58.0;

/// What is being typed. Nothing else writes to it, so a running clock leaves it alone.
#[derive(Clone, Default)]
struct Draft {
    text: String,
    /// What the box showed when typing began.
    first: String,
    /// Whether the value has been that ever since.
    is_steady: bool,
    pass: u64,
}

/// Shows a value, or the text that is to replace it. Returns that once, on Enter or on leaving.
pub(super) fn entry(
    ui: &mut egui::Ui,
    shown: &str,
    unit: &str,
) -> (egui::Response, Option<String>) {
    let (id, pass) = (ui.next_auto_id(), ui.ctx().cumulative_pass_nr());
    let size = [WIDTH, ui.spacing().interact_size.y];
    let has_focus = ui.memory_mut(|memory| {
        memory.interested_in_focus(id, ui.layer_id());
        memory.has_focus(id)
    });
    let draft = ui.data_mut(|data| data.remove_temp::<Draft>(id)).filter(|it| it.pass + 1 == pass);
    let Some(mut draft) = draft.or_else(|| has_focus.then(|| begin(ui, id, shown))) else {
        let button = egui::Button::new(format!("{shown}{unit}")).min_size(size.into());
        let response = ui.add(button.sense(egui::Sense::click_and_drag()));
        if response.clicked() {
            response.request_focus();
        }
        return (response, None);
    };

    let margin = ui.spacing().button_padding;
    let text = egui::TextEdit::singleline(&mut draft.text)
        .id(id)
        .margin(margin)
        .vertical_align(egui::Align::Center);
    let response = ui.add(text.min_size(size.into()).desired_width(0.0).clip_text(false));
    // The text's own response would count each key as a change of the value.
    let hover = ui.interact(response.rect, id.with("hover"), egui::Sense::hover());
    // It applies at the press, so that the button which is then released has the last word.
    let is_left = ui.input(|input| input.pointer.any_pressed()) && !response.contains_pointer();
    // The window's own focus does not count: a phone's keyboard takes it.
    if ui.memory(|memory| memory.has_focus(id)) && !is_left {
        draft.is_steady &= draft.first == shown;
        ui.data_mut(|data| data.insert_temp(id, Draft { pass, ..draft }));
        return (hover, None);
    }
    response.surrender_focus();
    // In a long frame the release comes with the press, and a preset may have acted already.
    let is_overruled = draft.is_steady && draft.first != shown;
    let is_dropped = is_overruled || ui.input(|input| input.key_pressed(Key::Escape));
    (hover, Some(draft.text).filter(|text| !is_dropped && *text != draft.first))
}

/// With all of it selected, so that typing replaces it.
fn begin(ui: &egui::Ui, id: Id, shown: &str) -> Draft {
    let mut state = egui::text_edit::TextEditState::default();
    let all = CCursorRange::two(CCursor::default(), CCursor::new(shown.chars().count()));
    state.cursor.set_char_range(Some(all));
    state.store(ui.ctx(), id);
    Draft { text: shown.into(), first: shown.into(), is_steady: true, pass: 0 }
}

/// The row of fields that was used last, and why its value was refused.
#[derive(Clone, Default)]
struct LastUsed(Option<Id>, Option<String>);

pub(super) fn note_use(ui: &egui::Ui, row: Id) {
    ui.data_mut(|data| data.insert_temp(Id::NULL, LastUsed(Some(row), None)));
}

/// Shows `reason` below the field that has just been used, until the next use of any, or Escape.
pub fn refuse(ui: &egui::Ui, reason: impl Display) {
    let reason = Some(reason.to_string());
    ui.data_mut(|data| data.get_temp_mut_or_default::<LastUsed>(Id::NULL).1 = reason);
}

/// Lays out a row of fields, and below it the reason for a refusal.
pub(super) fn row<T>(ui: &mut egui::Ui, fields: impl FnOnce(&mut egui::Ui, Id) -> T) -> T {
    let row = ui.next_auto_id();
    let all = |ui: &mut egui::Ui| {
        let result = ui.horizontal(|ui| fields(ui, row)).inner;
        let LastUsed(last, reason) = ui.data(|data| data.get_temp(Id::NULL)).unwrap_or_default();
        if let Some(reason) = reason.filter(|_| last == Some(row)) {
            ui.colored_label(ui.visuals().error_fg_color, reason);
            if ui.input(|input| input.key_pressed(Key::Escape)) {
                note_use(ui, row);
            }
        }
        result
    };
    ui.vertical(all).inner
}
