//! Dates, times and durations: the one valid spelling, and the others that people use.

use jiff::civil::{Date, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use jiff::{SignedDuration, SpanRelativeTo, Timestamp};

use super::ValueFault;
use crate::text::excerpt;

/// A valid date or datetime as a moment. A date is its midnight, and no offset means UTC.
pub fn parse_instant(text: &str) -> Option<Timestamp> {
    let pieces = iso_pieces(text.trim())?;
    let datetime = pieces.date().to_datetime(pieces.time().unwrap_or(Time::midnight()));
    pieces.to_numeric_offset().unwrap_or(Offset::UTC).to_timestamp(datetime).ok()
}

/// A positive duration in weeks or smaller units, such as `14 days` or `36h`.
pub fn parse_duration(text: &str) -> Option<SignedDuration> {
    let span: jiff::Span = text.trim().parse().ok()?;
    span.to_duration(SpanRelativeTo::days_are_24_hours()).ok().filter(|it| it.is_positive())
}

pub(super) fn check_date(text: &str) -> Result<(), ValueFault> {
    let refusal = || format!("`{}` is not a date", excerpt(text));
    match iso_pieces(text) {
        Some(pieces) if pieces.time().is_none() => Ok(()),
        Some(pieces) => {
            let message = format!("{}: it has a time of day", refusal());
            Err(ValueFault::guessed(message, vec![pieces.date().to_string()]))
        }
        None => Err(respell(refusal(), text, "", "2026-03-14")),
    }
}

/// A date alone passes too: it is how people write a moment whose hour they do not know.
pub(super) fn check_datetime(text: &str) -> Result<(), ValueFault> {
    const EXAMPLE: &str = "2026-03-14T09:30:00Z";
    if iso_pieces(text).is_some() {
        return Ok(());
    }
    let refusal = format!("`{}` is not a date and time", excerpt(text));
    let Some(colon) = text.find(':') else { return Err(respell(refusal, text, "", EXAMPLE)) };
    let day = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
    let Some(time) = iso_time(&text[day.len()..]) else {
        return Err(ValueFault::new(refusal, format!("write it like `{EXAMPLE}`")));
    };
    let day = day.trim_end_matches([' ', ',', 'T']).trim_end_matches(" at");
    Err(respell(refusal, day, &time, EXAMPLE))
}

/// ISO 8601 with hyphens. The compact and extended-year forms are too easily something else.
pub(crate) fn iso_pieces(text: &str) -> Option<Pieces<'_>> {
    let bytes = text.as_bytes();
    if bytes.get(4) != Some(&b'-') || bytes.get(7) != Some(&b'-') {
        return None;
    }
    Pieces::parse(text).ok()
}

/// `9:30 pm` as `T21:30`. Seconds and an offset are kept.
fn iso_time(text: &str) -> Option<String> {
    let text = text.to_ascii_uppercase().replace(' ', "").replace("UTC", "Z").replace("GMT", "Z");
    let (hour, rest) = text.split_once(':')?;
    let hour: u8 = hour.parse().ok()?;
    let (hour, rest) = match (rest.strip_suffix("AM"), rest.strip_suffix("PM")) {
        (None, None) => (hour, rest),
        _ if !(1..=12).contains(&hour) => return None,
        (Some(rest), _) => (hour % 12, rest),
        (_, Some(rest)) => (hour % 12 + 12, rest),
    };
    let time = format!("T{hour:02}:{rest}");
    iso_pieces(&format!("2000-01-01{time}")).is_some().then_some(time)
}

fn respell(refusal: String, day: &str, time: &str, example: &str) -> ValueFault {
    let general_help = format!("write it like `{example}`");
    let Some(readings) = readings(day) else { return ValueFault::new(refusal, general_help) };
    let dates = readings.into_iter().filter_map(|(year, month, day)| {
        Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()
    });
    let mut dates: Vec<String> = dates.map(|date| format!("{date}{time}")).collect();
    dates.dedup();
    match dates.len() {
        0 => ValueFault::new(format!("{refusal}: the calendar has no such day"), general_help),
        1 => ValueFault::corrected(format!("{refusal} in ISO 8601 form"), dates.remove(0)),
        _ => ValueFault::guessed(
            format!("{refusal}: day and month could be either way round"),
            dates,
        ),
    }
}

/// Each (year, month, day) that the text may mean. `None` if it is no date with a full year.
fn readings(text: &str) -> Option<Vec<(u32, u32, u32)>> {
    const MONTHS: [&str; 12] = [
        "january",
        "february",
        "march",
        "april",
        "may",
        "june",
        "july",
        "august",
        "september",
        "october",
        "november",
        "december",
    ];
    const FILLERS: [&str; 9] =
        ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "of", "the"];
    let abbreviates =
        |word: &str, name: &str| word == name || (word.len() >= 3 && name.starts_with(word));
    let text = text.to_lowercase();
    let is_separator = |c: char| c.is_whitespace() || "-‐‑–./,年月日".contains(c);
    let mut numbers: Vec<&str> = Vec::new();
    let mut named_month = None;
    for word in text.split(is_separator).filter(|word| !word.is_empty()) {
        let digits =
            ["st", "nd", "rd", "th"].iter().find_map(|it| word.strip_suffix(it)).unwrap_or(word);
        if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            numbers.push(digits);
        } else if let Some(index) = MONTHS.iter().position(|month| abbreviates(word, month)) {
            if named_month.replace(index as u32 + 1).is_some() {
                return None;
            }
        } else if !FILLERS.iter().any(|filler| abbreviates(word, filler)) {
            return None;
        }
    }
    if let ([compact], None) = (&numbers[..], named_month)
        && compact.len() == 8
        // `10112012` is more likely a day and month first than a day in the year 1011.
        && (compact.starts_with("19") || compact.starts_with("20"))
        && !matches!(&compact[4..6], "19" | "20")
    {
        numbers = vec![&compact[..4], &compact[4..6], &compact[6..]];
    }
    let year_at = numbers.iter().position(|number| number.len() == 4)?;
    let year = numbers.remove(year_at).parse().ok()?;
    let rest: Vec<u32> = numbers.iter().map(|number| number.parse().ok()).collect::<Option<_>>()?;
    match (&rest[..], named_month, year_at) {
        (&[day], Some(month), _) | (&[month, day], None, 0) => Some(vec![(year, month, day)]),
        (&[first, second], None, 2) => Some(vec![(year, second, first), (year, first, second)]),
        _ => None,
    }
}
