//! The findings of a check, from which every output format is made.

mod finding;

pub use finding::{FileReport, Finding, FindingFix, LineColumn};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;
use wikic_compiler::rules::Severity;
use wikic_compiler::{FileId, Snapshot, paths};

use crate::progress::Progress;

#[derive(Default)]
pub struct Report {
    /// Only the files that have findings, sorted by path.
    pub files: Vec<FileReport>,
    files_checked: usize,
    /// The `.base` files, which `Summary::files` leaves out.
    pub bases_checked: usize,
    pub(crate) entities: usize,
    links: usize,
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

impl Report {
    pub fn of_files(files: Vec<FileReport>) -> Report {
        Report { files, ..Report::default() }
    }

    /// Adds the findings of distinct files, each to the report of its file if there is one already.
    pub(crate) fn add(&mut self, reports: Vec<FileReport>) {
        let places =
            self.files.iter().enumerate().rev().map(|(index, it)| (it.path.clone(), index));
        let places = FxHashMap::from_iter(places);
        for report in reports {
            let Some(known) = places.get(&report.path).map(|index| &mut self.files[*index]) else {
                self.files.push(report);
                continue;
            };
            known.diagnostics.extend(report.diagnostics);
            known.diagnostics.sort_by_key(|it| it.span);
        }
    }

    /// Reports on `notes`, which are sorted by path.
    pub(crate) fn of_notes(snapshot: &Snapshot, notes: &[FileId], progress: &Progress) -> Report {
        progress.begin("checking", notes.len());
        if notes.len() > 1 {
            snapshot.prepare_diagnostics();
        }
        let checked = snapshot.map_files(notes, |snapshot, file| {
            progress.advance(1);
            let (path, diagnostics) = (snapshot.path(file), snapshot.diagnostics(file));
            let mut found = None;
            if !diagnostics.is_empty() {
                let (path, content) = (path.clone(), snapshot.content(file).clone());
                found = Some(Box::new(FileReport { path, content, diagnostics }));
            }
            (
                found,
                snapshot.summary(file).link_count,
                snapshot.is_entity(file),
                paths::is_base(path),
            )
        });
        let mut report = Report { entities: snapshot.entities().count(), ..Report::default() };
        for (found, links, is_entity, is_base) in checked {
            report.files.extend(found.map(|it| *it));
            report.links += links as usize;
            report.files_checked += usize::from(is_entity);
            report.bases_checked += usize::from(is_base);
        }
        report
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
        self.bases_checked += other.bases_checked;
        self.entities += other.entities;
        self.links += other.links;
    }
}
