//! What the cursor is on.

use crate::resolve::FragmentTarget;
use crate::schema::{EntityType, Field, Relationship};
use crate::syntax::{Link, MarkKind};
use crate::text::Span;
use crate::{FileId, Snapshot};

#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    /// The link with this index in `Document::links`.
    Link(usize, &'a Link),
    /// A heading or a block id of this file.
    Place(FragmentTarget),
    Tag(&'a str),
    Type(&'a EntityType),
    Field(&'a Field),
    Relationship(&'a Relationship),
}

/// The subject at a cursor, and the text that stands for it.
pub fn subject_at<'a>(
    snapshot: &'a Snapshot,
    file: FileId,
    offset: usize,
) -> Option<(Subject<'a>, Span)> {
    let document = snapshot.document(file);
    if let Some(index) = document.link_at(offset) {
        let link = &document.links[index];
        return Some((Subject::Link(index, link), link.span));
    }
    // The cursor may be on the `#` or `^` before the name.
    let is_on = |name: Span| name.touches(offset) || name.start() == offset + 1;
    if let Some((name, span)) = document.tags(snapshot.text(file)).find(|(_, span)| is_on(*span)) {
        return Some((Subject::Tag(name), span));
    }
    let mut blocks = document.marks_of(MarkKind::BlockId).enumerate();
    if let Some((index, span)) = blocks.find(|(_, span)| is_on(*span)) {
        return Some((Subject::Place(FragmentTarget::Block(index)), span));
    }
    if let Some(index) = document.headings.iter().position(|it| it.span.touches(offset)) {
        return Some((
            Subject::Place(FragmentTarget::Heading(index)),
            document.headings[index].text_span,
        ));
    }
    if let Some(row) = document.rows.iter().find(|row| row.name_span.touches(offset)) {
        let relationship = snapshot.relationship(file, &row.name)?;
        return Some((Subject::Relationship(relationship), row.name_span));
    }
    let (entry, span) = document.entries().iter().find_map(|entry| {
        let span = [entry.key_span, entry.value.span].into_iter().find(|it| it.touches(offset))?;
        Some((entry, span))
    })?;
    let entity_type = snapshot.type_definition(file)?;
    match entry.key.as_str() {
        "type" => Some((Subject::Type(entity_type), span)),
        key => Some((Subject::Field(entity_type.field(key)?), span)),
    }
}
