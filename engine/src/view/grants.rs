//! A caller's access, applied to the entities of one workspace.

use wikic_compiler::config::{self, PRIVATE_FOLDER, Verb, private_owner};
use wikic_compiler::{FileId, paths};

use super::View;
use super::entity::Entity;
use crate::access::{Access, Filing};
use crate::refusal::Refusal;

impl View<'_> {
    /// False for the operator, and for everyone while no principals are listed.
    pub(crate) fn is_bound_by_grants(&self) -> bool {
        !matches!(self.access, Access::Local)
    }

    /// Whether `may_read` can be false for an entity.
    pub(crate) fn is_restricted(&self) -> bool {
        let mut private = self.snapshot.files_under(PRIVATE_FOLDER);
        self.is_bound_by_grants() || private.any(|file| !self.may_know_of(file))
    }

    /// Whether the caller may read all that CI has, and all that could be added to it.
    pub(super) fn sees_all_shared(&self) -> bool {
        *self.sees_all_shared.get_or_init(|| {
            let snapshot = &self.snapshot;
            let reads_mem = |mem| {
                self.access.may_read(&Filing::in_folder(mem, "", config::Visibility::Project))
            };
            let is_hidden =
                |file| private_owner(snapshot.path(file)).is_none() && !self.may_know_of(file);
            snapshot.config().mems().iter().all(reads_mem) && !snapshot.files().any(is_hidden)
        })
    }

    pub(crate) fn may_read(&self, file: FileId) -> bool {
        self.snapshot.is_entity(file) && self.may_know_of(file)
    }

    /// Like `may_read`, for attachments too.
    pub(crate) fn may_know_of(&self, file: FileId) -> bool {
        self.access.may_know_of(&self.snapshot, file) || self.authored.contains(&file)
    }

    /// A path with no file is judged as a note of the default visibility there would be.
    pub(crate) fn may_know_of_path(&self, path: &str) -> bool {
        match self.snapshot.file(path) {
            Some(file) => self.may_know_of(file),
            None => self.may_know_of_place(path, paths::folder_of),
        }
    }

    pub(crate) fn may_know_of_folder(&self, folder: &str) -> bool {
        self.may_know_of_place(folder, |it| it)
    }

    fn may_know_of_place(&self, path: &str, folder_of: fn(&str) -> &str) -> bool {
        let Some(mem) = self.snapshot.config().mem_of(path) else {
            return matches!(self.access, Access::Local) && private_owner(path).is_none();
        };
        self.access.may_read(&Filing::of(mem, path, None).moved_to(folder_of(mem.relative(path))))
    }

    /// A mem exists for those with a grant in it, or with something in it to read.
    pub(crate) fn may_see_mem(&self, mem: &config::Mem) -> bool {
        let has_readable = || {
            let mut files = self.snapshot.files_under(&mem.path);
            files.any(|file| self.snapshot.mem(file).id == mem.id && self.may_read(file))
        };
        self.access.has_grant_in(mem.id)
            || *self.open_mems[mem.id.index()].get_or_init(has_readable)
    }

    pub fn may_write(&self, entity: &Entity<'_>) -> bool {
        let filing = Filing::of(entity.mem.config, entity.path, Some(entity.document()));
        self.access.check_write(&filing).is_ok()
    }

    pub fn require(&self, verb: Verb) -> Result<(), Refusal> {
        self.access.require(verb)
    }

    /// Lets a caller who may write but not read see what is wrong with their own text.
    pub(crate) fn with_authored<'p>(mut self, paths: impl Iterator<Item = &'p str>) -> Self {
        self.authored = paths.filter_map(|path| self.snapshot.file(path)).collect();
        self
    }

    /// Refuses unless the caller may decide on what is filed at a workspace path.
    pub(crate) fn check_review(&self, path: &str) -> Result<(), Refusal> {
        match self.snapshot.config().mem_of(path) {
            Some(mem) => self.access.check_change(Verb::Review, &Filing::of(mem, path, None)),
            None => self.access.require(Verb::Review),
        }
    }

    /// The caller's own private entity that a link text would mean in their private notes.
    pub(crate) fn own_private(&self, target: &str) -> Option<FileId> {
        let owner = self.access.owner().filter(|_| !target.is_empty())?;
        self.snapshot.config().mems().iter().find_map(|mem| {
            let file =
                self.snapshot.resolve_from_folder(&mem.private_folder(owner), target).file()?;
            (private_owner(self.snapshot.path(file)).is_some() && self.may_read(file))
                .then_some(file)
        })
    }
}
