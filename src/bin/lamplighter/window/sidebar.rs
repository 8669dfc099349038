//! Lays the window out: the panel on the left, and the picture, or two, in the rest.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, egui};
use bevy_lamplighter::{
    panel::{choice, slider},
    prelude::*,
};

use super::{
    canvas::Canvases, history::Undo, matrices::Matrices, observer::Observer, saving::Saving,
    scene_section::SceneSection, workbench_section::WorkbenchSection,
};
use crate::{
    notice::Notice,
    stage::{MainCamera, Resolution, ShowObserver},
};

const WIDTH: f32 = 300.0;
/// The height of a row that a finger can hit.
const FINGER: f32 = 36.0;

pub fn show(
    mut commands: Commands,
    mut contexts: EguiContexts,
    mut sections: ParamSet<(PanelSections, SceneSection, WorkbenchSection, Matrices, Saving)>,
    (mut canvases, mut undo): (Canvases, Undo),
    main: Single<Entity, With<MainCamera>>,
    observer: Single<(Entity, &mut Observer)>,
    (mut show_observer, mut quality, notice): (
        ResMut<ShowObserver>,
        ResMut<Quality>,
        Option<Res<Notice>>,
    ),
    mut is_open: Local<bool>,
    mut was_wide: Local<bool>,
) -> Result {
    let context = contexts.ctx_mut()?.clone();
    let screen = context.viewport_rect();
    let is_wide = screen.width() > 2.2 * WIDTH;
    let is_phone = !is_wide && screen.height() > screen.width();
    // Where frames are long, a press and its release are seen far apart, and are still a click.
    context.options_mut(|options| options.input_options.max_click_duration = 5.0);
    context.all_styles_mut(|style| {
        style.spacing = default();
        if is_phone {
            (style.spacing.interact_size.y, style.spacing.button_padding.x) = (FINGER, 10.0);
            (style.spacing.slider_width, style.spacing.icon_width) = (0.4 * screen.width(), 20.0);
        }
        style.visuals.weak_text_alpha = 0.9;
        style.visuals.error_fg_color = egui::Color32::from_rgb(255, 170, 150);
    });
    let whole = egui::UiBuilder::new().layer_id(egui::LayerId::background()).max_rect(screen);
    let mut ui = egui::Ui::new(context.clone(), "window".into(), whole);
    // On a phone, or as the window narrows, it gets out of the way.
    if std::mem::replace(&mut *was_wide, is_wide) != is_wide {
        *is_open = is_wide;
    }

    #[cfg_attr(feature = "app", expect(unused_variables, reason = "only a page is left by Tab"))]
    let first_control = is_open.then(|| {
        let panel = match is_phone {
            true => egui::Panel::bottom("sheet").exact_size(0.5 * screen.height()),
            false => egui::Panel::left("panel").exact_size(WIDTH),
        };
        let contents = |ui: &mut egui::Ui| {
            ui.add_space(4.0);
            let first = sections.p1().show(ui);
            ui.separator();
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                let is_workbench = sections.p2().show(ui);
                let mut fold = |title, open, section: &mut dyn FnMut(&mut egui::Ui)| {
                    egui::CollapsingHeader::new(title)
                        .id_salt((title, is_workbench))
                        .default_open(open)
                        .show(ui, section);
                };
                fold("Lens", true, &mut |ui| sections.p0().lens(ui));
                fold("View", true, &mut |ui| {
                    sections.p0().view(ui);
                    ui.horizontal(|ui| {
                        let tip =
                            "A second view, of the camera and its frustum. Drag it to look around";
                        ui.checkbox(&mut show_observer.0, "observer").on_hover_text(tip);
                        sections.p3().toggle(ui);
                        sections.p1().frame_button(ui);
                    });
                });
                fold("Time", !is_workbench, &mut |ui| sections.p0().time(ui));
                fold("Lamps", !is_workbench, &mut |ui| sections.p0().lamps(ui));
                fold("Place", false, &mut |ui| sections.p0().place(ui));
                fold("Sky", false, &mut |ui| sections.p0().sky(ui));
                fold("Picture", false, &mut |ui| {
                    picture_controls(ui, &mut canvases.resolution.0, &mut quality)
                });
                fold("Keep", false, &mut |ui| sections.p4().show(ui));
                sections.p0().status(ui);
            });
            first
        };
        panel.resizable(false).show(&mut ui, contents).inner
    });

    if !context.text_edit_focused()
        && context.input(|it| it.key_pressed(egui::Key::F) && it.modifiers.is_none())
    {
        sections.p1().frame();
    }

    let vertex = sections.p3().show(&mut ui, canvases.size(*main));
    let room = ui.available_rect_before_wrap();
    let (picture, beside) = match (show_observer.0, room.aspect_ratio() > 1.0) {
        (false, _) => (room, room),
        (true, true) => room.split_left_right_at_fraction(0.5),
        (true, false) => room.split_top_bottom_at_fraction(0.5),
    };
    canvases.show(&mut ui, *main, picture);
    if show_observer.0 {
        let (entity, mut observer) = observer.into_inner();
        let response = canvases.show(&mut ui, entity, beside.shrink(2.0));
        let (drag, scroll) = (response.drag_delta(), ui.input(|input| input.smooth_scroll_delta.y));
        observer.angles = (observer.angles - vec2(drag.x, drag.y) * 0.008)
            .clamp(vec2(f32::MIN, -1.5), vec2(f32::MAX, 1.5));
        if response.hovered() {
            observer.distance = (observer.distance * (-scroll * 0.004).exp()).clamp(0.2, 200.0);
        }
    }
    if let Some(share) = vertex {
        let (centre, orange) = (
            picture.lerp_inside(egui::vec2(share.x, share.y)),
            egui::Color32::from_rgb(255, 120, 0),
        );
        ui.painter_at(picture).circle_stroke(centre, 7.0, (2.0, orange));
    }
    if let Some(notice) = notice {
        show_notice(&ui, picture, &notice, &mut commands);
    }

    egui::Area::new("fold".into()).fixed_pos(room.min + egui::vec2(4.0, 4.0)).show(
        &context,
        |ui| {
            ui.horizontal(|ui| {
                let fold = ui.button(if *is_open { "hide controls" } else { "controls" });
                *is_open ^= fold.clicked();
                undo.show(ui);
                #[cfg(not(feature = "app"))]
                {
                    let focus = ui.memory(|memory| memory.focused());
                    let is_first = focus.is_none_or(|it| it == first_control.unwrap_or(fold.id));
                    crate::page::focused(
                        context.text_edit_focused(),
                        is_first,
                        focus == Some(fold.id),
                    );
                }
            });
        },
    );
    Ok(())
}

