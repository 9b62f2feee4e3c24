//! Entity ids, both ways. No two files have the same one.
//!
//! An id leaves out `.md` in any letter case, and starts with `~<owner>/` for a private note. So
//! `x.md` and `x.MD` would share one, as would a private note and one in a folder `~<owner>`. The
//! first by `precedence` keeps it, and the others get a longer one.

use super::Snapshot;
use crate::EntityId;
use crate::config::{Mem, private_owner};
use crate::text::fold;
use crate::{FileId, paths};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdForm {
    Plain,
    /// `notes--x.MD`
    WithExtension,
    /// `notes--/` and the workspace path, which no other id can be.
    WholePath,
}

impl IdForm {
    pub fn spell(self, mem: &Mem, path: &str) -> EntityId {
        match self {
            IdForm::Plain => mem.entity_id(path),
            IdForm::WithExtension => mem.entity_id(path).with_suffix(extension(path)),
            IdForm::WholePath => EntityId::new(&mem.name, &format!("/{path}")),
        }
    }
}

impl Snapshot<'_> {
    pub fn id(&self, file: FileId) -> EntityId {
        self.id_form(file).spell(self.mem(file), self.path(file))
    }

    /// The id of the note at a workspace path, or the plain one if none is there.
    pub fn id_at(&self, path: &str) -> Option<EntityId> {
        match self.file(path) {
            Some(file) => Some(self.id(file)),
            None => Some(self.config().mem_of(path)?.entity_id(path)),
        }
    }

    pub fn id_form(&self, file: FileId) -> IdForm {
        let (mem, path) = (self.mem(file), self.path(file));
        if !paths::is_note(path) || (path.ends_with(".md") && private_owner(path).is_none()) {
            return IdForm::Plain;
        }
        let is_own = |form: &IdForm| self.with_exact_id(&form.spell(mem, path)) == Some(file);
        [IdForm::Plain, IdForm::WithExtension].into_iter().find(is_own).unwrap_or(IdForm::WholePath)
    }

    /// The entity with exactly this id. If there is none, the only one that has it apart from letter
    /// case, Unicode form and the spaces around it.
    pub fn entity_with_id(&self, id: &str) -> Option<FileId> {
        let loosely = || {
            let (mem, name) = self.config().split_mem_prefix(id.trim())?;
            let alike = self.with_name_like(mem, name);
            let is_meant = |file: &FileId| fold(&self.id(*file)) == fold(id.trim());
            match alike[..] {
                [only] if is_meant(&only) => Some(only),
                _ => None,
            }
        };
        self.with_exact_id(id).or_else(|| self.with_exact_id(id.trim())).or_else(loosely)
    }

    /// A longer id stays good when its file no longer needs it.
    fn with_exact_id(&self, id: &str) -> Option<FileId> {
        let (mem_name, name) = id.split_once("--")?;
        let mem = self.config().mem_named(mem_name)?;
        if let Some(path) = name.strip_prefix('/') {
            return self.file(path).filter(|it| self.is_entity(*it) && self.mem(*it).id == mem.id);
        }
        let first = |form: IdForm, stem: &str| {
            let mut files = self.with_name_like(mem, stem);
            files.retain(|it| form.spell(mem, self.path(*it))[mem.name.len() + 2..] == *name);
            files.into_iter().min_by_key(|file| precedence(self.path(*file)))
        };
        match first(IdForm::Plain, name) {
            None if paths::is_note(name) && !name.ends_with(".md") => {
                first(IdForm::WithExtension, paths::without_note_extension(name))
            }
            found => found,
        }
    }

    /// The notes of a mem whose plain id ends in `name`, apart from letter case and Unicode form.
    fn with_name_like(&self, mem: &Mem, name: &str) -> Vec<FileId> {
        let paths = Vec::from_iter(mem.entity_paths(name));
        let files = paths.iter().flat_map(|path| self.files_spelled_like(path));
        files.filter(|file| self.mem(*file).id == mem.id && self.is_entity(*file)).collect()
    }
}

/// A shared note first, so that its id never depends on a private one. Then `.md`.
fn precedence(path: &str) -> (bool, bool, &str) {
    (private_owner(path).is_some(), !path.ends_with(".md"), path)
}

fn extension(path: &str) -> &str {
    &path[paths::without_note_extension(path).len()..]
}
