//! Compiling changes that are not on the disk, and may never be.

use std::ops::Deref;
use std::sync::Arc;

use wikic_compiler::{Content, FileId, paths};

use super::Workspace;
use crate::file_change::FileChange;

type Contents = Vec<(Arc<str>, Content)>;

/// A workspace that goes back to what it was when this is dropped, also by a panic.
pub struct Tentative<'a> {
    workspace: &'a mut Workspace,
    before: Contents,
    after: Contents,
}

impl<'a> Tentative<'a> {
    /// Nothing is applied yet.
    pub fn new(workspace: &'a mut Workspace, files: &[FileChange]) -> Tentative<'a> {
        Tentative { workspace, before: contents(files, false), after: contents(files, true) }
    }

    /// Gives the files whose links or findings may have changed.
    pub fn apply(&mut self) -> Vec<FileId> {
        self.workspace.project.apply(self.after.clone())
    }

    pub fn undo(&mut self) -> Vec<FileId> {
        self.workspace.project.apply(self.before.clone())
    }
}

impl Deref for Tentative<'_> {
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        self.workspace
    }
}

impl Drop for Tentative<'_> {
    fn drop(&mut self) {
        // A panic may have come in the middle of a change, and then only the files can be trusted.
        if std::thread::panicking() {
            self.workspace.reload();
        } else {
            self.undo();
        }
    }
}

/// The changes that take the project to the state after a write, or back.
fn contents(files: &[FileChange], is_after: bool) -> Contents {
    // A baseline has a text that a rename changes, and that the compiler does not read.
    let is_compiled = |file: &&FileChange| file.from != file.to || paths::is_document(file.path());
    let ends = files.iter().filter(is_compiled).map(|file| match is_after {
        true => (&file.from, &file.to, &file.after),
        false => (&file.to, &file.from, &file.before),
    });
    let left = ends
        .clone()
        .filter(|(old, new, _)| old != new)
        .filter_map(|(old, ..)| Some((old.clone()?, Content::Missing)));
    let arrived = ends.filter_map(|(_, new, content)| {
        let is_read = paths::is_document(new.as_ref()?);
        Some((new.clone()?, if is_read { content.clone() } else { Content::Attachment }))
    });
    left.chain(arrived).collect()
}