/// Over the picture, where it does not push the panel's controls about. A click or Escape dismisses it.
fn show_notice(ui: &egui::Ui, picture: egui::Rect, notice: &Notice, commands: &mut Commands) {
    let text = match &notice.0 {
        Ok(done) => egui::RichText::new(done),
        Err(error) => egui::RichText::new(format!("{error:#}")).color(ui.visuals().error_fg_color),
    };
    let area = egui::Area::new("notice".into()).pivot(egui::Align2::LEFT_BOTTOM);
    area.fixed_pos(picture.left_bottom() + egui::vec2(6.0, -6.0)).show(ui.ctx(), |ui| {
        ui.set_max_width((picture.width() - 12.0).max(100.0));
        let is_escaped = ui.input(|input| input.key_pressed(egui::Key::Escape));
        if ui.add(egui::Button::new(text).right_text("×").wrap()).clicked() || is_escaped {
            commands.remove_resource::<Notice>();
        }
    });
}

fn picture_controls(ui: &mut egui::Ui, resolution: &mut f32, quality: &mut ResMut<Quality>) {
    ui.add(slider(resolution, Resolution::LIMITS, "resolution").limits(Resolution::LIMITS))
        .on_hover_text("The picture's pixels for each of the window's");
    let levels = [("low", Quality::Low), ("medium", Quality::Medium), ("high", Quality::High)];
    let mut level = **quality;
    choice(ui, &mut level, &levels, "Bloom, MSAA, haze, and the detail of shadows");
    quality.set_if_neq(level);
}
