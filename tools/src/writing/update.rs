//! `update`: changing parts of an entity, and nothing else in its file.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use wikic_compiler::new_notes::TODAY;
use wikic_compiler::paths;
use wikic_engine::plan::Plan;
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments};
use wikic_engine::view::{Entity, View};
use wikic_engine::{ToolContext, naming};

use super::create::{self, Batch, Wanted};
use super::draft::{Draft, FieldChange, SectionChange, SectionEdit, TextChange};
use super::{Subject, Terms, Written};
use crate::tool::{Effect, Tool, WriteTool};

pub(crate) struct Update;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// The exact id, or `today` for the daily note, made if need be.
    id: String,
    /// Its last `_hash`. Not needed to add aliases or append to `today`.
    expected_hash: Option<String>,
    /// Replacements anywhere in the raw text, in turn.
    #[serde(default)]
    #[schemars(length(max = 200))]
    edits: Vec<TextChange>,
    /// New text by key: any heading, `Parent#Child`, or `Heading#content` for the text before its subheadings. A new key adds a section; `""` empties one.
    #[serde(default)]
    sections: IndexMap<String, String>,
    /// Text to add at the end of sections, by key. The key `end` is the end of the note.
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
    /// The keys that were `added`, `replaced`, `appended` and `patched`. `content` is a key here too.
    modified_sections: IndexMap<&'static str, Vec<String>>,
    /// The heading that a key was taken for, where the two differ.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    matched_headings: IndexMap<String, String>,
    /// The keys that were `set` and `unset`.
    modified_metadata: IndexMap<&'static str, Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    aliases_added: Vec<String>,
    /// How many of `edits` were made.
    #[serde(skip_serializing_if = "Option::is_none")]
    edits_applied: Option<usize>,
}

impl Tool for Update {
    const NAME: &str = "update";
    const DESCRIPTION: &str = "Changes text or fields of an entity and leaves the rest of its file as it is. \
        Prefer `edits` and `append_sections` to replacing what a person wrote.";
    type Arguments = Arguments;
    type Answer = Written<Updated>;
}

impl WriteTool for Update {
    const EFFECT: Effect = Effect::Changes { is_idempotent: true };

    fn run(
        context: ToolContext<'_>,
        mut arguments: Arguments,
    ) -> Result<Written<Updated>, Refusal> {
        arguments.edits.retain(|it| !it.is_blank());
        if arguments.expected_hash.is_none() && !arguments.only_adds() {
            return Err(invalid_arguments([Fault::new("expected_hash", "is required")]));
        }
        let daily = context
            .read(|view| Ok(arguments.daily_path(view).map(|it| naming::id_at(view, &it))))?;
        let request =
            arguments.terms.request(Self::NAME, [daily.as_deref().unwrap_or(&arguments.id)]);
        let session = request.session.unwrap_or(&context.caller.session);
        context
            .write(&request, |view, plan| update(view, plan, &arguments, session))
            .map(Written::from)
    }
}

impl Arguments {
    /// Whether it can harm nothing that the caller has not read.
    fn only_adds(&self) -> bool {
        let texts = self.edits.len() + self.sections.len() + self.patch_sections.len();
        let fields = self.metadata.len() + self.metadata_unset.len();
        let adds = if self.append_sections.is_empty() {
            !self.aliases_add.is_empty()
        } else {
            self.id == TODAY
        };
        adds && texts + fields == 0 && self.content.is_none()
    }

    fn daily_path(&self, view: &View<'_>) -> Option<String> {
        if self.id != TODAY {
            return None;
        }
        Some(naming::daily_note(view, TODAY)?.0.path)
    }

    /// With no entity for a daily note that is yet to be written.
    fn draft<'a>(
        &self,
        view: &'a View<'a>,
        plan: &mut Plan,
        session: &str,
    ) -> Result<(Draft<'a>, Option<Entity<'a>>), Refusal> {
        let daily = self.daily_path(view).map(|path| view.entity_at(&path).map(|it| it.id()));
        if daily == Some(None) {
            let wanted = Wanted { title: TODAY.into(), ..Wanted::default() };
            let (mut draft, _) = create::begin(view, plan, &wanted, &Batch::alone(session))?;
            draft.is_being_created = false;
            return Ok((draft, None));
        }
        let daily = daily.flatten();
        let id = daily.as_deref().unwrap_or(&self.id);
        let entity = match &self.expected_hash {
            Some(hash) => view.entity_as_read(id, hash)?,
            None => view.entity_with_id(id)?,
        };
        plan.summary = format!("Update {}", entity.path());
        Ok((Draft::of(view, plan, entity)?, Some(entity)))
    }
}

fn update<'a>(
    view: &'a View<'a>,
    plan: &mut Plan,
    arguments: &Arguments,
    session: &str,
) -> Result<(Subject, Updated), Refusal> {
    let (mut draft, entity) = arguments.draft(view, plan, session)?;
    let keys = arguments.sections.keys().chain(arguments.patch_sections.keys());
    let matched_headings = draft.matched_headings(keys.chain(arguments.append_sections.keys()));
    // First, while the text is still the one that the caller has read.
    let is_edited = !arguments.edits.is_empty() && draft.replace_texts(&arguments.edits);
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
    let mut appended = draft.edit_sections(
        additions.map(|(key, new)| change("append_sections", key, SectionEdit::Append(new))),
    );

    let added = std::mem::take(&mut draft.added_sections);
    let is_added = FxHashSet::from_iter(&added);
    [&mut replaced, &mut appended]
        .into_iter()
        .for_each(|keys| keys.retain(|it| !is_added.contains(it)));
    let stem = paths::without_note_extension(paths::file_name(draft.path())).to_owned();
    let subject = draft.finish(plan);
    let title = entity.and_then(|it| plan.document_of(&it).title().map(String::from));
    let updated = Updated {
        title: title.unwrap_or(stem),
        edits_applied: is_edited.then_some(arguments.edits.len()),
        modified_date: (!plan.is_empty()).then(|| plan.stamp()),
        modified_sections: by_verb([
            ("added", added),
            ("replaced", replaced),
            ("patched", patched),
            ("appended", appended),
        ]),
        modified_metadata: by_verb([("set", set), ("unset", unset)]),
        matched_headings,
        aliases_added,
    };
    Ok((subject, updated))
}

fn by_verb(
    lists: impl IntoIterator<Item = (&'static str, Vec<String>)>,
) -> IndexMap<&'static str, Vec<String>> {
    lists.into_iter().filter(|(_, keys)| !keys.is_empty()).collect()
}
