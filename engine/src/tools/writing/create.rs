//! `create`: a new entity.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use wikic_compiler::config::Visibility;
use wikic_compiler::edit::yaml_entry;
use wikic_compiler::paths;
use wikic_compiler::schema::{EntityType, Field, Traits, skeleton};

use super::draft::{Draft, SectionEdit, checked_title};
use super::{Subject, Terms, Written};
use crate::refusal::Refusal;
use crate::tools::schema::unknown_types;
use crate::tools::{Effect, Tool, WriteTool, invalid_arguments};
use crate::view::{Folder, View};
use crate::write::{Plan, type_guidance};
use crate::{Caller, Engine};

pub(crate) struct Create;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// Leave it out for a plain note.
    entity_type: Option<String>,
    /// One line. The file is named after it.
    title: String,
    /// Markdown by section key. Link with `[[id]]`, and use `###` for subheadings.
    #[serde(default)]
    sections: IndexMap<String, String>,
    /// Markdown that belongs to no section.
    content: Option<String>,
    /// Frontmatter fields. Defaults and dates are filled in.
    #[serde(default)]
    metadata: Map<String, Value>,
    /// Edges from the new entity.
    #[serde(default)]
    #[schemars(length(max = 200))]
    relations: Vec<Relation>,
    /// `<mem>` or `<mem>/<folder>`. Needed when there are several mems.
    scope: Option<String>,
    /// Who may read it: you alone, the scope's readers (the default), the mem's, or everyone.
    visibility: Option<Visibility>,
    #[serde(flatten)]
    terms: Terms,
}

#[derive(Deserialize, JsonSchema)]
struct Relation {
    /// The relationship.
    #[serde(rename = "type")]
    rel_type: String,
    /// The target's id.
    to: String,
    /// One line, where the relationship allows it.
    description: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Created {
    mem: String,
    title: String,
    file_path: String,
    created_date: String,
    type_guidance: IndexMap<String, Vec<String>>,
}

impl Tool for Create {
    const NAME: &str = "create";
    const DESCRIPTION: &str = "Writes a new entity, checked against its type. Search first, so as not to make a duplicate, \
        and read `schema` for the type's sections and fields.";
    type Arguments = Arguments;
    type Answer = Written<Created>;
}

impl WriteTool for Create {
    const EFFECT: Effect = Effect::Adds { is_idempotent: false };

    fn run(
        engine: &Engine,
        caller: &Caller,
        arguments: Arguments,
    ) -> Result<Written<Created>, Refusal> {
        let request = arguments
            .terms
            .request(Self::NAME, arguments.relations.iter().map(|it| it.to.as_str()));
        let session = request.session.unwrap_or(&caller.session);
        engine
            .write(caller, &request, |view, plan| create(view, plan, &arguments, session))
            .map(Written::from)
    }
}

fn create(
    view: &View<'_>,
    plan: &mut Plan,
    arguments: &Arguments,
    session: &str,
) -> Result<(Subject, Created), Refusal> {
    let folder = view.folder_of_scope(arguments.scope.as_deref(), arguments.visibility)?;
    let type_name = arguments.entity_type.as_deref().map(str::trim).filter(|name| !name.is_empty());
    let entity_type = type_in(&folder, type_name)?;
    let traits = entity_type.map_or(&Traits::NONE, |it| &it.traits);
    let title = checked_title("title", &arguments.title, traits)
        .map_err(|fault| invalid_arguments([fault]))?;
    let path = view.path_for_title(&folder.path, &title, |holder| holder.is_archived(), None)?;

    let type_name = entity_type.map(|it| it.name.as_str()).or(type_name);
    let mut draft = new_draft(view, plan, &folder, type_name, &path, &title);
    for field in entity_type
        .iter()
        .flat_map(|it| &it.fields)
        .filter(|it| !arguments.metadata.contains_key(it.name.as_str()))
    {
        let is_title = field.name == "title" && field.required;
        if let Some(value) = if is_title { Some(title.as_str().into()) } else { default_of(field) }
        {
            draft.stamp(&field.name, &value);
        }
    }
    for (key, value) in arguments.metadata.iter().filter(|(_, value)| !value.is_null()) {
        if key == "title" && *value != title {
            draft.fault("metadata.title", "differs from `title`");
        }
        draft.set_metadata(&format!("metadata.{key}"), key, Some(value));
    }
    let mut stamps = Map::new();
    if !view.caller().is_person() {
        draft.stamp("generated", &json!({"by": view.caller().credit(), "at": plan.stamp()}));
        stamps.insert("session".into(), session.into());
    }
    stamps.extend(folder.visibility_stamp().map(|it| ("visibility".into(), it.into())));
    if !stamps.is_empty() {
        draft.stamp("wikic", &stamps.into());
    }

    match arguments.content.as_deref() {
        Some(content) if entity_type.is_none_or(|it| it.sections.is_empty()) => {
            draft.add_free_text(content)
        }
        Some(content) => draft.set_content(content),
        None => false,
    };
    for (key, text) in &arguments.sections {
        draft.edit_section(&format!("sections.{key}"), key, SectionEdit::Append(text));
    }
    for (index, relation) in arguments.relations.iter().enumerate() {
        draft.relate(
            &format!("relations[{index}]"),
            &relation.rel_type,
            &relation.to,
            relation.description.as_deref(),
        );
    }

    plan.summary = format!("Create {path}");
    let given_date = arguments.metadata.get("created_date").and_then(Value::as_str);
    let created = Created {
        mem: folder.mem.name.into(),
        title,
        file_path: path,
        created_date: given_date.map_or_else(|| plan.stamp(), Into::into),
        type_guidance: type_guidance(entity_type),
    };
    Ok((draft.finish(plan), created))
}

/// The type that a name means in a mem or, with no name, that the folder gives its files.
fn type_in<'a>(folder: &Folder<'a>, name: Option<&str>) -> Result<Option<&'a EntityType>, Refusal> {
    let schemas = folder.mem.schemas;
    let found = schemas.type_of(name, folder.mem.relative(&paths::join(&folder.path, "new.md")));
    match name {
        Some(name) if found.is_none() && schemas.is_exhaustive() => {
            Err(unknown_types(&[name], schemas.types().map(|it| it.name.as_str()).collect()))
        }
        _ => Ok(found),
    }
}

/// The type, the dates and the title.
pub(crate) fn new_draft<'a>(
    view: &'a View<'a>,
    plan: &Plan,
    folder: &Folder<'a>,
    type_name: Option<&str>,
    path: &str,
    title: &str,
) -> Draft<'a> {
    let stamp = plan.stamp();
    let keys = type_name
        .map(|name| ("type", name))
        .into_iter()
        .chain([("created_date", &*stamp), ("last_modified", &stamp)]);
    let yaml: String = keys.map(|(key, value)| yaml_entry(key, &value.into()) + "\n").collect();
    let text = format!("---\n{yaml}---\n\n{}", skeleton(None, title));
    let entity_type = folder.mem.schemas.type_of(type_name, folder.mem.relative(path));
    Draft::new(view, folder.mem, entity_type, path.into(), text)
}

fn default_of(field: &Field) -> Option<Value> {
    let typed = |text: &str| {
        let literal =
            field.value_type.is_literal().then(|| serde_json::from_str(text).ok()).flatten();
        literal.unwrap_or_else(|| Value::from(text))
    };
    let first = field.default.first()?;
    Some(if field.is_list {
        field.default.iter().map(|it| typed(it)).collect()
    } else {
        typed(first)
    })
}
