//! What the key of a section change means in a draft.

use indexmap::{IndexMap, IndexSet};
use wikic_compiler::edit::{Headings, Lookup, Place, SectionEdit, SectionNames};
use wikic_compiler::syntax::{Document, is_relationships};
use wikic_compiler::text::{Span, closest, excerpt};
use wikic_engine::refusal::{Code, Refusal};

use super::Draft;

/// To an append it names the end of the note, unless a heading is called so.
const END: &str = "end";

pub(super) enum Target<'c> {
    Section(usize),
    Content,
    /// Under a heading of another level, or a block.
    Place(Place),
    NewSection {
        heading: String,
        body: &'c str,
    },
    /// `text` has its heading, and goes at the end of `parent`.
    NewSubsection {
        parent: Place,
        text: String,
    },
    /// A section that the note lacks, and does not get without a text.
    Nothing,
    /// With the keys that may have been meant.
    Unknown(Vec<String>),
    Ambiguous(Vec<String>),
}

/// The names in one text. `sections` also learns of those that a batch adds.
pub(super) struct Names<'a> {
    pub(super) sections: SectionNames<'a>,
    headings: Headings<'a>,
}

impl Draft<'_> {
    pub(super) fn names<'d>(&'d self, document: &'d Document) -> Names<'d> {
        Names {
            sections: SectionNames::of(document, &self.text, self.entity_type),
            headings: Headings::of(document, &self.text, self.entity_type),
        }
    }

    pub(super) fn target_of<'c>(
        &self,
        names: &Names,
        key: &str,
        edit: SectionEdit<'c>,
    ) -> Target<'c> {
        let name = key.trim().strip_prefix("## ").unwrap_or(key);
        let declared = self
            .entity_type
            .and_then(|it| it.section(name))
            .filter(|it| it.heading == name || !name.contains('#'));
        let is_section = declared.is_some() || names.sections.keys().contains(key);
        if !is_section && key == "content" {
            return Target::Content;
        }
        match if is_section { Lookup::Missing } else { names.headings.find(key) } {
            // A new note may have a section that is called as it is.
            Lookup::Found(place) if place.level == 1 && self.is_being_created => {}
            Lookup::Found(place) => {
                return place.section.map_or(Target::Place(place), Target::Section);
            }
            Lookup::Ambiguous(keys) => return Target::Ambiguous(keys),
            Lookup::Missing
                if key == END
                    && !is_section
                    && !self.is_being_created
                    && matches!(edit, SectionEdit::Append(_)) =>
            {
                return names.headings.last_place().map_or(Target::Content, Target::Place);
            }
            Lookup::Missing => {}
        }
        if let Some(index) =
            names.sections.find(name).filter(|_| is_section || !name.starts_with('#'))
        {
            return Target::Section(index);
        }
        let body = edit.new_text();
        // A read shows a section of the type as empty when the file lacks it.
        let may_add = match edit {
            SectionEdit::Replace(_) => true,
            SectionEdit::Append(_) => self.is_being_created || declared.is_some(),
            SectionEdit::Patch { .. } => false,
        };
        let target = match declared {
            _ if !may_add => {
                Target::Unknown(names.headings.like(name, Span::new(0, self.text.len())))
            }
            Some(declared) => Target::NewSection { heading: declared.heading.to_string(), body },
            None => self.undeclared(&names.headings, name.trim(), body),
        };
        match target {
            Target::NewSection { .. } | Target::NewSubsection { .. } if body.trim().is_empty() => {
                Target::Nothing
            }
            target => target,
        }
    }

    fn undeclared<'c>(&self, headings: &Headings, key: &str, body: &'c str) -> Target<'c> {
        let is_word = |it: char| it.is_alphanumeric();
        let path = key
            .rsplit_once('#')
            .filter(|(path, last)| !path.ends_with(' ') && last.starts_with(is_word));
        let (parent, name) = match path.map(|(path, last)| (headings.find(path), last)) {
            None => (None, key),
            Some((Lookup::Found(parent), last)) if parent.level < 6 => (Some(parent), last),
            Some((Lookup::Ambiguous(keys), _)) => return Target::Ambiguous(keys),
            Some(_) => return Target::Unknown(Vec::new()),
        };
        let like = headings.like(name, parent.map_or(Span::new(0, self.text.len()), |it| it.body));
        let mut words = name.chars().map(|c| if c == '_' { ' ' } else { c });
        let heading =
            String::from_iter(words.next().into_iter().flat_map(char::to_uppercase).chain(words));
        let is_heading =
            !heading.is_empty() && !heading.starts_with(['#', '^']) && !is_relationships(&heading);
        // A type that lists its sections takes no others.
        let is_open = self.entity_type.is_none_or(|it| it.open_sections || it.sections.is_empty());
        match parent {
            _ if !is_heading || (!like.is_empty() && !self.is_being_created) => {
                Target::Unknown(like)
            }
            Some(parent) if parent.level > 1 || is_open => {
                let marks = "#".repeat(usize::from(parent.level) + 1);
                Target::NewSubsection { parent, text: format!("{marks} {heading}\n{body}") }
            }
            None if is_open => Target::NewSection { heading, body },
            _ => Target::Unknown(like),
        }
    }

    /// The headings of the entity that keys name without spelling them out.
    pub(crate) fn matched_headings<'k>(
        &self,
        keys: impl Iterator<Item = &'k String>,
    ) -> IndexMap<String, String> {
        let Some(headings) =
            self.own_headings().filter(|_| self.entity.is_some_and(|it| !it.has_foreign_text()))
        else {
            return IndexMap::new();
        };
        keys.filter_map(|key| Some((key.clone(), excerpt(headings.loosely_named(key)?).into())))
            .collect()
    }

    /// Those that the entity had before any change.
    fn own_headings(&self) -> Option<Headings<'_>> {
        self.entity.map(|it| Headings::of(it.document(), it.text(), self.entity_type))
    }

    pub(super) fn unknown_section(&self, names: &Names, key: &str, like: &[String]) -> Refusal {
        let declared =
            self.entity_type.iter().flat_map(|it| &it.sections).map(|it| it.key.as_str());
        let own = names.headings.names();
        let allowed = IndexSet::<&str>::from_iter(
            declared.chain(own.iter().map(String::as_str)).chain(["content"]),
        );
        let meant =
            like.first().map(String::as_str).or_else(|| closest(key, allowed.iter().copied()));
        let message = match self.own_headings().map(|it| it.find(key)) {
            Some(Lookup::Found(_)) => {
                format!(
                    "the section `{}` is gone after an earlier part of this call, which replaces the text around it",
                    excerpt(key)
                )
            }
            _ => format!("there is no section `{}`", excerpt(key)),
        };
        Refusal::new(Code::UnknownSection, message)
            .with_detail("suggestion", meant)
            .with_detail("key", excerpt(key))
            .with_detail("allowed", allowed)
            .with_remedy("Pick a key from `details.allowed`. `sections` adds a heading that is like no other, and `edits` adds any.")
    }
}
