//! What has happened to a note since a change.

use wikic_compiler::FileId;
use wikic_workspace::changes::{Change, FileRecord};
use wikic_workspace::{ChangeId, clock};

use super::view::ReviewView;
use crate::view::records;
use crate::{evidence, memory};

/// Why a note may not hold any more, although it was confirmed. It names only readable notes.
#[derive(Default)]
pub struct Standing {
    pub superseded_by: Vec<FileId>,
    pub contested_by: Vec<FileId>,
    /// Whether it has expired, is not yet valid, or has lost its source.
    pub has_lapsed: bool,
}

impl<'a> ReviewView<'a> {
    /// Of the entity at a workspace path.
    pub fn standing(&self, path: &str) -> Standing {
        let Some(entity) = self.view.entity_at(path) else { return Standing::default() };
        let found = memory::supersession(self.view, &entity);
        Standing {
            superseded_by: found.superseded_by.iter().map(|it| it.file).collect(),
            contested_by: found.contested_by.iter().map(|it| it.file).collect(),
            has_lapsed: evidence::has_lapsed(self.view, &entity, clock::now()),
        }
    }

    /// The later writes of one file of a change, the oldest first. They are not redacted, so they
    /// are to decide on and never to show.
    pub fn later_steps(
        &self,
        change: &Change,
        file: &FileRecord,
    ) -> impl Iterator<Item = (&'a Change, &'a FileRecord)> {
        records::later_steps(self.view, change, file)
    }

    /// Whether the note at a workspace path has a text that no recorded write gave it.
    pub fn has_unrecorded_edit(&self, path: &str) -> bool {
        let content = self.content(path);
        content.text().is_some() && !records::is_recorded(self.view, path, &content)
    }

    /// The decisions that undid any of the wanted changes, also hidden ones.
    pub fn reverters_of(&self, is_wanted: impl Fn(&ChangeId) -> bool) -> Vec<ChangeId> {
        records::reverters_of(self.view, is_wanted)
    }
}
