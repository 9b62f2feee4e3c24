//! Whole files of JSON or YAML as the tree that frontmatter has, and the strings in them.

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;

use super::{Entry, Node, Problem, ProblemKind, Quoting, Scalar, Value, yaml};
use crate::text::{Span, excerpt, line_end, lines};

/// `None` for a file that holds no value.
pub(crate) fn parse_yaml(text: &str) -> Result<Option<Node>, Problem> {
    yaml::parse(text, Span::new(0, text.len()))
        .map_err(|error| malformed(text, error.offset, "YAML", &error.message))
}

/// `None` for an empty file. Every string has `Quoting::Double`.
pub(crate) fn parse_json(text: &str) -> Result<Option<Node>, Problem> {
    if text.trim().is_empty() {
        return Ok(None);
    }
    // This parser is the strict one and limits the nesting. The other has the positions.
    if let Err(error) = serde_json::from_str::<serde_json::Value>(text) {
        if error.is_eof() {
            let last = text.trim_end().len().saturating_sub(1);
            return Err(malformed(
                text,
                last,
                "JSON",
                "it ends before all that it opens is closed",
            ));
        }
        let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or(text);
        let offset = Span::of(line, text).start() + error.column().saturating_sub(1);
        let message = error.to_string();
        return Err(malformed(
            text,
            offset,
            "JSON",
            message.split(" at line").next().unwrap_or_default(),
        ));
    }
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
    let parsed =
        parsed.map_err(|it| malformed(text, it.range().start, "JSON", &it.kind().to_string()))?;
    Ok(parsed.value.map(|root| node(text, &root)))
}

/// The one fault of a file that cannot be read. It spans the rest of the line at `offset`.
pub(crate) fn malformed(text: &str, offset: usize, format: &str, cause: &str) -> Problem {
    let end = text.trim_end().len();
    let span = match text.floor_char_boundary(offset) {
        start if start < end => Span::new(start, line_end(text, start)),
        _ => lines(&text[..end]).last().map_or(Span::default(), |line| Span::of(line, text)),
    };
    Problem {
        kind: ProblemKind::MalformedFile,
        span,
        message: format!("this file is not valid {format}: {}", excerpt(cause)),
        help: "mend it; until then nothing in it is checked, and no rename changes it",
        fix: Vec::new(),
    }
}

fn node(text: &str, value: &ast::Value) -> Node {
    let span = Span::new(value.start(), value.end());
    let entry = |it: &ast::ObjectProp| Entry {
        key: it.name.as_str().into(),
        key_span: Span::new(it.name.start(), it.name.end()),
        value: node(text, &it.value),
    };
    let value = match value {
        ast::Value::Object(object) => Value::Map(object.properties.iter().map(entry).collect()),
        ast::Value::Array(array) => {
            Value::List(array.elements.iter().map(|it| node(text, it)).collect())
        }
        ast::Value::StringLit(it) => {
            Value::Scalar(Scalar { text: (&*it.value).into(), quoting: Quoting::Double })
        }
        _ => Value::Scalar(Scalar { text: text[span].into(), quoting: Quoting::Plain }),
    };
    Node { span, value }
}

/// A quoted string without its quotes and escapes, which knows where each part of it was written.
pub(super) struct Unquoted {
    pub text: String,
    /// For each byte of `text` and for its end, an offset in the file.
    offsets: Vec<u32>,
}

impl Unquoted {
    pub fn of(text: &str, span: Span, quoting: Quoting) -> Unquoted {
        let is_quoted = matches!(quoting, Quoting::Single | Quoting::Double) && span.len() >= 2;
        let mut rest = if is_quoted {
            text[span].get(1..span.len() - 1).unwrap_or(&text[span])
        } else {
            &text[span]
        };
        let mut unquoted = Unquoted { text: String::new(), offsets: Vec::new() };
        while let Some(first) = rest.chars().next() {
            let (character, length) = match quoting {
                Quoting::Single if rest.starts_with("''") => ('\'', 2),
                Quoting::Double if first == '\\' => escape(rest).unwrap_or((first, 1)),
                _ => (first, first.len_utf8()),
            };
            unquoted.text.push(character);
            unquoted.offsets.resize(unquoted.text.len(), Span::of(rest, text).start() as u32);
            rest = &rest[length..];
        }
        unquoted.offsets.push(Span::of(rest, text).start() as u32);
        unquoted
    }

    /// Where a part of `text` stands in the file.
    pub fn source(&self, span: Span) -> Span {
        Span::new(self.offsets[span.start()] as usize, self.offsets[span.end()] as usize)
    }
}

/// The character that the escape at the start of `source` stands for, and the escape's length.
fn escape(source: &str) -> Option<(char, usize)> {
    [2, 6, 12].into_iter().find_map(|length| {
        let meaning: String =
            serde_json::from_str(&format!("\"{}\"", source.get(..length)?)).ok()?;
        Some((meaning.chars().next()?, length))
    })
}
