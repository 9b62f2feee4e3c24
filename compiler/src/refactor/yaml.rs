//! Small edits of a YAML tree, in the style that each part is written in.

use serde_json::Value as Json;

use super::{Refactoring, expressions};
use crate::edit::yaml_scalar;
use crate::query::{Dialect, Expression, Fault};
use crate::syntax::{Entry, Node, Quoting, Value, double_quoted};
use crate::text::{Span, TextEdit, apply_edits, line_ending};

pub(super) fn entries(node: Option<&Node>) -> &[Entry] {
    match node.map(|it| &it.value) {
        Some(Value::Map(entries)) => entries,
        _ => &[],
    }
}

pub(super) fn items(node: Option<&Node>) -> &[Node] {
    node.map_or(&[], Node::items)
}

/// Gives a scalar another text. `None` for an alias, which follows its anchor.
pub(super) fn respelled(text: &str, node: &Node, new: &str) -> Option<TextEdit> {
    let Value::Scalar(scalar) = &node.value else { return None };
    let source = text[node.span].trim_end();
    let is_literal =
        serde_json::from_str::<Json>(new).is_ok_and(|it| it.is_number() || it.is_boolean());
    let spelled = match scalar.quoting {
        _ if source.starts_with('*') => return None,
        Quoting::Single if !new.contains(char::is_control) => {
            format!("'{}'", new.replace('\'', "''"))
        }
        Quoting::Plain if is_literal => new.into(),
        Quoting::Plain => yaml_scalar(new),
        Quoting::Block if !source.starts_with(['|', '>']) => {
            let indent = &text[crate::text::line_start(text, node.span.start())..node.span.start()];
            new.trim_end().replace('\n', &[line_ending(text), indent].concat())
        }
        _ => double_quoted(new),
    };
    Some(TextEdit::replace(Span::of(source, text), spelled))
}

/// The edits of the expression in a scalar. One that cannot be parsed stays as it is.
pub(super) fn expression_edits(
    text: &str,
    node: &Node,
    dialect: Dialect,
    what: &Refactoring,
) -> Vec<TextEdit> {
    let Value::Scalar(scalar) = &node.value else { return Vec::new() };
    let Ok(expression) = Expression::parse_at(&scalar.text, dialect, Some(node.span)) else {
        return Vec::new();
    };
    let edits = expressions::edits(&expression, what);
    let in_place = |edit: &TextEdit| {
        let span = expression.problem(Fault::new(edit.span, "", "")).span_in(text)?;
        let needs_escapes = match scalar.quoting {
            Quoting::Single => edit.text.contains('\''),
            Quoting::Double => edit.text.contains(['"', '\\']),
            Quoting::Block => false,
            _ => edit.text.contains(": ") || edit.text.contains(" #"),
        };
        (!needs_escapes && text[span] == scalar.text.as_str()[edit.span])
            .then(|| TextEdit::replace(span, &edit.text))
    };
    edits.iter().map(in_place).collect::<Option<_>>().unwrap_or_else(|| {
        Vec::from_iter(apply_edits(&scalar.text, &edits).and_then(|it| respelled(text, node, &it)))
    })
}
