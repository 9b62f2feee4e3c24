//! The links of a document that name a relationship.

use crate::schema::{EntityType, Field};
use crate::syntax::{Document, LinkPlace, Row};
use crate::text::Span;

#[derive(Clone, Copy)]
pub struct TypedLink<'a> {
    /// The index in `Document::links`.
    pub link: usize,
    pub relationship: &'a str,
    /// The name in a row, or the key of a field.
    pub name_span: Span,
    /// `None` for a link in a field.
    pub row: Option<&'a Row>,
}

/// In source order.
pub fn typed_links<'a>(
    document: &'a Document,
    entity_type: Option<&'a EntityType>,
) -> impl Iterator<Item = TypedLink<'a>> + Clone {
    (0..document.links.len()).filter_map(move |link| typed_link(document, entity_type, link))
}

pub(crate) fn typed_link<'a>(
    document: &'a Document,
    entity_type: Option<&'a EntityType>,
    link: usize,
) -> Option<TypedLink<'a>> {
    match document.links[link].place {
        LinkPlace::Row => {
            let row = document.rows.binary_search_by_key(&link, |row| row.link as usize).ok()?;
            let row = &document.rows[row];
            Some(TypedLink {
                link,
                relationship: &row.name,
                name_span: row.name_span,
                row: Some(row),
            })
        }
        LinkPlace::Frontmatter(_) => {
            let (entries, span) = (document.entries(), document.links[link].span);
            let before =
                &entries[..entries.partition_point(|it| it.key_span.start() <= span.start())];
            let entry = before.last().filter(|entry| entry.value.span.covers(span))?;
            let Field { relationship, .. } = entity_type?.field(&entry.key)?;
            let relationship = relationship.as_deref()?;
            Some(TypedLink { link, relationship, name_span: entry.key_span, row: None })
        }
        _ => None,
    }
}
