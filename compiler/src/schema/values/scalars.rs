//! Checking one value as a person typed it, and saying what they probably meant.

use super::dates::{check_date, check_datetime};
use super::{Measure, ValueFault, parse_instant};
use crate::schema::{Field, FieldType, one_of};
use crate::text::{closest, excerpt, fold, snake_case};

/// Checks a single value, or one item of a list field.
pub fn check_scalar(field: &Field, text: &str) -> Result<(), ValueFault> {
    let mut fault = match check(field, text) {
        Ok(()) => return Ok(()),
        Err(fault) => fault,
    };
    // Mending the spelling is no help where the result breaks another constraint.
    if let Some(Err(deeper)) = fault.correction.as_deref().map(|mended| check(field, mended)) {
        return Err(ValueFault::new(fault.message, deeper.message));
    }
    fault.candidates.retain(|candidate| check(field, candidate).is_ok());
    Err(ValueFault { is_literal: field.value_type.is_literal(), ..fault })
}

fn check(field: &Field, text: &str) -> Result<(), ValueFault> {
    if !field.allowed.is_empty() {
        // The schema reader has checked each allowed value against the other constraints.
        return check_allowed(field, text);
    }
    check_type(field.value_type, text.trim())?;
    if let Some(pattern) = field.pattern.as_ref().filter(|it| !it.anchored.is_match(text)) {
        let message =
            format!("`{}` does not match the pattern of `{}`", excerpt(text), excerpt(&field.name));
        let help = format!("the whole value must match `{}`", excerpt(&pattern.text));
        let respelled = [text.trim().to_owned(), text.to_uppercase(), text.to_lowercase()];
        let candidates = respelled.into_iter().find(|it| pattern.anchored.is_match(it));
        let candidates = candidates.into_iter().collect();
        return Err(ValueFault { candidates, ..ValueFault::new(message, help) });
    }
    let Some(measure) = Measure::of(field).filter(|_| field.min.is_some() || field.max.is_some())
    else {
        return Ok(());
    };
    let amount = match measure {
        Measure::Items => None,
        Measure::Characters => Some(text.chars().count() as f64),
        Measure::Number => parse_number(text.trim()),
        Measure::Time => parse_instant(text).map(|instant| instant.as_second() as f64),
    };
    amount.map_or(Ok(()), |amount| measure.check(field, amount, || format!("`{}`", excerpt(text))))
}

fn check_allowed(field: &Field, text: &str) -> Result<(), ValueFault> {
    let allowed = || field.allowed.iter().map(|value| value.as_str());
    let is_numeric = matches!(field.value_type, FieldType::Number | FieldType::Integer);
    let is_same_number =
        |value| parse_number(value).is_some_and(|it| Some(it) == parse_number(text));
    if allowed().any(|value| {
        value == text || is_link_to(text, value) || (is_numeric && is_same_number(value))
    }) {
        return Ok(());
    }
    let refusal = format!("`{}` is not a value of `{}`", excerpt(text), excerpt(&field.name));
    let only = |same: &dyn Fn(&str) -> bool| {
        let mut matches = allowed().filter(|value| same(value));
        matches.next().filter(|_| matches.next().is_none()).map(str::to_owned)
    };
    let folded = fold(text.trim());
    if let Some(value) = only(&|value| fold(value) == folded) {
        let cause = match text.trim() {
            trimmed if trimmed == value => "it has stray spaces",
            trimmed if trimmed.to_lowercase() == value.to_lowercase() => "the letter case differs",
            _ => "its letters are encoded or cased differently",
        };
        return Err(ValueFault::corrected(format!("{refusal}: {cause}"), value));
    }
    // Only between words: `C++` is not `C`, and `-1` is not `1`.
    let is_words = |text: &str| {
        text.starts_with(char::is_alphabetic)
            && text.ends_with(char::is_alphanumeric)
            && text.chars().all(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'))
    };
    let key = snake_case(text);
    if is_words(text.trim())
        && let Some(value) = only(&|value| is_words(value) && snake_case(value) == key)
    {
        return Err(ValueFault::corrected(
            format!("{refusal}: its words are joined differently"),
            value,
        ));
    }
    Err(match closest(text, allowed()).filter(|_| !is_numeric) {
        Some(likely) => ValueFault::guessed(refusal, vec![likely.to_owned()]),
        None => ValueFault::new(refusal, format!("use {}", one_of(allowed()))),
    })
}

pub(in crate::schema) fn check_type(value_type: FieldType, text: &str) -> Result<(), ValueFault> {
    match value_type {
        FieldType::String | FieldType::Any | FieldType::Object => Ok(()),
        FieldType::Number => check_number(text),
        FieldType::Integer => check_number(text).and_then(|()| check_whole(text)),
        FieldType::Boolean => check_boolean(text),
        FieldType::Date => check_date(text),
        FieldType::Datetime => check_datetime(text),
        FieldType::Url => check_url(text),
        FieldType::Link => check_link(text),
    }
}

/// A finite decimal number.
pub(crate) fn parse_number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

fn check_number(text: &str) -> Result<(), ValueFault> {
    if parse_number(text).is_some() {
        return Ok(());
    }
    let refusal = format!("`{}` is not a number", excerpt(text));
    let plain = text.replace('−', "-");
    if parse_number(&plain).is_some() {
        return Err(ValueFault::corrected(
            format!("{refusal}: that is not the ASCII minus"),
            plain,
        ));
    }
    // `1,500` is fifteen hundred in London and one and a half in Berlin.
    let readings = [ungrouped(&plain, '.', ','), ungrouped(&plain, ',', '.')];
    let mut readings: Vec<String> = readings.into_iter().flatten().collect();
    readings.dedup();
    Err(match readings.len() {
        0 => ValueFault::new(refusal, "write digits with an optional `.`, and no unit"),
        1 => ValueFault::corrected(
            format!("{refusal}: it has a comma or separators"),
            readings.remove(0),
        ),
        _ => ValueFault::guessed(format!("{refusal}: the comma can be read in two ways"), readings),
    })
}

/// The plain form of a number that is written with these decimal and thousands marks.
fn ungrouped(text: &str, decimal: char, thousands: char) -> Option<String> {
    let (sign, digits) = text.strip_prefix('-').map_or(("", text), |digits| ("-", digits));
    let (whole, fraction) =
        digits.split_once(decimal).map_or((digits, None), |(w, f)| (w, Some(f)));
    let groups: Vec<&str> =
        whole.split([thousands, ' ', '\u{a0}', '\u{202f}', '\'', '_']).collect();
    let is_digits =
        |part: &&str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped = groups.len() == 1
        || (groups[0].len() <= 3
            && !groups[0].starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3));
    if !is_grouped || !groups.iter().chain(&fraction).all(is_digits) {
        return None;
    }
    let fraction = fraction.map(|fraction| format!(".{fraction}")).unwrap_or_default();
    Some(format!("{sign}{}{fraction}", groups.concat()))
}

