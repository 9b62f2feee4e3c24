use jiff::civil::{self, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::durations::{DAY, MONTH};
use super::{Duration, Mismatch};
use crate::schema::iso_pieces;
use crate::text::excerpt;

/// A reading of the reader's own clock. So a day is a day, also when summer time starts.
#[derive(Clone, Copy, Debug)]
pub struct Date {
    pub(crate) wall: DateTime,
    pub(crate) has_time: bool,
}

impl Date {
    pub(crate) fn day(day: civil::Date) -> Date {
        Date { wall: day.to_datetime(Time::midnight()), has_time: false }
    }

    pub(crate) fn of_instant(instant: Timestamp, zone: &TimeZone) -> Date {
        Date { wall: zone.to_datetime(instant), has_time: true }
    }

    /// ISO 8601, with a space or a `T` before the time.
    pub(crate) fn parse(text: &str, zone: &TimeZone) -> Option<Date> {
        let pieces = iso_pieces(text.trim())?;
        let Some(time) = pieces.time() else { return Some(Date::day(pieces.date())) };
        let wall = pieces.date().to_datetime(time);
        Some(match pieces.to_numeric_offset() {
            Some(offset) => Date::of_instant(offset.to_timestamp(wall).ok()?, zone),
            None => Date { wall, has_time: true },
        })
    }

    pub(crate) fn read(text: &str, zone: &TimeZone) -> Result<Date, Mismatch> {
        Date::parse(text, zone).ok_or_else(|| {
            let help = "write it like `2026-03-14` or `2026-03-14 09:30:00`";
            Mismatch::new(format!("`{}` is not a date", excerpt(text)), help)
        })
    }

    pub(crate) fn instant(self, zone: &TimeZone) -> Option<Timestamp> {
        zone.to_timestamp(self.wall).ok()
    }

    /// A month after 31 January is the last day of February.
    pub(crate) fn plus(self, duration: Duration) -> Result<Date, Mismatch> {
        let milliseconds = (duration.exact + duration.months.fract() * MONTH).round();
        let moved = || {
            let months = jiff::Span::new().try_months(duration.months as i64).ok()?;
            let wall = self.wall.checked_add(months).ok()?;
            wall.checked_add(SignedDuration::from_millis(milliseconds as i64)).ok()
        };
        match moved() {
            Some(wall) => Ok(Date { wall, has_time: self.has_time || milliseconds % DAY != 0.0 }),
            None => Err(Mismatch::new("this date is out of range", "the last year is 9999")),
        }
    }

    pub(crate) fn since(self, earlier: Date) -> Duration {
        let exact = self.wall.duration_since(earlier.wall).as_millis() as f64;
        Duration { months: 0.0, exact, start: Some(earlier.wall) }
    }

    pub(crate) fn field(self, name: &str) -> Option<i16> {
        Some(match name {
            "year" => self.wall.year(),
            "month" => self.wall.month().into(),
            "day" => self.wall.day().into(),
            "hour" => self.wall.hour().into(),
            "minute" => self.wall.minute().into(),
            "second" => self.wall.second().into(),
            "millisecond" => self.wall.millisecond(),
            _ => return None,
        })
    }
}

impl std::fmt::Display for Date {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.has_time {
            write!(formatter, "{:.0}", self.wall)
        } else {
            self.wall.date().fmt(formatter)
        }
    }
}
