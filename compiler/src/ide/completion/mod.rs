//! What may be typed at the cursor.
//!
//! Half-typed syntax is plain text to the parser, so the place is told from the line before the cursor.

mod frontmatter;
mod links;
mod structure;

use super::Catalog;
use super::expressions::{self, Place, Word};
use crate::schema::SchemaSet;
use crate::syntax::{LinkSyntax, non_prose_spans};
use crate::text::{Span, line_end, line_start};
use crate::{FileId, Snapshot};

/// How many entities or tags are offered at once.
const MAX_OFFERED: usize = 50;

#[derive(Debug, Default)]
pub struct Completions {
    /// What each item replaces. It starts at or before the cursor, on its line.
    pub span: Span,
    /// The best first.
    pub items: Vec<Completion>,
    /// Whether the items were chosen by the typed text, so that the editor has to ask again when
    /// that changes, and must not filter them.
    pub is_filtered: bool,
}

#[derive(Debug)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    pub text: String,
    pub detail: String,
    pub guidance: Option<String>,
    /// Whether there is more to complete right after it.
    pub continues: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    File(FileId),
    Heading,
    Block,
    Tag,
    Key,
    Value,
    Type,
    Relationship,
    Function,
}

struct Cursor<'a> {
    snapshot: &'a Snapshot<'a>,
    catalog: &'a Catalog,
    file: FileId,
    text: &'a str,
    offset: usize,
    /// The line up to the cursor, and from it.
    before: &'a str,
    after: &'a str,
}

pub fn completions(
    snapshot: &Snapshot,
    catalog: &Catalog,
    file: FileId,
    offset: usize,
) -> Option<Completions> {
    let text = snapshot.text(file);
    let before = &text[line_start(text, offset)..offset];
    let after = &text[offset..line_end(text, offset)];
    let cursor = Cursor { snapshot, catalog, file, text, offset, before, after };
    if let Some(place) = Place::in_base(snapshot, file, offset) {
        return Some(in_base(&cursor, &place)).filter(|found| !found.items.is_empty());
    }
    let found = if let Some(link) = links::open_link(&cursor) {
        // HTML is no prose, but its URLs are links.
        if link.syntax == LinkSyntax::Html {
            return links::complete(&cursor, link).filter(|found| !found.items.is_empty());
        }
        links::complete(&cursor, link)
    } else if cursor.is_in_frontmatter() {
        frontmatter::complete(&cursor)
    } else {
        (structure::section(&cursor))
            .or_else(|| structure::relationship(&cursor))
            .or_else(|| structure::tag(&cursor))
    };
    found.filter(|found| !found.items.is_empty() && !cursor.is_in_code(found.span.start()))
}

fn in_base(cursor: &Cursor, place: &Place) -> Completions {
    let typed = &place.typed;
    match &place.word {
        Word::Text(function) if function == "hasTag" => structure::tags(cursor, typed),
        Word::Text(function) if matches!(&**function, "link" | "file" | "hasLink" | "linksTo") => {
            let mut items = links::entities(cursor, typed, None, false, None);
            // A quote could end the text, or the YAML scalar around it.
            items.retain(|item| !item.text.contains(['"', '\'']));
            Completions { span: place.span, items, is_filtered: true }
        }
        _ => expressions::complete(cursor.snapshot, cursor.text, place),
    }
}

impl Completion {
    pub(super) fn new(kind: CompletionKind, label: &str, text: impl Into<String>) -> Completion {
        Completion {
            label: label.into(),
            kind,
            text: text.into(),
            detail: String::new(),
            guidance: None,
            continues: false,
        }
    }

    pub(super) fn described(
        self,
        detail: impl Into<String>,
        guidance: Option<String>,
    ) -> Completion {
        Completion { detail: detail.into(), guidance: guidance.filter(|it| !it.is_empty()), ..self }
    }
}

impl<'a> Cursor<'a> {
    fn schemas(&self) -> &'a SchemaSet {
        self.snapshot.schemas(self.snapshot.mem(self.file).id)
    }

    fn is_in_frontmatter(&self) -> bool {
        let frontmatter = &self.snapshot.document(self.file).frontmatter;
        frontmatter.as_ref().is_some_and(|it| it.yaml.contains(self.offset))
    }

    fn is_in_code(&self, offset: usize) -> bool {
        let document = self.snapshot.document(self.file);
        let before = offset.saturating_sub(1);
        offset > document.body_start()
            && !document.links.iter().any(|link| link.span.contains(before))
            && non_prose_spans(self.text, self.snapshot.site(self.file).dialect)
                .iter()
                .any(|span| span.contains(before))
    }

    /// From the start of `typed`, which ends at the cursor, over the characters after the cursor
    /// that belong to the same word.
    fn span(&self, typed: &str, belongs: impl Fn(char) -> bool) -> Span {
        let rest = self.after.split(|character| !belongs(character)).next().unwrap_or_default();
        Span::new(self.offset - typed.len(), self.offset + rest.len())
    }
}
