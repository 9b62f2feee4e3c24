//! The report on some or all notes of a workspace.

use wikic_compiler::{FileId, Snapshot, paths};

use super::unconfirmed;
use crate::progress::Progress;
use crate::report::{FileReport, Report};
use crate::workspace::Workspace;

impl Workspace {
    /// Reports on the notes at or below some workspace paths. The empty path is the whole workspace.
    /// Faults of the setup are always included, since they bear on every note.
    pub fn check(&self, selection: &[String], progress: &Progress) -> Report {
        let snapshot = self.snapshot();
        let mut notes = selected_notes(&snapshot, selection);
        notes.retain(|file| !self.is_ceded(snapshot.path(*file)));
        let mut report = Report::of_notes(&snapshot, &notes, progress);
        let is_selected = |report: &&FileReport| {
            selection.iter().any(|it| paths::strip_folder(&report.path, it).is_some())
        };
        report.files.extend(self.unlisted.iter().filter(is_selected).cloned());
        report.files.extend(self.setup_reports().iter().cloned());
        report.add(self.unmatched_settings());
        unconfirmed::add_to(&mut report, self, selection);
        report.files.retain(|file| !self.is_ceded(&file.path));
        let ceded = self.ceded().iter().flat_map(|folder| snapshot.files_under(folder));
        report.entities -= ceded.filter(|file| snapshot.is_entity(*file)).count();
        report.files.sort_by(|a, b| a.path.cmp(&b.path));
        report
    }
}

/// The notes at or below some workspace paths, and the other files there that are checked.
/// Sorted by path.
pub(super) fn selected_notes(snapshot: &Snapshot, selection: &[String]) -> Vec<FileId> {
    let mut notes: Vec<FileId> =
        selection.iter().flat_map(|path| snapshot.files_under(path)).collect();
    if selection.len() > 1 {
        notes.sort_by_cached_key(|file| snapshot.path(*file));
        notes.dedup();
    }
    notes.retain(|file| snapshot.is_entity(*file) || snapshot.is_checked(*file));
    notes
}
