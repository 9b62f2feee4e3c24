//! The places in an expression that name a field, a tag, a value, a type, a heading or a relationship.

use super::{NameKind, Refactoring};
use crate::query::{Call, Expression, Kind, Node, Operator, Value, is_bare_name};
use crate::syntax::double_quoted;
use crate::text::{Span, TextEdit};

/// The spans are in the expression's source.
pub(super) fn edits(expression: &Expression, what: &Refactoring) -> Vec<TextEdit> {
    let (source, mut edits) = (expression.source(), Vec::new());
    for node in expression.root().descendants() {
        if let (Some(NameKind::Field), Kind::Property { name, .. }) = (what.kind(), &node.kind)
            && let Some(new) = what.renamed(name)
        {
            edits.extend(renamed_property(source, node.span, name, &new));
        }
        for operand in operands(node, what) {
            let literals = match &operand.kind {
                Kind::List(items) => items,
                _ => std::slice::from_ref(operand),
            };
            edits.extend(literals.iter().filter_map(|it| renamed_literal(source, it, what)));
        }
    }
    edits
}

/// What a node compares with a name of the refactoring's kind, or passes as one.
fn operands<'a>(node: &'a Node, what: &Refactoring) -> Vec<&'a Node> {
    match &node.kind {
        Kind::Binary { operator: Operator::Equal | Operator::NotEqual, left, right } => match () {
            _ if reads_names(left, what) => vec![right],
            _ if reads_names(right, what) => vec![left],
            _ => Vec::new(),
        },
        Kind::Call(Call { receiver, name, arguments, .. }) => {
            match (what.kind(), name.as_str(), receiver) {
                (Some(NameKind::Tag), "hasTag", _) | (Some(NameKind::Field), "hasProperty", _) => {
                    arguments.iter().collect()
                }
                (Some(NameKind::Relationship), "related" | "incoming" | "reaches", _) => {
                    arguments.iter().take(1).collect()
                }
                (_, "contains" | "containsAny" | "containsAll", Some(receiver)) => match () {
                    _ if reads_names(receiver, what) => arguments.iter().collect(),
                    _ if arguments.iter().any(|it| reads_names(it, what)) => vec![receiver],
                    _ => Vec::new(),
                },
                _ => Vec::new(),
            }
        }
        _ => Vec::new(),
    }
}

/// Whether a node gives one or several names of the refactoring's kind.
fn reads_names(node: &Node, what: &Refactoring) -> bool {
    match (&node.kind, what.kind()) {
        (Kind::Call(Call { receiver: None, name, arguments, .. }), _) => {
            name == "list" && arguments.iter().any(|it| reads_names(it, what))
        }
        (Kind::Property { name, .. } | Kind::Member { name, .. }, Some(NameKind::Tag)) => {
            name == "tags"
        }
        (Kind::Property { name, .. }, _) => what.field_of_values() == Some(name.as_str()),
        (Kind::Member { name, .. }, Some(NameKind::Type)) => name == "type",
        (Kind::Member { name, .. }, Some(NameKind::Heading)) => {
            name == "headings" || name == "heading"
        }
        _ => false,
    }
}

fn renamed_literal(source: &str, node: &Node, what: &Refactoring) -> Option<TextEdit> {
    match &node.kind {
        Kind::Literal(Value::Text(text)) => requoted(source, node.span, &what.renamed(text)?),
        Kind::Literal(Value::Number(_) | Value::Boolean(_)) => {
            let new = what.renamed(&source[node.span])?;
            let is_literal = new.parse::<f64>().is_ok() || new.parse::<bool>().is_ok();
            Some(TextEdit::replace(node.span, if is_literal { new } else { double_quoted(&new) }))
        }
        Kind::Call(Call { receiver: None, name, arguments, .. }) if name == "link" => {
            let target = arguments.first()?;
            let new = what.renamed(&format!("[[{}]]", target.as_text()?))?;
            match new.strip_prefix("[[").and_then(|it| it.strip_suffix("]]")) {
                Some(new) => requoted(source, target.span, new),
                None => Some(TextEdit::replace(node.span, double_quoted(&new))),
            }
        }
        _ => None,
    }
}

/// Replaces what stands between the last pair of quotes in `span`.
fn requoted(source: &str, span: Span, new: &str) -> Option<TextEdit> {
    let written = &source[span];
    let end = written.rfind(['"', '\''])?;
    let quote = &written[end..=end];
    let (start, _) =
        written[..end].rmatch_indices(quote).find(|(at, _)| !written[..*at].ends_with('\\'))?;
    let escaped = new.replace('\\', "\\\\").replace(quote, &format!("\\{quote}"));
    Some(TextEdit::replace(Span::of(&written[start + 1..end], source), escaped))
}

/// `old`, `note.old` or `note["old"]`
fn renamed_property(source: &str, span: Span, old: &str, new: &str) -> Option<TextEdit> {
    let written = source[span].trim_end_matches([')', ' ']);
    let Some(before) = written.strip_suffix(old) else { return requoted(source, span, new) };
    let end = Span::of(written, source).end();
    let name = Span::new(end - old.len(), end);
    // Within a list's functions these mean something else.
    let is_bare = is_bare_name(new) && !matches!(new, "value" | "index" | "acc" | "values");
    Some(match before.ends_with('.') {
        _ if is_bare => TextEdit::replace(name, new),
        true => {
            TextEdit::replace(Span::new(name.start() - 1, end), format!("[{}]", double_quoted(new)))
        }
        false => TextEdit::replace(name, format!("note[{}]", double_quoted(new))),
    })
}
