//! Checking frontmatter values against fields.

mod dates;
mod scalars;

pub(crate) use dates::iso_pieces;
pub use dates::{parse_duration, parse_instant};
pub(super) use scalars::check_type;
pub use scalars::{check_scalar, is_link_to};
pub(crate) use scalars::{is_link, parse_number};

use super::{Condition, Field, FieldType, suggest};
use crate::syntax::{Entry, Node, Scalar, Value};
use crate::text::excerpt;

/// Whether a value leads to the same file as one that a schema lists. `None` if it leads to none, and
/// has to be compared as it is spelled.
pub type SameTarget<'a> = &'a dyn Fn(&Node, &str) -> Option<bool>;

/// Every fault in a field's value, each with the part of the value that it is about.
/// A blank value has none: whether it may be left out is for [`missing_fields`] to say.
pub fn check_value<'v>(
    field: &Field,
    value: &'v Node,
    is_same: SameTarget,
) -> Vec<(&'v Node, ValueFault)> {
    let mut faults = Vec::new();
    collect_faults(field, value, is_same, &mut faults);
    faults
}

/// The fields that are required, have no default, and have no value that is not blank.
pub fn missing_fields<'f, 'v>(
    fields: &'f [Field],
    value_of: impl Fn(&str) -> Option<&'v Node>,
    is_same: SameTarget,
) -> Vec<&'f Field> {
    let given = |name: &str| value_of(name).filter(|value| !is_blank(value));
    let holds = |condition: &Condition| {
        let is_spelled = |text: &str, listed: &str| {
            listed.eq_ignore_ascii_case(text) || is_link_to(text, listed)
        };
        let is_listed = |text: &str| condition.values.iter().any(|it| is_spelled(text, it));
        let is_match = |value: &Node| {
            let Some(text) = value.text() else { return false };
            let mut listed = condition.values.iter();
            listed.any(|it| is_same(value, it).unwrap_or_else(|| is_spelled(text, it)))
        };
        match given(&condition.field) {
            Some(value) => value.items().iter().any(is_match),
            None => (fields.iter().filter(|field| field.name == condition.field))
                .any(|field| field.default.iter().any(|text| is_listed(text))),
        }
    };
    let is_required = |field: &Field| {
        field.required || (!field.required_when.is_empty() && field.required_when.iter().all(holds))
    };
    let is_missing = |field: &&Field| {
        field.default.is_empty() && is_required(field) && given(&field.name).is_none()
    };
    fields.iter().filter(is_missing).collect()
}

/// Null, empty text, or a list of nothing else: what an editor leaves in an unfilled property.
pub fn is_blank(value: &Node) -> bool {
    let is_empty = |it: &Node| it.is_null() || it.text().is_some_and(|text| text.trim().is_empty());
    value.items().iter().all(is_empty)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueFault {
    pub message: String,
    pub help: String,
    /// A valid value that certainly means the same.
    pub correction: Option<String>,
    /// Valid values that may be what was meant. A person has to choose.
    pub candidates: Vec<String>,
    /// Whether those values are numbers or booleans, and not text.
    pub is_literal: bool,
}

impl ValueFault {
    fn new(message: String, help: impl Into<String>) -> ValueFault {
        ValueFault {
            message,
            help: help.into(),
            correction: None,
            candidates: Vec::new(),
            is_literal: false,
        }
    }

    fn corrected(message: String, correction: String) -> ValueFault {
        let help = format!("write `{}`", excerpt(&correction));
        ValueFault { correction: Some(correction), ..ValueFault::new(message, help) }
    }

    fn guessed(message: String, candidates: Vec<String>) -> ValueFault {
        let help = format!("did you mean {}?", super::one_of(&candidates));
        ValueFault { candidates, ..ValueFault::new(message, help) }
    }
}

/// What a field's `min` and `max` bound.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Measure {
    Items,
    Characters,
    Number,
    Time,
}

impl Measure {
    pub(super) fn of(field: &Field) -> Option<Measure> {
        match field.value_type {
            _ if field.is_list => Some(Measure::Items),
            FieldType::String | FieldType::Url => Some(Measure::Characters),
            FieldType::Number | FieldType::Integer => Some(Measure::Number),
            FieldType::Date | FieldType::Datetime => Some(Measure::Time),
            FieldType::Boolean | FieldType::Link | FieldType::Object | FieldType::Any => None,
        }
    }

