//! One note's text while a tool applies a caller's arguments to it.
//!
//! A part that cannot be applied becomes a fault and is skipped, so that one refusal names them all.

mod filing;
mod rows;
mod structure;

use serde_json::Value;
use wikic_compiler::edit::{self, EditError, Edited};
use wikic_compiler::schema::{EntityType, ReviewMode, Traits};
use wikic_compiler::syntax::{self, MarkKind, is_relationships};
use wikic_compiler::text::{
    ColumnUnit, Encoding, LineIndex, closest, excerpt, fold, single_spaced, snake_case,
};

use super::Subject;
use crate::hash::file_hash;
use crate::refusal::{Code, Refusal};
use crate::tools::{Fault, invalid_arguments};
use crate::view::{Entity, Mem, View};
use crate::write::Plan;

pub(crate) use rows::RowExtras;

/// Keys that say who wrote an entity and who vouches for it, and so are not a caller's to set.
const PROTECTED_KEYS: [&str; 4] = ["type", "generated", "verified", "wikic"];
const DEEPEST_VALUE: usize = 32;

pub(crate) struct Draft<'a> {
    view: &'a View<'a>,
    /// `None` for a new entity.
    entity: Option<Entity<'a>>,
    mem: Mem<'a>,
    entity_type: Option<&'a EntityType>,
    path: String,
    text: String,
    /// Whether it has gained a row that a person has to confirm.
    proposes: bool,
    /// Whether it has gained a name, which a person has to confirm too.
    teaches_alias: bool,
    argument_faults: Vec<Fault>,
    faults: Vec<Refusal>,
}

