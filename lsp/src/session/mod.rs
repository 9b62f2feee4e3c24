//! What the server knows: the editor's folders, its open documents, and a workspace for each root.

mod documents;
mod edits;
mod findings;
mod folders;
mod free_paths;
mod note;
mod root;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tower_lsp_server::ls_types::Uri;
use tower_lsp_server::ls_types::request::{CodeLensRefresh, SemanticTokensRefresh};
use wikic_compiler::schema::{Origin, SchemaFile};
use wikic_compiler::text::ColumnUnit;

use crate::extensions::{Status, StatusNotification};
use crate::from_proto;
use crate::transport::Outbox;
use crate::worker::Worker;

use documents::Document;
pub(crate) use note::{Settings, View};
use root::Root;

pub(crate) struct Session {
    pub editor: Editor,
    outbox: Outbox,
    worker: Worker,
    directory: PathBuf,
    roots: Vec<Root>,
    /// By their path without symlinks.
    documents: BTreeMap<PathBuf, Document>,
    /// Folders as they are on disk, and as the editor reaches them through a symlink.
    spellings: Vec<(PathBuf, PathBuf)>,
    /// Holds copies of the built-in schemas, since an editor can only open files.
    built_in_schemas: RefCell<Option<TempDir>>,
    is_settled: bool,
}

/// What the editor said of itself.
pub(crate) struct Editor {
    pub folders: Vec<PathBuf>,
    pub columns: ColumnUnit,
    /// Whether it runs our VS Code extension, and so knows its commands and notifications.
    pub has_extension: bool,
    pub shows_progress: bool,
    pub shows_markdown: bool,
    pub nests_symbols: bool,
    pub checks_versions: bool,
    pub refreshes_lenses: bool,
    pub refreshes_tokens: bool,
}

impl Session {
    pub fn new(outbox: Outbox, worker: Worker, directory: PathBuf) -> Session {
        Session {
            editor: from_proto::editor(&Default::default()),
            outbox,
            worker,
            directory,
            roots: Vec::new(),
            documents: BTreeMap::new(),
            spellings: Vec::new(),
            built_in_schemas: RefCell::default(),
            is_settled: true,
        }
    }

    pub fn initialize(&mut self, editor: Editor) {
        self.editor = editor;
    }

    pub fn has_work(&self) -> bool {
        self.documents.values().any(Document::is_edited) || self.roots.iter().any(Root::has_work)
    }

    /// One short step towards having published every finding.
    pub fn work(&mut self) {
        self.compile_edits();
        self.is_settled = false;
        self.publish_some();
    }

    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// What is only worth doing once the typing has paused.
    pub fn settle(&mut self) {
        self.is_settled = true;
        self.compile_postponed_edits();
        if self.has_work() {
            return;
        }
        if self.editor.refreshes_lenses {
            self.outbox.request::<CodeLensRefresh>();
        }
        if self.editor.refreshes_tokens {
            self.outbox.request::<SemanticTokensRefresh>();
        }
        if self.editor.has_extension {
            self.outbox.notify::<StatusNotification>(Status::of(self));
        }
    }

    pub fn remove_temporary_files(&self) {
        self.built_in_schemas.take();
    }

    /// The URI under which the editor knows, or would know, a path without symlinks.
    fn uri(&self, path: &Path) -> Option<Uri> {
        if let Some(document) = self.documents.get(path) {
            return Some(document.uri.clone());
        }
        let respelled = self.spellings.iter().find_map(|(real, spelled)| {
            Some(
                spelled
                    .components()
                    .chain(path.strip_prefix(real).ok()?.components())
                    .collect::<PathBuf>(),
            )
        });
        Uri::from_file_path(respelled.as_deref().unwrap_or(path))
    }

    /// `None` for a schema in the workspace, which has a file already.
    fn copy_of_built_in(&self, schema: &SchemaFile) -> Option<PathBuf> {
        if schema.origin != Origin::Builtin {
            return None;
        }
        let mut folder = self.built_in_schemas.borrow_mut();
        if folder.is_none() {
            *folder = TempDir::with_prefix("wikic-built-in-").ok();
        }
        let path = folder.as_ref()?.path().join(format!("{}.yaml", schema.path));
        (path.exists() || std::fs::write(&path, &schema.text).is_ok()).then_some(path)
    }
}
