//! The names by which tools know the sections of a note.

use compact_str::CompactString;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::headings::signs;
use crate::schema::EntityType;
use crate::syntax::{Document, Section};
use crate::text::{fold, snake_case};

/// The sections in the order of the file, by key.
pub fn keyed_sections<'a>(
    document: &'a Document,
    text: &str,
    entity_type: Option<&EntityType>,
) -> IndexMap<String, Section<'a>> {
    let mut keys = Keys { entity_type, ..Keys::default() };
    document.sections(text).for_each(|section| keys.push(&section.heading.text));
    keys.taken.into_iter().zip(document.sections(text)).collect()
}

/// Finds a section's index by its key or heading.
#[derive(Default)]
pub struct SectionNames<'a> {
    keys: Keys<'a>,
    by_heading: FxHashMap<CompactString, usize>,
    by_folded_heading: FxHashMap<CompactString, usize>,
    by_words: FxHashMap<String, usize>,
}

#[derive(Default)]
struct Keys<'a> {
    entity_type: Option<&'a EntityType>,
    taken: IndexSet<String>,
    repeats: FxHashMap<CompactString, usize>,
}

impl<'a> SectionNames<'a> {
    pub fn of(document: &Document, text: &str, entity_type: Option<&'a EntityType>) -> Self {
        let keys = Keys { entity_type, ..Keys::default() };
        let mut names = SectionNames { keys, ..SectionNames::default() };
        document.sections(text).for_each(|section| names.push(&section.heading.text));
        names
    }

    /// Names one more section, which gets the next index.
    pub fn push(&mut self, heading: &str) {
        let (index, folded) = (self.keys.taken.len(), fold(heading));
        self.keys.push(heading);
        self.by_heading.entry(heading.into()).or_insert(index);
        self.by_words.entry(folded.replace([' ', '-'], "_")).or_insert(index);
        self.by_folded_heading.entry(folded).or_insert(index);
    }

    /// In the order of the indexes.
    pub fn keys(&self) -> &IndexSet<String> {
        &self.keys.taken
    }

    /// Punctuation is never ignored unless the type declares the section, so `C++` does not mean `C`.
    pub fn find(&self, name: &str) -> Option<usize> {
        let by_words = || {
            let is_plain = name.chars().all(|c| c.is_alphanumeric() || " _-".contains(c));
            if !is_plain || !signs(name).is_empty() {
                return None;
            }
            self.by_words.get(snake_case(name).as_str()).copied()
        };
        (self.keys().get_index_of(name))
            .or_else(|| self.by_heading.get(name).copied())
            .or_else(|| self.by_folded_heading.get(&fold(name.trim())).copied())
            .or_else(|| {
                self.keys().get_index_of(self.keys.entity_type?.section(name)?.key.as_str())
            })
            .or_else(by_words)
    }
}

impl Keys<'_> {
    /// A repeated key gets `_2`, `_3` and so on.
    fn push(&mut self, heading: &str) {
        let name =
            self.entity_type.map_or_else(|| snake_case(heading), |it| it.section_key(heading));
        let name = if name.is_empty() { "section" } else { &name };
        let mut key = name.to_owned();
        while !self.taken.insert(key) {
            let count =
                self.repeats.entry(name.into()).and_modify(|count| *count += 1).or_insert(2);
            key = format!("{name}_{count}");
        }
    }
}
