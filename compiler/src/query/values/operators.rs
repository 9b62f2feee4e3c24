//! Arithmetic and `<`. Equality may have to resolve a link, so it is in `eval`.

use std::cmp::Ordering;

use jiff::tz::TimeZone;

use super::{Date, Duration, Mismatch, Value};
use crate::query::Operator;
use crate::schema::parse_number;

/// Null, which is a missing property, makes the result null. Next to text it is no text.
pub(crate) fn operate(
    operator: Operator,
    left: &Value,
    right: &Value,
    zone: &TimeZone,
) -> Result<Value, Mismatch> {
    let holds: fn(Ordering) -> bool = match operator {
        Operator::Less => Ordering::is_lt,
        Operator::LessOrEqual => Ordering::is_le,
        Operator::Greater => Ordering::is_gt,
        Operator::GreaterOrEqual => Ordering::is_ge,
        _ => return calculate(operator, left, right, zone),
    };
    // An editor leaves empty text in a property that has no value yet.
    let is_blank = |value: &Value, other: &Value| {
        value.is_null() || (value.is_empty() && other.as_str().is_none())
    };
    if is_blank(left, right) || is_blank(right, left) {
        return Ok(Value::Null);
    }
    match compare(left, right, zone) {
        Some(ordering) => Ok(Value::Boolean(holds(ordering))),
        None => Err(mismatch(operator, left, right)),
    }
}

/// Text that spells a number, a date or a duration compares with one.
pub(crate) fn compare(left: &Value, right: &Value, zone: &TimeZone) -> Option<Ordering> {
    match (left, right) {
        (Value::Date(left), Value::Date(right)) => Some(left.microseconds.cmp(&right.microseconds)),
        (Value::Boolean(left), Value::Boolean(right)) => Some(left.cmp(right)),
        (Value::Date(left), Value::Text(right)) => {
            Some(left.microseconds.cmp(&Date::parse(right, zone)?.microseconds))
        }
        (Value::Number(left), Value::Text(right)) => left.partial_cmp(&parse_number(right.trim())?),
        (Value::Duration(left), Value::Text(right)) => {
            left.milliseconds().partial_cmp(&Duration::read(right).ok()?.milliseconds())
        }
        (Value::Text(_), Value::Date(_) | Value::Number(_) | Value::Duration(_)) => {
            compare(right, left, zone).map(Ordering::reverse)
        }
        _ => match left.as_str().zip(right.as_str()) {
            Some((left, right)) => Some(left.cmp(right)),
            None => left.as_number()?.partial_cmp(&right.as_number()?),
        },
    }
}

fn calculate(
    operator: Operator,
    left: &Value,
    right: &Value,
    zone: &TimeZone,
) -> Result<Value, Mismatch> {
    use Operator::{Add, Divide, Multiply, Remainder, Subtract};
    let signed = |duration: Duration| if operator == Add { duration } else { duration.times(-1.0) };
    let is_text = |value: &Value| matches!(value, Value::Text(_) | Value::Tag(_));
    Ok(match (operator, left, right) {
        (Add | Subtract, Value::Date(date), Value::Duration(by)) => {
            Value::Date(date.plus(signed(*by), zone)?)
        }
        (Add | Subtract, Value::Date(date), Value::Text(text)) => match Duration::read(text) {
            Ok(by) => Value::Date(date.plus(signed(by), zone)?),
            // `due + " (late)"` joins texts, and `due + "3 dyas"` is a slip.
            Err(_)
                if operator == Add
                    && !text.trim_start().starts_with(|it: char| it.is_ascii_digit()) =>
            {
                Value::text(format!("{date}{text}"))
            }
            Err(mismatch) => return Err(mismatch),
        },
        (Subtract, Value::Date(later), Value::Date(earlier)) => {
            Value::Duration(later.since(*earlier))
        }
        // `start + "2w"` of a note with no start.
        (Add, Value::Null, Value::Text(text)) if Duration::read(text).is_ok() => Value::Null,
        (Add, ..) if is_text(left) || is_text(right) => {
            Value::text(left.to_text() + right.to_text())
        }
        (_, Value::Null, _) | (_, _, Value::Null) => Value::Null,
        (Add, Value::List(left), Value::List(right)) => {
            Value::list(left.items.iter().chain(&right.items).cloned())
        }
        (Add | Subtract, Value::Duration(left), Value::Duration(right)) => {
            Value::Duration(left.plus(signed(*right)))
        }
        // The difference of two dates is a number of milliseconds here.
        (Multiply, Value::Duration(duration), Value::Number(factor))
        | (Multiply, Value::Number(factor), Value::Duration(duration))
            if duration.start.is_none() =>
        {
            Value::Duration(duration.times(*factor))
        }
        (Divide, Value::Duration(duration), Value::Number(parts)) if duration.start.is_none() => {
            Value::Duration(duration.times(1.0 / parts))
        }
        _ => {
            let number = |value: &Value| match value {
                Value::Text(text) => parse_number(text.trim()),
                _ => value.as_number(),
            };
            let Some((a, b)) = number(left).zip(number(right)) else {
                return Err(mismatch(operator, left, right));
            };
            Value::number(match operator {
                Add => a + b,
                Subtract => a - b,
                Multiply => a * b,
                Remainder => a % b,
                _ => a / b,
            })
        }
    })
}

fn mismatch(operator: Operator, left: &Value, right: &Value) -> Mismatch {
    let help = match (left, right) {
        (Value::Date(_), Value::Number(_)) | (Value::Number(_), Value::Date(_)) => {
            "move a date by a duration such as `\"3d\"`, and compare it with a date, or its `.year`"
        }
        (Value::Date(_), _) | (_, Value::Date(_)) => "write a date like `date(\"2026-03-14\")`",
        (Value::List(_), _) | (_, Value::List(_)) => {
            "take the list's `.length`, or an item such as `[0]`"
        }
        _ => "give both sides one type, for example with `number()`",
    };
    Mismatch::new(
        format!(
            "`{}` does not work on {} and {}",
            operator.sign(),
            left.described(),
            right.described()
        ),
        help,
    )
}
