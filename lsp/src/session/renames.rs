//! Remembering a rename, and knowing its move when the editor asks about it.

use std::path::Path;

use tower_lsp_server::ls_types::Uri;
use wikic_compiler::ide::Change;
use wikic_compiler::paths;
use wikic_compiler::text::lines;

use super::note::View;
use super::planned_rename::{PlannedRename, Trace, traces_of};
use super::saved_file::read_text;
use super::state::Session;

impl View<'_> {
    /// `None` if it edits nothing, so that planning it twice does no harm.
    pub fn planned_rename(&self, change: &Change) -> Option<PlannedRename> {
        if change.edits.is_empty() && change.settings.is_empty() {
            return None;
        }
        let absolute = |path: &str| self.workspace().absolute(path);
        let mut traces = Vec::new();
        for (file, edits) in &change.edits {
            let path = self.snapshot.path(*file);
            if paths::is_note(path) || self.session.editor.has_extension || self.is_open(path) {
                traces.push((absolute(path), traces_of(self.snapshot.text(*file), edits)));
            }
        }
        traces.retain(|(_, traces)| !traces.is_empty());
        let moves = change.moves.iter().map(|it| (absolute(&it.from), absolute(&it.to)));
        Some(PlannedRename { moves: moves.collect(), traces })
    }
}

impl Session {
    /// Whether the links have been updated for this move already. The person may instead have
    /// discarded that rename, and be making the same move by hand.
    pub fn is_planned(&self, from: &Uri, to: &Uri) -> bool {
        let Some(planned) = &self.planned_rename else { return false };
        let asked = self.path_of(from).zip(self.path_of(to));
        asked.is_some_and(|it| planned.moves.contains(&it))
            && (planned.traces.is_empty()
                || planned.traces.iter().any(|(path, traces)| self.shows_edits(path, traces)))
    }

    /// A preview of a rename lets the person leave out some of its edits.
    pub fn warn_of_skipped_edits(&self) {
        let Some(planned) = &self.planned_rename else { return };
        let skipped = planned.traces.iter().filter(|(path, it)| !self.shows_edits(path, it));
        let mut names =
            skipped.filter_map(|(path, _)| self.root_of(path)?.workspace().relative(path));
        let Some(first) = names.next() else { return };
        let others = match names.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        self.warn(&format!(
            "the rename was not applied in `{first}`{others}, so links there may break"
        ));
    }

    fn shows_edits(&self, path: &Path, traces: &[Trace]) -> bool {
        let open = self.documents.get(path).map(|it| it.text().into());
        let Some(text) = open.or_else(|| read_text(path)) else { return false };
        let lines = Vec::from_iter(lines(&text));
        traces.iter().any(|it| lines.get(it.line).is_some_and(|line| line.starts_with(&it.start)))
    }
}
