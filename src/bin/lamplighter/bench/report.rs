//! The benchmark's tables and its plot.

use anyhow::Result;
use plotters::prelude::*;

use super::{
    compare::Row,
    game,
    table::{against, ms, table},
    view::View,
};

pub fn tables(rows: &[Row]) -> String {
    let rival = |row: &Row, time: Option<f64>| {
        time.map_or(if row.rivals_ran { "cut off" } else { "not run" }.into(), ms)
    };
    let maybe = |text: Option<String>| text.unwrap_or("-".into());
    let frames = rows.iter().map(|row| {
        vec![
            row.name.clone(),
            against(row.lamp_material_ms, row.stock_tuned_ms),
            against(row.standard_ms, row.stock_tuned_ms),
            ms(row.lamps_off_ms),
            maybe(row.everything_ms.map(ms)),
            rival(row, row.stock_ms),
            rival(row, row.stock_tuned_ms),
            maybe(
                row.psnr
                    .zip(row.standard_psnr)
                    .map(|(ours, standard)| format!("{ours:.0}, {standard:.0}")),
            ),
            maybe(row.stock_tuning.clone()),
        ]
    });
    let shadows = rows.iter().filter_map(|row| {
        let shadows = row.shadows.as_ref()?;
        Some(vec![
            row.name.clone(),
            against(shadows.shadowed_ms, shadows.stock_shadowed_ms),
            format!("{:.2}x", shadows.shadowed_ms / row.lamp_material_ms),
            rival(row, shadows.stock_shadowed_ms),
            format!("{:.1}", shadows.settle_seconds),
            format!("{:.0}", shadows.shadow_megabytes),
        ])
    });
    let titles = [
        "case",
        "LampMaterial",
        "StandardMaterial",
        "lamps off",
        "everything",
        "stock",
        "stock, tuned",
        "PSNR",
        "Bevy's best",
    ];
    table(&titles, frames)
        + &table(
            &["case", "shadowed", "of unshadowed", "stock, 16 shadows", "settles in s", "MB"],
            shadows,
        )
}

/// The game's frame time against its lamps, for each view, as SVG.
pub fn plot(rows: &[game::Row], adapter: &str) -> Result<String> {
    let series: [(&str, RGBColor, fn(&game::Row) -> Option<f64>); 3] = [
        ("Bevy, tuned", RGBColor(60, 60, 60), |row| Some(row.stock.as_ref()?.frame_ms)),
        ("one line, as shipped", RGBColor(50, 120, 200), |row| Some(row.shipped_ms)),
        ("one line, like for like", RGBColor(230, 130, 20), |row| Some(row.ours.frame_ms)),
    ];
    let times = rows.iter().flat_map(|row| series.iter().filter_map(|(.., time)| time(row)));
    let (least, most) =
        times.fold((f64::MAX, 0.0f64), |(least, most), time| (least.min(time), most.max(time)));

    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, (920, 400)).into_drawing_area();
        page.fill(&WHITE)?;
        let page = page.titled(adapter, ("sans-serif", 16))?;
        for (area, view) in page.split_evenly((1, 2)).iter().zip([View::Street, View::Aerial]) {
            let mut chart = ChartBuilder::on(area)
                .caption(format!("{view:?}"), ("sans-serif", 18))
                .margin(14)
                .x_label_area_size(36)
                .y_label_area_size(52)
                .build_cartesian_2d(
                    (70.0..1.5e5).log_scale(),
                    (least / 1.3..most * 2.0).log_scale(),
                )?;
            let whole = |value: &f64| format!("{value:.0}");
            chart
                .configure_mesh()
                .max_light_lines(0)
                .x_label_formatter(&whole)
                .x_desc("lamps")
                .y_desc("ms a frame")
                .draw()?;
            for (name, color, time) in series {
                let mut points: Vec<_> = rows
                    .iter()
                    .filter(|row| row.view == view && row.lamps >= 70)
                    .filter_map(|row| Some((row.lamps as f64, time(row)?)))
                    .collect();
                points.sort_by(|a, b| a.0.total_cmp(&b.0));
                let line = LineSeries::new(points, color.filled().stroke_width(2)).point_size(3);
                chart.draw_series(line)?.label(name).legend(move |(x, y)| {
                    PathElement::new([(x, y), (x + 16, y)], color.stroke_width(2))
                });
            }
            if view == View::Street {
                chart
                    .configure_series_labels()
                    .position(SeriesLabelPosition::UpperLeft)
                    .background_style(WHITE.mix(0.8))
                    .draw()?;
            }
        }
    }
    Ok(svg)
}
