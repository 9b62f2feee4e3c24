//! The engine of a language server. One thread owns it, so the workspace is borrowed without a lock.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use wikic_compiler::FileId;
use wikic_workspace::progress::Progress;
use wikic_workspace::{OpenOptions, Update, Workspace};

use crate::access::Caller;
use crate::engine::{Engine, EngineOptions};
use crate::refusal::Refusal;
use crate::retrieval;
use crate::review::{ReviewView, TextHit};
use crate::view::{CacheUse, Meaning, Upkeep, View};

pub struct EditorEngine {
    engine: Engine,
    /// `None` while the engine holds it for a write.
    workspace: Option<Workspace>,
    person: Caller,
}

impl EditorEngine {
    /// It creates nothing until something is written.
    pub fn open(root: &Path, progress: &Progress) -> EditorEngine {
        let mut engine = Engine::new(root, EngineOptions::default());
        engine.indexes.cache_use = CacheUse::IfPresent;
        engine.indexes.meaning = Meaning::new(Upkeep::Editor);
        let options = OpenOptions { progress: Some(progress), ..OpenOptions::default() };
        EditorEngine {
            engine,
            workspace: Some(Workspace::open(root, options)),
            person: Caller::local_person(),
        }
    }

    pub fn workspace(&self) -> &Workspace {
        self.workspace.as_ref().expect("only `on_saved_files` lends it out")
    }

    pub fn workspace_mut(&mut self) -> &mut Workspace {
        self.workspace.as_mut().expect("only `on_saved_files` lends it out")
    }

    /// Lets `work` write as the person at this machine. It does not see unsaved text, and gives
    /// `None` if it panics.
    pub fn on_saved_files<T>(
        &mut self,
        work: impl FnOnce(&Engine, &Caller) -> T,
    ) -> (Option<T>, Update) {
        let buffers = self.workspace_mut().suspend_buffers();
        self.workspace.take().into_iter().for_each(|it| self.engine.hold(it));
        let done = catch_unwind(AssertUnwindSafe(|| work(&self.engine, &self.person))).ok();
        let workspace = self.workspace.insert(self.engine.take_workspace());
        if done.is_none() {
            workspace.reload();
        }
        (done, workspace.resume_buffers(buffers))
    }

    pub fn review<T>(&self, work: impl FnOnce(&ReviewView<'_>) -> T) -> T {
        work(&ReviewView { view: &self.view() })
    }

    /// The best hits first, ranked as the `search` tool ranks its `text`.
    pub fn find_text(&self, text: &str, limit: usize) -> Result<Vec<TextHit>, Refusal> {
        Ok(self.review(|view| view.search(text, 0, limit))?.0)
    }

    /// The notes that are about what this one is about, the nearest first.
    pub fn find_similar(&self, file: FileId, limit: usize) -> Result<Vec<FileId>, Refusal> {
        let view = &self.view();
        let Some(entity) = view.entity(file) else { return Ok(Vec::new()) };
        Ok(retrieval::similar_notes(view, entity, limit)?.iter().map(|it| it.file).collect())
    }

    fn view(&self) -> View<'_> {
        View::new(self.workspace(), &self.engine.indexes, &self.person)
    }
}
