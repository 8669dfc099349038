//! Times of day, as people type them.

use jiff::{SignedDuration, civil::Time};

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
