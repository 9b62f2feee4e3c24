//! Parts of a note in the form of a short note, so that the same code reads them and a whole one.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Document, Frontmatter, Link, Mark, MarkKind};
use crate::cache::{Bytes, encode};
use crate::text::Span;

/// What a reader needs of a note. The text and the document that it is given may have more.
#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    /// The frontmatter, with its links, and the tags.
    Head,
    /// The same, with only one key, in any letter case.
    Key(&'a str),
    /// Every link, without its place.
    Links,
}

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    text: &'a str,
    /// Without its entries.
    frontmatter: Option<Frontmatter>,
    /// Each key and its encoded `Entry` after the other, so that a query decodes only those it reads.
    #[serde(borrow)]
    entries: Bytes<'a>,
    links: Cow<'a, [Link]>,
    tags: Vec<Span>,
}

/// Its text is the frontmatter as it stands, followed by the body's tags.
pub(crate) fn encode_head(text: &str, document: &Document, out: &mut Vec<u8>) {
    let end = document.body_start();
    let mut head = text[..end].to_owned();
    let tags = document.marks_of(MarkKind::Tag).map(|tag| append(&mut head, &text[tag])).collect();
    let links = &document.links[..document.links.partition_point(|it| it.span.start() < end)];
    let frontmatter =
        document.frontmatter.as_ref().map(|it| Frontmatter { entries: [].into(), ..*it });
    let (mut entries, mut encoded) = (Vec::with_capacity(2 * end), Vec::new());
    for entry in document.entries() {
        encoded.clear();
        encode(entry, &mut encoded);
        encode(&(Bytes(entry.key.as_bytes()), Bytes(&encoded)), &mut entries);
    }
    encode(
        &Stored { text: &head, frontmatter, entries: Bytes(&entries), links: links.into(), tags },
        out,
    );
}

/// Its text has only the labels.
pub(crate) fn encode_links(text: &str, document: &Document, out: &mut Vec<u8>) {
    let mut labels = String::new();
    let links = document.links.iter().map(|link| Link {
        span: Span::default(),
        target_span: Span::default(),
        label_span: append(&mut labels, &text[link.label_span]),
        ..link.clone()
    });
    let (links, entries) = (links.collect(), Bytes(&[]));
    encode(&Stored { text: &labels, frontmatter: None, entries, links, tags: Vec::new() }, out);
}

pub(crate) fn decode<'a>(bytes: &'a [u8], part: Part) -> Option<(&'a str, Document)> {
    let Stored { text, frontmatter, entries, links, tags } = postcard::from_bytes(bytes).ok()?;
    let (mut rest, mut entries) = (entries.0, Vec::new());
    while !rest.is_empty() {
        let (key, entry);
        ((Bytes(key), Bytes(entry)), rest) = postcard::take_from_bytes(rest).ok()?;
        if !matches!(part, Part::Key(wanted) if !key.eq_ignore_ascii_case(wanted.as_bytes())) {
            entries.push(postcard::from_bytes(entry).ok()?);
        }
    }
    let document = Document {
        frontmatter: frontmatter.map(|it| Frontmatter { entries: entries.into(), ..it }),
        links: links.into_owned().into(),
        marks: tags.into_iter().map(|span| Mark { kind: MarkKind::Tag, span }).collect(),
        ..Document::default()
    };
    Some((text, document))
}

fn append(text: &mut String, piece: &str) -> Span {
    text.push_str(piece);
    Span::new(text.len() - piece.len(), text.len())
}
