//! Starting a note: of a type, from a template, for today, or for a link that leads nowhere.

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::{Range, Uri, WorkspaceEdit};
use wikic_compiler::config::Mem;
use wikic_compiler::edit::Edited;
use wikic_compiler::ide::{self, Change, Creation, Followed};
use wikic_compiler::new_notes::{self, DailyNote, TODAY};
use wikic_compiler::{FileId, paths};
use wikic_workspace::init::note_path;

use super::entities::{NoParams, TypeKey};
use super::params::UriParams;
use crate::session::{Session, View};
use crate::to_proto::refusal;

const MAX_TEMPLATES: usize = 200;

#[derive(Deserialize)]
pub(crate) struct NewEntityParams {
    #[serde(flatten)]
    key: TypeKey,
    title: String,
    /// A workspace path.
    template: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct FollowParams {
    uri: Uri,
    target: String,
}

/// A note to open.
#[derive(Serialize)]
pub(crate) struct Opening {
    uri: Uri,
    /// What creates it. `None` if it exists.
    edit: Option<WorkspaceEdit>,
    /// Where typing goes on.
    range: Option<Range>,
}

#[derive(Serialize)]
pub(crate) struct Choice {
    title: String,
    #[serde(flatten)]
    opening: Opening,
}

#[derive(Serialize)]
pub(crate) struct Template {
    root: Uri,
    mem: String,
    name: String,
    path: String,
}

#[derive(Serialize)]
pub(crate) struct MissingLink {
    range: Range,
    target: String,
}

pub(crate) fn new_entity(session: &Session, params: NewEntityParams) -> Result<Opening> {
    let (view, mem) = params.key.mem(session)?;
    let (snapshot, title) = (&view.snapshot, &params.title);
    let mem = snapshot.config().mem(mem);
    let entity_type = params.key.name.and_then(|name| snapshot.schemas(mem.id).entity_type(&name));
    let path = note_path(snapshot, mem, entity_type, &mem.path, title)
        .map_err(|error| refusal(format!("{}; {}", error.message, error.help)))?;
    let text = match &params.template {
        None => new_notes::starting_text(mem, entity_type, &path, title),
        Some(name) => {
            let gone = || refusal(format!("there is no longer a template `{name}`"));
            let template = snapshot.file(name).ok_or_else(gone)?;
            let zone = TimeZone::system();
            usable(name, new_notes::text_from_template(snapshot, template, &path, title, &zone))?
        }
    };
    Opening::created(session, &view, path, text)
}

pub(crate) fn templates(session: &Session, _: NoParams) -> Result<Vec<Template>> {
    let mut found = Vec::new();
    for view in session.views() {
        let Some(root) = view.uri("") else { continue };
        for mem in view.snapshot.config().mems() {
            found.extend(templates_of(&view, mem).into_iter().map(|file| Template {
                root: root.clone(),
                mem: mem.name.clone(),
                name: name_of(view.snapshot.path(file)).into(),
                path: view.snapshot.path(file).to_string(),
            }));
        }
    }
    Ok(found)
}

/// Of the workspace that `uri` is in, or else of the first that keeps daily notes.
pub(crate) fn daily_note(session: &Session, params: UriParams) -> Result<Opening> {
    let zone = TimeZone::system();
    for view in session.view(&params.uri).map(|(view, _)| view).into_iter().chain(session.views()) {
        if let Some(daily) = new_notes::daily_note(&view.snapshot, TODAY, &zone) {
            return Opening::daily(session, &view, daily, &zone);
        }
    }
    Err(refusal(
        "no daily notes are set up here; wikic follows the settings of Obsidian, Logseq and Dendron",
    ))
}

pub(crate) fn missing_links(session: &Session, params: UriParams) -> Result<Vec<MissingLink>> {
    let Some(note) = session.note(&params.uri) else { return Ok(Vec::new()) };
    let range = session.ranges(note.text());
    let links = ide::missing_links(&note.view.snapshot, note.file).into_iter();
    let link = |it: &wikic_compiler::syntax::Link| MissingLink {
        range: range(it.span),
        target: note.text()[it.target_span].into(),
    };
    Ok(links.map(link).collect())
}

/// The note that a link leads to, or the ways to create it, the likeliest first.
pub(crate) fn follow(session: &Session, params: FollowParams) -> Result<Vec<Choice>> {
    let note = session.note(&params.uri).ok_or_else(|| refusal("that note is in no workspace"))?;
    let (view, zone) = (&note.view, TimeZone::system());
    let may_create = |path: &str| view.why_not_creatable(path).is_none();
    let creations = match ide::follow_target(&view.snapshot, note.file, &params.target, &may_create)
    {
        Followed::File(file) => {
            let opening = Opening::existing(view, view.snapshot.path(file))?;
            return Ok(vec![Choice { title: params.target, opening }]);
        }
        Followed::Missing(creations) => creations,
    };
    let Some(first) = creations.first() else {
        return Err(refusal(format!(
            "no note can be created for `{}`: it has to be a Markdown file in a mem, with a name \
            that is free, is not ignored and fits every system",
            params.target
        )));
    };
    let mut choices = Vec::new();
    let name = name_of(&first.path);
    if let Some(daily) = new_notes::daily_note(&view.snapshot, name, &zone)
        && daily.title() == name
        && !params.target.contains('/')
    {
        let title = format!("Create the daily note `{}`", daily.path);
        let opening = Opening::daily(session, view, daily, &zone);
        choices.extend(opening.ok().map(|opening| Choice { title, opening }));
    }
    let plain = creations.iter().find(|it| !it.has_type);
    let templated = plain.map(|it| from_templates(view, &it.path, &zone)).unwrap_or_default();
    for Creation { title, path, text, .. } in creations.into_iter().chain(templated) {
        choices.push(Choice { title, opening: Opening::created(session, view, path, text)? });
    }
    Ok(choices)
}

fn from_templates(view: &View, path: &str, zone: &TimeZone) -> Vec<Creation> {
    let snapshot = &view.snapshot;
    let Some(mem) = snapshot.config().mem_of(path) else { return Vec::new() };
    let creation = |file| {
        let text = new_notes::text_from_template(snapshot, file, path, name_of(path), zone).ok()?;
        let title = format!("Create it from {}", name_of(snapshot.path(file)));
        Some(Creation { title, path: path.into(), text, has_type: false })
    };
    templates_of(view, mem).into_iter().filter_map(creation).collect()
}

/// Sorted by path.
fn templates_of(view: &View, mem: &Mem) -> Vec<FileId> {
    let mut files = new_notes::templates(&view.snapshot, mem);
    files.retain(|file| view.owns(*file));
    files.sort_by_key(|file| view.snapshot.path(*file));
    files.truncate(MAX_TEMPLATES);
    files
}

fn name_of(path: &str) -> &str {
    paths::without_note_extension(paths::file_name(path))
}

fn usable(template: &str, filled: Edited) -> Result<String> {
    filled.map_err(|error| refusal(format!("cannot use `{template}`: {error}; mend the template")))
}

impl Opening {
    fn existing(view: &View, path: &str) -> Result<Opening> {
        let uri = view.uri(path).ok_or_else(|| refusal(format!("`{path}` has no URI")))?;
        Ok(Opening { uri, edit: None, range: None })
    }

    fn created(session: &Session, view: &View, path: String, text: String) -> Result<Opening> {
        if let Some(obstacle) = view.why_not_creatable(&path) {
            return Err(refusal(obstacle));
        }
        let uri = Opening::existing(view, &path)?.uri;
        let (text, selection) = new_notes::ready_for_typing(text);
        let range = session.ranges(&text)(selection);
        let edit =
            view.workspace_edit(&Change { created: Some((path, text)), ..Change::default() });
        let edit =
            edit.ok_or_else(|| refusal("this editor cannot create files; use `wikic new`"))?;
        Ok(Opening { uri, edit: Some(edit), range: Some(range) })
    }

    fn daily(session: &Session, view: &View, daily: DailyNote, zone: &TimeZone) -> Result<Opening> {
        if view.snapshot.file(&daily.path).is_some() {
            return Opening::existing(view, &daily.path);
        }
        let template = daily.template.map_or("", |it| view.snapshot.path(it));
        let text = usable(template, daily.starting_text(&view.snapshot, zone))?;
        Opening::created(session, view, daily.path, text)
    }
}
