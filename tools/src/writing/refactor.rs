//! `refactor`: one change in many notes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wikic_compiler::refactor::{NameKind, Refactoring, typed_value};
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments};
use wikic_engine::write::{Receipt, Request};
use wikic_engine::{ToolContext, refactoring};

use super::draft::Draft;
use super::{Terms, shorten_diff, text_form};
use crate::tool::{Answer, Effect, Tool, WriteTool};

const MAX_LISTED: usize = 10;

pub(crate) struct Refactor;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// Renames take `old` and `new`; `set` takes `field`, `value` and `where`; `unset` a `field`.
    action: Action,
    /// The name to replace.
    old: Option<String>,
    /// What it becomes.
    new: Option<String>,
    /// A frontmatter key, also for `rename-value`.
    field: Option<String>,
    /// As in YAML: `7`, `done`, `[a, b]`.
    #[schemars(extend("type" = ["string", "number", "boolean", "array"]))]
    value: Option<Value>,
    /// Which notes, as in `query`.
    #[serde(rename = "where")]
    filter: Option<String>,
    #[serde(flatten)]
    terms: Terms,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Action {
    RenameTag,
    RenameField,
    RenameValue,
    RenameType,
    RenameHeading,
    RenameRelationship,
    Set,
    Unset,
}

#[derive(Serialize)]
pub(crate) struct Refactored {
    notes_changed: usize,
    /// The paths of the first of them.
    notes: Vec<String>,
    /// How many more there are.
    #[serde(rename = "_omitted", skip_serializing_if = "Option::is_none")]
    omitted: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    bases: Vec<String>,
    #[serde(flatten)]
    receipt: Receipt,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untrusted: Vec<&'static str>,
}

impl Answer for Refactored {
    fn text(&self) -> String {
        text_form::of_write(self)
    }
}

impl Tool for Refactor {
    const NAME: &str = "refactor";
    const DESCRIPTION: &str =
        "Changes a name or a field in many notes as one change, with no read first.";
    type Arguments = Arguments;
    type Answer = Refactored;
}

impl WriteTool for Refactor {
    const EFFECT: Effect = Effect::Changes { is_idempotent: true };

    fn run(context: ToolContext<'_>, arguments: Arguments) -> Result<Refactored, Refusal> {
        let what = arguments.refactoring()?;
        let request = Request { rereads_all: true, ..arguments.terms.request(Self::NAME, []) };
        let (mut done, mut receipt) = context.write(&request, |view, plan| {
            let done = refactoring::plan_for_tool(view, plan, &what, arguments.filter.as_deref())?;
            // A draft checks new aliases and parents, whichever tool gave them.
            let notes = done.notes.iter().filter_map(|path| view.entity_at(path));
            for entity in notes.filter(|it| it.traits().named) {
                let mut draft = Draft::of(view, plan, entity)?;
                draft.keep_as_written();
                draft.finish(plan);
            }
            Ok(done)
        })?;
        shorten_diff(&mut receipt);
        let notes_changed = done.notes.len();
        done.notes.truncate(MAX_LISTED);
        let untrusted = Vec::from_iter(receipt.diff.as_ref().map(|_| "diff"));
        Ok(Refactored {
            notes_changed,
            omitted: notes_changed.checked_sub(MAX_LISTED).filter(|it| *it > 0),
            notes: done.notes,
            bases: done.other_files,
            receipt,
            untrusted,
        })
    }
}

impl Arguments {
    fn refactoring(&self) -> Result<Refactoring, Refusal> {
        let (needed, optional): (&[&str], &str) = match self.action {
            // Without a condition it would reach every note, which `true` can ask for.
            Action::Set => (&["field", "value", "where"], ""),
            Action::Unset => (&["field"], ""),
            Action::RenameValue => (&["old", "new"], "field"),
            _ => (&["old", "new"], ""),
        };
        let given = [
            ("old", self.old.is_some()),
            ("new", self.new.is_some()),
            ("field", self.field.is_some()),
            ("value", self.value.is_some()),
            ("where", self.filter.is_some()),
        ];
        let faults = Vec::from_iter(given.into_iter().filter_map(|(name, is_given)| {
            match needed.contains(&name) {
                true if !is_given => Some(Fault::new(name, "is required for this action")),
                false if is_given && name != optional && name != "where" => {
                    Some(Fault::new(name, "is not for this action"))
                }
                _ => None,
            }
        }));
        if !faults.is_empty() {
            return Err(invalid_arguments(faults));
        }
        let [old, new, field] =
            [&self.old, &self.new, &self.field].map(|it| it.clone().unwrap_or_default());
        let kind = match self.action {
            Action::RenameTag => NameKind::Tag,
            Action::RenameField => NameKind::Field,
            Action::RenameValue => NameKind::Value(self.field.clone()),
            Action::RenameType => NameKind::Type,
            Action::RenameHeading => NameKind::Heading,
            Action::RenameRelationship => NameKind::Relationship,
            Action::Unset => return Ok(Refactoring::Unset { field }),
            Action::Set => {
                let given = self.value.clone().unwrap_or_default();
                return Ok(Refactoring::Set {
                    field,
                    value: given.as_str().map(typed_value).unwrap_or(given),
                });
            }
        };
        Ok(Refactoring::Rename { kind, old, new })
    }
}
