//! A buffer that is opened with unsaved text, after the editor or the server has started again.
//!
//! An agent may have edited the file since that text was typed. The changes that wait for review
//! give the file's earlier texts, and the buffer is taken to stem from the one that it is most like.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use wikic_compiler::text::lines;
use wikic_engine::review::ReviewView;
use wikic_workspace::changes::ChangeStatus;

use super::state::Session;

/// Each costs reading a record.
const MAX_EARLIER_TEXTS: usize = 20;

impl Session {
    /// The text that `buffer` stems from, if that is an earlier one than `saved`.
    pub(super) fn earlier_base(&self, path: &Path, saved: &str, buffer: &str) -> Option<Arc<str>> {
        let root = self.root_of(path)?;
        let name = root.workspace().relative(path)?;
        let distance = |text: &str| {
            lines_missing_from(text, buffer).len() + lines_missing_from(buffer, text).len()
        };
        let earlier = root.engine.review(|review| earlier_texts(review, &name));
        // In doubt the older one, which leads to a merge or a warning and so loses no edit.
        let nearest = earlier.into_iter().rev().min_by_key(|text| distance(text))?;
        if distance(&nearest) <= distance(saved) { Some(nearest) } else { None }
    }
}

/// The note before each of its unconfirmed changes, the newest first.
fn earlier_texts(review: &ReviewView<'_>, path: &str) -> Vec<Arc<str>> {
    let (mut texts, mut content) = (Vec::new(), review.content(path));
    let waiting = review.inbox_of(path);
    let applied = waiting.iter().filter(|it| it.status == ChangeStatus::Unconfirmed);
    for listed in applied.take(MAX_EARLIER_TEXTS) {
        let Ok(change) = review.shown(&listed.id) else { continue };
        let file = change.files.iter().find(|file| {
            change.path_after(file).is_some_and(|it| review.locate(&change.id, it) == path)
        });
        let Some(Ok([before, _])) = file.map(|it| it.versions(&content)) else { continue };
        texts.extend(before.text().cloned());
        content = before;
    }
    texts
}

/// The lines of `other` that `text` lacks or has less often, without the blank ones.
pub(super) fn lines_missing_from<'a>(text: &str, other: &'a str) -> Vec<&'a str> {
    let mut counts = HashMap::<&str, usize>::new();
    lines(text).for_each(|line| *counts.entry(line.trim_end()).or_default() += 1);
    let mut missing = Vec::new();
    for line in lines(other).map(str::trim_end).filter(|it| !it.is_empty()) {
        match counts.get_mut(line) {
            Some(count) if *count > 0 => *count -= 1,
            _ => missing.push(line),
        }
    }
    missing
}
