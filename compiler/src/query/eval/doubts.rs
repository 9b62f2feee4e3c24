//! Comparisons that the language allows, and that would silently answer another question.

use super::Evaluator;
use crate::query::values::{Date, Mismatch};
use crate::query::{Fault, Kind, Node, Operator, Value};
use crate::text::Span;

impl Evaluator<'_> {
    /// Leaves a doubt, or fails where the comparison has no sound result.
    pub(super) fn examine(
        &mut self,
        operator: Operator,
        nodes: [&Node; 2],
        values: &[Value; 2],
        span: Span,
    ) -> Result<(), Mismatch> {
        use Operator::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let is_equality = match operator {
            Equal | NotEqual => true,
            Less | LessOrEqual | Greater | GreaterOrEqual => false,
            _ => return Ok(()),
        };
        for (own, other) in [(0, 1), (1, 0)] {
            let (message, help) = match (&values[own], &values[other]) {
                (Value::List(_), Value::List(_) | Value::Null) => continue,
                (list @ Value::List(_), item) if is_equality && list.items().len() > 1 => {
                    if self.doubt.is_some() || !self.holds(list, item)? {
                        continue;
                    }
                    (
                        "a list with several items does not equal one of them",
                        "to look for an item, write `list(property).contains(item)`",
                    )
                }
                (Value::Duration(_), Value::Number(number))
                    if *number != 0.0 && number.abs() < 1000.0 =>
                {
                    (
                        "this compares a duration with a number of milliseconds",
                        "take its `.days`, or compare it with a duration such as `\"7d\"`",
                    )
                }
                (Value::Text(text), Value::Text(bound))
                    if !is_equality
                        && matches!(nodes[own].kind, Kind::Property { .. })
                        && !may_be_date(text)
                        && Date::parse(bound, self.now.time_zone()).is_some() =>
                {
                    return Date::read(text, self.now.time_zone()).map(drop);
                }
                _ => continue,
            };
            if self.doubt.is_none() {
                self.doubt = Some(self.problem(Fault::new(span, message, help)));
            }
        }
        Ok(())
    }
}

/// `2026` and `2026-03` compare with a date as text does, and an empty text is no value yet.
fn may_be_date(text: &str) -> bool {
    let (year, _) = text.split_once('-').unwrap_or((text, ""));
    text.is_empty() || (year.len() == 4 && year.bytes().all(|it| it.is_ascii_digit()))
}
