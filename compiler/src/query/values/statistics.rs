//! One value from many: the built-in summaries, and the list functions of the same names.

use jiff::tz::TimeZone;

use super::{Date, Mismatch, Type, Value};
use crate::paths;
use crate::schema::parse_number;

/// The values that a statistic cannot use.
pub(crate) struct LeftOut {
    pub indexes: Vec<usize>,
    /// Of the first.
    pub mismatch: Mismatch,
    /// Whether it can use none.
    pub is_all: bool,
}

/// Gives the values the type that the statistic needs. One that spells no such value becomes null.
pub(crate) fn conform(name: &str, mut values: Vec<&mut Value>, zone: &TimeZone) -> Option<LeftOut> {
    let read = |value: &Value, wanted| read_as(value, wanted, zone);
    let has = |wanted| values.iter().any(|it| read(it, wanted).is_some());
    let wanted = match name.to_ascii_lowercase().as_str() {
        "min" | "max" | "range" if !has(Type::Number) && has(Type::Date) => Type::Date,
        "min" | "max" | "range" | "sum" | "average" | "mean" | "median" | "stddev" => Type::Number,
        "earliest" | "latest" => Type::Date,
        "checked" | "unchecked" => Type::Boolean,
        _ => return None,
    };
    let (mut indexes, mut first, mut is_all) = (Vec::new(), None, true);
    for (index, value) in values.iter_mut().enumerate().filter(|it| !it.1.is_empty()) {
        let read = read(value, wanted);
        if read.is_none() {
            indexes.push(index);
            first.get_or_insert_with(|| value.described());
        }
        is_all &= read.is_none();
        **value = read.unwrap_or_default();
    }
    let message = format!("`{name}` leaves out {}, which is no {}", first?, wanted.name());
    let help = "correct the value, or convert it with `number()` or `date()`";
    Some(LeftOut { indexes, mismatch: Mismatch::new(message, help), is_all })
}

fn read_as(value: &Value, wanted: Type, zone: &TimeZone) -> Option<Value> {
    let [value] = value.items() else { return None };
    match (value, wanted) {
        (Value::Text(text), Type::Number) => parse_number(text.trim()).map(Value::number),
        (Value::Text(text), Type::Date) => Date::parse(text, zone).map(Value::Date),
        // A link to a daily note.
        (Value::Link(link), Type::Date) => {
            Date::parse(paths::file_name(&link.target), zone).map(Value::Date)
        }
        (Value::Duration(_), Type::Number) => Some(value.clone()),
        _ if value.value_type() == wanted => Some(value.clone()),
        _ => None,
    }
}

/// `name` is in lower case, and the values have been through `conform`.
pub(crate) fn statistic(name: &str, values: &[Value]) -> Option<Value> {
    let count =
        |holds: fn(&Value) -> bool| Value::count(values.iter().filter(|it| holds(it)).count());
    let mut numbers = Vec::from_iter(values.iter().filter_map(Value::as_number));
    let dates = || {
        values.iter().filter_map(|it| if let Value::Date(date) = it { Some(*date) } else { None })
    };
    let earliest = || dates().min_by_key(|date: &Date| date.microseconds);
    let latest = || dates().max_by_key(|date: &Date| date.microseconds);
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
        _ => return None,
    };
    Some(found.unwrap_or_default())
}
