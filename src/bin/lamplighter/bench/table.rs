//! Figures as text.

/// A Markdown table.
pub fn table(heading: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut rows: Vec<Vec<String>> = rows.into_iter().collect();
    if rows.is_empty() {
        return String::new();
    }
    rows.insert(0, heading.iter().map(|&title| title.into()).collect());
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..heading.len()).map(width).collect();
    rows.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    let line = |row: &Vec<String>| {
        let cells: Vec<_> =
            row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    format!("\n{}", rows.iter().map(line).collect::<String>())
}

pub fn ms(time: f64) -> String {
    format!(
        "{time:.*}",
        if time < 1.0 {
            3
        } else if time < 100.0 {
            1
        } else {
            0
        }
    )
}

/// A time, and how many times as fast as the rival that is.
pub fn against(time: f64, rival: Option<f64>) -> String {
    rival.map_or(ms(time), |rival| format!("{} ({:.1}x)", ms(time), rival / time))
}
