//! Shows the cameras' images in the window, and sizes them to fit.

use bevy::{
    camera::RenderTarget, ecs::system::SystemParam, prelude::*, render::render_resource::Extent3d,
    render::renderer::RenderDevice,
};
use bevy_egui::{EguiTextureHandle, EguiUserTextures, egui};

use crate::stage::{MainCamera, Resolution};

pub fn plugin(app: &mut App) {
    let camera = MainCamera::find(app.world_mut());
    app.world_mut().entity_mut(camera).insert(Canvas::default());
    app.add_systems(Update, resize);
}

/// Where a camera's image is in the window.
#[derive(Component, Default)]
pub struct Canvas {
    /// In logical pixels.
    pub size: Vec2,
    /// Whether input is meant for it: the pointer is over it, or is dragging from it.
    pub has_pointer: bool,
    pixels: UVec2,
    texture: Option<egui::TextureId>,
}

#[derive(SystemParam)]
pub struct Canvases<'w, 's> {
    canvases: Query<'w, 's, (&'static mut Canvas, &'static Camera)>,
    pub resolution: ResMut<'w, Resolution>,
}

impl Canvases<'_, '_> {
    pub fn size(&self, camera: Entity) -> Vec2 {
        self.canvases.get(camera).map_or(Vec2::ONE, |it| it.0.size)
    }

    pub fn show(&mut self, ui: &mut egui::Ui, camera: Entity, rect: egui::Rect) -> egui::Response {
        let response = ui.allocate_rect(rect, egui::Sense::drag());
        if let Ok((mut canvas, camera)) = self.canvases.get_mut(camera) {
            canvas.size = vec2(rect.width(), rect.height());
            canvas.pixels =
                (canvas.size * ui.pixels_per_point() * self.resolution.0).round().as_uvec2();
            let is_free = !ui.input(|input| input.pointer.any_down());
            canvas.has_pointer =
                response.is_pointer_button_down_on() || (response.hovered() && is_free);
            if let Some(texture) = canvas.texture {
                let whole = egui::Rect::from_min_max(egui::pos2(0.0, 0.0), egui::pos2(1.0, 1.0));
                let frame = frame_of(camera).unwrap_or(whole);
                // Dimming the bars shows where a letterboxed frame ends, whatever is behind it.
                if frame != whole {
                    ui.painter().image(texture, rect, whole, egui::Color32::from_gray(120));
                }
                let [min, max] = [frame.min, frame.max].map(|it| rect.lerp_inside(it.to_vec2()));
                ui.painter().image(texture, [min, max].into(), frame, egui::Color32::WHITE);
            }
        }
        response
    }
}

/// The part of a camera's image that is not bars, from 0 to 1.
fn frame_of(camera: &Camera) -> Option<egui::Rect> {
    let (frame, size) =
        (camera.physical_viewport_rect()?.as_rect(), camera.physical_target_size()?);
    Some([frame.min, frame.max].map(|it| (it / size.as_vec2()).to_array().into()).into())
}

fn resize(
    mut cameras: Query<(&mut Canvas, &RenderTarget)>,
    mut images: ResMut<Assets<Image>>,
    mut textures: ResMut<EguiUserTextures>,
    device: Res<RenderDevice>,
) {
    for (mut canvas, target) in &mut cameras {
        let Some(image) = target.as_image() else { continue };
        canvas
            .texture
            .get_or_insert_with(|| textures.add_image(EguiTextureHandle::Weak(image.id())));
        // Bloom needs a few pixels to halve, and the device has its limit.
        let excess =
            canvas.pixels.max_element() as f32 / device.limits().max_texture_dimension_2d as f32;
        let size = (canvas.pixels.as_vec2() / excess.max(1.0)).as_uvec2().max(UVec2::splat(16));
        if images.get(image).is_some_and(|image| image.size() != size)
            && let Some(mut image) = images.get_mut(image)
        {
            image.resize(Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 });
        }
    }
}
