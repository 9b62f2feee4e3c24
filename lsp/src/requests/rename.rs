use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;
use wikic_compiler::ide::{self, Change};
use wikic_compiler::rename::{self, Move, Rename, RenameError};
use wikic_compiler::text::fold;
use wikic_compiler::{FileId, paths};
use wikic_workspace::Leftover;
use wikic_workspace::exposure::obstacle_to_moves;

use crate::session::{Note, Session, View};
use crate::to_proto::refusal;

pub(crate) fn prepare_rename(
    session: &Session,
    params: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>> {
    let Some(note) = session.note(&params.text_document.uri) else { return Ok(None) };
    let found = ide::renameable_at(&note.view.snapshot, note.file, note.offset(params.position))
        .map_err(refusal)?;
    let range = session.ranges(note.text())(found.span);
    Ok(Some(PrepareRenameResponse::RangeWithPlaceholder { range, placeholder: found.name.into() }))
}

pub(crate) fn rename(session: &mut Session, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
    session.reread_open_files(|_| true);
    session.made_folders.remove_unused();
    let at = params.text_document_position;
    let Some(note) = session.note(&at.text_document.uri) else { return Ok(None) };
    let change = checked_rename(session, &note, at.position, &params.new_name).map_err(refusal)?;
    let (edit, planned) = (note.view.workspace_edit(&change), note.view.planned_rename(&change));
    drop(note);
    session.planned_rename = planned;
    Ok(edit)
}

/// The error is a message.
fn checked_rename(
    session: &Session,
    note: &Note,
    position: Position,
    name: &str,
) -> std::result::Result<Change, String> {
    let (view, snapshot) = (&note.view, &note.view.snapshot);
    let found = ide::renameable_at(snapshot, note.file, note.offset(position))?;
    let wanted = found.to(snapshot, name)?;
    let mut plan = rename::plan(snapshot, &wanted).map_err(|error| explained(&error))?;
    if !plan.moves.is_empty() && !session.editor.renames_files {
        return Err(
            "this editor cannot move files for a language server; use `wikic rename`".into()
        );
    }
    let obstacle = (plan.moves.iter().find_map(|it| obstacle_on_disk(view, it)))
        .or_else(|| obstacle_in_git(view, &plan.moves))
        .or_else(|| ide::forbidden_links(snapshot, &plan))
        .or_else(|| obstacle_in_buffers(view, &plan, &[found.name]))
        .or_else(|| make_folders(session, view, &plan.moves).err());
    if let Some(obstacle) = obstacle {
        return Err(obstacle);
    }
    finish(session, view, &mut plan);
    Ok(plan.into())
}

/// The editor moves the files whatever the answer is, so an obstacle gives only a warning.
pub(crate) fn will_rename_files(
    session: &mut Session,
    params: RenameFilesParams,
) -> Result<Option<WorkspaceEdit>> {
    session.reread_open_files(|_| true);
    let uris = |it: &FileRename| Some((it.old_uri.parse().ok()?, it.new_uri.parse().ok()?));
    let mut asked: Vec<(Uri, Uri)> = params.files.iter().filter_map(uris).collect();
    let count = asked.len();
    asked.retain(|(from, to)| !session.is_planned(from, to));
    if asked.len() < count {
        session.warn_of_skipped_edits();
    }
    session.planned_rename = None;
    let edited = Vec::from_iter(session.views().flat_map(|view| follow(session, &view, &asked)));
    Ok(if edited.is_empty() { None } else { Some(session.text_only_edit(edited)) })
}

/// The edits that keep the links of one workspace right.
fn follow(session: &Session, view: &View, asked: &[(Uri, Uri)]) -> Vec<TextDocumentEdit> {
    let is_linked = |file: FileId| !ide::links_to(&view.snapshot, file).is_empty();
    let mut moves = Vec::new();
    for (old_uri, new_uri) in asked {
        let Some(from) = view.path_of(old_uri) else { continue };
        let files = || view.snapshot.files_under(&from).filter(|file| view.owns(*file));
        match view.path_of(new_uri) {
            Some(to) if files().next().is_some() => moves.push(Move { from: from.clone(), to }),
            None if files().any(is_linked) => {
                session.warn(&format!("`{from}` leaves the workspace, so links to it will break"));
            }
            _ => {}
        }
    }
    if moves.is_empty() {
        return Vec::new();
    }
    if let Some(obstacle) = obstacle_in_git(view, &moves) {
        session.warn(&obstacle);
    }
    let planned = rename::plan(&view.snapshot, &Rename::Paths(moves))
        .map_err(|error| explained(&error))
        .and_then(|plan| make_folders(session, view, &plan.moves).map(|()| plan));
    let mut plan = match planned {
        Ok(plan) => plan,
        Err(cause) => {
            session.warn(&format!("no link was updated: {cause}"));
            return Vec::new();
        }
    };
    let linked = plan.moved_files.iter().filter(|(file, _)| is_linked(*file));
    let names =
        plan.moved_files.iter().map(|(file, _)| paths::file_name(view.snapshot.path(*file)));
    let warnings = [
        linked.map(|(_, to)| to).find_map(|to| view.why_ignored(to)),
        ide::forbidden_links(&view.snapshot, &plan),
        obstacle_in_buffers(view, &plan, &Vec::from_iter(names.map(paths::without_note_extension))),
    ];
    warnings.iter().flatten().for_each(|message| session.warn(message));
    finish(session, view, &mut plan);
    view.document_edits(&Change::from(plan)).unwrap_or_default()
}

/// Helix makes no folder for a move, and fails only once it has changed the links.
fn make_folders(session: &Session, view: &View, moves: &[Move]) -> std::result::Result<(), String> {
    if session.editor.tracks_files {
        return Ok(());
    }
    moves.iter().map(|it| paths::folder_of(&it.to)).try_for_each(|folder| {
        (session.made_folders.make(&view.workspace().absolute(folder)))
            .map_err(|error| format!("cannot make the folder `{folder}`: {error}"))
    })
}

/// The links in an edit that a buffer lacks would be missed, and saving it would drop that edit.
fn obstacle_in_buffers(view: &View, plan: &rename::Plan, old_names: &[&str]) -> Option<String> {
    let edited = plan.edits.iter().map(|it| it.file);
    let touched = Vec::from_iter(edited.chain(plan.moved_files.iter().map(|(file, _)| *file)));
    let (path, _) = view.outdated_buffers().find(|(path, saved)| {
        let saved = fold(saved);
        view.snapshot.file(path).is_some_and(|file| touched.contains(&file))
            || old_names.iter().any(|name| saved.contains(&*fold(name)))
    })?;
    Some(format!("`{path}` has changed on disk since the editor read it; reload it first"))
}

fn obstacle_on_disk(view: &View, Move { from, to }: &Move) -> Option<String> {
    if view.workspace().absolute(from).symlink_metadata().is_err() {
        return Some(format!("`{from}` has never been saved; save it first"));
    }
    // If only the letter case changes, the file must not count as its own obstacle.
    if fold(from) == fold(to) { view.why_ignored(to) } else { view.why_not_creatable(to) }
}

fn obstacle_in_git(view: &View, moves: &[Move]) -> Option<String> {
    let on_disk = |it: &Move| wikic_workspace::Move { from: it.from.clone(), to: it.to.clone() };
    let moves = Vec::from_iter(moves.iter().map(on_disk));
    let obstacle = obstacle_to_moves(view.workspace().root(), &moves)?;
    Some(format!("{}; {}", obstacle.message, obstacle.remedy))
}

/// Adds the baselines to a plan, and tells of what it leaves as it is.
fn finish(session: &Session, view: &View, plan: &mut rename::Plan) {
    let mut unread = view.snapshot.unread_files();
    unread.retain(|path| view.snapshot.file(path).is_none_or(|file| view.owns(file)));
    rename::unread_warning(&unread).iter().for_each(|message| session.warn(message));
    let is_own = |path: &String| view.snapshot.file(path).is_none_or(|file| view.owns(file));
    let effects = plan.side_effects.iter().filter(|it| it.paths.iter().all(is_own));
    effects.for_each(|it| session.warn(&it.message));
    if !plan.moves.is_empty() {
        view.workspace().follow_in_baselines(plan);
        let leftovers = view.workspace().leftovers(plan);
        Leftover::summary(&leftovers).iter().for_each(|message| session.warn(message));
    }
}

fn explained(error: &RenameError) -> String {
    format!("{error}; {}", error.obstacles.first().map_or("", |it| it.help()))
}
