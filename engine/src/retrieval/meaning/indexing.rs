//! `wikic index`: the one command that downloads the model, and that embeds until all is done.

use rustc_hash::FxHashSet;
use wikic_embedding::{DownloadEvent, PassageHash, VectorFolder, download};
use wikic_workspace::disk::below;
use wikic_workspace::progress::Progress;
use wikic_workspace::state::VECTOR_CACHE;

use super::backlog::{BATCH_PASSAGES, Backlog, Embedder, cores};
use super::opening::{Setup, unsaved};
use super::passages::hashes;
use crate::view::View;

pub struct EmbeddingSummary {
    pub passages: usize,
    /// How many of them had no vector.
    pub embedded: usize,
}

/// `None` if search by meaning is off. It holds the view throughout, so it is not for a server.
pub(crate) fn embed_all(
    view: &View<'_>,
    progress: &Progress,
) -> Result<Option<EmbeddingSummary>, String> {
    let Some(setup) = &Setup::of(view) else { return Ok(None) };
    let (meaning, folder) = (&view.indexes.meaning, setup.folder());
    let report = |event| match event {
        DownloadEvent::Begin(bytes) => progress.begin("downloading", bytes),
        DownloadEvent::Advance(bytes) => progress.advance(bytes),
    };
    download(&setup.model, setup.layout.root(), &report).map_err(|it| setup.problem(it))?;
    let model = &meaning.model(setup)?;
    setup.start_file(model)?;
    folder.writer().and_then(|it| it.remove_other_models(model)).map_err(unsaved)?;
    meaning.open(setup)?;

    let used = used_hashes(view);
    let embedded = used.iter().filter(|hash| !meaning.vectors.read().has(**hash)).count();
    progress.begin("embedding", embedded);
    let embedder = Embedder { meaning, setup, model, threads: cores() };
    let mut backlog = Backlog::of(view);
    loop {
        let batch = backlog.next(view, meaning, 16 * BATCH_PASSAGES * cores(), usize::MAX);
        embedder.embed(&batch, |count| progress.advance(count))?;
        if backlog.is_done() {
            break;
        }
    }
    // A few old vectors are worth keeping, for an undo or another branch.
    if meaning.vectors.read().stored() > used.len() + used.len() / 4 {
        folder.writer().and_then(|it| it.retain(&|hash| used.contains(&hash))).map_err(unsaved)?;
    }
    Ok(Some(EmbeddingSummary { passages: used.len(), embedded }))
}

/// Deletes the vectors of all passages that are no longer in the workspace.
pub(crate) fn forget_unused(view: &View<'_>) -> std::io::Result<()> {
    let folder = VectorFolder(below(view.layout().local(), VECTOR_CACHE));
    if folder.files().is_empty() {
        return Ok(());
    }
    let used = used_hashes(view);
    folder.writer()?.retain(&|hash| used.contains(&hash))
}

fn used_hashes(view: &View<'_>) -> FxHashSet<PassageHash> {
    hashes(view, &Vec::from_iter(view.snapshot.entities())).into_iter().flatten().collect()
}
