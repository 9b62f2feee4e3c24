//! Setting and unsetting top-level frontmatter keys.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

use super::yaml_text::{field_value, inline, says, yaml_entry};
use super::{EditError, Edited, EditedTogether, after_line_ending, spliced};
use crate::syntax::{
    Document, Entry, Frontmatter, Node, ProblemKind, Quoting, Value, toml_frontmatter,
};
use crate::text::{Span, TextEdit, apply_edits, line_end, line_ending, line_start, lines};

/// A key, and its new value or `None` to unset it.
pub type FieldChange<'a> = (&'a str, Option<&'a Json>);

const NOT_ALONE: EditError = EditError::Escapes(
    "cannot be changed alone: the frontmatter uses anchors or braces around it, or would pass its limits",
);

pub fn set_field(text: &str, key: &str, value: &Json) -> Edited {
    let document = readable(text)?;
    let ending = line_ending(text);
    let line = yaml_entry(key, value) + ending;
    let edited = match (&document.frontmatter, entry(&document, key)) {
        (_, Some(entry)) if says(&entry.value, value) => return Ok(text.to_owned()),
        (_, Some(entry)) => {
            apply_edits(text, &replace_value(text, entry, value)).ok_or(NOT_ALONE)?
        }
        (None, _) => format!("---{ending}{line}---{ending}{text}"),
        // The blank line tells `unset_field` that the block was there before the key.
        (Some(block), _) if text[block.yaml].trim().is_empty() => {
            spliced(text, Span::empty(block.yaml.start()), &(line + ending))
        }
        (Some(block), _) => {
            spliced(text, Span::empty(block.yaml.end()), &new_line(text, block, key, value))
        }
    };
    verified(text, &document, edited, &[(key, Some(value))])
}

/// Unsetting the only key of a block takes the block away too.
pub fn unset_field(text: &str, key: &str) -> Edited {
    let document = readable(text)?;
    let (Some(block), Some(entry)) = (&document.frontmatter, entry(&document, key)) else {
        return Ok(text.to_owned());
    };
    let mut span = lines_of(text, entry);
    let start = span.start();
    let comments = comment_lines(text, entry, span);
    if span == block.yaml
        && comments.is_empty()
        && let Ok(edited) =
            verified(text, &document, text[block.span.end()..].to_owned(), &[(key, None)])
    {
        return Ok(edited);
    }
    if comments.is_empty()
        && start == block.yaml.start()
        && text[span.end()..block.yaml.end()].trim().is_empty()
    {
        span = Span::new(start, after_line_ending(text, span.end()));
    }
    let edited = spliced(text, span, &comments);
    verified(text, &document, edited, &[(key, None)])
}

/// What `set_field` and `unset_field` would make of each change in turn, for the cost of one.
pub fn change_fields(text: &str, changes: &[FieldChange]) -> EditedTogether {
    let document = readable(text).ok()?;
    let block = document.frontmatter.as_ref()?;
    let entries = FxHashMap::from_iter(block.entries.iter().map(|it| (it.key.as_str(), it)));
    let mut asked = FxHashMap::default();
    let (mut edits, mut has_changed, mut kept) = (Vec::new(), Vec::new(), entries.len());
    for &(key, value) in changes {
        let edit_count = edits.len();
        match (asked.insert(key, value), entries.get(key), value) {
            (Some(earlier), ..) if earlier != value => return None,
            (Some(_), ..) | (_, None, None) => {}
            (_, Some(entry), Some(value)) if says(&entry.value, value) => {}
            (_, Some(entry), Some(value)) => edits.extend(replace_value(text, entry, value)),
            (_, Some(entry), None) => {
                let span = lines_of(text, entry);
                edits.push(TextEdit::replace(span, comment_lines(text, entry, span)));
                kept -= 1;
            }
            (_, None, Some(value)) => {
                edits.push(TextEdit::insert(block.yaml.end(), new_line(text, block, key, value)))
            }
        }
        has_changed.push(edits.len() > edit_count);
    }
    // The first key to come and the last to go change the block itself.
    if kept == 0 && !edits.is_empty() {
        return None;
    }
    let edited = verified(text, &document, apply_edits(text, &edits)?, changes).ok()?;
    Some((edited, has_changed))
}

