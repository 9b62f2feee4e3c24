//! Finding the records of a workspace, an entity or a caller.

use std::sync::Arc;

use wikic_compiler::EntityId;
use wikic_compiler::config::private_owner;
use wikic_compiler::text::{excerpt, fold};
use wikic_workspace::changes::{
    Change, ChangeList, ChangeStatus, Damage, FileRecord, StoredChange,
};

use super::redaction::{may_see_change, may_see_damage, redact_all};
use super::stored::inbox;
use crate::refusal::{Code, Refusal};
use crate::view::View;
use crate::view::entity::Entity;

/// Redacted and the newest first, and the records that could not be read.
pub fn visible(view: &View<'_>) -> (Vec<Arc<Change>>, Vec<Damage>) {
    let ChangeList { changes, mut damaged } = view.indexes.changes.all(view.layout());
    damaged.retain(|damage| may_see_damage(view, damage));
    (redact_all(view, &changes), damaged)
}

/// Keeps the changes of the entity that is, or last was, at a workspace path, under its earlier
/// names too. `changes` has the newest first.
pub fn retain_history_of(path: &str, changes: &mut Vec<Arc<Change>>) {
    let mut path = Some(fold(path));
    changes.retain(|change| {
        let is_here = |at: &Option<String>| path.is_some() && at.as_deref().map(fold) == path;
        if change.was_held {
            let is_confirmed = change.status == ChangeStatus::Confirmed;
            return change
                .files
                .iter()
                .any(|it| is_here(&it.from) || (is_confirmed && is_here(&it.to)));
        }
        if let Some(file) = change.files.iter().find(|file| is_here(&file.to)) {
            path = file.from.as_deref().map(fold);
            return true;
        }
        change.files.iter().any(|file| is_here(&file.from))
    });
}

/// The workspace path that an id stands for, whether or not a file is there.
pub fn path_of_id(view: &View<'_>, id: &str) -> Option<String> {
    let (mem, rest) = view.snapshot.config().split_mem_prefix(id.trim())?;
    let own = |path: &String| private_owner(path).is_none_or(|it| Some(it) == view.access.owner());
    mem.entity_paths(rest).find(own)
}

/// The present id of the entity that once had this one.
pub(crate) fn renamed_to(view: &View<'_>, id: &str) -> Option<EntityId> {
    let mut path = path_of_id(view, id)?;
    let (mut changes, _) = visible(view);
    changes.retain(|change| !change.was_held);
    let moves = Vec::from_iter(
        changes.iter().rev().map(|change| change.files.iter().filter(|it| it.from != it.to)),
    );
    let leaves = |file: &FileRecord, path: &str| file.from.as_deref().map(fold) == Some(fold(path));
    // The id may have been used again, and only its last holder counts.
    let last = moves.iter().rposition(|files| files.clone().any(|file| leaves(file, &path)))?;
    for files in &moves[last..] {
        if let Some(file) = files.clone().find(|file| leaves(file, &path)) {
            path = file.to.clone()?;
        }
    }
    view.entity_at(&path).map(|entity| entity.id())
}

/// The inbox, redacted, the newest first, without undo texts.
pub fn pending(view: &View<'_>) -> Vec<Arc<Change>> {
    redact_all(view, inbox(view).changes.iter().rev())
}

pub(crate) fn pending_of<'v>(
    view: &'v View<'_>,
    entity: &Entity<'_>,
) -> impl Iterator<Item = &'v Arc<Change>> {
    let changes = inbox(view).by_path.get(entity.path()).into_iter().flatten().rev();
    changes.filter(|change| change.owner.is_none() || may_see_change(view, change))
}

/// Whether a held change would put a file at this path.
pub fn is_reserved(view: &View<'_>, path: &str) -> bool {
    inbox(view).reserved.contains(fold(path).as_str())
}

/// The whole record, read from the disk. It is for amending, and only `redacted` for showing.
pub(crate) fn stored(view: &View<'_>, id: &str) -> Result<StoredChange, Refusal> {
    let unknown =
        || Refusal::new(Code::ChangeNotFound, format!("there is no change `{}`", excerpt(id)));
    match view.indexes.changes.load(view.layout(), id) {
        Ok(stored) => stored.filter(|it| may_see_change(view, &it.change)).ok_or_else(unknown),
        Err(damage) if may_see_damage(view, &damage) => Err(damage.into()),
        Err(_) => Err(unknown()),
    }
}

/// The caller's own, whichever version of their program made them.
pub fn own(view: &View<'_>, is_wanted: impl Fn(&Change) -> bool) -> Vec<Arc<Change>> {
    let credit = view.caller().credit();
    let is_own = |change: &Change| change.by.split('/').next() == credit.split('/').next();
    let mut changes = view.indexes.changes.all(view.layout()).changes;
    changes.retain(|change| is_wanted(change) && is_own(change));
    changes
}
