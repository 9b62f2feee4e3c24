//! Opening, changing and closing documents, and compiling their buffers.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tower_lsp_server::ls_types::{DidChangeTextDocumentParams, TextDocumentItem, Uri};
use wikic_compiler::text::{LineIndex, without_bom};

use super::buffer::{Buffer, State};
use super::saved_file::SavedFile;
use super::state::Session;
use crate::{file_uri, from_proto};

/// With more files than this, loading the settings again is too slow to follow each keystroke.
const FILES_RELOADED_AT_ONCE: usize = 1000;

impl Session {
    pub fn open(&mut self, item: TextDocumentItem) {
        let Some(spelled) = file_uri::to_path(&item.uri) else { return };
        self.load_root_of_file(&spelled);
        let path = from_proto::real_path(&spelled);
        let text = without_bom(&item.text);
        let mut file = SavedFile::open(&path, text, !self.editor.tracks_files);
        if file.has_unsaved_text()
            && let Some(base) = file.saved_text().and_then(|it| self.earlier_base(&path, it, text))
        {
            file.set_base(base);
        }
        let document = Buffer {
            file,
            uri: item.uri,
            version: item.version,
            text: item.text,
            state: State::Edited,
            collided_with: None,
        };
        self.documents.insert(path, document);
    }

    /// Only the text changes here. It is compiled when the queue is empty or a request needs it.
    pub fn change(&mut self, params: DidChangeTextDocumentParams) {
        let Some(path) = self.path_of(&params.text_document.uri) else { return };
        let Some(document) = self.documents.get_mut(&path) else { return };
        for change in params.content_changes {
            let replaced = change.range.map_or(0..document.text.len(), |range| {
                from_proto::span(&LineIndex::new(&document.text), range, self.editor.columns)
                    .range()
            });
            document.text.replace_range(replaced, &change.text);
            // One message can hold both a merge and the typing after it.
            if document.file.is_merge_expected() {
                document.file.on_edit(without_bom(&document.text));
            }
        }
        document.file.on_edit(without_bom(&document.text));
        document.version = params.text_document.version;
        document.state = State::Edited;
    }

    pub fn close(&mut self, uri: &Uri) {
        let Some(path) = self.path_of(uri) else { return };
        if let Some(mut document) = self.documents.remove(&path) {
            document.file.restore_time(&path, Duration::ZERO);
        }
        self.roots.iter_mut().for_each(|root| root.set_buffer(&path, None));
        self.unload_unused_roots();
    }

    pub fn compile_edits(&mut self) {
        self.compile(State::Edited);
    }

    pub(super) fn compile_postponed_edits(&mut self) {
        self.compile(State::Postponed);
    }

    fn compile(&mut self, waiting: State) {
        for (path, document) in self.documents.iter_mut().filter(|(_, it)| it.state == waiting) {
            let is_costly = self.roots.iter().any(|root| {
                root.workspace()
                    .relative(path)
                    .is_some_and(|path| root.workspace().is_setup_file(&path))
                    && root.workspace().snapshot().file_id_limit() > FILES_RELOADED_AT_ONCE
            });
            if is_costly && waiting == State::Edited {
                document.state = State::Postponed;
                self.is_idle = false;
                continue;
            }
            document.state = State::Compiled;
            let text =
                if document.file.is_gone() { None } else { Some(Arc::from(document.text())) };
            self.roots.iter_mut().for_each(|root| root.set_buffer(path, text.clone()));
        }
    }

    /// An open document keeps the path that it had, also once its folder is gone.
    pub(super) fn path_of(&self, uri: &Uri) -> Option<PathBuf> {
        let open = self.documents.iter().find(|(_, document)| document.uri == *uri);
        open.map(|(path, _)| path.clone())
            .or_else(|| Some(from_proto::real_path(&file_uri::to_path(uri)?)))
    }
}