fn check_whole(text: &str) -> Result<(), ValueFault> {
    if text.trim_start_matches(['-', '+']).bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(());
    }
    let refusal = format!("`{}` is not a whole number", excerpt(text));
    Err(match text.split_once('.') {
        // `2.000` may be two thousand.
        Some((whole, "000")) => {
            ValueFault::guessed(refusal, vec![whole.to_owned(), format!("{whole}000")])
        }
        Some((whole, "" | "0" | "00")) if !whole.is_empty() => {
            ValueFault::corrected(refusal, whole.to_owned())
        }
        _ => ValueFault::new(refusal, "write digits only"),
    })
}

fn check_boolean(text: &str) -> Result<(), ValueFault> {
    if matches!(text, "true" | "True" | "TRUE" | "false" | "False" | "FALSE") {
        return Ok(());
    }
    let refusal = format!("`{}` is not `true` or `false`", excerpt(text));
    Err(match &*fold(text) {
        "true" | "yes" | "y" | "on" | "1" => ValueFault::corrected(refusal, "true".to_owned()),
        "false" | "no" | "n" | "off" | "0" => ValueFault::corrected(refusal, "false".to_owned()),
        _ => ValueFault::new(refusal, "write `true` or `false`"),
    })
}

fn check_url(text: &str) -> Result<(), ValueFault> {
    let is_scheme = |scheme: &str| {
        scheme.len() > 1
            && scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '+' | '-'))
    };
    let is_url = |text: &str| {
        let parts = text.split_once(':').filter(|_| !text.contains(char::is_whitespace));
        parts.is_some_and(|(scheme, rest)| match &*fold(scheme) {
            "http" | "https" => {
                rest.strip_prefix("//").is_some_and(|it| !it.is_empty() && !it.starts_with('/'))
            }
            _ => is_scheme(scheme) && !rest.is_empty(),
        })
    };
    if is_url(text) {
        return Ok(());
    }
    let refusal = format!("`{}` is not a URL", excerpt(text));
    let unwrapped = text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
    let host = text.split(['/', ':']).next().unwrap_or_default();
    Err(match unwrapped {
        Some(url) if is_url(url) => {
            ValueFault::corrected(format!("{refusal}: it is in brackets"), url.to_owned())
        }
        _ if text.contains(char::is_whitespace) => {
            ValueFault::new(format!("{refusal}: it has a space"), "write a space as `%20`")
        }
        _ if host.contains('.') && !host.contains(['@', '[']) => ValueFault::guessed(
            format!("{refusal}: it has no scheme"),
            vec![format!("https://{text}")],
        ),
        _ => ValueFault::new(refusal, "write a full address, such as `https://example.com/page`"),
    })
}

/// Whether a value is one link and nothing else.
pub(crate) fn is_link(text: &str) -> bool {
    let link = text.trim().strip_prefix('!').unwrap_or(text.trim());
    let wiki = link.strip_prefix("[[").and_then(|rest| rest.strip_suffix("]]"));
    let is_wiki = wiki.is_some_and(|inner| !inner.trim().is_empty() && !inner.contains("]]"));
    let is_markdown =
        link.starts_with('[') && link.ends_with(')') && link.matches("](").count() == 1;
    is_wiki || is_markdown
}

/// Whether a value is a link that is spelled like a listed link or name, apart from its label,
/// heading, letter case or folder.
pub fn is_link_to(text: &str, listed: &str) -> bool {
    is_link(text) && crate::query::same_target(text, listed)
}

fn check_link(text: &str) -> Result<(), ValueFault> {
    if is_link(text) {
        return Ok(());
    }
    let refusal = format!("`{}` is not a link", excerpt(text));
    if text.contains(['[', ']', '\n']) || text.contains("://") {
        return Err(ValueFault::new(
            refusal,
            "write one link to an entity, such as `\"[[name]]\"`",
        ));
    }
    Err(ValueFault::guessed(refusal, vec![format!("[[{text}]]")]))
}
