//! Checking a workspace, and the report that every output format is made from.

mod baseline;
mod finding;
mod fix;
mod unconfirmed;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use wikic_compiler::rules::{Diagnostic, Severity};
use wikic_compiler::syntax::LinkPlace;
use wikic_compiler::{Content, FileId, Snapshot, paths};

use crate::progress::Progress;
use crate::workspace::Workspace;

pub use baseline::{Baseline, BaselineError, BaselineUse};
pub use finding::{Finding, FindingEdit, FindingFix, LineColumn};
pub use fix::FixedFile;

#[derive(Default)]
pub struct Report {
    /// Only the files that have findings, sorted by path.
    pub files: Vec<FileReport>,
    files_checked: usize,
    entities: usize,
    links: usize,
}

#[derive(Clone, Debug)]
pub struct FileReport {
    pub path: Arc<str>,
    /// What was checked. The spans refer to its `shown_text`.
    pub content: Content,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Summary {
    /// The Markdown files that were reported on.
    pub files: usize,
    /// The entities of the whole workspace.
    pub entities: usize,
    /// The links in `files`, without external URLs.
    pub links: usize,
    pub errors: usize,
    pub warnings: usize,
}

impl Workspace {
    /// Reports on the notes at or below some workspace paths. The empty path is the whole workspace.
    /// Faults of the setup are always included, since they bear on every note.
    pub fn check(&self, selection: &[String], progress: &Progress) -> Report {
        let snapshot = self.snapshot();
        let notes = selected_notes(&snapshot, selection);
        let mut report = Report::of_notes(&snapshot, &notes, progress);
        let is_selected = |report: &&FileReport| {
            selection.iter().any(|it| paths::strip_folder(&report.path, it).is_some())
        };
        report.files.extend(self.unlisted_folders().iter().filter(is_selected).cloned());
        report.files.extend(self.setup_reports().iter().cloned());
        unconfirmed::add_to(&mut report, self, selection);
        report.files.sort_by(|a, b| a.path.cmp(&b.path));
        report
    }
}

/// The notes at or below some workspace paths, sorted by path.
fn selected_notes(snapshot: &Snapshot, selection: &[String]) -> Vec<FileId> {
    let mut notes: Vec<FileId> =
        selection.iter().flat_map(|path| snapshot.files_under(path)).collect();
    if selection.len() > 1 {
        notes.sort_by_cached_key(|file| snapshot.path(*file));
        notes.dedup();
    }
    notes.retain(|file| snapshot.is_entity(*file));
    notes
}

impl Report {
    pub fn of_files(files: Vec<FileReport>) -> Report {
        Report { files, ..Report::default() }
    }

    /// Reports on `notes`, which are sorted by path.
    pub(crate) fn of_notes(snapshot: &Snapshot, notes: &[FileId], progress: &Progress) -> Report {
        progress.begin("checking", notes.len());
        if notes.len() > 1 {
            snapshot.prepare_diagnostics();
        }
        let checked = snapshot.map_files(notes, |snapshot, file| {
            progress.advance(1);
            let links = snapshot.document(file).links.iter();
            (
                links.filter(|link| link.place != LinkPlace::Comment).count(),
                snapshot.diagnostics(file),
            )
        });
        let links = checked.iter().map(|(links, _)| links).sum();
        let faulty =
            notes.iter().zip(checked).filter(|(_, (_, diagnostics))| !diagnostics.is_empty());
        let files = faulty.map(|(file, (_, diagnostics))| FileReport {
            path: snapshot.path(*file).clone(),
            content: snapshot.content(*file).clone(),
            diagnostics,
        });
        Report {
            files: files.collect(),
            files_checked: notes.len(),
            entities: snapshot.entities().count(),
            links,
        }
    }

    pub fn summary(&self) -> Summary {
        Summary {
            files: self.files_checked,
            entities: self.entities,
            links: self.links,
            errors: self.count(Severity::Error),
            warnings: self.count(Severity::Warning),
        }
    }

    pub fn count(&self, severity: Severity) -> usize {
        let diagnostics = self.files.iter().flat_map(|file| &file.diagnostics);
        diagnostics.filter(|diagnostic| diagnostic.severity == severity).count()
    }

    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        self.files.iter().flat_map(FileReport::findings)
    }

    /// Makes every warning an error.
    pub fn deny_warnings(&mut self) {
        let diagnostics = self.files.iter_mut().flat_map(|file| &mut file.diagnostics);
        for diagnostic in diagnostics.filter(|it| it.severity == Severity::Warning) {
            diagnostic.severity = Severity::Error;
        }
    }

    /// Adds the report of another workspace, with `folder` before each of its paths.
    pub fn append(&mut self, folder: &str, other: Report) {
        self.files.extend(other.files.into_iter().map(|file| {
            let separator = if folder.is_empty() || file.path.is_empty() { "" } else { "/" };
            FileReport { path: format!("{folder}{separator}{}", file.path).into(), ..file }
        }));
        self.files.sort_by(|a, b| a.path.cmp(&b.path));
        self.files_checked += other.files_checked;
        self.entities += other.entities;
        self.links += other.links;
    }
}
