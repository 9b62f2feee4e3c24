use jiff::civil::{self, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::durations::{DAY, MINUTE, MONTH};
use super::{Duration, Mismatch};
use crate::schema::iso_pieces;
use crate::text::excerpt;

/// A moment, and what the reader's own clock shows then. Without a time it is a day of the calendar,
/// and days are whole days apart, also when summer time starts.
#[derive(Clone, Copy, Debug)]
pub struct Date {
    pub(crate) wall: DateTime,
    pub(crate) has_time: bool,
    /// Since 1970. Dates compare by this, since a clock shows one hour of the year twice.
    pub(crate) microseconds: i64,
}

impl Date {
    pub(crate) fn day(day: civil::Date, zone: &TimeZone) -> Date {
        Date::on_clock(day.to_datetime(Time::midnight()), false, zone)
    }

    pub(crate) fn of_instant(instant: Timestamp, zone: &TimeZone) -> Date {
        Date {
            wall: zone.to_datetime(instant),
            has_time: true,
            microseconds: instant.as_microsecond(),
        }
    }

    pub(crate) fn on_clock(wall: DateTime, has_time: bool, zone: &TimeZone) -> Date {
        let microseconds = match zone.to_timestamp(wall) {
            Ok(instant) => instant.as_microsecond(),
            // Timestamps end a day before the calendar does.
            Err(_) => {
                wall.duration_since(civil::datetime(1970, 1, 1, 0, 0, 0, 0)).as_micros() as i64
            }
        };
        Date { wall, has_time, microseconds }
    }

    /// ISO 8601, with a space or a `T` before the time.
    pub(crate) fn parse(text: &str, zone: &TimeZone) -> Option<Date> {
        let pieces = iso_pieces(text.trim())?;
        let Some(time) = pieces.time() else { return Some(Date::day(pieces.date(), zone)) };
        let wall = pieces.date().to_datetime(time);
        Some(match pieces.to_numeric_offset() {
            Some(offset) => Date::of_instant(offset.to_timestamp(wall).ok()?, zone),
            None => Date::on_clock(wall, true, zone),
        })
    }

    pub(crate) fn read(text: &str, zone: &TimeZone) -> Result<Date, Mismatch> {
        Date::parse(text, zone).ok_or_else(|| {
            let help = "write it like `2026-03-14` or `2026-03-14 09:30:00`";
            Mismatch::new(format!("`{}` is not a date", excerpt(text)), help)
        })
    }

    /// A month after 31 January is the last day of February. A day after a time is 24 hours later.
    pub(crate) fn plus(self, duration: Duration, zone: &TimeZone) -> Result<Date, Mismatch> {
        let milliseconds = (duration.exact + duration.months.fract() * MONTH).round();
        let exact = SignedDuration::from_millis(milliseconds as i64);
        let moved = || {
            let months = jiff::Span::new().try_months(duration.months as i64).ok()?;
            let wall = self.wall.checked_add(months).ok()?;
            if !self.has_time {
                let wall = wall.checked_add(exact).ok()?;
                return Some(Date::on_clock(wall, milliseconds % DAY != 0.0, zone));
            }
            let start = if wall == self.wall { self } else { Date::on_clock(wall, true, zone) };
            let end = i64::try_from(i128::from(start.microseconds) + exact.as_micros()).ok()?;
            Some(Date::of_instant(Timestamp::from_microsecond(end).ok()?, zone))
        };
        moved().ok_or_else(|| Mismatch::new("this date is out of range", "the last year is 9999"))
    }

    pub(crate) fn since(self, earlier: Date) -> Duration {
        let on_clock = self.wall.duration_since(earlier.wall).as_millis() as f64;
        let exact = match self.has_time || earlier.has_time {
            true => ((self.microseconds - earlier.microseconds) / 1000) as f64,
            false => on_clock,
        };
        let clock_change = ((on_clock - exact) / MINUTE).round() as i16;
        Duration { months: 0.0, exact, start: Some(earlier.wall), clock_change }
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
