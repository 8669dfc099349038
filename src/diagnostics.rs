//! Lamp counts as Bevy diagnostics.

use bevy::{
    diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic},
    prelude::*,
};

use crate::{engine::Hidden, material::StandIn, query::Lamps, shadow};

/// Adds the lamps' counts and memory to Bevy's diagnostics. Not part of the plugin group.
#[derive(Default)]
pub struct LampDiagnosticsPlugin;

impl LampDiagnosticsPlugin {
    /// How many lamps there are.
    pub const LAMPS: DiagnosticPath = DiagnosticPath::const_new("lamplighter/lamps");
    /// How many of them are moving.
    pub const MOVING: DiagnosticPath = DiagnosticPath::const_new("lamplighter/moving");
    /// How many Bevy lights stand in for lamps.
    pub const STAND_INS: DiagnosticPath = DiagnosticPath::const_new("lamplighter/stand_ins");
    /// See [`Lamps::bytes`].
    pub const BYTES: DiagnosticPath = DiagnosticPath::const_new("lamplighter/bytes");
    /// See [`Lamps::shadow_bytes`].
    pub const SHADOW_BYTES: DiagnosticPath = DiagnosticPath::const_new("lamplighter/shadow_bytes");
}

impl Plugin for LampDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        shadow::require(app);
        for path in [Self::LAMPS, Self::MOVING, Self::STAND_INS, Self::BYTES, Self::SHADOW_BYTES] {
            app.register_diagnostic(Diagnostic::new(path).with_smoothing_factor(0.0));
        }
        app.add_systems(Update, measure);
    }
}

fn measure(
    mut diagnostics: Diagnostics,
    lamps: Lamps,
    stand_ins: Query<(), (With<StandIn>, With<Hidden>)>,
) {
    use LampDiagnosticsPlugin as Paths;
    diagnostics.add_measurement(&Paths::LAMPS, || lamps.count() as f64);
    diagnostics.add_measurement(&Paths::MOVING, || lamps.moving() as f64);
    diagnostics.add_measurement(&Paths::STAND_INS, || stand_ins.count() as f64);
    diagnostics.add_measurement(&Paths::BYTES, || lamps.bytes() as f64);
    diagnostics.add_measurement(&Paths::SHADOW_BYTES, || lamps.shadow_bytes() as f64);
}