fn new_line(text: &str, block: &Frontmatter, key: &str, value: &Json) -> String {
    let indent = block.entries.first().map_or("", |first| indent_at(text, first.key_span.start()));
    [indent, &yaml_entry(key, value), line_ending(text)].concat()
}

/// The whole lines of a key and its value.
fn lines_of(text: &str, entry: &Entry) -> Span {
    let end = after_line_ending(text, line_end(text, value_end(text, entry)));
    Span::new(line_start(text, entry.key_span.start()), end)
}

fn readable(text: &str) -> Result<Document, EditError> {
    if let Some(span) = toml_frontmatter(text) {
        let message = "the frontmatter is TOML, which wikic does not edit".into();
        return Err(EditError::BrokenFrontmatter { span, message });
    }
    let document = Document::of_frontmatter(text);
    let end = document.body_start();
    let fault = document.problems.iter().find(|problem| match problem.kind {
        ProblemKind::InvalidFrontmatter => {
            document.frontmatter.as_ref().is_none_or(|it| it.is_partial)
        }
        ProblemKind::MergeConflict => problem.span.start() < end,
        _ => false,
    });
    match fault {
        Some(fault) => {
            Err(EditError::BrokenFrontmatter { span: fault.span, message: fault.message.clone() })
        }
        None => Ok(document),
    }
}

fn entry<'a>(document: &'a Document, key: &str) -> Option<&'a Entry> {
    document.entries().iter().find(|entry| entry.key == key)
}

fn replace_value(text: &str, entry: &Entry, value: &Json) -> Vec<TextEdit> {
    let (key_end, end) = (entry.key_span.end(), value_end(text, entry));
    if let (Value::List(old), Json::Array(new)) = (&entry.value.value, value)
        && let Some(edit) = replace_block_list(text, key_end, old, new)
    {
        return vec![edit];
    }
    if let (Value::Map(old), Json::Object(new)) = (&entry.value.value, value)
        && let Some(edits) = replace_in_map(text, old, new)
    {
        return edits;
    }
    let is_block = matches!(&entry.value.value, Value::Scalar(it) if it.quoting == Quoting::Block);
    if end <= line_end(text, key_end) && !entry.value.span.is_empty() && !is_block {
        return vec![TextEdit::replace(entry.value.span, inline(value))];
    }
    let span = Span::new(key_end, end);
    vec![
        TextEdit::insert(line_start(text, key_end), comment_lines(text, entry, span)),
        TextEdit::replace(span, format!(": {}", inline(value))),
    ]
}

/// Where a mapping keeps its keys and only values of one line differ, changes just those.
fn replace_in_map(
    text: &str,
    old: &[Entry],
    new: &serde_json::Map<String, Json>,
) -> Option<Vec<TextEdit>> {
    let mut edits = Vec::new();
    for Entry { key, key_span, value: node } in old {
        let value = new.get(key.as_str()).filter(|_| old.len() == new.len())?;
        let is_on_its_line = !node.span.is_empty()
            && !text[Span::new(key_span.end(), node.span.end())].contains(['\n', '\r']);
        if !says(node, value) {
            // As a list's item, so that it is quoted well enough for braces too.
            let spelled = inline(&Json::Array(vec![value.clone()]));
            edits.push(
                is_on_its_line
                    .then(|| TextEdit::replace(node.span, &spelled[1..spelled.len() - 1]))?,
            );
        }
    }
    Some(edits)
}

