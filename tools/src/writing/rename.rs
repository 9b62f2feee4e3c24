//! `rename`: a new title and file name, with every link kept.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_compiler::{EntityId, paths};
use wikic_engine::hierarchy::{self, Placement, Step};
use wikic_engine::plan::{Plan, plan_rename};
use wikic_engine::refusal::{Refusal, invalid_arguments};
use wikic_engine::view::View;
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
    /// One line. The file and the id are named after it.
    new_title: String,
    /// The `_hash` from your last read or write of it.
    expected_hash: String,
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
    const DESCRIPTION: &str = "Gives an entity a new title, and with it a new id. Every link to it is rewritten in the same change.";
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
    let entity = view.entity_as_read(&arguments.id, &arguments.expected_hash)?;
    let title = checked_title("new_title", &arguments.new_title, entity.traits())
        .map_err(|it| invalid_arguments([it]))?;
    let (from, is_named, parent) =
        (entity.path(), entity.traits().named, hierarchy::parent(view, &entity));
    if is_named && title != entity.title() {
        Placement { view, mem: entity.mem(), entity: Some(entity), title: &title, parent }
            .require_no_twin()?;
    }
    let path = match title == entity.title() {
        true => from.to_owned(),
        false => naming::path_for_title(
            view,
            paths::folder_of(from),
            &title,
            |holder| {
                holder.is_archived() || holder.traits().raw || (is_named && holder.traits().named)
            },
            Some(from),
        )?,
    };
    plan_rename(view, plan, &entity.renamed(&title, &path))?;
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
