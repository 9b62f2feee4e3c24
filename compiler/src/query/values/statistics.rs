//! One value from many: the built-in summaries, and the list functions of the same names.

use rustc_hash::FxHashSet;

use super::{Date, Identity, Value};

/// `name` is in lower case. Values of another type than it needs are left out.
pub(crate) fn statistic(name: &str, values: &[Value]) -> Option<Value> {
    let count =
        |holds: fn(&Value) -> bool| Value::count(values.iter().filter(|it| holds(it)).count());
    let mut numbers = Vec::from_iter(values.iter().filter_map(Value::as_number));
    let dates = || {
        values.iter().filter_map(|it| if let Value::Date(date) = it { Some(*date) } else { None })
    };
    let earliest = || dates().min_by_key(|date: &Date| date.wall);
    let latest = || dates().max_by_key(|date: &Date| date.wall);
    let (size, sum) = (numbers.len() as f64, numbers.iter().sum::<f64>());
    let least = numbers.iter().copied().reduce(f64::min);
    let greatest = numbers.iter().copied().reduce(f64::max);
    let found = match name {
        "sum" => Some(Value::number(sum)),
        "average" | "mean" => Some(Value::number(sum / size)),
        "stddev" => {
            let squares: f64 = numbers.iter().map(|it| (it - sum / size).powi(2)).sum();
            Some(Value::number((squares / size).sqrt()))
        }
        "median" => {
            numbers.sort_by(f64::total_cmp);
            let middle = numbers.get(numbers.len() / 2);
            middle.map(|upper| Value::number(upper.midpoint(numbers[(numbers.len() - 1) / 2])))
        }
        "min" => least.map(Value::number).or_else(|| earliest().map(Value::Date)),
        "max" => greatest.map(Value::number).or_else(|| latest().map(Value::Date)),
        "earliest" => earliest().map(Value::Date),
        "latest" => latest().map(Value::Date),
        "range" => match greatest.zip(least) {
            Some((greatest, least)) => Some(Value::number(greatest - least)),
            None => {
                latest().zip(earliest()).map(|(last, first)| Value::Duration(last.since(first)))
            }
        },
        "checked" => Some(count(|it| matches!(it, Value::Boolean(true)))),
        "unchecked" => Some(count(|it| matches!(it, Value::Boolean(false)))),
        "empty" => Some(count(Value::is_empty)),
        "filled" => Some(count(|it| !it.is_empty())),
        "unique" => {
            let filled = values.iter().filter(|it| !it.is_empty());
            Some(Value::count(FxHashSet::from_iter(filled.map(Identity::of)).len()))
        }
        _ => return None,
    };
    Some(found.unwrap_or_default())
}
