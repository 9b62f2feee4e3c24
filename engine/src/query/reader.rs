//! A view, as the evaluator of queries needs it.

use jiff::ZonedDateTime;
use jiff::tz::TimeZone;
use wikic_compiler::query::{Reader, Visible};
use wikic_compiler::{FileId, Snapshot};
use wikic_search::{Query, terms};

use crate::retrieval::searcher;
use crate::view::View;

impl Reader for View<'_> {
    fn snapshot(&self) -> &Snapshot<'_> {
        &self.snapshot
    }

    fn visible(&self) -> Visible<'_> {
        let access = self.access;
        Box::new(move |snapshot, file| access.may_know_of(snapshot, file))
    }

    fn owner(&self) -> Option<&str> {
        self.access.owner()
    }

    fn matching(&self, words: &str) -> Result<Vec<FileId>, String> {
        const MAX_WORDS: usize = 64;
        // Every second piece stands in quotes, and is a phrase.
        let pieces = words.split('"').enumerate().flat_map(|(index, piece)| match index % 2 {
            0 => piece.split_whitespace().collect(),
            _ => vec![piece],
        });
        let all = Vec::from_iter(pieces.filter(|it| !terms(it).is_empty()).map(String::from));
        if all.is_empty() {
            return Err("there is no word to search for".into());
        }
        if terms(words).len() > MAX_WORDS {
            return Err(format!(
                "there are more words to search for than the limit of {MAX_WORDS}"
            ));
        }
        let searcher = searcher(self).map_err(|refusal| refusal.message)?;
        let query = Query { all, ..Query::default() };
        let matches = searcher.search(&query, &|_| true).map_err(|refusal| refusal.message)?;
        let is_hit = |file: &FileId| matches.contains(file.index() as wikic_search::Key);
        Ok(self.snapshot.entities().filter(is_hit).collect())
    }

    fn now(&self) -> ZonedDateTime {
        self.snapshot.now().to_zoned_datetime(TimeZone::system())
    }
}
