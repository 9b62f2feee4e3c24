//! The functions of lists and objects.

use std::cell::Cell;

use rustc_hash::FxHashSet;

use super::scalars::slice_range;
use super::{Applied, BYTES_OF_A_LOOKUP, Evaluated, Evaluator, Loop, argument, check_size};
use crate::query::Value;
use crate::query::language::Call;
use crate::query::values::{Identity, conform, order, sort_key, statistic};

impl<'a> Evaluator<'a> {
    /// `filter`, `map` or `reduce`. A single value counts as a list of one, and null as an empty one.
    pub(super) fn run_loop(&mut self, list: &Value, call: &'a Call) -> Evaluated {
        let Some(body) = call.arguments.first() else { return Ok(Value::Null) };
        let mut accumulator = match (call.name.as_str(), call.arguments.get(1)) {
            ("reduce", Some(start)) => Some(self.value(start)?),
            ("reduce", None) => Some(Value::Null),
            _ => None,
        };
        let (mut results, mut bytes) = (Vec::new(), 0);
        for (index, item) in list.items().iter().enumerate() {
            self.loops.push(Loop { value: item.clone(), index, accumulator: accumulator.take() });
            let result = self.value(body)?;
            self.loops.pop();
            match call.name.as_str() {
                "reduce" => accumulator = Some(result),
                "map" => {
                    bytes += result.bytes();
                    results.push(result);
                }
                _ if result.is_truthy() => results.push(item.clone()),
                _ => {}
            }
            let copied = item.as_str().map_or(0, str::len);
            if let Err(limit) = self.spend(copied).and_then(|()| check_size(bytes, 0)) {
                return self.settle(Err(limit), call.name_span);
            }
        }
        Ok(accumulator.unwrap_or_else(|| Value::list(results)))
    }

    pub(super) fn collection_method(
        &mut self,
        receiver: &Value,
        call: &Call,
        arguments: &[Value],
    ) -> Applied {
        self.spend(receiver.bytes())?;
        let (name, items) = (call.name.as_str(), receiver.items());
        Ok(Some(match (receiver, name) {
            (Value::Object(object), "keys") => {
                Value::list(object.items.iter().map(|it| Value::Text(it.0.clone())))
            }
            (Value::Object(object), "values") => {
                Value::list(object.items.iter().map(|it| it.1.clone()))
            }
            (Value::Object(_), _) => return Ok(None),
            (_, "reverse") => Value::list(items.iter().rev().cloned()),
            (_, "slice") => {
                Value::list(items[slice_range(items.len(), arguments)?].iter().cloned())
            }
            (_, "flat") => {
                let mut flat = Vec::new();
                flatten(items, &mut flat);
                Value::list(flat)
            }
            (_, "join") => {
                let separator = if arguments.is_empty() {
                    ",".into()
                } else {
                    argument(arguments, 0).to_text()
                };
                check_size(separator.len().saturating_mul(items.len()), 0)?;
                Value::text(Vec::from_iter(items.iter().map(Value::to_text)).join(&separator))
            }
            (_, "sort") => {
                self.spend(receiver.bytes() * items.len().max(1).ilog2() as usize / 4)?;
                let mut keyed = Vec::from_iter(items.iter().map(|it| (sort_key(it.clone()), it)));
                keyed.sort_by(|left, right| order(&left.0, &right.0));
                Value::list(keyed.into_iter().map(|(_, item)| item.clone()))
            }
            (_, "unique") => {
                let (mut seen, lookups) = (FxHashSet::default(), Cell::new(0));
                let identities = Identity::of_each(items.iter(), &|target| {
                    lookups.set(lookups.get() + 1);
                    self.world.find(target)
                });
                self.spend(lookups.get() * BYTES_OF_A_LOOKUP)?;
                let firsts = items.iter().zip(&identities).filter(|it| seen.insert(it.1));
                Value::list(firsts.map(|it| it.0.clone()))
            }
            (_, "sum" | "mean" | "median" | "min" | "max" | "stddev") => {
                let mut items = items.to_vec();
                match conform(name, items.iter_mut().collect(), self.now.time_zone()) {
                    Some(left_out) if left_out.is_all => return Err(left_out.mismatch),
                    Some(left_out) => self.leave_fault(left_out.mismatch, call.name_span),
                    None => {}
                }
                return Ok(statistic(name, &items));
            }
            _ => return Ok(None),
        }))
    }
}

/// The nesting limit of values bounds the recursion.
fn flatten(items: &[Value], flat: &mut Vec<Value>) {
    for item in items {
        match item {
            Value::List(inner) => flatten(&inner.items, flat),
            _ => flat.push(item.clone()),
        }
    }
}
