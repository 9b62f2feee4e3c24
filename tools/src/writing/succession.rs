//! A new entity that takes the place of others.

use wikic_compiler::config::{may_refer_to, private_owner};
use wikic_compiler::schema::{EntityType, Role};
use wikic_engine::memory;
use wikic_engine::naming::{self, Folder};
use wikic_engine::plan::Plan;
use wikic_engine::refusal::{Code, Refusal};
use wikic_engine::view::{Entity, View};

use super::archive::archive;
use super::draft::{Draft, RowExtras};
use crate::list::List;

/// The entities that `supersedes` names. An unknown one is a fault of the plan.
pub(super) fn predecessors<'a>(
    view: &'a View<'a>,
    plan: &mut Plan,
    ids: Option<&List>,
) -> Vec<Entity<'a>> {
    // An id may hold a comma itself.
    if let Some(List::Text(text)) = ids
        && text.contains(',')
        && let Ok(entity) = view.entity_with_id(text)
    {
        return vec![entity];
    }
    let found = ids.into_iter().flat_map(List::items).map(|id| view.entity_with_id(id));
    found.filter_map(|it| it.map_err(|fault| plan.faults.push(fault)).ok()).collect()
}

/// Refuses a second active entity of a `one_per_scope` type, and names all that have to give way.
/// Each person may have a private one beside the shared one.
pub(super) fn require_vacancy(
    view: &View<'_>,
    plan: &Plan,
    folder: &Folder<'_>,
    entity_type: &EntityType,
    predecessors: &[Entity<'_>],
) -> Result<(), Refusal> {
    let mut over = memory::checkpoints_over(view, folder.mem, &folder.path);
    over.retain(|(it, _)| predecessors.iter().all(|named| named.key() != it.key()));
    let is_rival = |(it, level): &(Entity<'_>, usize)| {
        *level == 0
            && it.type_name() == Some(&entity_type.name)
            && private_owner(it.path()) == private_owner(&folder.path)
    };
    let Some((rival, _)) = over.iter().find(|it| is_rival(it)) else { return Ok(()) };
    let message =
        format!("`{}` already has an active {}: `{}`", rival.scope(), entity_type.name, rival.id());
    let named =
        over.iter().filter(|it| is_rival(it) || memory::is_blocked_by(view, &it.0, plan.now));
    let named = Vec::from_iter(named.map(|it| it.0));
    Err(memory::naming_checkpoints(
        view,
        Refusal::new(Code::CheckpointExists, message),
        &named,
        plan.now,
    ))
}

/// Links the draft to each predecessor, and archives those that a scope holds one of.
pub(super) fn supersede<'a>(
    view: &'a View<'a>,
    plan: &mut Plan,
    draft: &mut Draft<'a>,
    predecessors: &[Entity<'a>],
) -> Result<(), Refusal> {
    let relationship = draft.relationship_for(Role::Supersedes);
    let mut rows = Vec::new();
    for predecessor in predecessors {
        let gives_way = predecessor.traits().one_per_scope && draft.traits().one_per_scope;
        if gives_way && !may_refer_to(predecessor.path(), draft.path()) {
            draft.fault(
                "supersedes",
                "names a shared checkpoint, which a private one cannot replace",
            );
            continue;
        }
        // What is private cannot be named in a shared file, so then only its stamp tells of the two.
        let may_link = !gives_way || may_refer_to(draft.path(), predecessor.path());
        match relationship.filter(|_| may_link) {
            Some(it) => {
                let extras = Some(RowExtras::default());
                rows.push(draft.row_change("supersedes", &it.name, &predecessor.id(), extras));
            }
            None if gives_way => {}
            None => draft.fault("supersedes", "needs a relationship with the role `supersedes`"),
        }
        if gives_way {
            let successor = naming::target_of_planned(view, predecessor.path(), draft.path());
            archive(view, plan, *predecessor, Some("superseded"), successor.as_deref())?;
        }
    }
    draft.change_rows(rows);
    Ok(())
}
