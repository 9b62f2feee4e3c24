//! `update`: changing parts of an entity, and nothing else in its file.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use wikic_engine::ToolContext;
use wikic_engine::plan::Plan;
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments};
use wikic_engine::view::View;

use super::draft::{Draft, FieldChange, SectionChange, SectionEdit};
use super::{Subject, Terms, Written};
use crate::tool::{Effect, Tool, WriteTool};

pub(crate) struct Update;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// The exact id.
    id: String,
    /// The `_hash` from your last read or write of it. Required, except for `aliases_add` alone.
    expected_hash: Option<String>,
    /// New text for whole sections, by key.
    #[serde(default)]
    sections: IndexMap<String, String>,
    /// Text to add at the end of sections, by key.
    #[serde(default)]
    append_sections: IndexMap<String, String>,
    /// One replacement within each section, by key.
    #[serde(default)]
    patch_sections: IndexMap<String, Patch>,
    /// Replaces all text outside the sections, apart from the title.
    content: Option<String>,
    /// Frontmatter fields to set.
    #[serde(default)]
    metadata: Map<String, Value>,
    /// Frontmatter fields to remove.
    #[serde(default)]
    metadata_unset: Vec<String>,
    /// Other spellings of its name, for `resolve`.
    #[serde(default)]
    #[schemars(length(max = 20))]
    aliases_add: Vec<String>,
    #[serde(flatten)]
    terms: Terms,
}

#[derive(Deserialize, JsonSchema)]
struct Patch {
    /// Text that occurs exactly once in the section.
    old: String,
    /// What takes its place.
    new: String,
}

#[derive(Serialize)]
pub(crate) struct Updated {
    title: String,
    /// `None` if nothing changed.
    modified_date: Option<String>,
    /// The keys that were `replaced`, `appended` and `patched`. `content` is a key here too.
    modified_sections: IndexMap<&'static str, Vec<String>>,
    /// The keys that were `set` and `unset`.
    modified_metadata: IndexMap<&'static str, Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    aliases_added: Vec<String>,
}

impl Tool for Update {
    const NAME: &str = "update";
    const DESCRIPTION: &str = "Changes sections, content or fields of an entity and leaves the rest of its file as it is. \
        Prefer `patch_sections` and `append_sections` to replacing what a person wrote.";
    type Arguments = Arguments;
    type Answer = Written<Updated>;
}

impl WriteTool for Update {
    const EFFECT: Effect = Effect::Changes { is_idempotent: true };

    fn run(context: ToolContext<'_>, arguments: Arguments) -> Result<Written<Updated>, Refusal> {
        if arguments.expected_hash.is_none() && !arguments.only_adds_aliases() {
            return Err(invalid_arguments([Fault::new("expected_hash", "is required")]));
        }
        let request = arguments.terms.request(Self::NAME, [arguments.id.as_str()]);
        context.write(&request, |view, plan| update(view, plan, &arguments)).map(Written::from)
    }
}

impl Arguments {
    fn only_adds_aliases(&self) -> bool {
        let edits = self.sections.len() + self.append_sections.len() + self.patch_sections.len();
        let fields = self.metadata.len() + self.metadata_unset.len();
        !self.aliases_add.is_empty() && edits + fields == 0 && self.content.is_none()
    }
}

pub(crate) fn update(
    view: &View<'_>,
    plan: &mut Plan,
    arguments: &Arguments,
) -> Result<(Subject, Updated), Refusal> {
    let entity = match &arguments.expected_hash {
        Some(hash) => view.entity_as_read(&arguments.id, hash)?,
        None => view.entity_with_id(&arguments.id)?,
    };
    let mut draft = Draft::of(view, plan, entity)?;
    let (mut set, mut unset) = (Vec::new(), Vec::new());
    for (key, value) in &arguments.metadata {
        set.push(FieldChange { argument: format!("metadata.{key}"), key, value: Some(value) });
    }
    for key in &arguments.metadata_unset {
        let argument = format!("metadata_unset.{key}");
        if arguments.metadata.contains_key(key) {
            draft.fault(&argument, "is also in `metadata`");
        } else {
            unset.push(FieldChange { argument, key, value: None });
        }
    }
    let (mut set, unset) = (draft.set_metadata(set), draft.set_metadata(unset));
    let aliases_added = draft.add_aliases("aliases_add", &arguments.aliases_add);
    if !aliases_added.is_empty() {
        set.push("aliases".into());
    }

    let mut replaced = Vec::new();
    if arguments.content.as_ref().is_some_and(|content| draft.set_content(content)) {
        replaced.push("content".into());
    }
    let change =
        |list: &str, key, edit| SectionChange { argument: format!("{list}.{key}"), key, edit };
    let replacements = arguments.sections.iter();
    replaced.extend(draft.edit_sections(
        replacements.map(|(key, new)| change("sections", key.as_str(), SectionEdit::Replace(new))),
    ));
    let patched =
        draft.edit_sections(arguments.patch_sections.iter().map(|(key, Patch { old, new })| {
            change("patch_sections", key, SectionEdit::Patch { old, new })
        }));
    let additions = arguments.append_sections.iter();
    let appended = draft.edit_sections(
        additions.map(|(key, new)| change("append_sections", key, SectionEdit::Append(new))),
    );

    plan.summary = format!("Update {}", entity.path());
    let subject = draft.finish(plan);
    let title = plan.document_of(&entity).title().map(String::from);
    let updated = Updated {
        title: title.unwrap_or_else(|| entity.title().into()),
        modified_date: (!plan.is_empty()).then(|| plan.stamp()),
        modified_sections: by_verb([
            ("replaced", replaced),
            ("patched", patched),
            ("appended", appended),
        ]),
        modified_metadata: by_verb([("set", set), ("unset", unset)]),
        aliases_added,
    };
    Ok((subject, updated))
}

fn by_verb(
    lists: impl IntoIterator<Item = (&'static str, Vec<String>)>,
) -> IndexMap<&'static str, Vec<String>> {
    lists.into_iter().filter(|(_, keys)| !keys.is_empty()).collect()
}
