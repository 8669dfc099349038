//! The panel's sections for the workbench.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_egui::egui;
use bevy_lamplighter::{
    panel::{choice, refuse, slider, vector},
    prelude::*,
};

use crate::{
    scene::workbench::{
        Axis, Exhibit, Filter, Model, Order, Paint, Pose, Preset, Subject, Winding, Workbench, Wrap,
    },
    stage::MainCamera,
};

#[derive(SystemParam)]
pub struct WorkbenchSection<'w, 's> {
    bench: ResMut<'w, Workbench>,
    camera: Single<'w, 's, (&'static mut Lens, &'static mut Viewpoint), With<MainCamera>>,
    exhibit: Query<'w, 's, &'static Mesh3d, With<Exhibit>>,
    meshes: Res<'w, Assets<Mesh>>,
    last_preset: Local<'s, Preset>,
}

impl WorkbenchSection<'_, '_> {
    /// Returns whether the workbench is there to be shown.
    pub fn show(&mut self, ui: &mut egui::Ui) -> bool {
        let Ok(mesh) = self.exhibit.single() else { return false };
        let (lens, viewpoint) = &mut *self.camera;
        let is_current = |preset: Preset| {
            let (_, its_lens, its_viewpoint) = preset.settings();
            (its_lens, its_viewpoint) == (**lens, **viewpoint)
        };
        let current =
            Preset::ALL.into_iter().map(|(_, preset)| preset).find(|&preset| is_current(preset));
        ui.horizontal(|ui| {
            ui.label("preset");
            for (name, preset) in Preset::ALL {
                if ui
                    .selectable_label(current == Some(preset), name)
                    .on_hover_text(preset.lesson())
                    .clicked()
                {
                    (*self.bench, **lens, **viewpoint) = preset.settings();
                }
            }
            let mut is_bare = lens.optics == Optics::Canonical;
            let tip = "OpenGL's canonical volume, from -1 to 1, with smaller z nearer";
            if ui.checkbox(&mut is_bare, "no projection").on_hover_text(tip).changed() {
                lens.optics = if is_bare { Optics::Canonical } else { Optics::Orthographic };
                let perspective = Lens { optics: Optics::Perspective, ..**lens };
                if !is_bare && perspective.validate().is_ok() {
                    **lens = perspective;
                }
            }
        });
        // It stays when the lens is changed, or the slider would jump from under the pointer.
        *self.last_preset = current.unwrap_or(*self.last_preset);
        ui.weak(self.last_preset.lesson());

        let Workbench { model, paint, pose } = &mut *self.bench;
        egui::CollapsingHeader::new("Shape").default_open(true).show(ui, |ui| {
            shape(ui, model, paint);
            if let Some(mesh) = self.meshes.get(mesh) {
                let (vertices, indices) =
                    (mesh.count_vertices(), mesh.indices().map_or(0, |it| it.len()));
                let bytes = mesh.get_vertex_buffer_size()
                    + mesh.get_index_buffer_bytes().map_or(0, <[u8]>::len);
                ui.weak(format!("{vertices} vertices, {indices} indices, {bytes} bytes"));
            }
        });
        ui.collapsing("Pipeline", |ui| pipeline(ui, paint));
        ui.collapsing("Transform", |ui| transform(ui, pose));
        true
    }
}

