//! The one short snippet of a hit, and the passage that it is cut from.

use crate::record::{Place, PlaceKind};
use crate::snippet::{Mark, short_snippet};

/// With the rest of a hit, this keeps ten hits under 1,000 tokens.
const ROOM_BYTES: usize = 110;

#[derive(Debug)]
pub struct Excerpt<'a> {
    /// On one line, with the matches in `**`.
    pub snippet: String,
    pub part: Part,
    pub passage: &'a str,
    /// Of the match, in `passage`.
    pub offset: usize,
}

/// A part of an entity that is searched.
#[derive(Debug, PartialEq)]
pub enum Part {
    /// By its key.
    Section(String),
    /// A frontmatter value or an alias, by its dotted name.
    Field(String),
    Tag,
    /// The title or the folder.
    Name,
}

impl<'a> Excerpt<'a> {
    /// The start of a section, for a hit with no match to show.
    pub fn opening(key: &str, text: &'a str) -> Excerpt<'a> {
        let (snippet, offset) = short_snippet(text, &[], ROOM_BYTES);
        Excerpt { snippet, part: Part::Section(key.into()), passage: text, offset }
    }

    pub(crate) fn new(place: &Place, passage: &'a str, marks: &[Mark]) -> Excerpt<'a> {
        let part = match (place.kind, place.name.as_str()) {
            (PlaceKind::Section, key) => Part::Section(key.into()),
            (PlaceKind::Field, name) | (PlaceKind::Name, name @ "aliases") => {
                Part::Field(name.into())
            }
            (PlaceKind::Label, "tags") => Part::Tag,
            (PlaceKind::Name | PlaceKind::Label, _) => Part::Name,
        };
        let (snippet, offset) = short_snippet(passage, marks, ROOM_BYTES);
        Excerpt { snippet, part, passage, offset }
    }
}
