//! The order of any two values, for sorting, and their identity, for grouping.

use std::cmp::Ordering;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{File, Link, Value, tag_name};
use crate::config::composed;
use crate::paths;
use crate::schema::parse_number;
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
        Value::Tag(tag) => plain(tag_name(tag)),
        _ => plain(&value.to_text()),
    }
}

/// A total order of sort keys. Different types go by `Type`, in which null is last.
pub(crate) fn order(left: &Value, right: &Value) -> Ordering {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => left.total_cmp(right),
        (Value::Text(left), Value::Text(right)) => natural(left.as_bytes(), right.as_bytes()),
        (Value::Date(left), Value::Date(right)) => left.microseconds.cmp(&right.microseconds),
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
    Date(i64),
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
            (Value::Date(date), ..) => Identity::Date(date.microseconds),
            (Value::Tag(name), ..) => Identity::Text(fold(tag_name(name))),
            (Value::Link(link), ..) => Identity::BrokenLink(composed(&link.target).into()),
            (Value::List(list), ..) if list.items.len() == 1 => Identity::of(&list.items[0]),
            (Value::List(list), ..) => {
                Identity::Several(list.items.iter().map(Identity::of).collect())
            }
            _ => Identity::Text(value.to_text().into()),
        }
    }

    /// One for each value. As for `==`, a text is the number or the link that it spells, if that is
    /// among the values. `find` gives the file that a link leads to.
    pub fn of_each<'a>(
        values: impl Iterator<Item = &'a Value>,
        find: &dyn Fn(&str) -> Option<File>,
    ) -> Vec<Identity> {
        let mut all = Vec::from_iter(values.map(Identity::of));
        let is_link = |it: &Identity| matches!(it, Identity::File(_) | Identity::BrokenLink(_));
        let (texts, others): (Vec<_>, Vec<_>) = all
            .iter_mut()
            .flat_map(Identity::items)
            .partition(|it| matches!(it, Identity::Text(_)));
        if texts.is_empty() || others.is_empty() {
            return all;
        }
        let others = FxHashSet::from_iter(others.into_iter().map(|it| &*it));
        let (has_links, mut spelt) = (others.iter().any(|it| is_link(it)), FxHashMap::default());
        for identity in texts {
            let Identity::Text(text) = &*identity else { continue };
            let meant = spelt.entry(text.clone()).or_insert_with(|| {
                let mut readings = Vec::from_iter(parse_number(text.trim()).map(Value::number));
                if has_links {
                    let link = Link::read(text);
                    readings.push(Value::Link(Link { file: find(&link.target), ..link }.into()));
                }
                readings.iter().map(Identity::of).find(|it| others.contains(it))
            });
            if let Some(meant) = meant {
                *identity = meant.clone();
            }
        }
        all
    }

    fn items(&mut self) -> &mut [Identity] {
        match self {
            Identity::Several(items) => items,
            _ => std::slice::from_mut(self),
        }
    }
}
