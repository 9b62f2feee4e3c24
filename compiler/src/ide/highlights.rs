//! The colours that only the compiler can know.

use crate::resolve::Resolution;
use crate::syntax::{LinkPlace, MarkKind};
use crate::text::Span;
use crate::{FileId, Snapshot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Highlight {
    Link,
    UnresolvedLink,
    Tag,
    BlockId,
    Relationship,
    Type,
    /// A frontmatter key that the entity's type declares.
    Field,
}

/// Sorted, disjoint, and each within one line.
pub fn highlights(snapshot: &Snapshot, file: FileId) -> Vec<(Span, Highlight)> {
    let (document, text) = (snapshot.document(file), snapshot.text(file));
    let mut found = Vec::new();
    for (link, resolution) in
        snapshot.links(file).filter(|(link, _)| link.place != LinkPlace::Comment)
    {
        let end = link.fragment.as_ref().map_or(link.target_span, |it| it.span).end();
        let is_resolved = *resolution != Resolution::Unresolved;
        let kind = if is_resolved { Highlight::Link } else { Highlight::UnresolvedLink };
        found.push((Span::new(link.target_span.start(), end), kind));
    }
    let with_sign = |span: Span| {
        Span::new(
            span.start() - usize::from(text[..span.start()].ends_with(['#', '^'])),
            span.end(),
        )
    };
    found.extend(document.tags(text).map(|(_, span)| (with_sign(span), Highlight::Tag)));
    found
        .extend(document.marks_of(MarkKind::BlockId).map(|it| (with_sign(it), Highlight::BlockId)));
    found.extend(document.rows.iter().map(|row| (row.name_span, Highlight::Relationship)));
    if let Some(entity_type) = snapshot.type_definition(file) {
        found.extend(document.field("type").map(|value| (value.span, Highlight::Type)));
        let declared = document.entries().iter().filter(|it| entity_type.field(&it.key).is_some());
        found.extend(declared.map(|entry| (entry.key_span, Highlight::Field)));
    }
    found.retain(|(span, _)| !span.is_empty() && !text[*span].contains(['\r', '\n']));
    found.sort_by_key(|(span, _)| *span);
    found.dedup_by(|next, kept| next.0.overlaps(kept.0));
    found
}
