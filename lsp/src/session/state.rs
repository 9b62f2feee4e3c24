//! The session's data. The other files here each add the methods for one job.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tempfile::TempDir;
use tower_lsp_server::ls_types::Uri;
use wikic_compiler::schema::{Origin, SchemaFile};
use wikic_workspace::DiskChange;

use super::buffer::Buffer;
use super::made_folders::MadeFolders;
use super::planned_rename::PlannedRename;
use super::root::Root;
use crate::file_uri;
use crate::from_proto::{self, Editor};
use crate::outbox::Outbox;

/// Called on a watcher's thread with a root and what changed below it.
type OnDiskChange = Arc<dyn Fn(PathBuf, DiskChange) + Send + Sync>;

pub(crate) struct Session {
    pub editor: Editor,
    pub(super) outbox: Outbox,
    pub(super) on_disk_change: OnDiskChange,
    pub(super) directory: PathBuf,
    pub(super) roots: Vec<Root>,
    /// By their path without symlinks.
    pub(super) documents: BTreeMap<PathBuf, Buffer>,
    /// Pairs of a folder's real path and the path through a symlink that the editor uses.
    pub(super) symlinks: Vec<(PathBuf, PathBuf)>,
    /// Holds copies of the built-in schemas, since an editor can only open files.
    built_in_schemas: RefCell<Option<TempDir>>,
    pub planned_rename: Option<PlannedRename>,
    pub made_folders: MadeFolders,
    /// Whether `on_idle` has run since the last change.
    pub is_idle: bool,
}

impl Session {
    pub fn new(outbox: Outbox, on_disk_change: OnDiskChange, directory: PathBuf) -> Session {
        Session {
            editor: from_proto::editor(&Default::default()),
            outbox,
            on_disk_change,
            directory,
            roots: Vec::new(),
            documents: BTreeMap::new(),
            symlinks: Vec::new(),
            built_in_schemas: RefCell::default(),
            planned_rename: None,
            made_folders: MadeFolders::default(),
            is_idle: true,
        }
    }

    /// Takes back what was put on the disk only for the editor's sake.
    pub fn clean_up(&mut self) {
        self.restore_times(Duration::ZERO);
        self.made_folders.remove_unused();
        self.built_in_schemas.take();
    }

    /// The URI under which the editor knows, or would know, a path without symlinks.
    pub(super) fn uri(&self, path: &Path) -> Option<Uri> {
        if let Some(document) = self.documents.get(path) {
            return Some(document.uri.clone());
        }
        let respelled = self.symlinks.iter().find_map(|(real, spelled)| {
            let below = path.strip_prefix(real).ok()?;
            Some(PathBuf::from_iter(spelled.components().chain(below.components())))
        });
        file_uri::from_path(respelled.as_deref().unwrap_or(path))
    }

    /// `None` for a schema in the workspace, which has a file already.
    pub(super) fn copy_of_built_in(&self, schema: &SchemaFile) -> Option<PathBuf> {
        if schema.origin != Origin::Builtin {
            return None;
        }
        let mut folder = self.built_in_schemas.borrow_mut();
        if folder.is_none() {
            *folder = TempDir::with_prefix("wikic-built-in-").ok();
        }
        let path = folder.as_ref()?.path().join(format!("{}.yaml", schema.path));
        if !path.exists() {
            std::fs::write(&path, &schema.text).ok()?;
        }
        Some(path)
    }
}