    /// `subject` is a phrase such as "`12`" or "this list".
    fn check(
        self,
        field: &Field,
        amount: f64,
        subject: impl Fn() -> String,
    ) -> Result<(), ValueFault> {
        let below = field.min.as_ref().filter(|min| amount < min.value);
        let above = field.max.as_ref().filter(|max| amount > max.value);
        let Some(bound) = below.or(above) else { return Ok(()) };
        let (low, high, limits) = match self {
            Measure::Items => ("has too few items", "has too many items", ["at least", "at most"]),
            Measure::Characters => ("is too short", "is too long", ["at least", "at most"]),
            Measure::Number => ("is too small", "is too large", ["at least", "at most"]),
            Measure::Time => ("is too early", "is too late", ["no date before", "no date after"]),
        };
        let (fault, limit) = if below.is_some() { (low, limits[0]) } else { (high, limits[1]) };
        let unit = if self == Measure::Characters { " characters" } else { "" };
        let name = excerpt(&field.name);
        let help = format!("`{name}` takes {limit} {}{unit}", bound.text);
        Err(ValueFault::new(format!("{} {fault} for `{name}`", subject()), help))
    }
}

/// Recurses only as deep as the schema nests its objects, which the schema reader limits.
fn collect_faults<'v>(
    field: &Field,
    value: &'v Node,
    is_same: SameTarget,
    faults: &mut Vec<(&'v Node, ValueFault)>,
) {
    if is_blank(value) {
        return;
    }
    if !field.is_list {
        return collect_item_faults(field, value, is_same, faults);
    }
    // People write a list of one without brackets.
    let items = Vec::from_iter(value.items().iter().filter(|item| !is_blank(item)));
    if let Err(fault) = Measure::Items.check(field, items.len() as f64, || "this list".to_owned()) {
        faults.push((value, fault));
    }
    for item in items {
        collect_item_faults(field, item, is_same, faults);
    }
}

/// `value` is not blank.
fn collect_item_faults<'v>(
    field: &Field,
    value: &'v Node,
    is_same: SameTarget,
    faults: &mut Vec<(&'v Node, ValueFault)>,
) {
    let wrong_shape = |found: &str| {
        let (name, expected) = (excerpt(&field.name), field.value_type.as_str());
        let subject = if field.is_list { "an item of " } else { "" };
        let message = format!("{subject}`{name}` must be one {expected}, but this is {found}");
        let help = match field.value_type {
            FieldType::Object => "write `key: value` pairs",
            _ => "write a single value, in quotes if it holds brackets or `: `",
        };
        ValueFault::new(message, help)
    };
    let fault = match (&value.value, field.value_type) {
        (Value::List(_) | Value::Map(_), FieldType::Any) => return,
        (Value::Map(entries), FieldType::Object) => {
            return collect_object_faults(field, value, entries, is_same, faults);
        }
        (Value::Scalar(_), FieldType::Object) => wrong_shape("a single value"),
        (Value::Map(_), _) => wrong_shape("a mapping"),
        (Value::List(_), _) => wrong_shape("a list"),
        (Value::Scalar(Scalar { text, .. }), _) => {
            let leads_there = field.allowed.iter().filter_map(|it| is_same(value, it)).max();
            match (leads_there, check_scalar(field, text)) {
                (Some(true), _) | (None, Ok(())) => return,
                (_, Err(fault)) => fault,
                (Some(false), Ok(())) => {
                    let (text, name) = (excerpt(text), excerpt(&field.name));
                    let message = format!("`{text}` leads to no value of `{name}`");
                    ValueFault::new(message, format!("use {}", super::one_of(&field.allowed)))
                }
            }
        }
    };
    faults.push((value, fault));
}

fn collect_object_faults<'v>(
    field: &Field,
    object: &'v Node,
    entries: &'v [Entry],
    is_same: SameTarget,
    faults: &mut Vec<(&'v Node, ValueFault)>,
) {
    if field.fields.is_empty() {
        return;
    }
    let name = excerpt(&field.name);
    for Entry { key, value, .. } in entries {
        match field.fields.iter().find(|nested| nested.name == *key) {
            Some(nested) => collect_faults(nested, value, is_same, faults),
            None => {
                let help = suggest(key, field.fields.iter().map(|nested| nested.name.as_str()));
                let message = format!("`{name}` has no key `{}`", excerpt(key));
                faults.push((value, ValueFault::new(message, help)));
            }
        }
    }
    let value_of = |name: &str| entries.iter().find(|it| it.key == name).map(|it| &it.value);
    for missing in missing_fields(&field.fields, value_of, is_same) {
        let message = format!("`{name}` needs the key `{}`", excerpt(&missing.name));
        let help =
            missing.guidance().unwrap_or_else(|| format!("it holds a {}", missing.type_name()));
        faults.push((object, ValueFault::new(message, help)));
    }
}
