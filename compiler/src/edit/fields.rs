//! Setting and unsetting one top-level frontmatter key.

use serde_json::Value as Json;

use super::yaml_text::{field_value, inline, says, yaml_entry};
use super::{EditError, Edited, after_line_ending, spliced};
use crate::syntax::{Document, Entry, Node, ProblemKind, Quoting, Value, parse, toml_frontmatter};
use crate::text::{Span, TextEdit, apply_edits, line_end, line_ending, line_start, lines};

pub fn set_field(text: &str, key: &str, value: &Json) -> Edited {
    let document = readable(text)?;
    let ending = line_ending(text);
    let line = yaml_entry(key, value) + ending;
    let edited = match (&document.frontmatter, entry(&document, key)) {
        (_, Some(entry)) if says(&entry.value, value) => return Ok(text.to_owned()),
        (_, Some(entry)) => replace_value(text, entry, value),
        (None, _) => format!("---{ending}{line}---{ending}{text}"),
        // The blank line tells `unset_field` that the block was there before the key.
        (Some(block), _) if text[block.yaml].trim().is_empty() => {
            spliced(text, Span::empty(block.yaml.start()), &(line + ending))
        }
        (Some(block), _) => {
            let indent =
                block.entries.first().map_or("", |first| indent_at(text, first.key_span.start()));
            spliced(text, Span::empty(block.yaml.end()), &format!("{indent}{line}"))
        }
    };
    verified(text, &document, edited, key, Some(value))
}

/// Unsetting the only key of a block takes the block away too.
pub fn unset_field(text: &str, key: &str) -> Edited {
    let document = readable(text)?;
    let (Some(block), Some(entry)) = (&document.frontmatter, entry(&document, key)) else {
        return Ok(text.to_owned());
    };
    let start = line_start(text, entry.key_span.start());
    let mut span =
        Span::new(start, after_line_ending(text, line_end(text, value_end(text, entry))));
    let comments = comment_lines(text, entry, span);
    if span == block.yaml
        && comments.is_empty()
        && let Ok(edited) =
            verified(text, &document, text[block.span.end()..].to_owned(), key, None)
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
    verified(text, &document, edited, key, None)
}

fn readable(text: &str) -> Result<Document, EditError> {
    if let Some(span) = toml_frontmatter(text) {
        let message = "the frontmatter is TOML, which wikic does not edit".into();
        return Err(EditError::BrokenFrontmatter { span, message });
    }
    let document = parse(text);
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

fn replace_value(text: &str, entry: &Entry, value: &Json) -> String {
    let (key_end, end) = (entry.key_span.end(), value_end(text, entry));
    if let (Value::List(old), Json::Array(new)) = (&entry.value.value, value)
        && let Some(edited) = replace_block_list(text, key_end, old, new)
    {
        return edited;
    }
    if let (Value::Map(old), Json::Object(new)) = (&entry.value.value, value)
        && let Some(edited) = replace_in_map(text, old, new)
    {
        return edited;
    }
    let is_block = matches!(&entry.value.value, Value::Scalar(it) if it.quoting == Quoting::Block);
    if end <= line_end(text, key_end) && !entry.value.span.is_empty() && !is_block {
        return spliced(text, entry.value.span, &inline(value));
    }
    let span = Span::new(key_end, end);
    let edited = spliced(text, span, &format!(": {}", inline(value)));
    spliced(&edited, Span::empty(line_start(text, key_end)), &comment_lines(text, entry, span))
}

/// Where a mapping keeps its keys and only values of one line differ, changes just those.
fn replace_in_map(
    text: &str,
    old: &[Entry],
    new: &serde_json::Map<String, Json>,
) -> Option<String> {
    let mut edits = Vec::new();
    for Entry { key, key_span, value: node } in old {
        let value = new.get(key.as_str()).filter(|_| old.len() == new.len())?;
        let is_on_its_line =
            !node.span.is_empty() && node.span.end() <= line_end(text, key_span.end());
        if !says(node, value) {
            // As a list's item, so that it is quoted well enough for braces too.
            let spelled = inline(&Json::Array(vec![value.clone()]));
            edits.push(
                is_on_its_line
                    .then(|| TextEdit::replace(node.span, &spelled[1..spelled.len() - 1]))?,
            );
        }
    }
    apply_edits(text, &edits)
}

/// Keeps the style of a list with one item a line, and the lines of the items that stay.
fn replace_block_list(text: &str, key_end: usize, old: &[Node], new: &[Json]) -> Option<String> {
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
    for item in old {
        let from = std::mem::replace(&mut end, line_end(text, item.span.end()));
        sources.push(Some((item, text.get(from..end)?)));
    }
    let mut list = String::new();
    let mut next = 0;
    for item in new {
        // Searching on from the last match keeps a long list linear when its order stays.
        let mut indexes = (next..sources.len()).chain(0..next);
        let kept = indexes.find(|index| sources[*index].is_some_and(|(node, _)| says(node, item)));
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
    Some(spliced(text, Span::new(start, end), &list))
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

fn verified(
    text: &str,
    before: &Document,
    edited: String,
    key: &str,
    value: Option<&Json>,
) -> Edited {
    let others = |document: &Document| {
        let entries = document.entries().iter().filter(|entry| entry.key != key);
        Vec::from_iter(entries.map(|entry| (entry.key.clone(), field_value(&entry.value))))
    };
    let is_intended = readable(&edited).is_ok_and(|after| {
        let is_set = match (after.field(key), value) {
            (Some(node), Some(value)) => says(node, value),
            (node, value) => node.is_none() && value.is_none(),
        };
        is_set
            && others(&after) == others(before)
            && edited[after.body_start()..] == text[before.body_start()..]
    });
    let cause = "cannot be changed alone: the frontmatter uses anchors or braces around it, or would pass its limits";
    if is_intended { Ok(edited) } else { Err(EditError::Escapes(cause)) }
}
