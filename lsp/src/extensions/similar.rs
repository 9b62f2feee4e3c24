//! Notes like the one that is open.

use tower_lsp_server::jsonrpc::Result;

use super::entities::Entity;
use super::params::UriParams;
use crate::session::Session;
use crate::to_proto::refusal;

/// The nearest first.
pub(crate) fn similar(session: &Session, params: UriParams) -> Result<Vec<Entity>> {
    const MAX_NOTES: usize = 15;
    let Some(note) = session.note(&params.uri) else { return Ok(Vec::new()) };
    let found = note.view.engine().find_similar(note.file, MAX_NOTES);
    let files = found.map_err(|error| refusal(error.message))?;
    Ok(files.into_iter().filter_map(|file| Entity::of(&note.view, file)).collect())
}
