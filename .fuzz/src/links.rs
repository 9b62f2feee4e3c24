//! Input: the bytes of a note.

use wikic_compiler::Content;
use wikic_compiler::syntax::{Document, Link, parse};
use wikic_compiler::text::{ColumnUnit, LineIndex, apply_edits};

use crate::spans::checked_parse;

const NEW_TARGET: &str = "guides/it's (é) new";
const MAX_LINKS_RETARGETED: usize = 4;

pub fn check(input: &[u8]) {
    let content = Content::from_bytes(input);
    let Some(text) = content.text() else { return };
    assert_eq!(content.to_bytes().as_deref(), Some(input));
    let document = checked_parse(text);
    positions_lead_back(text, &document);
    line_endings_do_not_matter(text, &document);
    for index in 0..document.links.len().min(MAX_LINKS_RETARGETED) {
        a_new_target_changes_one_link(text, &document, index);
    }
}

fn positions_lead_back(text: &str, document: &Document) {
    let lines = LineIndex::new(text);
    for offset in document.links.iter().map(|link| link.span.start()) {
        for unit in [ColumnUnit::Utf8, ColumnUnit::Utf16, ColumnUnit::Scalar] {
            assert_eq!(lines.offset(lines.position(offset, unit), unit), offset);
        }
    }
}

/// A checkout on Windows has the same graph.
fn line_endings_do_not_matter(text: &str, document: &Document) {
    if !text.contains('\r') {
        let windows = checked_parse(&text.replace('\n', "\r\n"));
        assert_eq!(targets(&windows), targets(document));
        assert_eq!(windows.rows.len(), document.rows.len());
    }
}

fn a_new_target_changes_one_link(text: &str, document: &Document, index: usize) {
    let link = &document.links[index];
    // Markup in the old target, or another link around this one, may change meaning with it.
    let source = &text[link.target_span];
    let is_words = source.starts_with(char::is_alphabetic)
        && source.chars().all(|c| c.is_alphanumeric() || " ./".contains(c));
    let overlapping = document.links.iter().filter(|other| other.span.overlaps(link.span));
    if !is_words || overlapping.count() > 1 {
        return;
    }
    let Some(edit) = link.retarget(text, NEW_TARGET) else { return };
    let edited = apply_edits(text, [&edit]).unwrap();
    let after = parse(&edited);
    let Some(moved) = after.links.iter().find(|it| it.span.start() == link.span.start()) else {
        // The spaces and brackets of the new target can end what was around the link.
        return;
    };
    if moved.syntax == link.syntax && moved.place == link.place {
        assert_eq!(moved.target, NEW_TARGET, "in {edited:?}");
        assert_eq!(fragment(moved), fragment(link), "in {edited:?}");
        assert_eq!(edited[moved.label_span.range()], text[link.label_span], "in {edited:?}");
    }
}

fn targets(document: &Document) -> Vec<(&str, Option<&str>)> {
    document.links.iter().map(|link| (link.target.as_str(), fragment(link))).collect()
}

fn fragment(link: &Link) -> Option<&str> {
    link.fragment.as_ref().map(|it| it.text.as_str())
}
