//! The refusals that keep one current checkpoint in a scope.

use jiff::Timestamp;
use serde::Serialize;
use wikic_compiler::config::PrincipalKind;
use wikic_compiler::schema::ReviewMode;
use wikic_compiler::{paths, syntax};

use super::{Entity, Node, View};
use crate::refusal::{Code, Refusal};
use crate::write::{Plan, Request};

/// A checkpoint as refusals and alerts name it.
#[derive(Clone, Serialize)]
pub(crate) struct CheckpointSummary {
    id: String,
    title: String,
    scope: String,
    created_date: Option<Timestamp>,
    due: Option<Timestamp>,
    pub(crate) overdue: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untrusted: Vec<&'static str>,
}

impl View<'_> {
    pub(crate) fn checkpoint_summary(
        &self,
        entity: &Entity<'_>,
        now: Timestamp,
    ) -> CheckpointSummary {
        let (node, due) = (Node::Entity(*entity), self.due_date(entity));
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

    /// Whether a checkpoint holds up this caller's writes. It never does where they could not end that.
    pub(crate) fn is_blocked_by(&self, checkpoint: &Entity<'_>, now: Timestamp) -> bool {
        self.caller().kind() == PrincipalKind::Agent
            && self.due_date(checkpoint).is_some_and(|due| now > due)
            && self.may_write(checkpoint)
            && checkpoint.can_be_stamped()
            && self.mode_for(checkpoint.path, checkpoint.entity_type) != ReviewMode::Hold
    }

    /// Refuses a plan that writes at or below an overdue checkpoint, and leaves that active.
    pub(crate) fn require_none_overdue(
        &self,
        request: &Request,
        plan: &Plan,
    ) -> Result<(), Refusal> {
        // These tidy up or pass on a person's word, which is welcome in any state.
        let is_exempt = matches!(request.action, "archive" | "respond");
        if is_exempt || self.caller().kind() != PrincipalKind::Agent || !self.has_checkpoint_types()
        {
            return Ok(());
        }
        let folders = plan.authored().map(|file| paths::folder_of(file.path()));
        let mut blocking = indexmap::IndexMap::new();
        for folder in indexmap::IndexSet::<&str>::from_iter(folders) {
            let Some(mem) = self.mem_at(&paths::join(folder, "-")) else { continue };
            let over = self.checkpoints_over(mem, folder).into_iter().map(|it| it.0);
            let stays = |it: &Entity<'_>| !syntax::parse(plan.text_of(it)).is_archived();
            let overdue = over.filter(|it| self.is_blocked_by(it, plan.now) && stays(it));
            blocking.extend(overdue.map(|it| (it.key(), it)));
        }
        let blocking = Vec::from_iter(blocking.into_values());
        let Some(first) = blocking.first() else { return Ok(()) };
        let message = format!("the checkpoint `{}` is overdue", first.id());
        Err(self.naming_checkpoints(
            Refusal::new(Code::CheckpointOverdue, message),
            &blocking,
            plan.now,
        ))
    }

    pub(crate) fn naming_checkpoints(
        &self,
        refusal: Refusal,
        checkpoints: &[Entity<'_>],
        now: Timestamp,
    ) -> Refusal {
        let listed = Vec::from_iter(checkpoints.iter().map(|it| self.checkpoint_summary(it, now)));
        let is_overdue = listed.iter().any(|it| it.overdue);
        refusal.with_detail("checkpoints", listed).with_detail("overdue", is_overdue)
    }
}

impl Entity<'_> {
    fn can_be_stamped(&self) -> bool {
        let is_ours = |it: &syntax::Node| it.is_null() || matches!(it.value, syntax::Value::Map(_));
        self.document.frontmatter.as_ref().is_none_or(|it| !it.is_partial)
            && self.document.field("wikic").is_none_or(is_ours)
    }
}
