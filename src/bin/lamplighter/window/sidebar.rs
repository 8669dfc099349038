//! Lays the window out: the panel on the left, and the picture, or two, in the rest.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, egui};
use bevy_lamplighter::{
    panel::{choice, slider},
    prelude::*,
};

use super::{
    canvas::Canvases, matrices::Matrices, observer::Observer, saving::Saving,
    scene_section::SceneSection, workbench_section::WorkbenchSection,
};
use crate::{
    notice::Notice,
    stage::{MainCamera, ShowObserver},
};

const WIDTH: f32 = 300.0;

pub fn show(
    mut commands: Commands,
    mut contexts: EguiContexts,
    mut sections: ParamSet<(PanelSections, SceneSection, WorkbenchSection, Matrices, Saving)>,
    mut canvases: Canvases,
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
    context.all_styles_mut(|style| {
        style.visuals.weak_text_alpha = 0.9;
        style.visuals.error_fg_color = egui::Color32::from_rgb(255, 170, 150);
    });
    let screen = context.viewport_rect();
    let whole = egui::UiBuilder::new().layer_id(egui::LayerId::background()).max_rect(screen);
    let mut ui = egui::Ui::new(context.clone(), "window".into(), whole);
    // On a phone, or as the window narrows, it gets out of the way.
    let is_wide = screen.width() > 2.2 * WIDTH;
    if std::mem::replace(&mut *was_wide, is_wide) != is_wide {
        *is_open = is_wide;
    }

    if *is_open {
        egui::Panel::left("panel").resizable(false).exact_size(WIDTH).show(&mut ui, |ui| {
            ui.add_space(4.0);
            sections.p1().show(ui);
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
        });
    }

    let room = ui.available_rect_before_wrap();
    let (picture, beside) =
        room.split_left_right_at_fraction(if show_observer.0 { 0.5 } else { 1.0 });
    canvases.show(&mut ui, *main, picture);
    if show_observer.0 {
        let (entity, mut observer) = observer.into_inner();
        let response = canvases.show(&mut ui, entity, beside.with_min_x(beside.min.x + 2.0));
        let (drag, scroll) = (response.drag_delta(), ui.input(|input| input.smooth_scroll_delta.y));
        observer.angles = (observer.angles - vec2(drag.x, drag.y) * 0.008)
            .clamp(vec2(f32::MIN, -1.5), vec2(f32::MAX, 1.5));
        if response.hovered() {
            observer.distance = (observer.distance * (-scroll * 0.004).exp()).clamp(0.2, 200.0);
        }
    }
    sections.p3().show(&ui, picture);
    if let Some(notice) = notice {
        show_notice(&ui, room, &notice, &mut commands);
    }

    egui::Area::new("fold".into()).fixed_pos(room.min + egui::vec2(4.0, 4.0)).show(
        &context,
        |ui| {
            *is_open ^= ui
                .small_button(if *is_open { "«" } else { "»" })
                .on_hover_text("Hide or show the panel")
                .clicked();
        },
    );
    Ok(())
}

/// Over the picture, where it does not push the panel's controls about. A click dismisses it.
fn show_notice(ui: &egui::Ui, picture: egui::Rect, notice: &Notice, commands: &mut Commands) {
    let text = match &notice.0 {
        Ok(done) => egui::RichText::new(done),
        Err(error) => egui::RichText::new(format!("{error:#}")).color(ui.visuals().error_fg_color),
    };
    let area = egui::Area::new("notice".into()).pivot(egui::Align2::LEFT_BOTTOM);
    area.fixed_pos(picture.left_bottom() + egui::vec2(6.0, -6.0)).show(ui.ctx(), |ui| {
        ui.set_max_width((picture.width() - 12.0).max(100.0));
        if ui.add(egui::Button::new(text).wrap()).clicked() {
            commands.remove_resource::<Notice>();
        }
    });
}

fn picture_controls(ui: &mut egui::Ui, resolution: &mut f32, quality: &mut ResMut<Quality>) {
    ui.add(slider(resolution, 0.25..=2.0, "resolution"))
        .on_hover_text("The picture's pixels for each of the window's");
    let levels = [("low", Quality::Low), ("medium", Quality::Medium), ("high", Quality::High)];
    let mut level = **quality;
    choice(ui, &mut level, &levels, "Bloom, MSAA, haze, and the detail of shadows");
    quality.set_if_neq(level);
}
