//! Embedding new passages without being told to.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use parking_lot::RwLock;
use wikic_embedding::Model;
use wikic_workspace::Workspace;

use super::backlog::{BATCH_PASSAGES, Backlog, Embedder, cores};
use super::opening::Setup;
use crate::access::Caller;
use crate::view::{Indexes, Meaning, Upkeep, View};

/// Looking at so many keeps a writer waiting for a millisecond or two.
const ENTITIES_AT_ONCE: usize = 100;
const PAUSE: Duration = Duration::from_millis(250);
const LONG_PAUSE: Duration = Duration::from_secs(2);
/// A command embeds up to so many, which takes about a second.
const MOST_FOR_A_COMMAND: usize = 48;
/// It bounds the texts in memory. The next search takes the next ones.
const MOST_FOR_THE_EDITOR: usize = 20_000;

/// A server's thread. It ends with the workspace.
pub(crate) fn start_worker(workspace: Weak<OnceLock<RwLock<Workspace>>>, meaning: Arc<Meaning>) {
    std::thread::spawn(move || {
        let (mut backlog, mut reported) = (Backlog::default(), None);
        while let Some(held) = workspace.upgrade() {
            let stepped =
                catch_unwind(AssertUnwindSafe(|| step(held.wait(), &meaning, &mut backlog)));
            drop(held);
            match stepped.unwrap_or_else(|_| Err("embedding hit a bug".into())) {
                Ok(pause) => std::thread::sleep(pause),
                Err(problem) => {
                    if reported.replace(problem.clone()).as_ref() != Some(&problem) {
                        tracing::warn!(%problem, "search goes by words alone; run `wikic index`");
                    }
                    backlog = Backlog::default();
                    std::thread::sleep(LONG_PAUSE);
                }
            }
        }
    });
}

/// Gives how long to wait before the next one.
fn step(
    workspace: &RwLock<Workspace>,
    meaning: &Meaning,
    backlog: &mut Backlog,
) -> Result<Duration, String> {
    let (indexes, caller) = (Indexes::default(), Caller::local_person());
    let setup = Setup::of(&View::new(&workspace.read(), &indexes, &caller));
    let Some(setup) = setup else { return Ok(LONG_PAUSE) };
    let model = meaning.open(&setup)?;
    let batch = {
        let workspace = workspace.read();
        backlog.next(
            &View::new(&workspace, &indexes, &caller),
            meaning,
            BATCH_PASSAGES,
            ENTITIES_AT_ONCE,
        )
    };
    Embedder { meaning, setup: &setup, model: &model, threads: spare_cores() }
        .embed(&batch, drop)?;
    Ok(if backlog.is_done() { PAUSE } else { Duration::ZERO })
}

/// For a search that found `missing` passages without a vector. True if they now have one.
pub(super) fn catch_up(view: &View<'_>, setup: &Setup, model: &Arc<Model>, missing: usize) -> bool {
    let meaning = &view.indexes.meaning;
    let batch = |most| Backlog::of(view).next(view, meaning, most, usize::MAX);
    match meaning.upkeep {
        Upkeep::Command if missing <= MOST_FOR_A_COMMAND => {
            let (batch, folder) = (batch(MOST_FOR_A_COMMAND + 1), setup.folder());
            let embedder = Embedder { meaning, setup, model, threads: cores() };
            batch.len() <= MOST_FOR_A_COMMAND
                && folder.writer_if_free().is_some_and(|writer| {
                    embedder.embed_with(&writer, &Vec::from_iter(&batch)).is_ok()
                })
        }
        Upkeep::Editor if !meaning.is_embedding.swap(true, Ordering::AcqRel) => {
            let batch = batch(MOST_FOR_THE_EDITOR);
            let (meaning, setup, model) = (meaning.clone(), setup.clone(), model.clone());
            std::thread::spawn(move || {
                let embedder = Embedder {
                    meaning: &meaning,
                    setup: &setup,
                    model: &model,
                    threads: spare_cores(),
                };
                if let Err(problem) = embedder.embed(&batch, drop) {
                    tracing::warn!(%problem, "new passages are found by their words alone");
                }
                meaning.is_embedding.store(false, Ordering::Release);
            });
            false
        }
        _ => false,
    }
}

/// One is left for whoever is waiting.
fn spare_cores() -> usize {
    (cores() - 1).max(1)
}