fn shape(ui: &mut egui::Ui, model: &mut Model, paint: &mut Paint) {
    use Subject::*;
    let subjects = [
        ("cube", Cube),
        ("textured cube", TexturedCube),
        ("sphere", Sphere),
        ("triangle", Triangle),
    ];
    choice(ui, &mut model.subject, &subjects, "The mesh");
    if model.subject == Sphere {
        use Polyhedron::*;
        let subdivisions =
            slider(&mut model.subdivisions, 0..=Shape::MAX_SUBDIVISIONS, "subdivisions");
        ui.add(subdivisions.limits(0..=Shape::MAX_SUBDIVISIONS))
            .on_hover_text("Each splits every triangle into four");
        let bases = [
            ("icosahedron", Icosahedron),
            ("octahedron", Octahedron),
            ("tetrahedron", Tetrahedron),
        ];
        choice(ui, &mut model.base, &bases, "The solid to start from");
        choice(
            ui,
            &mut model.flat,
            &[("smooth", false), ("flat", true)],
            "Flat faces cannot share vertices",
        );
    }
    if model.subject == TexturedCube {
        let filters = [("linear", Filter::Linear), ("nearest", Filter::Nearest)];
        choice(ui, &mut paint.filter, &filters, "Whether texels blend. Zoom in to see it");
        let wraps = [("clamp", Wrap::Clamp), ("repeat", Wrap::Repeat), ("mirror", Wrap::Mirror)];
        choice(
            ui,
            &mut paint.wrap,
            &wraps,
            "What lies beyond the texture's edge. Raise the UV scale to see it",
        );
        let scale = slider(&mut paint.uv_scale, 0.05..=16.0, "UV scale").logarithmic(true);
        ui.add(scale.limits(Paint::UV_SCALES)).on_hover_text(
            "Multiplies the texture coordinates. Drop a PNG or JPEG to change the texture",
        );
    }
    ui.horizontal_wrapped(|ui| {
        let (can_share, mut never) = (model.subject != Sphere || !model.flat, false);
        let indexed =
            egui::Checkbox::new(if can_share { &mut model.indexed } else { &mut never }, "indexed");
        ui.add_enabled(can_share, indexed)
            .on_hover_text("Shared vertices, or one for each corner")
            .on_disabled_hover_text("Flat faces cannot share vertices");
        ui.checkbox(&mut model.wireframe, "wire")
            .on_hover_text("Draws the edges. Cull both sides to see only those");
        ui.checkbox(&mut model.normals, "normals").on_hover_text("Draws each vertex's normal");
        ui.checkbox(&mut paint.lit, "lit").on_hover_text("Lets the sun and the sky light it");
    });
}

fn pipeline(ui: &mut egui::Ui, paint: &mut Paint) {
    let sides = [
        ("cull none", Cull::None),
        ("back", Cull::Back),
        ("front", Cull::Front),
        ("both", Cull::Both),
    ];
    choice(ui, &mut paint.cull, &sides, "Which sides of triangles are left out");
    let windings = [("counter-clockwise", Winding::Ccw), ("clockwise", Winding::Cw)];
    choice(
        ui,
        &mut paint.front_face,
        &windings,
        "How a triangle's corners run when you see its front",
    );
    ui.checkbox(&mut paint.depth_test, "depth test")
        .on_hover_text("Without it, the triangle drawn last wins");
}

fn transform(ui: &mut egui::Ui, pose: &mut Pose) {
    use Order::*;
    let before = *pose;
    vector(ui, &mut pose.translation, 0.01, "T", "The translation");
    vector(
        ui,
        &mut pose.scale,
        0.01,
        "S",
        "The scale. A negative one mirrors, and swaps front and back",
    );
    vector(
        ui,
        &mut pose.rotation,
        1.0,
        "R",
        "Degrees about X, Y and Z, counter-clockwise: R = Rz·Ry·Rx",
    );
    let orders =
        [("TSR", Tsr), ("TRS", Trs), ("STR", Str), ("SRT", Srt), ("RTS", Rts), ("RST", Rst)];
    choice(
        ui,
        &mut pose.order,
        &orders,
        "The product. The last factor acts first; an uneven S after R shears",
    );
    ui.horizontal(|ui| {
        ui.checkbox(&mut pose.spin, "spin").on_hover_text("Each axis keeps its angle");
        choice(
            ui,
            &mut pose.spin_axis,
            &[("X", Axis::X), ("Y", Axis::Y), ("Z", Axis::Z)],
            "The axis to spin about",
        );
    });
    ui.add(
        slider(&mut pose.spin_speed, Pose::SPIN_SPEEDS, "speed")
            .suffix("°/s")
            .limits(Pose::SPIN_SPEEDS),
    )
    .on_hover_text("Of the spin");
    ui.checkbox(&mut pose.animate, "slide, grow and turn")
        .on_hover_text("All three at once. Try it on the triangle");
    if !pose.is_sane() {
        *pose = before;
        refuse(ui, "expected a number within 1e6 of zero");
    }
}
