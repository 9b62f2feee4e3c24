use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;
use wikic_compiler::ide::{self, Change};
use wikic_compiler::rename::{self, Move, Rename, RenameError};
use wikic_compiler::text::fold;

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
    let plan = rename::plan(snapshot, &wanted).map_err(|error| refusal(explained(&error)))?;
    match plan.moves.iter().find_map(|it| obstacle_on_disk(view, it)) {
        Some(error) => Err(error),
        None => Ok(view.workspace_edit(&plan.into())),
    }
}

/// The editor moves the files whatever the answer is, so an obstacle can only be told of.
pub(crate) fn will_rename_files(
    session: &Session,
    params: RenameFilesParams,
) -> Result<Option<WorkspaceEdit>> {
    let mut edited = Vec::new();
    for view in session.views() {
        let path = |uri: &str| view.path_of(&uri.parse().ok()?);
        let moves = params
            .files
            .iter()
            .filter_map(|it| Some(Move { from: path(&it.old_uri)?, to: path(&it.new_uri)? }));
        let moves = Vec::from_iter(
            moves.filter(|it| view.snapshot.files_under(&it.from).any(|file| view.owns(file))),
        );
        if moves.is_empty() {
            continue;
        }
        match rename::plan(&view.snapshot, &Rename::Paths(moves)) {
            Ok(plan) => {
                edited.extend(view.document_edits(&Change::from(plan)).into_iter().flatten())
            }
            Err(error) => session.warn(&format!("no link was updated: {}", explained(&error))),
        }
    }
    Ok((!edited.is_empty()).then(|| session.text_only_edit(edited)))
}

/// The compiler knows nothing of ignored files.
fn obstacle_on_disk(view: &View, Move { from, to }: &Move) -> Option<Error> {
    let workspace = view.workspace();
    if fold(from) != fold(to) && workspace.absolute(to).symlink_metadata().is_ok() {
        return Some(refusal(format!("`{to}` exists already; choose another name")));
    }
    (!workspace.admits(to))
        .then(|| refusal(format!("`{to}` would be ignored, and its links would break")))
}

fn explained(error: &RenameError) -> String {
    format!("{error}; {}", error.obstacles.first().map_or("", |it| it.help()))
}
