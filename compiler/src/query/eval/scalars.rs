//! The functions of text, numbers, dates and regular expressions.

use std::ops::Range;

use super::{Applied, Evaluator, argument, check_size, number_argument};
use crate::query::values::{Date, Mismatch, Pattern, Search, tag_name};
use crate::query::{Value, limits};
use crate::text::Span;

impl Evaluator<'_> {
    pub(super) fn scalar_method(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &[Value],
    ) -> Applied {
        self.spend(arguments.iter().map(Value::bytes).sum())?;
        let first = argument(arguments, 0);
        match (receiver, receiver.as_str(), receiver.as_number()) {
            (Value::Tag(tag), ..) if name == "startsWith" && !first.is_null() => {
                let start = first.to_text();
                Ok(Some(Value::Boolean(tag_name(tag).starts_with(tag_name(&start)))))
            }
            (_, Some(text), _) => self.text_method(text, name, arguments),
            (_, _, Some(number)) => number_method(number, name, arguments),
            (Value::Date(date), ..) => Ok(Some(match name {
                "date" => Value::Date(Date::day(date.wall.date(), self.now.time_zone())),
                "time" => Value::text(date.wall.strftime("%H:%M:%S").to_string()),
                "relative" => Value::text(date.relative_to(self.present())),
                "format" => {
                    self.spend(first.bytes() * limits::BYTES_PER_STEP)?;
                    Value::text(date.format(&first.to_text(), self.now.time_zone()))
                }
                _ => return Ok(None),
            })),
            (Value::Pattern(pattern), ..) if name == "matches" => {
                let text = first.as_str().map_or_else(|| first.to_text(), Into::into);
                let mut search = pattern.search(&text, self.tries_left());
                Ok(Some(Value::Boolean(!first.is_null() && self.advance(&mut search)?)))
            }
            _ => Ok(None),
        }
    }

    fn text_method(&mut self, text: &str, name: &str, arguments: &[Value]) -> Applied {
        let first = argument(arguments, 0);
        Ok(Some(match name {
            "startsWith" => Value::Boolean(!first.is_null() && text.starts_with(&*first.to_text())),
            "endsWith" => Value::Boolean(!first.is_null() && text.ends_with(&*first.to_text())),
            "lower" => Value::text(text.to_lowercase()),
            "trim" => Value::text(text.trim()),
            "reverse" => Value::Text(text.chars().rev().collect()),
            "title" => Value::text(String::from_iter(
                text.split_inclusive(char::is_whitespace).map(capitalised),
            )),
            "slice" => {
                let range = slice_range(text.chars().count(), arguments)?;
                Value::Text(text.chars().skip(range.start).take(range.len()).collect())
            }
            "repeat" => {
                let count = number_argument(arguments, 0)?.unwrap_or(0.0) as usize;
                check_size(text.len().saturating_mul(count), 0)?;
                Value::text(text.repeat(count))
            }
            "split" => self.split(text, first, number_argument(arguments, 1)?)?,
            "replace" => self.replace(text, first, &argument(arguments, 1).to_text())?,
            _ => return Ok(None),
        }))
    }

    fn split(
        &mut self,
        text: &str,
        separator: &Value,
        count: Option<f64>,
    ) -> Result<Value, Mismatch> {
        let (mut parts, mut start) = (Vec::new(), 0);
        self.for_each_match(text, separator, true, |span, groups| {
            // An empty match parts two characters, and makes no empty part.
            if !span.is_empty() || (span.start() > start && span.start() < text.len()) {
                parts.push(Value::text(&text[start..span.start()]));
                parts.extend(groups[1..].iter().map(|it| it.map_or(Value::Null, Value::text)));
                start = span.end();
            }
            check_size(parts.len() * limits::BYTES_PER_STEP, 0)
        })?;
        parts.push(Value::text(&text[start..]));
        parts.truncate(count.map_or(usize::MAX, |it| it as usize));
        Ok(Value::list(parts))
    }

    fn replace(
        &mut self,
        text: &str,
        pattern: &Value,
        replacement: &str,
    ) -> Result<Value, Mismatch> {
        let (mut result, mut start, mut work) = (String::new(), 0, 0);
        let is_global = !matches!(pattern, Value::Pattern(it) if !it.is_global);
        self.for_each_match(text, pattern, is_global, |span, groups| {
            result += &text[start..span.start()];
            start = span.end();
            work += replacement.len();
            match pattern {
                Value::Pattern(pattern) => expand(replacement, pattern, groups, &mut result)?,
                _ => result += replacement,
            }
            check_size(result.len().max(work), 0)
        })?;
        self.spend(work)?;
        Ok(Value::text(result + &text[start..]))
    }

    fn for_each_match(
        &mut self,
        text: &str,
        pattern: &Value,
        is_global: bool,
        mut visit: impl FnMut(Span, &[Option<&str>]) -> Result<(), Mismatch>,
    ) -> Result<(), Mismatch> {
        let Value::Pattern(pattern) = pattern else {
            for (_, found) in text.match_indices(&*pattern.to_text()) {
                self.spend(limits::BYTES_PER_STEP)?;
                visit(Span::of(found, text), &[Some(found)])?;
            }
            return Ok(());
        };
        let mut search = pattern.search(text, self.tries_left());
        while self.advance(&mut search)? {
            let groups = search.groups();
            let lengths = groups.iter().map(|it| 1 + it.map_or(0, str::len));
            self.spend(limits::BYTES_PER_STEP + lengths.sum::<usize>())?;
            if let Some(Some(whole)) = groups.first() {
                visit(Span::of(whole, text), &groups)?;
            }
            if !is_global {
                break;
            }
        }
        Ok(())
    }

    fn tries_left(&self) -> u64 {
        limits::STEPS_PER_EVALUATION.saturating_sub(self.steps) * limits::TRIES_PER_STEP
    }

    /// Whether the search has another match.
    fn advance(&mut self, search: &mut Search) -> Result<bool, Mismatch> {
        let is_found = search.advance()?;
        self.steps += search.take_steps();
        Ok(is_found)
    }
}

