//! Publishing diagnostics.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tower_lsp_server::ls_types::notification::PublishDiagnostics;
use tower_lsp_server::ls_types::{Diagnostic, DiagnosticSeverity, PublishDiagnosticsParams};
use wikic_compiler::text::{ColumnUnit, LineIndex};
use wikic_compiler::{FileId, Snapshot, rules};
use wikic_workspace::{DiskChange, Workspace};

use super::buffer::State;
use super::state::Session;
use crate::to_proto;

/// How many files are checked before the queue is looked at again.
const BATCH: usize = 512;

impl Session {
    /// One step: checks the open documents, or else warms the caches, or else checks other files.
    pub(super) fn publish_some(&mut self) {
        if let Some(root) = self.roots.iter_mut().find(|it| it.workspace().has_outdated_files()) {
            // The watcher has yet to tell of a text that was read on demand.
            root.refresh(&DiskChange::Paths(Default::default()));
        } else if let Some(index) = self.roots.iter().position(|root| !root.urgent.is_empty()) {
            let paths = std::mem::take(&mut self.roots[index].urgent);
            self.publish(index, Vec::from_iter(paths), true);
        } else if let Some(root) = self.roots.iter_mut().find(|root| !root.is_warm) {
            root.is_warm = true;
            root.workspace().warm_up();
            root.catalog();
        } else if let Some(index) = self.roots.iter().position(|root| !root.stale.is_empty()) {
            let stale = &mut self.roots[index].stale;
            let paths = std::iter::from_fn(|| stale.pop_first()).take(BATCH).collect();
            self.publish(index, paths, false);
        }
    }

    pub(super) fn clear_findings(&self, files: Vec<PathBuf>) {
        files.iter().for_each(|file| self.send_findings(file, Vec::new()));
    }

    pub fn count_findings(&self, severity: DiagnosticSeverity) -> usize {
        let published = self.roots.iter().flat_map(|root| root.published.values().flatten());
        published.filter(|diagnostic| diagnostic.severity == Some(severity)).count()
    }

    /// With `even_if_unchanged`, the editor learns that its latest version has been checked.
    fn publish(&mut self, index: usize, mut paths: Vec<Arc<str>>, even_if_unchanged: bool) {
        let root = &mut self.roots[index];
        paths.retain(|path| root.owns(path));
        let found = findings(root.workspace(), &paths, self.editor.columns);
        let mut changed = Vec::new();
        for (path, diagnostics) in paths.into_iter().zip(found) {
            let shown = root.published.remove(&path).unwrap_or_default();
            if even_if_unchanged || shown != diagnostics {
                changed.push((root.workspace().absolute(&path), diagnostics.clone()));
            }
            if !diagnostics.is_empty() {
                root.published.insert(path, diagnostics);
            }
        }
        changed.into_iter().for_each(|(file, diagnostics)| self.send_findings(&file, diagnostics));
    }

    fn send_findings(&self, file: &Path, diagnostics: Vec<Diagnostic>) {
        let Some(uri) = self.uri(file) else { return };
        let compiled = self.documents.get(file).filter(|it| it.state == State::Compiled);
        let params = PublishDiagnosticsParams::new(uri, diagnostics, compiled.map(|it| it.version));
        self.outbox.notify::<PublishDiagnostics>(params);
    }
}

/// The findings of `wikic check` for each path. A faulty config hides all other findings.
fn findings(
    workspace: &Workspace,
    paths: &[Arc<str>],
    columns: ColumnUnit,
) -> Vec<Vec<Diagnostic>> {
    let convert = |text: &str, found: &[rules::Diagnostic]| {
        let lines = LineIndex::new(text);
        Vec::from_iter(found.iter().map(|it| to_proto::diagnostic(&lines, it, columns)))
    };
    let (snapshot, is_configured) = (workspace.snapshot(), workspace.is_configured());
    let files = Vec::from_iter(
        paths.iter().map(|path| if is_configured { snapshot.file(path) } else { None }),
    );
    let check = |snapshot: &Snapshot, file: FileId| {
        let found = snapshot.diagnostics(file);
        if found.is_empty() { Vec::new() } else { convert(snapshot.text(file), &found) }
    };
    if files.iter().any(Option::is_some) {
        snapshot.prepare_diagnostics();
    }
    let mut checked =
        snapshot.map_files(&Vec::from_iter(files.iter().flatten().copied()), check).into_iter();
    let has_settings = paths.iter().any(|path| workspace.is_setup_file(path));
    let unmatched = if has_settings { workspace.unmatched_settings() } else { Vec::new() };
    let of_path = |(path, file): (&Arc<str>, Option<FileId>)| {
        let mut found = file.and_then(|_| checked.next()).unwrap_or_default();
        let reports = workspace
            .setup_reports()
            .iter()
            .chain(&unmatched)
            .filter(|report| report.path == *path);
        found.extend(
            reports.flat_map(|report| convert(report.content.shown_text(), &report.diagnostics)),
        );
        found
    };
    paths.iter().zip(files).map(of_path).collect()
}
