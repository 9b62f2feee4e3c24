//! Finding the passages that have no vector, and embedding them.

use indexmap::IndexMap;
use wikic_compiler::FileId;
use wikic_embedding::{Model, PassageHash, Writer};

use super::opening::{Setup, unsaved};
use super::passages::{entities_at, for_each_embedded, hash, input, slots};
use crate::view::{Meaning, View};

/// The model's input for each passage.
pub(super) type Batch = IndexMap<PassageHash, String>;

/// So many are embedded and saved at once. No more than that is lost to an interruption.
pub(super) const BATCH_PASSAGES: usize = 64;

/// The entities that have yet to be looked at.
#[derive(Default)]
pub(super) struct Backlog {
    /// The last goes first.
    files: Vec<FileId>,
    /// The workspace's revision, and the restarts of the vectors.
    known: Option<(u64, u64)>,
}

impl Backlog {
    /// Only the entities that lack a vector. Finding those takes one look at all, without a pause.
    pub(super) fn of(view: &View<'_>) -> Backlog {
        let slots = slots(view);
        let vectors = view.indexes.meaning.vectors.read();
        let is_lacking = |file: &FileId| !vectors.has_all(&slots.0[file.index()]);
        let mut files = Vec::from_iter(view.snapshot.entities().filter(is_lacking));
        files.reverse();
        Backlog { files, known: Some((view.workspace.revision(), vectors.restarts())) }
    }

    /// Takes in what has changed, and looks at entities until it has `wanted` passages or has seen
    /// `most_entities`.
    pub(super) fn next(
        &mut self,
        view: &View<'_>,
        meaning: &Meaning,
        wanted: usize,
        most_entities: usize,
    ) -> Batch {
        let vectors = meaning.vectors.read();
        let known = self.known.replace((view.workspace.revision(), vectors.restarts()));
        let known = known.filter(|(_, restarts)| *restarts == vectors.restarts());
        match known.and_then(|(revision, _)| view.workspace.changed_since(revision)) {
            Some(paths) => self.files.extend(entities_at(view, paths)),
            None => {
                self.files = view.snapshot.entities().collect();
                self.files.reverse();
            }
        }
        let mut batch = Batch::new();
        for _ in 0..most_entities {
            let Some(file) = self.files.pop() else { break };
            if !view.snapshot.is_entity(file) {
                continue;
            }
            let entity = view.entity_unchecked(file);
            for_each_embedded(&entity, |passage| {
                let hash = hash(&entity, &passage);
                if !vectors.has(hash) {
                    batch.insert(hash, input(&entity, &passage));
                }
            });
            if batch.len() >= wanted {
                break;
            }
        }
        batch
    }

    pub(super) fn is_done(&self) -> bool {
        self.files.is_empty()
    }
}

pub(super) struct Embedder<'a> {
    pub meaning: &'a Meaning,
    pub setup: &'a Setup,
    pub model: &'a Model,
    pub threads: usize,
}

impl Embedder<'_> {
    /// `advance` is told each time how many more passages have a vector.
    pub(super) fn embed(&self, batch: &Batch, advance: impl Fn(usize)) -> Result<(), String> {
        let folder = self.setup.folder();
        for some in Vec::from_iter(batch).chunks(BATCH_PASSAGES * self.threads) {
            self.embed_with(&folder.writer().map_err(unsaved)?, some)?;
            advance(some.len());
        }
        Ok(())
    }

    pub(super) fn embed_with(
        &self,
        writer: &Writer<'_>,
        passages: &[(&PassageHash, &String)],
    ) -> Result<(), String> {
        let (vectors, folder) = (&self.meaning.vectors, self.setup.folder());
        // Another process may have embedded them meanwhile.
        vectors.write().refresh(&folder, self.model).map_err(unsaved)?;
        let missing = passages.iter().filter(|(hash, _)| !vectors.read().has(**hash));
        let (hashes, texts): (Vec<_>, Vec<_>) =
            missing.map(|(hash, it)| (**hash, it.as_str())).unzip();
        let embedded = self.model.embed_passages(&texts, self.threads);
        let embedded = embedded.map_err(|error| self.setup.problem(error))?;
        writer.append(self.model, &hashes, &embedded).map_err(unsaved)?;
        vectors.write().refresh(&folder, self.model).map_err(unsaved)
    }
}

pub(super) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
