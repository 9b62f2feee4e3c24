//! Full-text search in a workspace that someone else holds, as the language server does.

use wikic_compiler::FileId;

use crate::Caller;
use crate::refusal::Refusal;
use crate::search::Query;
use crate::view::{CacheUse, Indexes, LazyIndex, View};
use crate::workspace::Workspace;

/// The index of one workspace. It uses the cache if there is one, and never starts one.
pub struct TextSearch(Indexes);

pub struct TextHit {
    pub file: FileId,
    pub snippet: String,
}

impl Default for TextSearch {
    fn default() -> TextSearch {
        TextSearch(Indexes::with_search(LazyIndex::new(CacheUse::IfPresent)))
    }
}

impl TextSearch {
    /// The best hits first, ranked as the `search` tool ranks its `text`.
    pub fn find(
        &self,
        workspace: &Workspace,
        text: &str,
        limit: usize,
    ) -> Result<Vec<TextHit>, Refusal> {
        let caller = Caller::local("editor");
        let view = View::new(workspace, &self.0, &caller);
        let (searcher, query) = (view.searcher()?, Query { text: text.into(), ..Query::default() });
        let matches = searcher.search(&query, &|_| true)?;
        let hits = matches.best(limit).into_iter().filter_map(|hit| {
            let entity = searcher.entity(hit.key)?;
            Some(TextHit {
                file: workspace.snapshot().file(entity.path())?,
                snippet: matches.explain(&hit, &entity.record()).snippet.unwrap_or_default(),
            })
        });
        Ok(hits.collect())
    }
}
