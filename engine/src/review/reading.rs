//! What a person needs to read the workspace: search, rendered notes, pictures and quotes.

use std::path::PathBuf;

use wikic_compiler::FileId;
use wikic_compiler::query::Reader;
use wikic_search::{Query, SNIPPET_WORDS, opening};

use super::view::ReviewView;
use crate::evidence::{self, QuoteContext};
use crate::refusal::Refusal;
use crate::retrieval;

pub struct TextHit {
    pub file: FileId,
    /// With the matches in `**`.
    pub snippet: String,
}

impl<'a> ReviewView<'a> {
    /// For queries and the renderer, which ask it what the person may see.
    pub fn reader(&self) -> &'a dyn Reader {
        self.view
    }

    /// Some of the hits, ranked as the `search` tool ranks its `text`; and how many there are in all.
    pub fn search(
        &self,
        text: &str,
        skipped: usize,
        count: usize,
    ) -> Result<(Vec<TextHit>, usize), Refusal> {
        let searcher = retrieval::searcher(self.view)?;
        let query = Query { text: text.into(), ..Query::default() };
        let (matches, _) = searcher.find(&query, &|_| true)?;
        let best = matches.best(skipped.saturating_add(count).min(matches.total()));
        let hits = best.into_iter().skip(skipped).filter_map(|hit| {
            let entity = searcher.entity(hit.key)?;
            let snippet = match retrieval::nearest_passage(&entity, &hit) {
                Some((_, text)) => opening(&text, SNIPPET_WORDS),
                None => matches.explain(&hit, &entity.record()).snippet.unwrap_or_default(),
            };
            Some(TextHit { file: entity.file, snippet })
        });
        Ok((hits.collect(), matches.total()))
    }

    /// Where a file of the workspace lies on the disk, if the person may read it.
    pub fn place_of(&self, path: &str) -> Option<PathBuf> {
        let file = self.snapshot().file(path)?;
        if self.view.may_know_of(file) { Some(self.view.workspace.absolute(path)) } else { None }
    }

    /// `None` if the person may not read the source at that workspace path, or there is none.
    pub fn quote_context(&self, source: &str, quote: &str) -> Option<QuoteContext<'a>> {
        Some(QuoteContext::of(&self.view.entity_at(source)?, quote))
    }

    /// The source that a quoted entity names, if the person may read both.
    pub fn source_of(&self, file: FileId) -> Option<FileId> {
        Some(evidence::source_of(self.view, &self.view.entity(file)?)?.file)
    }
}
