//! Keeping what was tuned: as a settings file, as Rust, as a screenshot, or as a link.

use std::path::PathBuf;

use bevy::{
    camera::RenderTarget,
    ecs::system::SystemParam,
    prelude::*,
    render::view::screenshot::{Screenshot, ScreenshotCaptured},
};
use bevy_egui::egui;
use bevy_lamplighter::{jiff::Timestamp, prelude::*};

use crate::{notice::Notice, options::to_toml, picture, platform, setup::Setup, stage::MainCamera};

#[derive(SystemParam)]
pub struct Saving<'w, 's> {
    commands: Commands<'w, 's>,
    camera: Single<
        'w,
        's,
        (&'static Lens, &'static Viewpoint, &'static RenderTarget, &'static Camera),
        With<MainCamera>,
    >,
    path: Local<'s, Option<String>>,
}

impl Saving<'_, '_> {
    pub fn show(&mut self, ui: &mut egui::Ui) {
        let (lens, viewpoint, target, camera) = *self.camera;
        let text = self.path.get_or_insert_with(|| "lamplighter.toml".into());
        ui.text_edit_singleline(text)
            .on_hover_text("Settings to save or load, or a texture or a model to load");
        let mut path = PathBuf::from(text.trim());
        if path.extension().is_none() {
            path.set_extension("toml");
        }
        ui.horizontal(|ui| {
            if ui.button("save").on_hover_text("Saves every setting as TOML").clicked() {
                let path = path.clone();
                self.commands.queue(move |world: &mut World| save(world, path));
            }
            #[cfg(feature = "app")]
            if ui.button("load").on_hover_text("You can also drop a file on the window").clicked() {
                self.commands.queue(move |world: &mut World| super::dropped::open(world, &path));
            }
            #[cfg(not(feature = "app"))]
            if ui
                .button("link")
                .on_hover_text("Puts this view in the address bar, and copies it")
                .clicked()
            {
                let context = ui.ctx().clone();
                self.commands.queue(move |world: &mut World| {
                    context.copy_text(link(&Setup::gather(world)));
                    world.insert_resource(Notice(Ok(
                        "The link is copied, and is in the address bar".into(),
                    )));
                });
            }
            if ui
                .button("screenshot")
                .on_hover_text("Saves the picture, without the panel")
                .clicked()
            {
                let frame = camera.physical_viewport_rect().unwrap_or_default();
                self.commands.spawn(Screenshot(target.clone())).observe(
                    move |shot: On<ScreenshotCaptured>, mut commands: Commands| {
                        commands.insert_resource(Notice(save_screenshot(&shot.image, frame)))
                    },
                );
            }
        });
        let code = as_rust(lens, viewpoint);
        egui::ScrollArea::horizontal().show(ui, |ui| {
            ui.add(egui::Label::new(egui::RichText::new(&code).monospace().size(9.5)).extend())
        });
        if ui.button("copy as Rust").on_hover_text("The camera, to paste into a game").clicked() {
            ui.copy_text(code);
        }
    }
}

fn save(world: &mut World, path: PathBuf) {
    let write = |text: String| {
        // The same field names textures and models, which a slip must not overwrite.
        let is_toml =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        anyhow::ensure!(
            is_toml,
            "settings are saved as .toml, so {} is left alone",
            path.display()
        );
        platform::write(&path, text.as_bytes()).map(|()| format!("Saved {}", path.display()))
    };
    let result = write(to_toml(&Setup::gather(world)));
    world.insert_resource(Notice(result));
}

/// Without the bars around `frame`.
fn save_screenshot(shot: &Image, frame: URect) -> anyhow::Result<String> {
    let path =
        PathBuf::from(Timestamp::now().strftime("lamplighter-%Y%m%d-%H%M%S%.3f.png").to_string());
    let (whole, UVec2 { x, y }) = (shot.clone().try_into_dynamic()?.into_rgb8(), frame.size());
    let cropped = image::imageops::crop_imm(&whole, frame.min.x, frame.min.y, x, y);
    picture::write(&path, &cropped.to_image())?;
    Ok(format!("Saved {}, {x}x{y} as the resolution is set", path.display()))
}

fn as_rust(lens: &Lens, viewpoint: &Viewpoint) -> String {
    let Lens { height, near, far, .. } = lens;
    let mut optics = match lens.optics {
        Optics::Perspective => format!(
            "Lens::perspective({:.2}_f32.to_radians(), {near:?}, {far:?})",
            lens.fovy.to_degrees()
        ),
        Optics::Orthographic => format!("Lens::orthographic({height:?}, {near:?}, {far:?})"),
        Optics::Canonical => "Lens::canonical()".into(),
    };
    if lens.aspect != Aspect::Window {
        optics += &format!("\n        .with_aspect(Aspect::{:?})", lens.aspect);
    }
    let [eye, at, up] = [viewpoint.eye, viewpoint.at, viewpoint.up]
        .map(|point| (point * 1e4).round() / 1e4)
        .map(|Vec3 { x, y, z }| format!("vec3({x:?}, {y:?}, {z:?})"));
    format!(
        "commands.spawn((\n    Camera3d::default(),\n    {optics},\n    Viewpoint::new({eye}, {at})\n        .with_up({up}),\n));"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives the code as text and also compiles it.
    macro_rules! compiled {
        ($commands:ident $($code:tt)*) => {{
            let _ = |mut $commands: Commands| { $commands $($code)* };
            stringify!($commands $($code)*)
        }};
    }

    #[test]
    fn the_camera_is_shown_as_code_that_compiles() {
        let expected = compiled!(commands.spawn((
            Camera3d::default(),
            Lens::perspective(60.00_f32.to_radians(), 0.1, 5.0).with_aspect(Aspect::Stretch(2.0)),
            Viewpoint::new(vec3(1.0, 2.0, 3.0), vec3(0.0, 0.0, 0.0)).with_up(vec3(0.0, 1.0, 0.0)),
        )););
        let lens =
            Lens::perspective(60f32.to_radians(), 0.1, 5.0).with_aspect(Aspect::Stretch(2.0));
        let shown = as_rust(&lens, &Viewpoint::new(vec3(1.0, 2.0, 3.0), Vec3::ZERO));
        assert_eq!(
            shown.replace(char::is_whitespace, ""),
            expected.replace(char::is_whitespace, "")
        );
    }
}

/// A link to this setup, with only what differs from the scene's defaults.
#[cfg(not(feature = "app"))]
fn link(setup: &Setup) -> String {
    use crate::options::{describe, to_text};
    let entries = |setup| describe(setup).into_iter().flat_map(|(_, entries)| entries);
    let plain = Setup::of(crate::scene::Scene { choice: setup.scene.choice.clone(), ..default() });
    let usual: Vec<_> = entries(&plain).collect();
    // Each of these is implied by another option unless it is given.
    let always = ["scene", "cars", "utc-offset", "staged", "letterbox", "eye", "at"];
    let changed =
        entries(setup).filter(|entry| always.contains(&entry.0) || !usual.contains(entry));
    platform::share(changed.flat_map(|(key, value)| [key.to_owned(), to_text(&value)]).collect())
}
