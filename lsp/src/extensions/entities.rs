use serde::{Deserialize, Serialize};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::Uri;
use wikic_compiler::FileId;
use wikic_compiler::config::MemId;
use wikic_engine::TextHit;

use crate::session::{Session, View};
use crate::to_proto::refusal;

#[derive(Deserialize)]
pub(crate) struct NoParams {}

#[derive(Serialize)]
pub(crate) struct EntityType {
    root: Uri,
    mem: String,
    name: Option<String>,
    description: Option<String>,
    count: usize,
    creatable: bool,
}

#[derive(Deserialize)]
pub(super) struct TypeKey {
    root: Uri,
    mem: String,
    #[serde(rename = "type")]
    pub name: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct EntitiesParams {
    #[serde(flatten)]
    key: TypeKey,
    limit: usize,
}

#[derive(Serialize)]
pub(crate) struct Entity {
    title: String,
    uri: Uri,
    path: String,
    #[serde(rename = "type")]
    entity_type: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct SearchParams {
    query: String,
}

#[derive(Serialize)]
pub(crate) struct SearchHit {
    #[serde(flatten)]
    entity: Entity,
    snippet: String,
}

/// The types of each mem that are declared or in use, by name, and then its plain notes.
pub(crate) fn types(session: &Session, _: NoParams) -> Result<Vec<EntityType>> {
    let mut types = Vec::new();
    for view in session.views() {
        let (Some(root), counts) = (view.uri(""), view.catalog().type_counts()) else { continue };
        for mem in view.snapshot.config().mems() {
            let schemas = view.snapshot.schemas(mem.id);
            let used = || counts.iter().filter(|it| it.mem == mem.id);
            let declared = schemas.types().map(|it| it.name.as_str());
            let names = std::collections::BTreeSet::from_iter(
                declared.chain(used().filter_map(|it| it.name)),
            );
            types.extend(names.into_iter().map(Some).chain([None]).map(|name| {
                let definition = name.and_then(|name| schemas.entity_type(name));
                EntityType {
                    root: root.clone(),
                    mem: mem.name.clone(),
                    name: name.map(String::from),
                    description: definition.map(|it| it.description.clone()),
                    count: used().find(|it| it.name == name).map_or(0, |it| it.count),
                    creatable: definition.is_some() || (name.is_none() && !mem.require_type),
                }
            }));
        }
    }
    Ok(types)
}

pub(crate) fn entities(session: &Session, params: EntitiesParams) -> Result<Vec<Entity>> {
    let (view, mem) = params.key.mem(session)?;
    let files = view.catalog().entities_of_type(mem, params.key.name.as_deref(), params.limit);
    Ok(files.into_iter().filter_map(|file| Entity::of(&view, file)).collect())
}

pub(crate) fn search(session: &Session, params: SearchParams) -> Result<Vec<SearchHit>> {
    const MAX_HITS: usize = 30;
    let mut hits = Vec::new();
    for view in session.views() {
        let mut found = view
            .engine()
            .find_text(&params.query, MAX_HITS)
            .map_err(|error| refusal(error.message))?;
        // The index knows only whole words, and the last one may be half typed.
        for named in view.catalog().find_entities(&params.query, MAX_HITS - found.len()) {
            if found.iter().all(|hit| hit.file != named.file) {
                found.push(TextHit { file: named.file, snippet: String::new() });
            }
        }
        hits.extend(found.into_iter().filter(|hit| view.owns(hit.file)).filter_map(|hit| {
            Some(SearchHit { entity: Entity::of(&view, hit.file)?, snippet: hit.snippet })
        }));
    }
    Ok(hits)
}

impl TypeKey {
    pub fn mem<'a>(&self, session: &'a Session) -> Result<(View<'a>, MemId)> {
        let found = session.view(&self.root).and_then(|(view, _)| {
            let mem = view.snapshot.config().mem_named(&self.mem)?.id;
            Some((view, mem))
        });
        found.ok_or_else(|| refusal(format!("there is no longer a mem named `{}`", self.mem)))
    }
}

impl Entity {
    pub(super) fn of(view: &View, file: FileId) -> Option<Entity> {
        Some(Entity {
            title: view.snapshot.title(file).into(),
            uri: view.file_uri(file)?,
            path: view.snapshot.path(file).to_string(),
            entity_type: view.snapshot.entity_type(file).map(String::from),
        })
    }
}
