//! One note's text while a tool applies a caller's arguments to it.
//!
//! A part that cannot be applied becomes a fault and is skipped, so that one refusal names them all.

mod edits;
mod fields;
mod filing;
mod rows;
mod sections;
mod structure;
mod targets;

pub(super) use edits::TextChange;
pub(super) use fields::FieldChange;
pub(super) use rows::{RowExtras, RowOutcome};
use rustc_hash::FxHashMap;
pub(super) use sections::SectionChange;
use serde_json::Value;
pub(super) use wikic_compiler::edit::SectionEdit;
use wikic_compiler::edit::{self, EditError, Edited, EditedTogether};
use wikic_compiler::schema::{EntityType, ReviewMode, Traits};
use wikic_compiler::syntax::{self, MarkKind};
use wikic_compiler::text::{ColumnUnit, Encoding, LineIndex, excerpt, fold, single_spaced};
use wikic_compiler::{EntityId, paths};
use wikic_engine::naming;
use wikic_engine::plan::Plan;
use wikic_engine::refusal::{Code, Fault, Refusal, invalid_arguments};
use wikic_engine::view::{Entity, Mem, View};
use wikic_workspace::ContentHash;

use super::Subject;

/// Each faulty part costs a reading of the note, so the parts after this many are not tried.
const MAX_FAILED_PARTS: usize = 50;

pub(crate) struct Draft<'a> {
    view: &'a View<'a>,
    /// `None` for a new entity.
    entity: Option<Entity<'a>>,
    mem: Mem<'a>,
    entity_type: Option<&'a EntityType>,
    path: String,
    text: String,
    /// The text whose links and lists stay as they are spelled. `None` means the entity's own.
    as_written: Option<String>,
    /// Whether each key that a caller names is meant as a section to add.
    pub(crate) is_being_created: bool,
    /// The keys of the sections that it has gained.
    pub(crate) added_sections: Vec<String>,
    /// Whether it has gained a row that a person has to confirm.
    proposes: bool,
    /// Whether it has gained a name, which a person has to confirm too.
    teaches_alias: bool,
    /// Where each of the entity's edges comes from, by name and target, once that was asked.
    other_edges: Option<FxHashMap<(String, String), &'static str>>,
    failed_parts: usize,
    argument_faults: Vec<Fault>,
    faults: Vec<Refusal>,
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
            as_written: Some(text.clone()),
            text,
            is_being_created: true,
            added_sections: Vec::new(),
            proposes: false,
            teaches_alias: false,
            other_edges: None,
            failed_parts: 0,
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
        Ok(Draft {
            entity: Some(entity),
            text: plan.text_of(&entity).to_owned(),
            as_written: None,
            is_being_created: false,
            ..Draft::new(
                view,
                entity.mem(),
                entity.entity_type(),
                entity.path().into(),
                String::new(),
            )
        })
    }

    /// Hands the text and the faults over to the plan.
    pub(crate) fn finish(mut self, plan: &mut Plan) -> Subject {
        self.restyle();
        let breadcrumbs = self.settle();
        let (id, mem_schema) = (self.id(), self.mem.schema_reference());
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
        let hash = match self.entity {
            Some(entity) => {
                plan.edit(&entity, self.text);
                plan.hash_of(&entity)
            }
            None => {
                let hash = ContentHash::of_bytes(&Encoding::Utf8.encode(&self.text));
                plan.create(&self.path, self.text);
                Some(hash)
            }
        };
        Subject { id, hash, mem_schema, breadcrumbs }
    }

    /// Keeps the vault's style from changing the text as it stands now.
    pub(crate) fn keep_as_written(&mut self) {
        self.as_written = Some(self.text.clone());
    }

    /// Writes the new links and lists as the vault does.
    fn restyle(&mut self) {
        let style = self.mem.style_in(paths::folder_of(&self.path), self.traits());
        if !style.is_foreign {
            return;
        }
        let earlier =
            self.as_written.as_deref().or(self.entity.map(|it| it.text())).unwrap_or_default();
        let text = naming::with_vault_links(
            self.view,
            &self.path,
            earlier,
            std::mem::take(&mut self.text),
        );
        self.text = if style.block_lists { edit::with_block_lists(earlier, text) } else { text };
    }

    fn id(&self) -> EntityId {
        naming::id_at(self.view, &self.path)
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

    /// One of our own keys. Each of these functions gives whether the text changed.
    pub(crate) fn stamp(&mut self, key: &str, value: &Value) -> bool {
        self.apply(key, edit::set_field(&self.text, key, value))
    }

    pub(crate) fn set_content(&mut self, content: &str) -> bool {
        let content = naming::with_ordinary_links(self.view, &self.path, content);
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
        let content = naming::with_ordinary_links(
            self.view,
            &self.path,
            if repeats_title { rest } else { content },
        );
        let edited = match self.entity_type.is_none_or(|it| it.sections.is_empty()) {
            true => edit::add_text(&self.text, &content),
            false => edit::append_to_content(&self.text, &content),
        };
        self.apply_to_body(argument, edited);
    }

    /// Applies parts in their order, as many at once as `together` can. Where it cannot, halving
    /// finds the parts that have to go `alone`, which names their faults.
    fn apply_all<Part, Outcome: Clone + Default>(
        &mut self,
        parts: &[Part],
        together: fn(&mut Self, &[Part]) -> Option<Vec<Outcome>>,
        alone: fn(&mut Self, &Part) -> Outcome,
    ) -> Vec<Outcome> {
        match parts {
            _ if parts.is_empty() || self.failed_parts >= MAX_FAILED_PARTS => {
                vec![Outcome::default(); parts.len()]
            }
            [part] => vec![alone(self, part)],
            _ => together(self, parts).unwrap_or_else(|| {
                let (first, second) = parts.split_at(parts.len() / 2);
                [first, second].map(|half| self.apply_all(half, together, alone)).concat()
            }),
        }
    }

    fn accept(&mut self, edited: EditedTogether) -> Option<Vec<bool>> {
        let (text, has_changed) = edited?;
        self.text = text;
        Some(has_changed)
    }

    fn apply_to_body(&mut self, argument: &str, edited: Edited) -> bool {
        self.apply(argument, edited.and_then(|edited| keeping_reserved(&self.text, edited)))
    }

    fn apply(&mut self, argument: &str, edited: Edited) -> bool {
        self.failed_parts += usize::from(edited.is_err());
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

/// Prose cannot add or change rows, which have their own checks, nor bring in our comments.
fn keeping_reserved(text: &str, edited: String) -> Edited {
    let [(rows, comments), (new_rows, new_comments)] = [text, &edited].map(|text| {
        let document = syntax::parse(text);
        let rows = Vec::from_iter(document.rows.iter().map(|row| &text[row.span]));
        (rows, Vec::from_iter(document.marks_of(MarkKind::Directive).map(|it| &text[it])))
    });
    if rows != new_rows {
        return Err(EditError::Escapes("would change the relationships, which only `relate` does"));
    }
    let mut known = comments.iter();
    if !new_comments.iter().all(|comment| known.any(|it| it == comment)) {
        return Err(EditError::Escapes(
            "holds a `wikic` comment, which only wikic and people write",
        ));
    }
    Ok(edited)
}
