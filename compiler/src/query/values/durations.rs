use jiff::Unit;
use jiff::civil::DateTime;

use super::Mismatch;
use crate::text::excerpt;

pub(super) const SECOND: f64 = 1000.0;
pub(super) const MINUTE: f64 = 60.0 * SECOND;
pub(super) const HOUR: f64 = 60.0 * MINUTE;
pub(super) const DAY: f64 = 24.0 * HOUR;
/// On average, for where there is no date to count from.
pub(super) const MONTH: f64 = 365.2425 / 12.0 * DAY;

/// Each unit's letter, name, months and milliseconds.
const UNITS: [(&str, &str, f64, f64); 8] = [
    ("y", "year", 12.0, 0.0),
    ("M", "month", 1.0, 0.0),
    ("w", "week", 0.0, 7.0 * DAY),
    ("d", "day", 0.0, DAY),
    ("h", "hour", 0.0, HOUR),
    ("m", "minute", 0.0, MINUTE),
    ("s", "second", 0.0, SECOND),
    ("ms", "millisecond", 0.0, 1.0),
];

#[derive(Clone, Copy, Debug, Default)]
pub struct Duration {
    pub(super) months: f64,
    /// The rest, in milliseconds.
    pub(super) exact: f64,
    /// The earlier date, if this is the difference of two. Its months are then the calendar's.
    pub(super) start: Option<DateTime>,
    /// The minutes by which the clock was put forward between those two.
    pub(super) clock_change: i16,
}

impl Duration {
    /// `3 days`, `-2w` or `1h 30m`.
    pub(crate) fn read(text: &str) -> Result<Duration, Mismatch> {
        Duration::parse(text).ok_or_else(|| {
            let help = "write a number and a unit, such as `3 days`, `2w`, `1M` (month) or `5m`";
            Mismatch::new(format!("`{}` is not a duration", excerpt(text)), help)
        })
    }

    fn parse(text: &str) -> Option<Duration> {
        let (mut rest, mut duration) = (text.trim(), Duration::default());
        loop {
            let (amount, after) = rest.split_at(rest.find(char::is_alphabetic)?);
            let (unit, after) =
                after.split_at(after.find(|it: char| !it.is_alphabetic()).unwrap_or(after.len()));
            let amount: f64 = amount.trim().parse().ok()?;
            let (months, exact) = unit_named(unit)?;
            duration =
                duration.plus(Duration { months, exact, ..Duration::default() }.times(amount));
            rest = after.trim_start_matches([' ', ',']);
            if rest.is_empty() {
                return Some(duration);
            }
        }
    }

    pub(crate) fn milliseconds(self) -> f64 {
        self.months * MONTH + self.exact
    }

    pub(super) fn plus(self, other: Duration) -> Duration {
        Duration {
            months: self.months + other.months,
            exact: self.exact + other.exact,
            ..Duration::default()
        }
    }

    pub(crate) fn times(self, factor: f64) -> Duration {
        Duration { months: self.months * factor, exact: self.exact * factor, ..Duration::default() }
    }

    /// The whole duration in `years`, `days` and so on.
    pub(crate) fn field(self, name: &str) -> Option<f64> {
        let (_, _, months, exact) = UNITS.iter().find(|it| name.strip_suffix('s') == Some(it.1))?;
        if *months == 0.0 {
            return Some(self.milliseconds() / exact);
        }
        let by_calendar = self.start.and_then(|start| {
            let on_clock = self.exact + f64::from(self.clock_change) * MINUTE;
            let end = start.checked_add(jiff::SignedDuration::from_millis(on_clock as i64)).ok()?;
            start.until((Unit::Month, end)).ok()?.total((Unit::Month, start)).ok()
        });
        Some(by_calendar.unwrap_or(self.months + self.exact / MONTH) / months)
    }
}

fn unit_named(unit: &str) -> Option<(f64, f64)> {
    let lower = unit.to_ascii_lowercase();
    let is_name = |name: &str| lower.strip_suffix('s').unwrap_or(&lower) == name;
    let found = UNITS
        .iter()
        .find(|it| it.0 == unit)
        .or_else(|| UNITS.iter().find(|it| it.0 == lower || is_name(it.1)))?;
    Some((found.2, found.3))
}
