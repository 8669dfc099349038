//! What the sky's light costs the ordinary game, against one flat ambient colour.

use anyhow::Result;
use bevy_lamplighter::prelude::*;

use super::{
    case::Case,
    game::race,
    rig::{Rig, Way},
    table::{ms, table},
    tuning::Tuning,
};

pub fn run(street: Case) -> Result<String> {
    let row = |(name, hour): (&str, f32)| -> Result<Vec<String>> {
        let ready = |is_flat: bool| -> Result<Rig> {
            let mut rig = Rig::new(Case { hour, ..street }, Way::Shipped)?;
            if is_flat {
                rig.app.insert_resource(FlatAmbient);
            }
            rig.tune(Tuning::DEFAULT)?;
            rig.picture()?;
            Ok(rig)
        };
        // The clouds drift, so the sky map is drawn again in each frame.
        let times = race(&mut [&mut ready(false)?, &mut ready(true)?])?;
        let ((whole, cpu), (flat, flat_cpu)) = (times[0], times[1]);
        let cpu = format!("{} / {}", ms(cpu), ms(flat_cpu));
        Ok(vec![name.into(), ms(whole), format!("{:.2}", whole / flat), cpu])
    };
    let rows = [row(("noon", 12.0))?, row(("midnight", 0.0))?];
    Ok(table(&["street at", "with the sky's light", "of flat", "CPU time, with / flat"], rows))
}
