use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;
use wikic_compiler::FileId;
use wikic_compiler::ide::{self, Change};
use wikic_compiler::rename::{self, Move, Rename, RenameError};
use wikic_compiler::text::fold;
use wikic_workspace::Leftover;
use wikic_workspace::exposure::obstacle_to_moves;

use crate::session::{Session, View};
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

pub(crate) fn rename(session: &Session, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
    let at = params.text_document_position;
    let Some(note) = session.note(&at.text_document.uri) else { return Ok(None) };
    let (view, snapshot) = (&note.view, &note.view.snapshot);
    let found =
        ide::renameable_at(snapshot, note.file, note.offset(at.position)).map_err(refusal)?;
    let wanted = found.to(snapshot, &params.new_name).map_err(refusal)?;
    let mut plan = rename::plan(snapshot, &wanted).map_err(|error| refusal(explained(&error)))?;
    if let Some(obstacle) = plan.moves.iter().find_map(|it| obstacle_on_disk(view, it)) {
        return Err(refusal(obstacle));
    }
    if let Some(obstacle) = obstacle_in_git(view, &plan.moves) {
        return Err(refusal(obstacle));
    }
    finish(session, view, &mut plan);
    Ok(view.workspace_edit(&plan.into()))
}

/// The editor moves the files whatever the answer is, so an obstacle gives only a warning.
pub(crate) fn will_rename_files(
    session: &Session,
    params: RenameFilesParams,
) -> Result<Option<WorkspaceEdit>> {
    let mut edited = Vec::new();
    for view in session.views() {
        let path = |uri: &str| view.path_of(&uri.parse().ok()?);
        let is_linked = |file: FileId| !ide::links_to(&view.snapshot, file).is_empty();
        let mut moves = Vec::new();
        for FileRename { old_uri, new_uri } in &params.files {
            let Some(from) = path(old_uri) else { continue };
            let files = || view.snapshot.files_under(&from).filter(|file| view.owns(*file));
            match path(new_uri) {
                Some(to) if files().next().is_some() => moves.push(Move { from: from.clone(), to }),
                None if files().any(is_linked) => {
                    session
                        .warn(&format!("`{from}` leaves the workspace, so links to it will break"));
                }
                _ => {}
            }
        }
        if moves.is_empty() {
            continue;
        }
        if let Some(obstacle) = obstacle_in_git(&view, &moves) {
            session.warn(&obstacle);
        }
        match rename::plan(&view.snapshot, &Rename::Paths(moves)) {
            Ok(mut plan) => {
                let linked = plan.moved_files.iter().filter(|(file, _)| is_linked(*file));
                if let Some(cause) = linked.map(|(_, to)| to).find_map(|to| view.why_ignored(to)) {
                    session.warn(&cause);
                }
                finish(session, &view, &mut plan);
                edited.extend(view.document_edits(&Change::from(plan)).into_iter().flatten())
            }
            Err(error) => session.warn(&format!("no link was updated: {}", explained(&error))),
        }
    }
    Ok(if edited.is_empty() { None } else { Some(session.text_only_edit(edited)) })
}

fn obstacle_on_disk(view: &View, Move { from, to }: &Move) -> Option<String> {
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
