//! The sections that a caller changes and adds.

use wikic_compiler::edit::{
    self, EditError, Edited, EditedTogether, Place, SectionBatch, SectionEdit, SectionNames,
};
use wikic_compiler::syntax::{self, Document};
use wikic_compiler::text::snake_case;
use wikic_engine::naming;
use wikic_engine::refusal::Refusal;

use super::targets::{Names, Target};
use super::{Draft, keeping_reserved};
use crate::headings::ambiguous_section;

const RELATIONSHIPS_KEY: &str = "relationships";

pub(crate) struct SectionChange<'c> {
    pub(crate) argument: String,
    pub(crate) key: &'c str,
    pub(crate) edit: SectionEdit<'c>,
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
        let (is_added, edited) = match self.edited_alone(change) {
            Ok(outcome) => outcome,
            Err(refusal) => {
                self.failed_parts += 1;
                self.faults.push(refusal);
                return false;
            }
        };
        let has_changed = self.apply_to_body(&change.argument, edited);
        if is_added && has_changed {
            self.added_sections.push(change.key.into());
        }
        has_changed
    }

    /// Also gives whether the change adds a section.
    fn edited_alone(&self, change: &SectionChange) -> Result<(bool, Edited), Refusal> {
        let (text, document) = (&self.text, syntax::parse(&self.text));
        let names = self.names(&document);
        let target = self.target_of(&names, change.key, change.edit);
        let before = self.place_for(&names.sections, self.rank_of_name(change.key));
        let at = |place, edit| self.edited_places(&document, &[(place, edit)]).map(|it| it.0);
        match &target {
            Target::Place(place) => return Ok((false, at(*place, change.edit))),
            Target::NewSubsection { parent, text } => {
                return Ok((true, at(*parent, SectionEdit::Append(text))));
            }
            Target::Unknown(like) => return Err(self.unknown_section(&names, change.key, like)),
            Target::Ambiguous(keys) => return Err(ambiguous_section(change.key, keys)),
            _ => {}
        }
        // A large note is not held parsed twice.
        drop(names);
        drop(document);
        Ok(match (target, before) {
            (Target::Section(index), _) => (false, self.edited_section(text, index, change.edit)),
            (Target::Content, _) => (false, self.edited_content(change.edit)),
            (Target::NewSection { heading, body }, None) => {
                (true, edit::add_last_section(text, &heading, &self.linked(body)))
            }
            (Target::NewSection { heading, body }, _) => {
                (true, edit::add_section(text, &heading, &self.linked(body), before))
            }
            _ => (false, Ok(text.clone())),
        })
    }

    fn edit_together(&mut self, changes: &[SectionChange]) -> Option<Vec<bool>> {
        let document = syntax::parse(&self.text);
        let names = self.names(&document);
        let places = changes.iter().map(|it| match self.target_of(&names, it.key, it.edit) {
            Target::Place(place) => Some((place, it.edit)),
            _ => None,
        });
        let mut added = Vec::new();
        let (edited, has_changed) = match places.collect::<Option<Vec<_>>>() {
            Some(places) => self.edited_places(&document, &places).ok()?,
            None => self.edited_sections(&document, names, changes, &mut added)?,
        };
        let edited = keeping_reserved(&self.text, edited).ok()?;
        self.added_sections.extend(added);
        self.accept(Some((edited, has_changed)))
    }

    fn edited_places(
        &self,
        document: &Document,
        edits: &[(Place, SectionEdit)],
    ) -> Result<(String, Vec<bool>), EditError> {
        let texts = Vec::from_iter(edits.iter().map(|it| self.linked(it.1.new_text())));
        let edits =
            edits.iter().zip(&texts).map(|((place, edit), new)| (*place, edit.with_new_text(new)));
        edit::edit_places(&self.text, document, &Vec::from_iter(edits))
    }

    /// Takes the new sections that go one after the other, before the relationships or at the end.
    fn edited_sections(
        &self,
        document: &Document,
        mut names: Names,
        changes: &[SectionChange],
        added: &mut Vec<String>,
    ) -> EditedTogether {
        let text = &self.text;
        let has_trailer = edit::end_before_trailer(text, document.body_start()).is_some();
        let before = self.place_for(&names.sections, None);
        let has_later_sections =
            before.is_some_and(|index| index + 1 < names.sections.keys().len());
        let mut batch = SectionBatch::new(text, document, before);
        let mut last_rank = names.sections.keys().iter().filter_map(|key| self.rank(key)).max();
        let mut has_changed = Vec::new();
        for change in changes {
            has_changed.push(match self.target_of(&names, change.key, change.edit) {
                Target::Section(index) => batch.edit(index, |note| {
                    keeping_reserved(note, self.edited_section(note, 0, change.edit).ok()?).ok()
                })?,
                Target::NewSection { heading, body } if before.is_some() || !has_trailer => {
                    let shown = batch.add(|note| {
                        let edited = edit::add_section(note, &heading, &self.linked(body), None);
                        keeping_reserved(note, edited.ok()?).ok()
                    })?;
                    let key = snake_case(shown);
                    // It would take the key of a later section, or be where the next ones go.
                    let shifts_others = key == RELATIONSHIPS_KEY
                        || (has_later_sections && names.sections.keys().contains(key.as_str()));
                    let rank = self.rank_of_name(change.key);
                    if shifts_others || (rank.is_some() && rank < last_rank) {
                        return None;
                    }
                    names.sections.push(shown);
                    added.push(change.key.into());
                    last_rank = last_rank.max(self.rank(names.sections.keys().last()?));
                    true
                }
                Target::Nothing => false,
                _ => return None,
            });
        }
        Some((batch.finish()?, has_changed))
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
}
