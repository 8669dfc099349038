//! Values as people type them. The panel's fields read with these, and so can a command line.

use jiff::{
    SignedDuration,
    civil::{Date, Time},
};

/// A value, or what was expected in its place.
pub type Parsed<T> = Result<T, String>;

/// A finite number, such as `-1.5`, `1,5`, `1e7` or `45°`.
pub fn number(text: &str) -> Parsed<f64> {
    let text = text.trim().trim_end_matches('°').trim_end().replace('−', "-");
    let number = text.replace(',', ".").parse().ok().filter(|it: &f64| (*it as f32).is_finite());
    let is_ambiguous = text.split_once(',').is_some_and(|(whole, rest)| {
        rest.len() == 3 && whole.trim_start_matches(['-', '+']) != "0"
    });
    match number {
        Some(number) if is_ambiguous => Err(format!(
            "expected {number} or {}, since the comma can mean either",
            text.replace(',', "")
        )),
        number => number.ok_or("expected a finite number, such as 1.5".into()),
    }
}

/// A whole number that is not negative, such as `5`, `5.0`, `10,000`, `100k` or `1.5M`.
pub fn count(text: &str) -> Parsed<u64> {
    let text = text.trim().to_lowercase();
    let scaled = [('k', 1e3), ('m', 1e6)].into_iter().find_map(|(letter, factor)| {
        let count = number(text.strip_suffix(letter)?).ok()? * factor;
        (count >= 0.0 && (count - count.round()).abs() < 1e-6).then_some(count.round() as u64)
    });
    let groups: Vec<_> = text.trim_end_matches(".0").split([',', '_', ' ']).collect();
    let plain = groups.concat().parse().ok().filter(|_| groups[1..].iter().all(|it| it.len() == 3));
    plain.or(scaled).ok_or("expected a whole number, such as 5 or 100k".into())
}

/// Such as `1.5`, `16:9` or `4/3`.
pub fn ratio(text: &str) -> Parsed<f64> {
    let Some((width, height)) = text.split_once([':', '/', 'x', 'X']) else { return number(text) };
    let sides = number(width).ok().zip(number(height).ok()).filter(|&(_, height)| height > 0.0);
    sides.map(|(width, height)| width / height).ok_or("expected a ratio such as 1.5 or 16:9".into())
}

/// Degrees north, such as `-33.9` or `33.9°S`.
pub fn latitude(text: &str) -> Parsed<f64> {
    compass(text, ['n', 's'])
}

/// Degrees east, such as `-74` or `74W`.
pub fn longitude(text: &str) -> Parsed<f64> {
    compass(text, ['e', 'w'])
}

fn compass(text: &str, ways: [char; 2]) -> Parsed<f64> {
    let text = text.trim().to_lowercase();
    let Some(rest) = text.strip_suffix(ways).or(text.strip_prefix(ways)) else {
        let letter = ways[0].to_ascii_uppercase();
        return number(&text)
            .map_err(|_| format!("expected degrees, such as -33.9 or 59.3{letter}"));
    };
    let degrees = Some(number(rest)?).filter(|it| it.is_sign_positive());
    let degrees = degrees.ok_or("expected a minus sign or a letter, and not both")?;
    Ok(if text.contains(ways[1]) { -degrees } else { degrees })
}

/// Hours ahead of UTC, such as `2`, `-3.5`, `+05:30`, `+0530` or `UTC+2`.
pub fn utc_offset(text: &str) -> Parsed<f64> {
    let text = text.trim().to_lowercase();
    let text = text.trim_start_matches("utc").trim_start_matches("gmt").trim_start_matches('z');
    let digits = text.trim_start_matches(['+', '-', '−']);
    // No zone is 18 or 27 minutes past the hour, but several are 30 or 45.
    if let Some((hours, minutes @ ("15" | "30" | "45"))) = text.split_once(['.', ',']) {
        return Err(format!("expected {hours}:{minutes} for minutes, since {text} is ambiguous"));
    }
    let is_compact = digits.len() == 4 && digits.bytes().all(|it| it.is_ascii_digit());
    let (hours, minutes) = match text.split_once(':') {
        None if is_compact => text.split_at(text.len() - 2),
        parts => parts.unwrap_or((if text.is_empty() { "0" } else { text }, "0")),
    };
    let minutes = number(minutes).ok().filter(|it| (0.0..60.0).contains(it));
    let offset = number(hours)
        .ok()
        .zip(minutes)
        .map(|(hours, minutes)| hours + (minutes / 60.0).copysign(hours));
    offset.ok_or("expected hours, such as 2, -3.5 or +05:30".into())
}

/// With the year first, such as `2026-06-21` or `2026/6/21`.
pub fn date(text: &str) -> Parsed<Date> {
    if text.trim().find(['-', '/']) != Some(4) {
        return Err("expected a date in the years 0001 to 2999, as YYYY-MM-DD".into());
    }
    let (text, read) =
        (text.trim().replace('/', "-"), |text: &str| Date::strptime("%Y-%m-%d", text));
    read(&text).map_err(|_| {
        let month = text.rsplit_once('-').and_then(|(month, _)| read(&format!("{month}-1")).ok());
        let days =
            month.map(|it| format!("; {} has {} days", it.strftime("%B %Y"), it.days_in_month()));
        format!("expected a date that exists, as YYYY-MM-DD{}", days.unwrap_or_default())
    })
}

/// A [`time_of_day`], in hours.
pub fn hour(text: &str) -> Parsed<f64> {
    let hour = time_of_day(text).map(|time| time.as_secs_f64() / 3600.0);
    hour.ok_or("expected a time such as 18:30 or 7pm".into())
}

/// The time since midnight that `text` names, such as `18:30`, `7pm`, `noon` or `24:00`.
pub fn time_of_day(text: &str) -> Option<SignedDuration> {
    let text = text
        .to_lowercase()
        .replace([' ', '\u{202f}'], "")
        .replace("a.m.", "am")
        .replace("p.m.", "pm");
    match text.as_str() {
        "midnight" => return Some(SignedDuration::ZERO),
        "noon" => return Some(SignedDuration::from_hours(12)),
        "24" | "24:00" | "24:00:00" => return Some(SignedDuration::from_hours(24)),
        _ => {}
    }
    // The parser would take 7:5 for 7:05, and it may as well be a slip for 7:50.
    let is_clear = text
        .split(':')
        .skip(1)
        .all(|part| part.bytes().take_while(u8::is_ascii_digit).count() == 2);
    let formats = ["%H:%M", "%H:%M:%S%.f", "%H", "%I%P", "%I:%M%P", "%I:%M:%S%P"];
    let time = formats
        .iter()
        .filter(|_| is_clear)
        .find_map(|format| Time::strptime(format, &text).ok())?;
    Some(time.duration_since(Time::midnight()))
}
