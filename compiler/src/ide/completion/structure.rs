//! Section headings, relationship names and tags.

use std::cmp::Reverse;

use super::{Completion, CompletionKind, Completions, Cursor, MAX_OFFERED};
use crate::syntax::{RELATIONSHIPS_HEADING, is_relationships, is_tag_character};
use crate::text::{Span, fold};

/// After `## `, the sections that the entity lacks.
pub(super) fn section(cursor: &Cursor) -> Option<Completions> {
    let typed = cursor.before.strip_prefix("## ")?.trim_start();
    let entity_type = cursor.snapshot.type_definition(cursor.file)?;
    let others = cursor.snapshot.document(cursor.file).sections(cursor.text);
    let present: Vec<_> = (others.filter(|it| !it.heading.span.touches(cursor.offset)))
        .map(|it| entity_type.section_key(&it.heading.text))
        .collect();
    let declared = entity_type.sections.iter().map(|section| {
        Completion::new(CompletionKind::Heading, &section.heading, &*section.heading)
            .described(if section.required { "required" } else { "optional" }, section.guidance())
    });
    let rows =
        Completion::new(CompletionKind::Heading, RELATIONSHIPS_HEADING, RELATIONSHIPS_HEADING);
    let items =
        declared.chain([rows]).filter(|it| !present.contains(&entity_type.section_key(&it.label)));
    Some(Completions {
        span: cursor.span(typed, |_| true),
        items: items.collect(),
        is_filtered: false,
    })
}

/// After a bullet under Relationships, the names that this entity's type may use.
pub(super) fn relationship(cursor: &Cursor) -> Option<Completions> {
    let item = row_text(cursor, cursor.before)?;
    let typed = item.trim_start_matches('*');
    let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
    if !typed.chars().all(is_in_name) {
        return None;
    }
    let name = cursor.span(typed, is_in_name);
    let rest = &cursor.after[name.end() - cursor.offset..];
    let is_new_row = rest.trim_matches(['*', ' ']).is_empty();
    let span = if is_new_row { Span::new(name.start(), name.end() + rest.len()) } else { name };
    let opening = "*".repeat(2usize.saturating_sub(item.len() - typed.len()));
    let schemas = cursor.schemas();
    let items =
        schemas.authorable_relationships(cursor.snapshot.entity_type(cursor.file)).map(|it| {
            let text = if is_new_row {
                format!("{opening}{}**: [[", it.name)
            } else {
                it.name.to_string()
            };
            let targets =
                if it.to.is_empty() { String::new() } else { format!("to {}", it.to.join(", ")) };
            let item = Completion::new(CompletionKind::Relationship, &it.name, text);
            Completion { continues: is_new_row, ..item.described(targets, it.guidance()) }
        });
    Some(Completions { span, items: items.collect(), is_filtered: false })
}

/// The name in `- **NAME**: `.
pub(super) fn row_name<'a>(cursor: &Cursor, lead: &'a str) -> Option<&'a str> {
    Some(row_text(cursor, lead)?.trim_matches(['*', '_', ':', ' ']))
}

/// What follows the bullet, if `line` starts a list item under Relationships.
fn row_text<'a>(cursor: &Cursor, line: &'a str) -> Option<&'a str> {
    let item = line.trim_start().strip_prefix(['-', '*', '+'])?.strip_prefix(' ')?;
    let mut sections = cursor.snapshot.document(cursor.file).sections(cursor.text);
    let section = sections.find(|section| section.body.touches(cursor.offset))?;
    is_relationships(&section.heading.text).then_some(item.trim_start())
}

pub(super) fn tag(cursor: &Cursor) -> Option<Completions> {
    let (lead, typed) = cursor.before.rsplit_once('#')?;
    // A lone `#` at the start of a line is far more often a heading.
    let is_tag = match lead.trim() {
        "" => !typed.is_empty(),
        _ => lead.ends_with(char::is_whitespace),
    };
    (is_tag && typed.chars().all(is_tag_character)).then(|| tags(cursor, typed))
}

/// The tags that hold the typed text, the most used first.
pub(super) fn tags(cursor: &Cursor, typed: &str) -> Completions {
    let span = cursor.span(typed, is_tag_character);
    let query = fold(typed);
    // The half-typed tag is in the catalog too.
    let is_only_here = |tag: &str, count| count == 1 && tag == &cursor.text[span];
    let mut tags = Vec::from_iter(cursor.catalog.tags());
    tags.retain(|(tag, count)| {
        fold(tag).contains(&*query)
            && !is_only_here(tag, *count)
            && tag.chars().all(is_tag_character)
    });
    tags.sort_by_cached_key(|(tag, count)| {
        (!fold(tag).starts_with(&*query), Reverse(*count), *tag)
    });
    let items = tags.into_iter().take(MAX_OFFERED).map(|(tag, count)| {
        Completion::new(CompletionKind::Tag, tag, tag).described(count.to_string(), None)
    });
    Completions { span, items: items.collect(), is_filtered: true }
}
