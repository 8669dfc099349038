//! The live matrices, and one vertex on its way from the mesh to a pixel.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_egui::egui;
use bevy_lamplighter::{
    panel::{choice, slider},
    prelude::*,
};

use crate::{scene::workbench::Exhibit, stage::MainCamera};

const WIDTH: f32 = 350.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Convention {
    #[default]
    OpenGl,
    Bevy,
}

#[derive(Default)]
pub struct State {
    is_open: bool,
    convention: Convention,
    vertex: usize,
}

#[derive(SystemParam)]
pub struct Matrices<'w, 's> {
    camera: Single<'w, 's, (&'static Camera, &'static Lens, &'static Viewpoint), With<MainCamera>>,
    exhibit: Query<'w, 's, (&'static Mesh3d, &'static GlobalTransform), With<Exhibit>>,
    meshes: Res<'w, Assets<Mesh>>,
    state: Local<'s, State>,
}

/// A vertex in each space that it passes through.
struct Journey {
    spaces: [(&'static str, Vec4); 4],
    ndc: Vec3,
    /// In the window's pixels, from the top left of the picture.
    pixel: Vec2,
}

impl Journey {
    fn new(vertex: Vec3, [model, view, projection]: [Mat4; 3], viewport: Rect) -> Self {
        let object = vertex.extend(1.0);
        let (world, eye) = (model * object, view * model * object);
        let clip = projection * eye;
        let ndc = clip.xyz() / clip.w;
        let pixel = viewport.center() + ndc.xy() * vec2(1.0, -1.0) * viewport.half_size();
        Self {
            spaces: [("object", object), ("world", world), ("eye", eye), ("clip", clip)],
            ndc,
            pixel,
        }
    }
}

impl Matrices<'_, '_> {
    pub fn toggle(&mut self, ui: &mut egui::Ui) {
        ui.checkbox(&mut self.state.is_open, "matrices")
            .on_hover_text("The matrices, and where a vertex lands");
    }

    /// Beside the picture. Returns where the vertex is in that, from 0 to 1.
    pub fn show(&mut self, ui: &mut egui::Ui, picture_size: Vec2) -> Option<Vec2> {
        let ((camera, lens, viewpoint), State { is_open, convention, vertex }) =
            (*self.camera, &mut *self.state);
        let viewport = camera.physical_viewport_rect().filter(|_| *is_open)?.as_rect();
        // The picture may have fewer pixels than the window shows it in.
        let size = picture_size * ui.pixels_per_point();
        let (scale, eye) =
            (size / camera.physical_target_size()?.as_vec2(), viewpoint.transform().ok()?);
        // Other scenes have no one model, so there the point looked at is followed.
        let exhibit = self.exhibit.single().ok();
        let positions = exhibit.and_then(|(mesh, _)| {
            self.meshes.get(mesh)?.attribute(Mesh::ATTRIBUTE_POSITION)?.as_float3()
        });
        let at = [viewpoint.at.to_array()];
        let positions = positions.unwrap_or(&at);
        let aspect = viewport.width() / viewport.height();

        let beside = egui::Panel::right("matrices")
            .resizable(false)
            .exact_size(WIDTH.min(0.8 * ui.available_width()));
        let contents = |panel: &mut egui::Ui| {
            panel.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            let conventions = [("OpenGL", Convention::OpenGl), ("Bevy", Convention::Bevy)];
            choice(
                panel,
                convention,
                &conventions,
                "OpenGL's depth runs from -1 at near to 1 at far. Bevy's runs from 1 to 0",
            );
            let model = exhibit.map_or(Mat4::IDENTITY, |(_, transform)| transform.to_matrix());
            let view = eye.to_matrix().inverse();
            let projection = match convention {
                Convention::OpenGl => lens.opengl_matrix(aspect),
                Convention::Bevy => lens.bevy_matrix(aspect),
            };
            let combined = projection * view * model;
            for (name, matrix) in [
                ("model", model),
                ("view", view),
                ("projection", projection),
                ("projection · view · model", combined),
            ] {
                panel.weak(name);
                panel.monospace(
                    [0, 1, 2, 3].map(|row| numbers(&matrix.row(row).to_array())).join("\n"),
                );
            }

            panel.separator();
            *vertex = (*vertex).min(positions.len() - 1);
            panel
                .add(slider(vertex, 0..=positions.len() - 1, "vertex"))
                .on_hover_text("It is ringed in the picture");
            let journey = Journey::new(
                positions[*vertex].into(),
                [model, view, projection],
                Rect { min: viewport.min * scale, max: viewport.max * scale },
            );
            let mut rows = journey
                .spaces
                .map(|(name, at)| format!("{name:6}{}", numbers(&at.to_array())))
                .to_vec();
            rows.push(format!("NDC   {}", numbers(&journey.ndc.to_array())));
            rows.push(format!("pixel {}", numbers(&journey.pixel.to_array())));
            panel.monospace(rows.join("\n"));
            (journey.spaces[3].1.w > 0.0).then(|| journey.pixel / size)
        };
        beside.show(ui, |ui| egui::ScrollArea::both().show(ui, contents).inner).inner
    }
}

fn numbers(values: &[f32]) -> String {
    // Adding zero turns -0 into 0.
    values.iter().map(|value| format!("{:9.3}", (value * 1e3).round() / 1e3 + 0.0)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vertex_lands_where_glm_puts_it() {
        // GLM gives (-0.368925, -0.212999, 0.979342) for this corner under preset 3.
        let view = Viewpoint::new(Vec3::splat(1.75), Vec3::ZERO)
            .transform()
            .unwrap()
            .to_matrix()
            .inverse();
        let projection = Lens::perspective(60f32.to_radians(), 0.1, 5.0).opengl_matrix(1.0);
        let viewport = Rect::new(100.0, 0.0, 300.0, 200.0);
        let journey =
            Journey::new(vec3(-0.5, -0.5, 0.5), [Mat4::IDENTITY, view, projection], viewport);
        assert!(journey.ndc.abs_diff_eq(vec3(-0.368925, -0.212999, 0.979342), 1e-5));
        assert!(journey.pixel.abs_diff_eq(vec2(163.1075, 121.2999), 1e-2));
    }
}
