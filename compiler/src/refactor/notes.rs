//! What a refactoring does to one note.

use std::borrow::Cow;
use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use super::yaml::respelled;
use super::{NameKind, RefactorError, Refactoring};
use crate::edit::{self, EditError, Edited, field_value, is_mark, without_tags, yaml_scalar};
use crate::syntax::{Document, Node, toml_frontmatter};
use crate::text::{TextEdit, apply_edits, excerpt, fold};
use crate::{FileId, Snapshot, paths};

/// Letters that stand in for the braces of a template's `{{date}}`, which YAML cannot read.
const MASKS: [(&str, &str); 2] = [("{{", "\u{a66a}"), ("}}", "\u{a66c}")];
const NOT_ALONE: EditError =
    EditError::Escapes("the change would reach other keys too, or break its frontmatter");

/// Whether the refactoring has anything to change in a note.
pub(super) fn is_concerned(snapshot: &Snapshot, file: FileId, what: &Refactoring) -> bool {
    has_old_name(snapshot, file, snapshot.text(file), snapshot.document(file), what)
}

/// The same of another text of the note.
pub(super) fn has_old_name(
    snapshot: &Snapshot,
    file: FileId,
    text: &str,
    document: &Document,
    what: &Refactoring,
) -> bool {
    let (text, document) = readable(snapshot, file, text, document);
    let is_old = |name: &str| what.renamed(name).is_some();
    match what {
        // A template gets no note's value.
        Refactoring::Set { .. } => {
            snapshot.content(file).text().is_some()
                && !snapshot.config().unchecked.matches(snapshot.path(file))
        }
        Refactoring::Unset { field } => document.field(field).is_some(),
        Refactoring::Rename { kind, .. } => match kind {
            NameKind::Tag => document.tags(&text).any(|it| is_old(it.0)),
            NameKind::Field => {
                document.entries().iter().chain(&document.properties).any(|it| is_old(&it.key))
            }
            NameKind::Value(_) | NameKind::Type => {
                values(&document, what).iter().filter_map(Node::text).any(is_old)
            }
            NameKind::Heading => !headings(&document, &text, what).is_empty(),
            NameKind::Relationship => document.rows.iter().any(|it| is_old(&it.name)),
        },
    }
}

/// Whether the old name may stand in a part of a file that cannot be read.
pub(super) fn may_hide(snapshot: &Snapshot, file: FileId, what: &Refactoring) -> bool {
    let (Refactoring::Rename { old: name, .. } | Refactoring::Unset { field: name }) = what else {
        return snapshot.is_entity(file) && snapshot.content(file).text().is_none();
    };
    if snapshot.content(file).text().is_none() {
        return true;
    }
    let (text, document) = readable(snapshot, file, snapshot.text(file), snapshot.document(file));
    let unread = match &document.frontmatter {
        _ if paths::is_base(snapshot.path(file)) && document.is_malformed() => &*text,
        Some(block) if block.is_partial => &text[block.yaml],
        None if toml_frontmatter(&text).is_some() => text.split("+++").nth(1).unwrap_or_default(),
        _ => "",
    };
    unread.contains(name.as_str())
}

/// The indexes of those with the old name. A title is renamed together with its file.
pub(super) fn headings(document: &Document, text: &str, what: &Refactoring) -> Vec<usize> {
    let title = document.h1().filter(|it| document.title() == Some(&it.text)).map(|it| it.span);
    let own =
        document.headings.iter().enumerate().filter(|(_, it)| !it.nested && Some(it.span) != title);
    let named = own.filter(|(_, it)| {
        let spellings = [it.text.as_str(), &text[it.text_span]];
        spellings
            .iter()
            .any(|it| what.renamed(it).or_else(|| what.renamed(&without_tags(it))).is_some())
    });
    named.map(|(index, _)| index).collect()
}

/// `new` with those tags and ids of the heading `source` that neither name speaks of.
pub(super) fn renamed_heading(source: &str, old: &str, new: &str) -> String {
    let is_named = |word: &str| {
        [old, new].iter().flat_map(|it| it.split_whitespace()).any(|it| fold(it) == fold(word))
    };
    let marks = source.split_whitespace().filter(|it| is_mark(it) && !is_named(it));
    Vec::from_iter([new].into_iter().chain(marks)).join(" ")
}

/// `None` if no field has the value.
pub(super) fn only_field_with(
    snapshot: &Snapshot,
    notes: &[FileId],
    value: &str,
) -> Result<Option<String>, RefactorError> {
    let entries = notes.iter().flat_map(|it| snapshot.document(*it).entries());
    let holders = entries
        .filter(|it| it.value.items().iter().any(|it| it.text().map(str::trim) == Some(value)));
    let mut fields = BTreeSet::from_iter(holders.map(|it| it.key.as_str()));
    if fields.len() < 2 {
        return Ok(fields.pop_first().map(String::from));
    }
    let names = Vec::from_iter(fields).join("`, `");
    Err(RefactorError::Argument(
        "field",
        format!("is needed, since several fields have that value: `{}`", excerpt(&names)),
    ))
}

/// Tags and headings have been renamed in `text` already.
pub(super) fn edited(snapshot: &Snapshot, file: FileId, text: &str, what: &Refactoring) -> Edited {
    let Some(masked) = masked(text, snapshot.document(file)) else {
        return edited_text(snapshot, file, text, what);
    };
    let edited = edited_text(snapshot, file, &masked, what)?;
    Ok(MASKS.iter().fold(edited, |text, (braces, mask)| text.replace(mask, braces)))
}

