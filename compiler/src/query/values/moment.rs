//! Dates as words, the way Moment.js writes them in English.

use jiff::ToSpan;
use jiff::tz::TimeZone;

use super::Date;
use super::durations::{DAY, HOUR, MINUTE, MONTH, SECOND};

/// Patterns that stand for others. A token comes before any that it starts with.
const LOCAL_PATTERNS: [(&str, &str); 10] = [
    ("LTS", "h:mm:ss A"),
    ("LT", "h:mm A"),
    ("LLLL", "dddd, MMMM D, YYYY h:mm A"),
    ("LLL", "MMMM D, YYYY h:mm A"),
    ("LL", "MMMM D, YYYY"),
    ("L", "MM/DD/YYYY"),
    ("llll", "ddd, MMM D, YYYY h:mm A"),
    ("lll", "MMM D, YYYY h:mm A"),
    ("ll", "MMM D, YYYY"),
    ("l", "M/D/YYYY"),
];

impl Date {
    pub(crate) fn format(self, pattern: &str, zone: &TimeZone) -> String {
        let (mut text, mut rest) = (String::new(), pattern);
        while let Some(first) = rest.chars().next() {
            let quoted = rest
                .strip_prefix('[')
                .and_then(|it| it.split_inclusive(['[', ']']).next()?.strip_suffix(']'));
            let length = if let Some(quoted) = quoted {
                text += quoted;
                quoted.len() + 2
            } else if let Some((token, meant)) =
                LOCAL_PATTERNS.iter().find(|it| rest.starts_with(it.0))
            {
                text += &self.format(meant, zone);
                token.len()
            } else if let Some((length, written)) = self.token(rest, first, zone) {
                text += &written;
                length
            } else {
                text.push(first);
                first.len_utf8()
            };
            rest = &rest[length..];
        }
        text
    }

    /// The length and the text of the longest token at the start of `rest`.
    fn token(self, rest: &str, letter: char, zone: &TimeZone) -> Option<(usize, String)> {
        let wall = self.wall;
        let run = rest.chars().take(4).take_while(|it| *it == letter).count();
        let named =
            |length: usize, pattern: &str| Some((length, wall.strftime(pattern).to_string()));
        let padded =
            |length: usize, number: i16, width: usize| Some((length, format!("{number:0width$}")));
        let zoned = || wall.to_zoned_datetime(zone.clone()).ok();
        // Weeks start on Sunday, and the first holds 1 January.
        let saturday = || {
            wall.date()
                .saturating_add((6 - i64::from(wall.weekday().to_sunday_zero_offset())).days())
        };
        let year = |year: i16| match run {
            1 => padded(1, year, 1),
            4 => padded(4, year, 4),
            _ => padded(2, year % 100, 2),
        };
        let number: i16 = match (letter, run) {
            ('Y', _) => return year(wall.year()),
            ('G', 2..) => return year(wall.date().iso_week_date().year()),
            ('g', 2..) => return year(saturday().year()),
            ('M', 4) => return named(4, "%B"),
            ('M', 3) => return named(3, "%b"),
            ('D', 4) => return padded(4, wall.day_of_year(), 3),
            ('D', 3) => return padded(3, wall.day_of_year(), 1),
            ('d', 4) => return named(4, "%A"),
            ('d', 3) => return named(3, "%a"),
            ('d', 2) => return Some((2, wall.strftime("%a").to_string()[..2].into())),
            ('A', _) => return named(1, "%p"),
            ('a', _) => return named(1, "%P"),
            ('S', _) => {
                return Some((run, format!("{:09}", wall.subsec_nanosecond())[..run].into()));
            }
            ('X', _) => return Some((1, zoned()?.timestamp().as_second().to_string())),
            ('x', _) => return Some((1, zoned()?.timestamp().as_millisecond().to_string())),
            ('Z', 1) => return Some((1, zoned()?.strftime("%:z").to_string())),
            ('Z', _) => return Some((2, zoned()?.strftime("%z").to_string())),
            ('Q', _) => (i16::from(wall.month()) + 2) / 3,
            ('M', _) => wall.month().into(),
            ('D', _) => wall.day().into(),
            ('d' | 'e', _) => wall.weekday().to_sunday_zero_offset().into(),
            ('E', _) => wall.weekday().to_monday_one_offset().into(),
            ('W', _) => wall.date().iso_week_date().week().into(),
            ('w', _) => (saturday().day_of_year() + 6) / 7,
            ('H', _) => wall.hour().into(),
            ('h', _) => (i16::from(wall.hour()) + 11) % 12 + 1,
            ('k', _) => (i16::from(wall.hour()) + 23) % 24 + 1,
            ('m', _) => wall.minute().into(),
            ('s', _) => wall.second().into(),
            _ => return None,
        };
        if rest[1..].starts_with('o') && "QMDdWw".contains(letter) {
            return Some((2, ordinal(number)));
        }
        padded(run.min(2), number, run.min(2))
    }

    /// `3 days ago`, `in an hour`.
    pub(crate) fn relative_to(self, now: Date) -> String {
        let milliseconds = self.since(now).milliseconds();
        let words = in_words(milliseconds);
        if milliseconds > 0.0 { format!("in {words}") } else { format!("{words} ago") }
    }
}

/// In the one unit that fits, rounded.
pub(super) fn in_words(milliseconds: f64) -> String {
    let amount = |unit: f64| (milliseconds.abs() / unit).round();
    if amount(SECOND) < 45.0 {
        return "a few seconds".into();
    }
    let units = [
        (MINUTE, 45.0, "minute"),
        (HOUR, 22.0, "hour"),
        (DAY, 26.0, "day"),
        (MONTH, 11.0, "month"),
    ];
    let fitting = units.into_iter().find(|(unit, bound, _)| amount(*unit) < *bound);
    let (unit, _, name) = fitting.unwrap_or((12.0 * MONTH, 0.0, "year"));
    match amount(unit) {
        ..=1.0 if name == "hour" => "an hour".into(),
        ..=1.0 => format!("a {name}"),
        amount => format!("{amount} {name}s"),
    }
}

fn ordinal(number: i16) -> String {
    let ending = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}
