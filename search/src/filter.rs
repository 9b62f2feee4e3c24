//! Conditions on the values of fields.

use std::cmp::Ordering;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use wikic_compiler::schema::parse_instant;
use wikic_compiler::text::fold;

use crate::record::Attribute;

/// An entity passes if some value of the field meets every condition.
#[derive(Debug, Clone)]
pub struct Filter {
    /// A frontmatter key, `tags`, `type` or `mem`.
    pub field: String,
    pub conditions: Vec<Condition>,
}

/// Numbers and times are compared as such, and all else as text without case.
#[derive(Debug, Clone)]
pub enum Condition {
    OneOf(Vec<String>),
    Above(String),
    AtLeast(String),
    Below(String),
    AtMost(String),
}

impl Filter {
    pub(crate) fn accepts(&self, attribute: &Attribute) -> bool {
        let is = |bound: &String, wanted: fn(Ordering) -> bool| {
            compare(&attribute.value, bound).is_some_and(wanted)
        };
        attribute.name == self.field
            && self.conditions.iter().all(|condition| match condition {
                Condition::OneOf(values) => values.iter().any(|value| is(value, Ordering::is_eq)),
                Condition::Above(bound) => is(bound, Ordering::is_gt),
                Condition::AtLeast(bound) => is(bound, Ordering::is_ge),
                Condition::Below(bound) => is(bound, Ordering::is_lt),
                Condition::AtMost(bound) => is(bound, Ordering::is_le),
            })
    }
}

/// The bound's type decides how to compare. `None` for a value of another type, as `soon` to a
/// date.
fn compare(value: &str, bound: &str) -> Option<Ordering> {
    let (value, bound) = (value.trim(), bound.trim());
    if let (Ok(value), Ok(bound)) = (value.parse::<i128>(), bound.parse::<i128>()) {
        return Some(value.cmp(&bound));
    }
    if let Some(bound) = number(bound) {
        return number(value)?.partial_cmp(&bound);
    }
    let Some(limit) = parse_instant(bound) else { return Some(fold(value).cmp(&fold(bound))) };
    if bound.contains(':') {
        return Some(parse_instant(value)?.cmp(&limit));
    }
    // A bound without a time covers the whole day, so "at most the 5th" includes that evening.
    let day = |time: Timestamp| TimeZone::UTC.to_datetime(time).date();
    Some(day(parse_instant(value)?).cmp(&day(limit)))
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}