fn edited_text(snapshot: &Snapshot, file: FileId, text: &str, what: &Refactoring) -> Edited {
    let (kind, old, new) = match what {
        Refactoring::Set { field, value } => {
            let edited = edit::set_field(text, field, value)?;
            let has_block_lists = snapshot.site(file).style.block_lists;
            return Ok(if has_block_lists { edit::with_block_lists(text, edited) } else { edited });
        }
        Refactoring::Unset { field } => return edit::unset_field(text, field),
        Refactoring::Rename { kind, old, new } => (kind, old, new),
    };
    let document = snapshot.parse_as(file, text);
    match kind {
        NameKind::Tag => without_repeats(text.into(), "tags", |tag| {
            let tag = fold(tag.trim_start_matches('#'));
            paths::strip_folder(&tag, &fold(new)).map(|_| tag.to_string())
        }),
        NameKind::Heading => Ok(text.into()),
        NameKind::Field => renamed_field(text, &document, old, new),
        NameKind::Value(_) | NameKind::Type => {
            let key = what.field_of_values().unwrap_or_default();
            let edit = |item: &Node| respelled(text, item, &what.renamed(item.text()?)?);
            let edited =
                apply_edits(text, &Vec::from_iter(values(&document, what).iter().filter_map(edit)));
            let edited = only_in(&document, edited, [key, key])?;
            let after = Document::of_frontmatter(&edited);
            let texts = |it: &Document| {
                Vec::from_iter(values(it, what).iter().map(|it| it.text().map(String::from)))
            };
            let wanted =
                texts(&document).into_iter().map(|it| it.map(|it| what.renamed(&it).unwrap_or(it)));
            if !wanted.eq(texts(&after)) {
                return Err(NOT_ALONE);
            }
            without_repeats(edited, key, |value| (value == new).then(|| value.into()))
        }
        NameKind::Relationship => {
            let rows = document.rows.iter().filter(|it| what.renamed(&it.name).is_some());
            let edits = Vec::from_iter(rows.map(|it| TextEdit::replace(it.name_span, new)));
            apply_edits(text, &edits).ok_or(EditError::NoSuchPart)
        }
    }
}

/// Where a note has both keys, one has to be empty or say the same as the other.
fn renamed_field(text: &str, document: &Document, old: &str, new: &str) -> Edited {
    let is_empty = |node: &Node| node.items().iter().all(|it| it.text() == Some(""));
    match (document.field(old), document.field(new)) {
        (Some(from), Some(to)) if is_empty(from) || field_value(from) == field_value(to) => {
            edit::unset_field(text, old)
        }
        (Some(_), Some(to)) if is_empty(to) => {
            let text = edit::unset_field(text, new)?;
            renamed_field(&text, &Document::of_frontmatter(&text), old, new)
        }
        (Some(_), Some(_)) => Err(EditError::Escapes("it has both fields, with different values")),
        _ => {
            let keys =
                document.entries().iter().chain(&document.properties).filter(|it| it.key == old);
            let edits =
                Vec::from_iter(keys.map(|it| TextEdit::replace(it.key_span, yaml_scalar(new))));
            only_in(document, apply_edits(text, &edits), [old, new])
        }
    }
}

/// The edited text, if all other keys are as they were.
fn only_in(before: &Document, edited: Option<String>, keys: [&str; 2]) -> Edited {
    let edited = edited.ok_or(NOT_ALONE)?;
    let after = Document::of_frontmatter(&edited);
    let others = |document: &Document| {
        let entries = document.entries().iter().filter(|it| !keys.contains(&it.key.as_str()));
        Vec::from_iter(entries.map(|it| (it.key.clone(), field_value(&it.value))))
    };
    let is_alone =
        others(before) == others(&after) && before.entries().len() == after.entries().len();
    if is_alone { Ok(edited) } else { Err(NOT_ALONE) }
}

/// A list may have had the new name beside the old one. `identity` is `None` for other items.
fn without_repeats(text: String, key: &str, identity: impl Fn(&str) -> Option<String>) -> Edited {
    let Some(Json::Array(mut items)) = Document::of_frontmatter(&text).field(key).map(field_value)
    else {
        return Ok(text);
    };
    let (count, mut seen) = (items.len(), FxHashSet::default());
    items.retain(|item| {
        let written = item.as_str().map_or_else(|| item.to_string(), String::from);
        identity(&written).is_none_or(|it| seen.insert(it))
    });
    if items.len() == count { Ok(text) } else { edit::set_field(&text, key, &items.into()) }
}

fn values<'a>(document: &'a Document, what: &Refactoring) -> &'a [Node] {
    what.field_of_values().and_then(|it| document.field(it)).map_or(&[], Node::items)
}

fn readable<'a>(
    snapshot: &Snapshot,
    file: FileId,
    text: &'a str,
    document: &'a Document,
) -> (Cow<'a, str>, Cow<'a, Document>) {
    let Some(masked) = masked(text, document) else {
        return (text.into(), Cow::Borrowed(document));
    };
    let document = snapshot.parse_as(file, &masked);
    (masked.into(), Cow::Owned(document))
}

/// A template with its placeholders as plain words. `None` if it needs no such help.
fn masked(text: &str, document: &Document) -> Option<String> {
    if !document.frontmatter.as_ref()?.is_partial || MASKS.iter().any(|it| text.contains(it.1)) {
        return None;
    }
    let (head, body) = text.split_at(Document::of_frontmatter(text).body_start());
    Some(
        MASKS.iter().fold(head.to_owned(), |head, (braces, mask)| head.replace(braces, mask))
            + body,
    )
}