/// Keeps the style of a list with one item a line, and the lines of the items that stay.
fn replace_block_list(text: &str, key_end: usize, old: &[Node], new: &[Json]) -> Option<TextEdit> {
    let bullet = |item: &Node| &text[line_start(text, item.span.start())..item.span.start()];
    let is_own_line =
        |item: &Node| bullet(item).trim() == "-" && !text[item.span].contains(['\n', '\r']);
    if new.is_empty() || !old.iter().all(is_own_line) {
        return None;
    }
    let first = old.first()?;
    let start = line_end(text, key_end);
    // Each item's source begins at the end of the line before, so it holds the comments above it.
    let mut end = start;
    let mut sources: Vec<Option<(&Node, &str)>> = Vec::new();
    let mut places = FxHashMap::<Json, BTreeSet<usize>>::default();
    for item in old {
        places.entry(field_value(item)).or_default().insert(sources.len());
        let from = std::mem::replace(&mut end, line_end(text, item.span.end()));
        sources.push(Some((item, text.get(from..end)?)));
    }
    let mut list = String::new();
    let mut next = 0;
    for item in new {
        // Of equal items, the one after the last match keeps the order.
        let kept = places.get_mut(item).and_then(|places| {
            let place = *places.range(next..).next().or(places.first())?;
            places.take(&place)
        });
        match kept.and_then(|index| Some((index, sources[index].take()?.1))) {
            Some((index, source)) => {
                list.push_str(source);
                next = index;
            }
            None => list.extend([line_ending(text), bullet(first).trim_end(), " ", &inline(item)]),
        }
    }
    for (node, source) in sources.into_iter().flatten() {
        let above = lines(source).filter(|line| line.trim_start().starts_with('#'));
        above.for_each(|comment| list.extend([line_ending(text), comment]));
        let trailing = text[node.span.end()..line_end(text, node.span.end())].trim_start();
        if trailing.starts_with('#') {
            list.extend([
                line_ending(text),
                bullet(first).trim_end().trim_end_matches('-'),
                trailing,
            ]);
        }
    }
    Some(TextEdit::replace(Span::new(start, end), list))
}

/// The comments inside `span`, each as a line of its own. They are a person's text, and no part of
/// the value.
fn comment_lines(text: &str, entry: &Entry, span: Span) -> String {
    let mut values = Vec::new();
    entry.value.for_each_scalar(&mut |span, _| values.push(span));
    let is_in_value = |offset: usize| {
        let after = values.partition_point(|value| value.start() <= offset);
        after > 0 && values[after - 1].contains(offset)
    };
    let mut comments = String::new();
    for line in lines(&text[span]) {
        let start = Span::of(line, text).start();
        let mut hashes = line.match_indices('#').map(|(index, _)| start + index);
        if let Some(hash) =
            hashes.find(|at| text[..*at].ends_with(char::is_whitespace) && !is_in_value(*at))
        {
            comments.extend([&text[hash..start + line.len()], line_ending(text)]);
        }
    }
    comments
}

/// The end of the value's last character. The span of a block scalar may run on over blank lines.
fn value_end(text: &str, entry: &Entry) -> usize {
    text[..entry.value.span.end()].trim_end().len().max(entry.key_span.end())
}

fn indent_at(text: &str, offset: usize) -> &str {
    Some(&text[line_start(text, offset)..offset])
        .filter(|it| it.trim().is_empty())
        .unwrap_or_default()
}

fn verified(text: &str, before: &Document, edited: String, changes: &[FieldChange]) -> Edited {
    let keys = FxHashSet::from_iter(changes.iter().map(|(key, _)| *key));
    let others = |document: &Document| {
        let entries = document.entries().iter().filter(|entry| !keys.contains(entry.key.as_str()));
        Vec::from_iter(entries.map(|entry| (entry.key.clone(), field_value(&entry.value))))
    };
    let is_intended = readable(&edited).is_ok_and(|after| {
        let nodes =
            FxHashMap::from_iter(after.entries().iter().map(|it| (it.key.as_str(), &it.value)));
        let is_set = |(key, value): &FieldChange| match (nodes.get(key), value) {
            (Some(node), Some(value)) => says(node, value),
            (node, value) => node.is_none() && value.is_none(),
        };
        changes.iter().all(is_set)
            && others(&after) == others(before)
            && edited[after.body_start()..] == text[before.body_start()..]
    });
    if is_intended { Ok(edited) } else { Err(NOT_ALONE) }
}
