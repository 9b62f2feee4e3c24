//! Lists with one item a line, as note-taking tools write them.

use rustc_hash::FxHashSet;

use super::field_value;
use crate::syntax::{Document, Entry, Value};
use crate::text::{Span, TextEdit, apply_edits, line_end, line_ending, line_start};

/// Gives each list in brackets one line an item, unless its key had such a list in `earlier`.
pub fn with_block_lists(earlier: &str, text: String) -> String {
    let [old, document] = [earlier, &text].map(Document::of_frontmatter);
    let kept = old.entries().iter().filter(|it| is_flow_list(earlier, it));
    let kept = FxHashSet::from_iter(kept.map(|it| &it.key));
    let (ending, bullet) = (line_ending(&text), usual_bullet(&document, &text));
    let mut edits = Vec::new();
    for entry in
        document.entries().iter().filter(|it| is_flow_list(&text, it) && !kept.contains(&it.key))
    {
        let (key, list) = (entry.key_span, entry.value.span);
        let items =
            entry.value.items().iter().flat_map(|it| [ending, bullet, &text[it.span.range()]]);
        // A comment after the list stays on the line of the key.
        edits.push(TextEdit::replace(Span::new(key.end(), list.end()), ":"));
        edits.push(TextEdit::insert(line_end(&text, list.end()), String::from_iter(items)));
    }
    let values =
        |it: &Document| Vec::from_iter(it.entries().iter().map(|it| field_value(&it.value)));
    match apply_edits(&text, &edits) {
        Some(edited)
            if !edits.is_empty()
                && values(&Document::of_frontmatter(&edited)) == values(&document) =>
        {
            edited
        }
        _ => text,
    }
}

/// Of scalars, on the line of its key.
fn is_flow_list(text: &str, entry: &Entry) -> bool {
    let Value::List(items) = &entry.value.value else { return false };
    text[entry.value.span].starts_with('[')
        && entry.value.span.end() <= line_end(text, entry.key_span.end())
        && !items.is_empty()
        && items.iter().all(|it| it.text().is_some())
}

fn usual_bullet<'a>(document: &Document, text: &'a str) -> &'a str {
    let firsts = document.entries().iter().filter_map(|it| it.value.items().first());
    let mut leads = firsts.map(|it| &text[line_start(text, it.span.start())..it.span.start()]);
    leads.find(|it| it.trim() == "-").unwrap_or("  - ")
}
