//! `rename`: a new title and file name, with every link kept.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_compiler::config::Visibility;
use wikic_compiler::flavor::{FileNames, TitlePlace};
use wikic_compiler::text::excerpt;
use wikic_compiler::{EntityId, Scope, paths, rename};
use wikic_engine::hierarchy::{self, Placement, Step};
use wikic_engine::plan::{Plan, plan_rename};
use wikic_engine::refusal::{Code, Fault, Refusal, invalid_arguments};
use wikic_engine::view::{Entity, View};
use wikic_engine::write::Request;
use wikic_engine::{ToolContext, naming};

use super::draft::checked_title;
use super::{Subject, Terms, Written};
use crate::breadcrumbs::Breadcrumbs;
use crate::tool::{Effect, Tool, WriteTool};

pub(crate) struct Rename;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// The exact id.
    id: String,
    /// The file is named after it.
    new_title: Option<String>,
    /// The folder to move it to, `/` for the top.
    folder: Option<String>,
    /// Its last `_hash`. Not needed to move it.
    expected_hash: Option<String>,
    #[serde(flatten)]
    terms: Terms,
}

#[derive(Serialize)]
pub(crate) struct Renamed {
    previous_id: EntityId,
    title: String,
    file_path: String,
    /// How many other entities had a link respelled.
    referrers_updated: usize,
}

impl Tool for Rename {
    const NAME: &str = "rename";
    const DESCRIPTION: &str =
        "Gives an entity a new title or folder, and so a new id. Every link to it follows.";
    type Arguments = Arguments;
    type Answer = Written<Renamed>;
}

impl WriteTool for Rename {
    const EFFECT: Effect = Effect::Changes { is_idempotent: true };

    fn run(context: ToolContext<'_>, arguments: Arguments) -> Result<Written<Renamed>, Refusal> {
        let request = Request { rereads_all: true, ..arguments.terms.request(Self::NAME, []) };
        context.write(&request, |view, plan| rename(view, plan, &arguments)).map(Written::from)
    }
}

pub(crate) fn rename(
    view: &View<'_>,
    plan: &mut Plan,
    arguments: &Arguments,
) -> Result<(Subject, Renamed), Refusal> {
    let required = |name, problem: &str| Err(invalid_arguments([Fault::new(name, problem)]));
    let entity = match (&arguments.expected_hash, &arguments.new_title, &arguments.folder) {
        (_, None, None) => return required("new_title", "is required, unless there is a `folder`"),
        (Some(hash), ..) => view.entity_as_read(&arguments.id, hash)?,
        (None, None, _) => view.entity_with_id(&arguments.id)?,
        (None, ..) => return required("expected_hash", "is required with `new_title`"),
    };
    let title = match &arguments.new_title {
        Some(title) => checked_title("new_title", title, entity.traits())
            .map_err(|it| invalid_arguments([it]))?,
        None => entity.title().into(),
    };
    let folder = match &arguments.folder {
        Some(folder) => folder_for(view, &entity, folder)?,
        None => paths::folder_of(entity.path()).into(),
    };
    let style = entity.mem().style_in(&folder, entity.traits());
    let may_be_path = title.contains('/')
        && !entity.title().contains('/')
        && style.file_names != FileNames::Namespaces;
    if may_be_path && arguments.folder.is_none() {
        let problem = "holds a `/`: pass `folder` to move the note, or its present folder if the `/` is part of the title";
        return required("new_title", problem);
    }
    let (from, is_named, parent) =
        (entity.path(), entity.traits().named, hierarchy::parent(view, &entity));
    if is_named && title != entity.title() {
        Placement { view, mem: entity.mem(), entity: Some(entity), title: &title, parent }
            .require_no_twin()?;
    }
    let path = match title == entity.title() {
        true => paths::join(&folder, paths::file_name(from)),
        false => naming::path_for_title(
            view,
            &folder,
            style,
            &title,
            |holder| {
                holder.is_archived() || holder.traits().raw || (is_named && holder.traits().named)
            },
            Some(from),
        )?,
    };
    let stem = paths::without_note_extension(paths::file_name(&path));
    let is_named_by_file = entity.document().title().is_none()
        && style.title_place(stem, &title) == TitlePlace::FileName;
    let what = match title == entity.title() || is_named_by_file {
        true => rename::Rename::Paths(vec![rename::Move { from: from.into(), to: path.clone() }]),
        false => entity.renamed(&title, &path),
    };
    plan_rename(view, plan, &what)?;
    plan.summary = format!("Rename {from} to {path}");

    let sources = plan.files.iter().filter_map(|file| file.from.as_deref());
    let referrers_updated =
        sources.filter(|source| *source != from && view.entity_at(source).is_some()).count();
    let id = if path == entity.path() { entity.id() } else { entity.mem().entity_id(&path) };
    let own =
        Step { id: id.clone(), name: title.clone(), type_name: entity.type_name().map(Into::into) };
    let subject = Subject {
        id,
        breadcrumbs: is_named.then(|| Breadcrumbs::planned(view, parent, own)),
        hash: plan.hash_of(&entity),
        mem_schema: entity.mem().schema_reference(),
    };
    Ok((subject, Renamed { previous_id: entity.id(), title, file_path: path, referrers_updated }))
}

/// The workspace path of a folder in the entity's own mem. A private entity stays private.
fn folder_for(view: &View<'_>, entity: &Entity<'_>, written: &str) -> Result<String, Refusal> {
    let (own, scope) = (entity.mem().name, Scope::from(written));
    let names_mem = |folder: &str| folder.split_terminator('/').count() < scope.segments().count();
    let folder = match view.split_scope(&scope) {
        (Some(mem), folder) if mem.name != own && names_mem(&folder) => {
            return Err(Refusal::new(
                Code::InvalidPath,
                format!("`{}` lies in another mem", excerpt(written)),
            )
            .with_remedy("Ask a person to move it with `wikic rename`."));
        }
        (_, folder) => folder,
    };
    let visibility = entity.is_private().then_some(Visibility::Private);
    Ok(naming::folder_of_scope(view, Some(&Scope::from(&*format!("{own}/{folder}"))), visibility)?
        .path)
}