/// `$1` and `$<name>` are groups, `$&` is the whole match and `$$` a dollar sign.
fn expand(
    replacement: &str,
    pattern: &Pattern,
    groups: &[Option<&str>],
    result: &mut String,
) -> Result<(), Mismatch> {
    let mut rest = replacement;
    while let Some((before, after)) = rest.split_once('$') {
        let group = |digits: usize| {
            let index: usize =
                after.get(..digits).filter(|it| !it.starts_with('+'))?.parse().ok()?;
            Some((groups.get(index).filter(|_| index > 0)?.unwrap_or_default(), digits))
        };
        let named = || {
            let (name, _) = after[1..].split_inclusive(['$', '>']).next()?.split_once('>')?;
            Some((groups[pattern.group_named(name)?].unwrap_or_default(), name.len() + 2))
        };
        let (meant, length) = match after.as_bytes().first() {
            Some(b'$') => ("$", 1),
            Some(b'&') => (groups[0].unwrap_or_default(), 1),
            Some(b'<') => named().unwrap_or(("$", 0)),
            _ => group(2).or_else(|| group(1)).unwrap_or(("$", 0)),
        };
        result.extend([before, meant]);
        check_size(result.len(), 0)?;
        rest = &after[length..];
    }
    *result += rest;
    Ok(())
}

fn capitalised(word: &str) -> String {
    let mut rest = word.chars();
    rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect()
}

/// The arguments of `slice`, in which a negative position counts from the end.
pub(super) fn slice_range(length: usize, arguments: &[Value]) -> Result<Range<usize>, Mismatch> {
    let position = |it: f64| {
        if it <= -1.0 { length.saturating_sub(-it as usize) } else { length.min(it as usize) }
    };
    let start = number_argument(arguments, 0)?.map_or(0, position);
    Ok(start..number_argument(arguments, 1)?.map_or(length, position).max(start))
}

fn number_method(number: f64, name: &str, arguments: &[Value]) -> Applied {
    let digits = || {
        Ok::<_, Mismatch>(number_argument(arguments, 0)?.unwrap_or(0.0).clamp(-100.0, 100.0) as i32)
    };
    Ok(Some(match name {
        "abs" => Value::number(number.abs()),
        "ceil" => Value::number(number.ceil()),
        "floor" => Value::number(number.floor()),
        "round" => {
            // A half goes up, also below zero.
            let scale = 10f64.powi(digits()?);
            let scaled = number * scale;
            Value::number(
                if scaled.fract() == -0.5 { scaled.ceil() } else { scaled.round() } / scale,
            )
        }
        "toFixed" if number.is_infinite() => Value::text(Value::Number(number).to_text()),
        "toFixed" => {
            // Rust would round an exact half to the even digit.
            let digits = digits()?.max(0) as usize;
            let is_half = (number.abs() * 2f64.powi(digits as i32)).fract() == 0.5;
            let nudged = if is_half { number.abs().next_up().copysign(number) } else { number };
            Value::text(format!("{nudged:.digits$}"))
        }
        _ => return Ok(None),
    }))
}