pub(crate) enum SectionEdit<'e> {
    Replace(&'e str),
    Append(&'e str),
    Patch { old: &'e str, new: &'e str },
}

impl<'a> Draft<'a> {
    pub(crate) fn new(
        view: &'a View<'a>,
        mem: Mem<'a>,
        entity_type: Option<&'a EntityType>,
        path: String,
        text: String,
    ) -> Draft<'a> {
        Draft {
            view,
            entity: None,
            mem,
            entity_type,
            path,
            text,
            proposes: false,
            teaches_alias: false,
            argument_faults: Vec::new(),
            faults: Vec::new(),
        }
    }

    /// Goes on from what the plan has already made of the entity.
    pub(crate) fn of(
        view: &'a View<'a>,
        plan: &Plan,
        entity: Entity<'a>,
    ) -> Result<Draft<'a>, Refusal> {
        entity.readable_text()?;
        let text = plan.text_of(&entity).to_owned();
        Ok(Draft {
            entity: Some(entity),
            ..Draft::new(view, entity.mem(), entity.entity_type(), entity.path().into(), text)
        })
    }

    /// Hands the text and the faults over to the plan.
    pub(crate) fn finish(mut self, plan: &mut Plan) -> Subject {
        let bearings = self.settle();
        if self.proposes {
            plan.review.require(ReviewMode::Notify, "proposed-link");
        }
        if self.teaches_alias && !self.view.caller().is_person() {
            plan.review.require(ReviewMode::Notify, "alias");
        }
        if !self.argument_faults.is_empty() {
            plan.faults.push(invalid_arguments(self.argument_faults));
        }
        plan.faults.append(&mut self.faults);
        let (id, mem_schema) = (self.mem.entity_id(&self.path), self.mem.schema_reference());
        let hash = match self.entity {
            Some(entity) => {
                plan.edit(&entity, self.text);
                plan.hash_of(&entity)
            }
            None => {
                let hash = file_hash(&Encoding::Utf8.encode(&self.text));
                plan.create(&self.path, self.text);
                Some(hash)
            }
        };
        Subject { id, hash, mem_schema, bearings }
    }

    pub(crate) fn mem(&self) -> Mem<'a> {
        self.mem
    }

    pub(crate) fn path(&self) -> &str {
        &self.path
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn type_name(&self) -> Option<&'a str> {
        self.entity_type.map(|it| it.name.as_str())
    }

    pub(crate) fn traits(&self) -> &'a Traits {
        self.entity_type.map_or(&Traits::NONE, |it| &it.traits)
    }

    pub(crate) fn fault(&mut self, argument: &str, problem: impl Into<String>) {
        self.argument_faults.push(Fault::new(argument, problem));
    }

    /// A caller's key. `None` unsets it. Each of these functions gives whether the text changed.
    pub(crate) fn set_metadata(
        &mut self,
        argument: &str,
        key: &str,
        value: Option<&Value>,
    ) -> bool {
        let problem = match value {
            _ if PROTECTED_KEYS.iter().any(|it| it.eq_ignore_ascii_case(key.trim())) => {
                "is set by wikic or by people, never through `metadata`"
            }
            _ if key.trim().is_empty() || key == "<<" => "needs a key",
            Some(value) if is_deeper_than(value, DEEPEST_VALUE) => "is nested too deeply",
            Some(value) => {
                let value = self.with_ordinary_links(value);
                return self.apply(argument, edit::set_field(&self.text, key, &value));
            }
            None => return self.apply(argument, edit::unset_field(&self.text, key)),
        };
        self.fault(argument, problem);
        false
    }

    /// One of our own keys.
    pub(crate) fn stamp(&mut self, key: &str, value: &Value) -> bool {
        self.apply(key, edit::set_field(&self.text, key, value))
    }

    pub(crate) fn set_content(&mut self, content: &str) -> bool {
        let content = self.view.with_ordinary_links(&self.path, content);
        self.apply_to_body("content", edit::set_content(&self.text, &content))
    }

    /// The text of a new note. Where its type prescribes no sections, its headings are its own.
    pub(crate) fn begin_with(&mut self, argument: &str, title: &str, content: &str) {
        if !syntax::parse(content).entries().is_empty() {
            return self.fault(argument, "starts with frontmatter: pass fields in `metadata`");
        }
        let (first, rest) =
            content.trim_start().split_once('\n').unwrap_or((content.trim_start(), ""));
        let repeats_title =
            first.strip_prefix("# ").is_some_and(|it| fold(it.trim()) == fold(title));
        let content =
            self.view.with_ordinary_links(&self.path, if repeats_title { rest } else { content });
        let edited = match self.entity_type.is_none_or(|it| it.sections.is_empty()) {
            true => edit::add_text(&self.text, &content),
            false => edit::set_content(&self.text, &content),
        };
        self.apply_to_body(argument, edited);
    }

    /// A section that the note lacks is added, in the order of its type.
    pub(crate) fn edit_section(&mut self, argument: &str, key: &str, change: SectionEdit) -> bool {
        let document = syntax::parse(&self.text);
        let sections = edit::keyed_sections(&document, &self.text, self.entity_type);
        let folded = self.entity_type.map_or_else(|| snake_case(key), |it| it.section_key(key));
        let index = edit::find_section(&sections, key, self.entity_type);
        let is_content =
            key == "content" && self.entity_type.is_none_or(|it| it.section(key).is_none());
        let linked = |text: &str| self.view.with_ordinary_links(&self.path, text);
        let edited = match (index, change) {
            (Some(index), SectionEdit::Replace(new)) => {
                edit::set_section(&self.text, index, &linked(new))
            }
            (Some(index), SectionEdit::Append(new)) => {
                edit::append_to_section(&self.text, index, &linked(new))
            }
            (Some(index), SectionEdit::Patch { old, new }) => {
                edit::patch_section(&self.text, index, old, &linked(new))
            }
            (None, SectionEdit::Replace(new)) if is_content => {
                edit::set_content(&self.text, &linked(new))
            }
            (None, SectionEdit::Append(new)) if is_content => {
                edit::append_to_content(&self.text, &linked(new))
            }
            (None, SectionEdit::Patch { old, new }) if is_content => {
                edit::patch_content(&self.text, old, &linked(new))
            }
            (None, SectionEdit::Replace(new) | SectionEdit::Append(new))
                if let Some(heading) = self.heading_for(key) =>
            {
                if new.trim().is_empty() {
                    return false;
                }
                let rank =
                    |key: &str| self.entity_type?.sections.iter().position(|it| it.key == key);
                let comes_later = |other: &String| {
                    other == "relationships"
                        || rank(&folded).is_some_and(|own| rank(other) > Some(own))
                };
                edit::add_section(
                    &self.text,
                    &heading,
                    &linked(new),
                    sections.keys().position(comes_later),
                )
            }
            (None, _) => {
                let declared =
                    self.entity_type.iter().flat_map(|it| &it.sections).map(|it| it.key.as_str());
                let allowed = indexmap::IndexSet::<&str>::from_iter(
                    declared.chain(sections.keys().map(String::as_str)),
                );
                let refusal = Refusal::new(
                    Code::UnknownSection,
                    format!("there is no section `{}`", excerpt(key)),
                );
                let refusal =
                    refusal.with_detail("suggestion", closest(key, allowed.iter().copied()));
                self.faults
                    .push(refusal.with_detail("key", excerpt(key)).with_detail("allowed", allowed));
                return false;
            }
        };
        self.apply_to_body(argument, edited)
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

    fn with_ordinary_links(&self, value: &Value) -> Value {
        match value {
            Value::String(text) if text.contains("[[") => {
                self.view.with_ordinary_links(&self.path, text).into()
            }
            Value::Array(items) => items.iter().map(|it| self.with_ordinary_links(it)).collect(),
            Value::Object(entries) => entries
                .iter()
                .map(|(key, it)| (key.clone(), self.with_ordinary_links(it)))
                .collect(),
            other => other.clone(),
        }
    }

    /// Prose cannot add or change rows, which have their own checks, nor bring in our comments.
    fn apply_to_body(&mut self, argument: &str, edited: Edited) -> bool {
        let reserved = |text: &str| {
            let document = syntax::parse(text);
            let rows = Vec::from_iter(document.rows.iter().map(|row| text[row.span].to_owned()));
            (
                rows,
                Vec::from_iter(
                    document.marks_of(MarkKind::Directive).map(|it| text[it].to_owned()),
                ),
            )
        };
        let edited = edited.and_then(|edited| {
            let ((rows, comments), (new_rows, new_comments)) =
                (reserved(&self.text), reserved(&edited));
            let mut known = comments.iter();
            match new_comments.iter().all(|comment| known.any(|it| it == comment)) {
                _ if rows != new_rows => Err(EditError::Escapes(
                    "would change the relationships, which only `relate` does",
                )),
                false => Err(EditError::Escapes(
                    "holds a `wikic` comment, which only wikic and people write",
                )),
                true => Ok(edited),
            }
        });
        self.apply(argument, edited)
    }

    fn apply(&mut self, argument: &str, edited: Edited) -> bool {
        match edited {
            Ok(text) => return std::mem::replace(&mut self.text, text) != self.text,
            Err(EditError::BrokenFrontmatter { .. })
                if self.faults.iter().any(|it| it.code == Code::InvalidFrontmatter) => {}
            Err(EditError::BrokenFrontmatter { span, message }) => {
                let at = LineIndex::new(&self.text).position(span.start(), ColumnUnit::Scalar);
                let (line, column) = (at.line + 1, at.column + 1);
                let refusal = Refusal::new(
                    Code::InvalidFrontmatter,
                    format!("{}:{line}:{column}: {message}", self.path),
                );
                self.faults.push(
                    refusal
                        .with_detail("path", &self.path)
                        .with_detail("line", line)
                        .with_detail("column", column),
                );
            }
            Err(error @ EditError::Occurrences(count)) => {
                let refusal = Refusal::new(
                    Code::PatchMismatch,
                    format!("`{}.old` {error}", excerpt(argument)),
                );
                self.faults.push(
                    refusal
                        .with_detail("argument", excerpt(argument))
                        .with_detail("occurrences", count),
                );
            }
            Err(error) => self.fault(argument, error.to_string()),
        }
        false
    }
}

/// A title as it will be written, or what is wrong with it.
pub(crate) fn checked_title(argument: &str, title: &str, traits: &Traits) -> Result<String, Fault> {
    let title = title.trim();
    let problem = match title.chars().count() {
        0 => "is empty".into(),
        _ if title.contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')) => {
            "has to be one line".into()
        }
        length if length > traits.max_title => {
            format!("has {length} characters, and the limit is {}", traits.max_title)
        }
        _ => return Ok(single_spaced(title)),
    };
    Err(Fault::new(argument, problem))
}

fn is_deeper_than(value: &Value, depth: usize) -> bool {
    match value {
        Value::Array(items) => depth == 0 || items.iter().any(|it| is_deeper_than(it, depth - 1)),
        Value::Object(entries) => {
            depth == 0 || entries.values().any(|it| is_deeper_than(it, depth - 1))
        }
        _ => false,
    }
}
