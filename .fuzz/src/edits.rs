//! Input: a note, a name (a key, a heading, a target or text to patch) and new text.
//!
//! An edit may refuse. One that does not has changed its target and no other byte.

use serde_json::json;
use wikic_compiler::edit::{self, NewRow};
use wikic_compiler::syntax::{Document, parse};
use wikic_compiler::text::Span;

use crate::{other_parser, parts};

pub fn check(input: &[u8]) {
    let Some([text, name, new]) = parts(input) else { return };
    let document = parse(text);
    // One family a run keeps runs short. Any change of length moves the input to another.
    let (family, choice) = (input.len() % 4, input.len() / 4);
    match family {
        0 => fields(text, &document, name, new, choice),
        1 => sections(text, &document, name, new, choice),
        2 => rows(text, &document, name, new, choice),
        _ => content(text, &document, name, new),
    }
}

fn fields(text: &str, document: &Document, key: &str, new: &str, choice: usize) {
    let value = match choice % 4 {
        0 => json!(new),
        1 => new.split(',').collect(),
        2 => json!({ "a": new, "b": 1 }),
        _ => json!([{ new: true }]),
    };
    let body = &text[document.body_start()..];
    let before = other_parser::frontmatter(text);
    if let Ok(edited) = edit::set_field(text, key, &value) {
        assert!(edited.ends_with(body), "the body changed: {edited:?}");
        assert_eq!(edit::set_field(&edited, key, &value).as_ref(), Ok(&edited));
        if let (Some(mut expected), Some(after)) =
            (before.clone(), other_parser::frontmatter(&edited))
            && edited != text
        {
            expected.insert(key.into(), serde_yaml::to_value(&value).unwrap());
            assert_eq!(after, expected, "in {edited:?}");
        }
        if document.field(key).is_none() {
            assert_inserted(text, &edited);
        }
    }
    if let Ok(edited) = edit::unset_field(text, key) {
        assert!(edited.ends_with(body), "the body changed: {edited:?}");
        if let (Some(mut expected), Some(after)) = (before, other_parser::frontmatter(&edited)) {
            expected.remove(key);
            assert_eq!(after, expected, "in {edited:?}");
        }
    }
}

fn sections(text: &str, document: &Document, name: &str, new: &str, choice: usize) {
    let count = document.sections(text).count();
    let index = choice % (count + 1);
    if let Ok(edited) = edit::add_section(text, name, new, Some(index)) {
        assert_inserted(text, &edited);
        assert_eq!(parse(&edited).sections(&edited).count(), count + 1);
    }
    let Some(section) = document.sections(text).nth(index) else { return };
    let old = &text[section.body];
    assert_eq!(edit::set_section(text, index, old).as_deref(), Ok(text));
    if let Ok(edited) = edit::set_section(text, index, new) {
        assert_eq!(ink(replacement(text, section.body, &edited)), ink(new));
    }
    if let Ok(edited) = edit::append_to_section(text, index, new) {
        // It may go before a trailing comment.
        let appended = ink(replacement(text, section.body, &edited));
        assert!(appended.contains(&ink(new)));
        assert_eq!(appended.len(), ink(old).len() + ink(new).len());
    }
    if let Ok(edited) = edit::patch_section(text, index, name, new) {
        let patched = ink(replacement(text, section.body, &edited));
        assert_eq!(patched.len() + ink(name).len(), ink(old).len() + ink(new).len());
    }
}

fn rows(text: &str, document: &Document, target: &str, description: &str, choice: usize) {
    let row = NewRow { name: "USES", target, description, facts: "" };
    if let Ok(edited) = edit::add_row(text, &row) {
        assert_inserted(text, &edited);
        assert_eq!(parse(&edited).rows.len(), document.rows.len() + 1);
    }
    let index = choice % (document.rows.len() + 1);
    let Some(row) = document.rows.get(index) else { return };
    if let Ok(edited) = edit::remove_row(text, index) {
        assert_inserted(&edited, text);
        let section = document.sections(text).find(|it| it.body.covers(row.span)).unwrap();
        let (row, heading) = (ink(&text[row.span]).len(), ink(&text[section.heading.span]).len());
        let lost = ink(text).len() - ink(&edited).len();
        assert!(lost == row || lost == row + heading, "more than the row went: {edited:?}");
    }
    if let Ok(edited) = edit::describe_row(text, index, description) {
        let link = document.links[row.link as usize].span;
        replacement(text, Span::new(link.end(), row.description.end()), &edited);
    }
}

fn content(text: &str, document: &Document, old: &str, new: &str) {
    let pieces = edit::content_pieces(document, text);
    let content = Vec::from_iter(pieces.iter().map(|piece| &text[*piece])).join("\n\n");
    if let Ok(edited) = edit::set_content(text, &content) {
        assert_eq!(ink(&edited), ink(text), "writing back what was read gave {edited:?}");
    }
    let size = ink(text).len() + ink(new).len();
    for (edited, removed) in [
        (edit::set_content(text, new), content.as_str()),
        (edit::append_to_content(text, new), ""),
        (edit::patch_content(text, old, new), old),
    ] {
        let Ok(edited) = edited else { continue };
        assert!(edited.starts_with(text[..document.body_start()].trim_end()), "in {edited:?}");
        for section in document.sections(text) {
            let source = &text[section.heading.span.start()..section.body.end()];
            assert!(edited.contains(source.trim_end()), "a section changed: {edited:?}");
        }
        assert_eq!(ink(&edited).len() + ink(removed).len(), size, "in {edited:?}");
    }
}

/// What stands in `edited` in the place of `span`. All around it must be as it was.
#[track_caller]
fn replacement<'a>(text: &str, span: Span, edited: &'a str) -> &'a str {
    (edited.strip_prefix(&text[..span.start()]))
        .and_then(|rest| rest.strip_suffix(&text[span.end()..]))
        .unwrap_or_else(|| panic!("bytes outside {span:?} changed: {edited:?}"))
}

/// `longer` is `shorter` with one run of bytes put in.
#[track_caller]
fn assert_inserted(shorter: &str, longer: &str) {
    let (short, long) = (shorter.as_bytes(), longer.as_bytes());
    let same = short.iter().zip(long).take_while(|(a, b)| a == b).count();
    assert!(long[same..].ends_with(&short[same..]), "{shorter:?} against {longer:?}");
}

/// A text without its white space, which an edit may adjust around the new text.
fn ink(text: &str) -> String {
    text.split_whitespace().collect()
}
