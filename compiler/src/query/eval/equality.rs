//! `==`, and the `contains` functions that rest on it.

use super::{Applied, Evaluator};
use crate::config::composed;
use crate::query::values::{Link, Mismatch, compare, tag_name};
use crate::query::{Value, limits, same_target};
use crate::text::fold;

impl Evaluator<'_> {
    /// The nesting limit of values bounds the recursion.
    pub(super) fn equals(&mut self, left: &Value, right: &Value) -> Result<bool, Mismatch> {
        let length = left.as_str().zip(right.as_str()).map_or(0, |(a, b)| a.len().max(b.len()));
        self.spend(limits::BYTES_PER_STEP + length)?;
        Ok(match (left, right) {
            (Value::Text(left), Value::Text(right)) => left == right,
            (Value::Null, _) | (_, Value::Null) => left.is_null() && right.is_null(),
            (Value::List(left), Value::List(right)) => {
                let mut is_same = left.items.len() == right.items.len();
                for (left, right) in left.items.iter().zip(&right.items) {
                    is_same = is_same && self.equals(left, right)?;
                    if !is_same {
                        break;
                    }
                }
                is_same
            }
            // Obsidian stores many a single value as a list of one.
            (Value::List(list), other) | (other, Value::List(list)) => {
                list.items.len() == 1 && self.equals(&list.items[0], other)?
            }
            (Value::Object(object), Value::Object(other)) => {
                self.spend(object.items.len().saturating_mul(other.items.len()))?;
                let mut is_same = object.items.len() == other.items.len();
                for (key, value) in &object.items {
                    is_same =
                        is_same && right.get(key).map_or(Ok(false), |it| self.equals(value, it))?;
                }
                is_same
            }
            (Value::Tag(tag), Value::Tag(text) | Value::Text(text))
            | (Value::Text(text), Value::Tag(tag)) => fold(tag_name(tag)) == fold(tag_name(text)),
            (place @ (Value::Link(_) | Value::File(_)), other)
            | (other, place @ (Value::Link(_) | Value::File(_))) => {
                self.is_same_place(place, other)?
            }
            (Value::Markup(..) | Value::Pattern(_), _) => left.to_text() == right.to_text(),
            _ => compare(left, right, self.now.time_zone()).is_some_and(|it| it.is_eq()),
        })
    }

    /// Links compare by the file that they lead to, and broken ones by their text. Text stands for
    /// a link with that target.
    fn is_same_place(&mut self, place: &Value, other: &Value) -> Result<bool, Mismatch> {
        let written;
        let other = match other {
            Value::Link(_) | Value::File(_) => other,
            Value::Text(text) => {
                written = Value::Link(self.resolve(Link::read(text))?.into());
                &written
            }
            _ => return Ok(false),
        };
        if !self.world.resolves_links() {
            return Ok(same_target(&place.to_text(), &other.to_text()));
        }
        Ok(match (place.as_file(), other.as_file()) {
            (None, None) => {
                let is_same = place.as_str().map(composed) == other.as_str().map(composed);
                // Two spellings may mean one file.
                self.has_met_missing_file |= !is_same;
                is_same
            }
            (left, right) => left.map(|it| it.index) == right.map(|it| it.index),
        })
    }

    /// `contains`, `containsAll` and `containsAny`.
    pub(super) fn contains(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &[Value],
    ) -> Applied {
        if !matches!(receiver, Value::List(_)) && receiver.as_str().is_none() {
            return Ok(None);
        }
        let needs_all = name == "containsAll";
        for argument in arguments {
            let is_spread = name != "contains" && matches!(argument, Value::List(_));
            for wanted in if is_spread { argument.items() } else { std::slice::from_ref(argument) }
            {
                if self.holds(receiver, wanted)? != needs_all {
                    return Ok(Some(Value::Boolean(!needs_all)));
                }
            }
        }
        Ok(Some(Value::Boolean(needs_all)))
    }

    /// The items that keep `allowed.containsAll(items)` from holding. `None` past a limit.
    pub fn items_outside(&mut self, items: &Value, allowed: &Value) -> Option<Vec<Value>> {
        let mut outside = Vec::new();
        for item in items.items() {
            if !self.holds(allowed, item).ok()? {
                outside.push(item.clone());
            }
        }
        Some(outside)
    }

    pub(super) fn holds(&mut self, receiver: &Value, wanted: &Value) -> Result<bool, Mismatch> {
        self.spend(limits::BYTES_PER_STEP)?;
        match (receiver, wanted) {
            (Value::List(list), _) => {
                for item in &list.items {
                    if is_nested_tag(item, wanted) || self.equals(item, wanted)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
            (Value::Null, _) | (_, Value::Null) => Ok(false),
            // A property that is a list in other notes.
            (_, Value::Link(_) | Value::File(_)) => self.equals(receiver, wanted),
            _ => {
                self.spend(receiver.bytes() + wanted.bytes())?;
                Ok(fold(receiver.as_str().unwrap_or_default()).contains(&*fold(&wanted.to_text())))
            }
        }
    }
}

fn is_nested_tag(item: &Value, parent: &Value) -> bool {
    let (Value::Tag(tag), Value::Text(parent) | Value::Tag(parent)) = (item, parent) else {
        return false;
    };
    tag.contains('/')
        && fold(tag_name(tag))
            .strip_prefix(&*fold(tag_name(parent)))
            .is_some_and(|rest| rest.starts_with('/'))
}
