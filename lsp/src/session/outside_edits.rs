//! What other programs do to open files: moving and deleting them, and editing under unsaved text.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use similar::DiffableStr;
use tower_lsp_server::ls_types::request::ApplyWorkspaceEdit;
use tower_lsp_server::ls_types::{ApplyWorkspaceEditParams, DocumentChanges, Uri, WorkspaceEdit};
use wikic_compiler::paths;
use wikic_compiler::text::{Span, TextEdit, common_prefix, common_suffix};
use wikic_workspace::diff;

use super::buffer::State;
use super::note::View;
use super::restored_text::lines_missing_from;
use super::state::Session;

/// The extension knows a merge by this label.
const MERGE_LABEL: &str = "Merge the edit on disk";

impl Session {
    /// Reads again the files of the open documents that `is_changed` picks.
    pub fn reread_open_files(&mut self, is_changed: impl Fn(&Path) -> bool) {
        for (path, document) in self.documents.iter_mut().filter(|(path, _)| is_changed(path)) {
            let was_gone = document.file.is_gone();
            let was_current = document.file.missed_edit().is_none();
            document.file.reread(path);
            if document.file.is_gone() != was_gone {
                document.state = State::Edited;
            }
            self.is_idle &= was_current && document.file.missed_edit().is_none();
        }
        self.compile_edits();
    }

    pub fn will_save(&mut self, uri: &Uri) {
        let Some(path) = self.path_of(uri) else { return };
        let Some(document) = self.documents.get_mut(&path) else { return };
        document.file.allow_save(&path);
    }

    pub fn did_save(&mut self, uri: &Uri) {
        let Some(path) = self.path_of(uri) else { return };
        let Some(document) = self.documents.get_mut(&path) else { return };
        if document.file.is_gone() {
            document.state = State::Edited;
        }
        document.file.on_save(&path);
        // A save that overwrites an edit changes no buffer, but it does change the lenses.
        self.is_idle = false;
    }

    pub fn has_backdated_files(&self) -> bool {
        self.documents.values().any(|it| it.file.is_backdated())
    }

    pub(super) fn restore_times(&mut self, patience: Duration) {
        self.documents.iter_mut().for_each(|(path, it)| it.file.restore_time(path, patience));
    }

    /// Asks the editor to put each edit on disk into the unsaved text of its note.
    pub(super) fn offer_merges(&mut self) {
        // Without versions, an edit could land in a text that has been typed in since.
        let has_versions = self.editor.checks_versions || self.editor.renames_files;
        if !self.editor.applies_edits || !has_versions {
            return;
        }
        let behind = self.documents.iter().filter(|(_, it)| it.file.missed_edit().is_some());
        for path in Vec::from_iter(behind.map(|(path, _)| path.clone())) {
            self.offer_merge(&path);
        }
    }

    fn offer_merge(&mut self, path: &Path) -> Option<()> {
        let name = self.root_of(path)?.workspace().relative(path)?;
        let document = self.documents.get_mut(path)?;
        document.file.reread(path);
        let [base, saved] = document.file.missed_edit()?.map(Arc::clone);
        // Typing and deleting again leaves a buffer that VS Code does not reload. Only it can tell.
        let may_be_unsaved = document.file.has_unsaved_text() || self.editor.tracks_files;
        if !paths::is_note(&name) || !may_be_unsaved {
            return None;
        }
        let text = document.text().to_owned();
        let Some(merged) = wikic_review::merge_edit(&base, &saved, &text) else {
            if document.collided_with.replace(saved.clone()) != Some(saved) {
                self.warn(&format!(
                    "`{name}` was edited on disk in lines that have unsaved text, so that edit is \
                    not in the editor; revert it, or compare the two before you save"
                ));
            }
            return None;
        };
        document.file.expect_merge(&merged);
        if merged == text {
            document.file.on_edit(&text);
            return None;
        }
        let uri = document.uri.clone();
        let edit =
            self.view(&uri)?.0.document_edit(&name, &text, &edits_between(&text, &merged))?;
        let changes = Some(DocumentChanges::Edits(vec![edit]));
        self.outbox.request::<ApplyWorkspaceEdit>(ApplyWorkspaceEditParams {
            label: Some(MERGE_LABEL.into()),
            edit: WorkspaceEdit { document_changes: changes, ..Default::default() },
        });
        Some(())
    }
}

impl View<'_> {
    /// The open files whose buffers lack an edit on disk, each with its saved text.
    pub fn outdated_buffers(&self) -> impl Iterator<Item = (String, &str)> {
        self.session.documents.iter().filter_map(|(path, document)| {
            let [_, saved] = document.file.missed_edit()?;
            Some((self.workspace().relative(path)?, &**saved))
        })
    }

    pub fn has_unsaved_text(&self, path: &str) -> bool {
        let document = self.session.documents.get(&self.workspace().absolute(path));
        document.is_some_and(|it| it.file.has_unsaved_text())
    }

    /// An open file's text on disk, and the lines of it that the buffer has deleted or changed.
    pub fn dropped_lines(&self, path: &str) -> Option<(&str, Vec<&str>)> {
        let document = self.session.documents.get(&self.workspace().absolute(path))?;
        let saved = &**document.file.saved_text()?;
        Some((saved, lines_missing_from(document.text(), saved)))
    }

    pub fn is_open(&self, path: &str) -> bool {
        self.session.documents.contains_key(&self.workspace().absolute(path))
    }
}

/// Small edits, so that the cursor stays where it is.
fn edits_between(old: &str, new: &str) -> Vec<TextEdit> {
    let [old_lines, new_lines] = [old, new].map(str::tokenize_lines);
    let deadline = Instant::now() + Duration::from_secs(1);
    let (mut edits, mut offset, mut line) = (Vec::new(), 0, 0);
    for [old, new] in diff::differing_lines(&old_lines, &new_lines, deadline) {
        offset += old_lines[line..old.start].iter().map(|it| it.len()).sum::<usize>();
        line = old.start;
        edits.push(narrowed(offset, &old_lines[old].concat(), &new_lines[new].concat()));
    }
    edits
}

fn narrowed(offset: usize, removed: &str, added: &str) -> TextEdit {
    let start = removed.floor_char_boundary(common_prefix(removed.as_bytes(), added.as_bytes()));
    // No position lies within a line ending.
    let start = removed[..start].trim_end_matches('\r').len();
    let (removed, added) = (&removed[start..], &added[start..]);
    let kept = common_suffix(removed.as_bytes(), added.as_bytes());
    let mut kept = &removed[removed.ceil_char_boundary(removed.len() - kept)..];
    if [removed, added].iter().any(|it| it[..it.len() - kept.len()].ends_with('\r')) {
        kept = kept.strip_prefix('\n').unwrap_or(kept);
    }
    let span = Span::new(offset + start, offset + start + removed.len() - kept.len());
    TextEdit::replace(span, &added[..added.len() - kept.len()])
}
