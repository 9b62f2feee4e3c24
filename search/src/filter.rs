//! Conditions on the values of fields.

use std::cmp::Ordering;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use wikic_compiler::schema::{is_link_to, parse_instant};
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
    /// A link also equals the name of its target.
    OneOf(Vec<String>),
    /// Exactly one of these, as a value that hits are counted by. For `type`, that is the entity's
    /// type, and not a link or list under that key.
    Facet(Vec<String>),
    Above(String),
    AtLeast(String),
    Below(String),
    AtMost(String),
}

impl Filter {
    pub(crate) fn accepts(&self, attribute: &Attribute) -> bool {
        attribute.name == self.field
            && (attribute.is_facet
                || !self.conditions.iter().any(|it| matches!(it, Condition::Facet(_))))
            && self.accepts_value(&attribute.value)
    }

    pub fn accepts_value(&self, value: &str) -> bool {
        let is =
            |bound: &str, wanted: fn(Ordering) -> bool| compare(value, bound).is_some_and(wanted);
        self.conditions.iter().all(|condition| match condition {
            Condition::OneOf(wanted) => wanted.iter().any(|it| {
                is(it, Ordering::is_eq) || is_link_to(value, it) || is_link_to(it, value)
            }),
            Condition::Facet(wanted) => wanted.iter().any(|it| is(it, Ordering::is_eq)),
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
