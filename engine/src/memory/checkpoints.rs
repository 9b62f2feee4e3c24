//! The refusals that keep one current checkpoint in a scope.

use jiff::Timestamp;
use serde::Serialize;
use wikic_compiler::config::PrincipalKind;
use wikic_compiler::provenance::OWN;
use wikic_compiler::schema::ReviewMode;
use wikic_compiler::{EntityId, Scope, paths, syntax};

use super::kinds::{checkpoints_over, due_date, has_checkpoint_types};
use crate::approval;
use crate::plan::Plan;
use crate::refusal::{Code, Refusal};
use crate::view::{Entity, Node, View};

/// A checkpoint as refusals and alerts name it.
#[derive(Clone, Serialize)]
pub struct CheckpointSummary {
    id: EntityId,
    title: String,
    scope: Scope,
    created_date: Option<Timestamp>,
    due: Option<Timestamp>,
    pub(crate) overdue: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untrusted: Vec<&'static str>,
}

pub fn checkpoint_summary(
    view: &View<'_>,
    entity: &Entity<'_>,
    now: Timestamp,
) -> CheckpointSummary {
    let (node, due) = (Node::Entity(*entity), due_date(view, entity));
    CheckpointSummary {
        id: entity.id(),
        title: node.short_title(),
        scope: entity.scope(),
        created_date: entity.written_at(),
        due,
        overdue: due.is_some_and(|due| now > due),
        untrusted: Vec::from_iter(node.has_foreign_name().then_some("title")),
    }
}

/// Whether a checkpoint holds up this caller's writes. It never blocks one who cannot close it.
pub fn is_blocked_by(view: &View<'_>, checkpoint: &Entity<'_>, now: Timestamp) -> bool {
    view.caller().kind() == PrincipalKind::Agent
        && due_date(view, checkpoint).is_some_and(|due| now > due)
        && view.may_write(checkpoint)
        && checkpoint.can_be_stamped()
        && approval::mode_for(view, checkpoint.path, checkpoint.entity_type) != ReviewMode::Hold
}

/// Refuses a plan that writes at or below an overdue checkpoint, and leaves that active.
pub(crate) fn require_none_overdue(
    view: &View<'_>,
    action: &str,
    plan: &Plan,
) -> Result<(), Refusal> {
    // Tidying up, and passing on a person's reply, are allowed while one is overdue.
    let is_exempt = matches!(action, "archive" | "respond");
    if is_exempt || view.caller().kind() != PrincipalKind::Agent || !has_checkpoint_types(view) {
        return Ok(());
    }
    let folders = plan.authored().map(|file| paths::folder_of(file.path()));
    let mut blocking = indexmap::IndexMap::new();
    for folder in indexmap::IndexSet::<&str>::from_iter(folders) {
        let Some(mem) = view.mem_at(folder) else { continue };
        let over = checkpoints_over(view, mem, folder).into_iter().map(|it| it.0);
        let stays = |it: &Entity<'_>| !plan.document_of(it).is_archived();
        let overdue = over.filter(|it| is_blocked_by(view, it, plan.now) && stays(it));
        blocking.extend(overdue.map(|it| (it.key(), it)));
    }
    let blocking = Vec::from_iter(blocking.into_values());
    let Some(first) = blocking.first() else { return Ok(()) };
    let message = format!("the checkpoint `{}` is overdue", first.id());
    Err(naming_checkpoints(
        view,
        Refusal::new(Code::CheckpointOverdue, message),
        &blocking,
        plan.now,
    ))
}

pub fn naming_checkpoints(
    view: &View<'_>,
    refusal: Refusal,
    checkpoints: &[Entity<'_>],
    now: Timestamp,
) -> Refusal {
    let listed = Vec::from_iter(checkpoints.iter().map(|it| checkpoint_summary(view, it, now)));
    let is_overdue = listed.iter().any(|it| it.overdue);
    refusal.with_detail("checkpoints", listed).with_detail("overdue", is_overdue)
}

impl Entity<'_> {
    fn can_be_stamped(&self) -> bool {
        let is_ours = |it: &syntax::Node| it.is_null() || matches!(it.value, syntax::Value::Map(_));
        self.document().frontmatter.as_ref().is_none_or(|it| !it.is_partial)
            && self.document().field(OWN).is_none_or(is_ours)
    }
}
