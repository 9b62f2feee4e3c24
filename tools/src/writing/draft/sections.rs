//! The sections that a caller changes and adds.

use indexmap::IndexSet;
use wikic_compiler::edit::{self, Edited, SectionBatch, SectionNames};
use wikic_compiler::syntax::{self, is_relationships};
use wikic_compiler::text::{closest, excerpt, snake_case};
use wikic_engine::naming;
use wikic_engine::refusal::{Code, Refusal};

use super::{Draft, keeping_reserved};

const RELATIONSHIPS_KEY: &str = "relationships";

pub(crate) struct SectionChange<'c> {
    pub(crate) argument: String,
    pub(crate) key: &'c str,
    pub(crate) edit: SectionEdit<'c>,
}

#[derive(Clone, Copy)]
pub(crate) enum SectionEdit<'c> {
    Replace(&'c str),
    Append(&'c str),
    Patch { old: &'c str, new: &'c str },
}

/// What a change's key means in a note.
enum Target<'c> {
    Section(usize),
    Content,
    NewSection {
        heading: String,
        body: &'c str,
    },
    /// A section that the note lacks, and does not get without a text.
    Nothing,
    Unknown,
}

impl Draft<'_> {
    /// A section that the note lacks is added, in the order of its type. Gives the keys whose text
    /// changed.
    pub(crate) fn edit_sections<'c>(
        &mut self,
        changes: impl IntoIterator<Item = SectionChange<'c>>,
    ) -> Vec<String> {
        let changes = Vec::from_iter(changes);
        let has_changed = self.apply_all(&changes, Self::edit_together, Self::edit_section);
        let changed = changes.iter().zip(has_changed).filter(|(_, has_changed)| *has_changed);
        changed.map(|(change, _)| change.key.into()).collect()
    }

    pub(crate) fn edit_section(&mut self, change: &SectionChange) -> bool {
        let names = SectionNames::of(&syntax::parse(&self.text), &self.text, self.entity_type);
        let edited = match self.target_of(&names, change) {
            Target::Section(index) => self.edited_section(&self.text, index, change.edit),
            Target::Content => self.edited_content(change.edit),
            Target::NewSection { heading, body } => {
                let before = self.place_for(&names, self.rank_of_name(change.key));
                edit::add_section(&self.text, &heading, &self.linked(body), before)
            }
            Target::Nothing => return false,
            Target::Unknown => {
                self.failed_parts += 1;
                self.faults.push(self.unknown_section(&names, change.key));
                return false;
            }
        };
        self.apply_to_body(&change.argument, edited)
    }

    /// Takes the new sections that go one after the other, before the relationships or at the end.
    fn edit_together(&mut self, changes: &[SectionChange]) -> Option<Vec<bool>> {
        let (text, document) = (&self.text, syntax::parse(&self.text));
        let mut names = SectionNames::of(&document, text, self.entity_type);
        let before = self.place_for(&names, None);
        let has_later_sections = before.is_some_and(|index| index + 1 < names.keys().len());
        let mut batch = SectionBatch::new(text, &document, before);
        let mut last_rank = names.keys().iter().filter_map(|key| self.rank(key)).max();
        let mut has_changed = Vec::new();
        for change in changes {
            has_changed.push(match self.target_of(&names, change) {
                Target::Section(index) => batch.edit(index, |note| {
                    keeping_reserved(note, self.edited_section(note, 0, change.edit).ok()?).ok()
                })?,
                Target::NewSection { heading, body } => {
                    let shown = batch.add(|note| {
                        let edited = edit::add_section(note, &heading, &self.linked(body), None);
                        keeping_reserved(note, edited.ok()?).ok()
                    })?;
                    let key = snake_case(shown);
                    // It would take the key of a later section, or be where the next ones go.
                    let shifts_others = key == RELATIONSHIPS_KEY
                        || (has_later_sections && names.keys().contains(key.as_str()));
                    let rank = self.rank_of_name(change.key);
                    if shifts_others || (rank.is_some() && rank < last_rank) {
                        return None;
                    }
                    names.push(shown);
                    last_rank = last_rank.max(self.rank(names.keys().last()?));
                    true
                }
                Target::Nothing => false,
                Target::Content | Target::Unknown => return None,
            });
        }
        let edited = keeping_reserved(text, batch.finish()?).ok()?;
        self.accept(Some((edited, has_changed)))
    }

    fn target_of<'c>(&self, names: &SectionNames, change: &SectionChange<'c>) -> Target<'c> {
        let SectionChange { key, edit, .. } = *change;
        if let Some(index) = names.find(key) {
            return Target::Section(index);
        }
        if key == "content" && self.entity_type.is_none_or(|it| it.section(key).is_none()) {
            return Target::Content;
        }
        match (edit, self.heading_for(key)) {
            (SectionEdit::Patch { .. }, _) | (_, None) => Target::Unknown,
            (SectionEdit::Replace(body) | SectionEdit::Append(body), Some(heading)) => {
                if body.trim().is_empty() {
                    Target::Nothing
                } else {
                    Target::NewSection { heading, body }
                }
            }
        }
    }

    fn edited_section(&self, text: &str, index: usize, edit: SectionEdit) -> Edited {
        match edit {
            SectionEdit::Replace(new) => edit::set_section(text, index, &self.linked(new)),
            SectionEdit::Append(new) => edit::append_to_section(text, index, &self.linked(new)),
            SectionEdit::Patch { old, new } => {
                edit::patch_section(text, index, old, &self.linked(new))
            }
        }
    }

    fn edited_content(&self, edit: SectionEdit) -> Edited {
        match edit {
            SectionEdit::Replace(new) => edit::set_content(&self.text, &self.linked(new)),
            SectionEdit::Append(new) => edit::append_to_content(&self.text, &self.linked(new)),
            SectionEdit::Patch { old, new } => {
                edit::patch_content(&self.text, old, &self.linked(new))
            }
        }
    }

    fn linked(&self, text: &str) -> String {
        naming::with_ordinary_links(self.view, &self.path, text)
    }

    /// A type that lists its sections takes no others.
    fn heading_for(&self, key: &str) -> Option<String> {
        if let Some(declared) = self.entity_type.and_then(|it| it.section(key)) {
            return Some(declared.heading.to_string());
        }
        let is_open = self.entity_type.is_none_or(|it| it.open_sections || it.sections.is_empty());
        let mut words = key.trim().chars().map(|c| if c == '_' { ' ' } else { c });
        let heading: String = words.next()?.to_uppercase().chain(words).collect();
        (is_open && !is_relationships(&heading)).then_some(heading)
    }

    /// The index of the section before which a new one of this rank goes.
    fn place_for(&self, names: &SectionNames, rank: Option<usize>) -> Option<usize> {
        let comes_later =
            |key: &String| key == RELATIONSHIPS_KEY || (rank.is_some() && self.rank(key) > rank);
        names.keys().iter().position(comes_later)
    }

    /// A key's place among the sections that the type declares.
    fn rank(&self, key: &str) -> Option<usize> {
        self.entity_type?.sections.iter().position(|it| it.key == key)
    }

    fn rank_of_name(&self, name: &str) -> Option<usize> {
        self.rank(&self.entity_type?.section_key(name))
    }

    fn unknown_section(&self, names: &SectionNames, key: &str) -> Refusal {
        let declared =
            self.entity_type.iter().flat_map(|it| &it.sections).map(|it| it.key.as_str());
        let allowed =
            IndexSet::<&str>::from_iter(declared.chain(names.keys().iter().map(String::as_str)));
        Refusal::new(Code::UnknownSection, format!("there is no section `{}`", excerpt(key)))
            .with_detail("suggestion", closest(key, allowed.iter().copied()))
            .with_detail("key", excerpt(key))
            .with_detail("allowed", allowed)
    }
}
