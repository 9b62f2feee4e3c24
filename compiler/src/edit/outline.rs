//! The parts of a body as tools name them: sections by key, and the content outside them.

use indexmap::IndexMap;

use super::without_blank_lines;
use crate::schema::EntityType;
use crate::syntax::{Document, Section};
use crate::text::{Span, fold, snake_case};

/// The sections in the order of the file. A repeated key gets `_2`, `_3` and so on.
pub fn keyed_sections<'a>(
    document: &'a Document,
    text: &str,
    entity_type: Option<&EntityType>,
) -> IndexMap<String, Section<'a>> {
    let mut sections = IndexMap::new();
    let mut repeats: IndexMap<String, usize> = IndexMap::new();
    for section in document.sections(text) {
        let heading = &section.heading.text;
        let name = entity_type.map_or_else(|| snake_case(heading), |it| it.section_key(heading));
        let name = if name.is_empty() { "section" } else { &name };
        let mut key = name.to_owned();
        while sections.contains_key(&key) {
            let count = repeats.entry(name.into()).and_modify(|count| *count += 1).or_insert(2);
            key = format!("{name}_{count}");
        }
        sections.insert(key, section);
    }
    sections
}

/// The index of the section that a caller means by a key or a heading. Punctuation is never
/// ignored unless the type declares the section, so `C++` does not mean `C`.
pub fn find_section(
    sections: &IndexMap<String, Section>,
    name: &str,
    entity_type: Option<&EntityType>,
) -> Option<usize> {
    let with_heading =
        |is_same: &dyn Fn(&str) -> bool| sections.values().position(|it| is_same(&it.heading.text));
    let is_words = name.chars().all(|c| c.is_alphanumeric() || " _-".contains(c));
    let (folded, key) = (fold(name.trim()), snake_case(name));
    (sections.get_index_of(name))
        .or_else(|| with_heading(&|heading| heading == name))
        .or_else(|| with_heading(&|heading| fold(heading) == folded))
        .or_else(|| sections.get_index_of(entity_type?.section(name)?.key.as_str()))
        .or_else(|| {
            with_heading(&|heading| is_words && fold(heading).replace([' ', '-'], "_") == key)
        })
}

/// The stretches of the body that are neither the title nor in a section, without blank lines
/// around them. Empty ones are left out.
pub fn content_pieces(document: &Document, text: &str) -> Vec<Span> {
    let sections =
        document.sections(text).map(|it| Span::new(it.heading.span.start(), it.body.end()));
    let mut taken = Vec::from_iter(sections.chain(title_span(document)));
    taken.sort_unstable();
    let mut start = document.body_start();
    let mut pieces = Vec::new();
    for hole in taken.into_iter().chain([Span::empty(text.len())]) {
        pieces.push(Span::of(
            without_blank_lines(&text[start.min(hole.start())..hole.start()]),
            text,
        ));
        start = start.max(hole.end());
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// The H1, if it is the title.
pub(super) fn title_span(document: &Document) -> Option<Span> {
    document.h1().filter(|h1| document.title() == Some(&h1.text)).map(|h1| h1.span)
}

/// All that an edit of one part must leave alone.
#[derive(PartialEq)]
pub(super) struct Outline {
    pub frontmatter: String,
    pub title: Option<String>,
    pub content: Vec<String>,
    /// Each heading with its body.
    pub sections: Vec<(String, String)>,
    /// Whether a section added at the end would be one, and not part of a fence or comment.
    pub is_closed: bool,
}

impl Outline {
    pub fn of(text: &str) -> Outline {
        let document = crate::syntax::parse(text);
        let section = |it: Section| {
            (it.heading.text.to_string(), without_blank_lines(&text[it.body]).to_owned())
        };
        Outline {
            frontmatter: text[..document.body_start()].trim_end().to_owned(),
            title: document.title().map(Into::into),
            content: content_pieces(&document, text)
                .into_iter()
                .map(|it| text[it].to_owned())
                .collect(),
            sections: document.sections(text).map(section).collect(),
            is_closed: is_closed(text),
        }
    }
}

pub(super) fn is_closed(text: &str) -> bool {
    let probe = format!("{text}\n\n## End\n\n%% %%\n");
    let document = crate::syntax::parse(&probe);
    document.sections(&probe).last().is_some_and(|last| last.heading.span.start() > text.len())
}
