//! The order of any two values, for sorting, and their identity, for grouping.

use std::cmp::Ordering;

use compact_str::CompactString;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::Value;
use crate::paths;
use crate::text::fold;

/// What `order` compares: text loses its letter case and accents, a link is its name, and all that
/// is empty is null.
pub(crate) fn sort_key(value: Value) -> Value {
    let plain = |text: &str| {
        let folded = fold(text);
        Value::Text(if folded.is_ascii() {
            folded
        } else {
            folded.nfd().filter(|it| !is_combining_mark(*it)).collect()
        })
    };
    match &value {
        _ if value.is_empty() => Value::Null,
        Value::Boolean(_) | Value::Number(_) | Value::Date(_) => value,
        Value::Duration(duration) => Value::number(duration.milliseconds()),
        Value::List(list) if list.items.len() == 1 => sort_key(list.items[0].clone()),
        Value::List(list) => Value::list(list.items.iter().cloned().map(sort_key)),
        Value::Link(link) => plain(paths::file_name(&link.target)),
        _ => plain(&value.to_text()),
    }
}

/// A total order of sort keys. Different types go by `Type`, in which null is last.
pub(crate) fn order(left: &Value, right: &Value) -> Ordering {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => left.total_cmp(right),
        (Value::Text(left), Value::Text(right)) => natural(left.as_bytes(), right.as_bytes()),
        (Value::Date(left), Value::Date(right)) => left.wall.cmp(&right.wall),
        (Value::Boolean(left), Value::Boolean(right)) => left.cmp(right),
        (Value::List(_), _) | (_, Value::List(_)) => {
            // Null has no items, yet must stay last.
            let [left, right] = [left, right]
                .map(|it| if it.is_null() { std::slice::from_ref(it) } else { it.items() });
            let mut pairs = left.iter().zip(right).map(|(left, right)| order(left, right));
            pairs.find(|it| it.is_ne()).unwrap_or(left.len().cmp(&right.len()))
        }
        _ => left.value_type().cmp(&right.value_type()),
    }
}

/// Runs of digits go by their value: `part 2` comes before `part 10`.
fn natural(mut left: &[u8], mut right: &[u8]) -> Ordering {
    fn number(bytes: &[u8]) -> (&[u8], &[u8]) {
        let (digits, rest) =
            bytes.split_at(bytes.iter().take_while(|it| it.is_ascii_digit()).count());
        (&digits[digits.iter().take_while(|it| **it == b'0').count()..], rest)
    }
    while let (Some(a), Some(b)) = (left.first(), right.first()) {
        let ordering = if a.is_ascii_digit() && b.is_ascii_digit() {
            let (a, b);
            ((a, left), (b, right)) = (number(left), number(right));
            (a.len(), a).cmp(&(b.len(), b))
        } else {
            (left, right) = (&left[1..], &right[1..]);
            a.cmp(b)
        };
        if ordering.is_ne() {
            return ordering;
        }
    }
    left.len().cmp(&right.len())
}

/// Equal for values that are the same thing: links to one file, or a tag in two spellings.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    Null,
    Boolean(bool),
    Number(u64),
    Date(jiff::civil::DateTime),
    Text(CompactString),
    File(u32),
    BrokenLink(CompactString),
    Several(Vec<Identity>),
}

impl Identity {
    pub fn of(value: &Value) -> Identity {
        match (value, value.as_file(), value.as_number()) {
            (_, Some(file), _) => Identity::File(file.index),
            (_, _, Some(number)) => Identity::Number(number.to_bits()),
            (Value::Null, ..) => Identity::Null,
            (Value::Boolean(holds), ..) => Identity::Boolean(*holds),
            (Value::Date(date), ..) => Identity::Date(date.wall),
            (Value::Tag(name), ..) => Identity::Text(fold(name)),
            (Value::Link(link), ..) => Identity::BrokenLink(fold(&link.target)),
            (Value::List(list), ..) if list.items.len() == 1 => Identity::of(&list.items[0]),
            (Value::List(list), ..) => {
                Identity::Several(list.items.iter().map(Identity::of).collect())
            }
            _ => Identity::Text(value.to_text().into()),
        }
    }
}
