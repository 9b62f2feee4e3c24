//! What `remember` answers, and the form in which a change keeps that for a repeated call.

use serde::{Deserialize, Serialize};
use wikic_compiler::EntityId;
use wikic_compiler::config::private_owner;
use wikic_engine::approval::{self, Waiting};
use wikic_engine::memory::{Similar, Suggestion};
use wikic_engine::plan::Plan;
use wikic_engine::refusal::{Code, Refusal};
use wikic_engine::view::{Node, View, records};
use wikic_engine::write::Receipt;
use wikic_workspace::changes::{BATCH_ID, ChangeStatus};
use wikic_workspace::{ChangeId, ContentHash};

use crate::writing::Subject;

#[derive(Serialize)]
pub(crate) struct Ack {
    created: Vec<Created>,
    rejections: Vec<Rejection>,
    similar_to: Vec<SimilarTo>,
    /// What a dry run could not settle.
    unverified: Vec<&'static str>,
    /// For a repeat of a batch that a person has rejected or reverted since.
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<ChangeStatus>,
    /// For a repeat: the id of the first call's change, and whether that still waits.
    #[serde(skip)]
    first: Option<(ChangeId, Option<Waiting>)>,
}

#[derive(Serialize)]
struct Created {
    draft_key: String,
    id: EntityId,
    #[serde(rename = "type")]
    type_name: Option<String>,
    title: String,
    #[serde(rename = "_hash")]
    hash: Option<ContentHash>,
}

#[derive(Serialize)]
struct Rejection {
    code: String,
    detail: String,
    hint: String,
}

#[derive(Serialize)]
struct SimilarTo {
    draft_key: String,
    id: EntityId,
    title: String,
    score: f64,
    suggestion: Suggestion,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untrusted: Vec<&'static str>,
}

/// An ack by workspace paths, since a mem's name may differ from clone to clone.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) created: Vec<Kept>,
    pub(super) similar: Vec<SimilarEntry>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Kept {
    pub(super) draft_key: String,
    pub(super) path: String,
    #[serde(rename = "type")]
    pub(super) type_name: Option<String>,
    pub(super) title: String,
    pub(super) hash: Option<ContentHash>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SimilarEntry {
    draft_key: String,
    path: String,
    score: f64,
    suggestion: Suggestion,
}

impl SimilarEntry {
    pub(super) fn of(draft_key: &str, similar: &Similar<'_>) -> SimilarEntry {
        let Similar { entity, score, suggestion } = *similar;
        SimilarEntry { draft_key: draft_key.into(), path: entity.path().into(), score, suggestion }
    }
}

impl Record {
    pub(super) fn keep(&self, plan: &mut Plan, batch_id: &str) {
        let mut kept = self.clone();
        // The record of a shared write is shared too.
        if self.created.iter().all(|it| private_owner(&it.path).is_none()) {
            kept.similar.retain(|it| private_owner(&it.path).is_none());
        }
        plan.review.data.insert(BATCH_ID.into(), batch_id.into());
        plan.review.data.insert("ack".into(), serde_json::to_value(kept).unwrap_or_default());
    }

    /// The answer that this caller got for a batch before.
    pub(super) fn replay(view: &View<'_>, batch_id: &str) -> Option<(Subject, Ack)> {
        // A batch of shared and private memories has two records.
        let changes =
            records::own(view, |it| it.data.get(BATCH_ID).is_some_and(|id| id == batch_id));
        let change = changes.iter().rev().min_by_key(|it| it.owner.is_some())?;
        let mut record =
            Record::deserialize(changes.iter().rev().find_map(|it| it.data.get("ack"))?).ok()?;
        let is_undone = !change.is_in_force() && !change.is_pending();
        record.created.iter_mut().filter(|_| is_undone).for_each(|it| it.hash = None);
        let (subject, mut ack) = record.ack(view, false);
        ack.rejections.push(Rejection {
            code: Code::DuplicateBatch.name().into(),
            detail: "this batch has been written before, and nothing was written now".into(),
            hint: Code::DuplicateBatch.remedy().into(),
        });
        ack.status = is_undone.then_some(change.status);
        ack.first = Some((change.id.clone(), approval::waiting(view, change, Some(&change.id))));
        Some((subject, ack))
    }

    pub(super) fn ack(&self, view: &View<'_>, is_dry_run: bool) -> (Subject, Ack) {
        let id_at =
            |path: &str| view.mem_at(path).map(|mem| mem.entity_id(path)).unwrap_or_default();
        let created = Vec::from_iter(self.created.iter().cloned().map(|it| Created {
            draft_key: it.draft_key,
            id: id_at(&it.path),
            type_name: it.type_name,
            title: it.title,
            hash: it.hash,
        }));
        let similar_to = self.similar.iter().filter_map(|it| {
            let node = Node::Entity(view.entity_at(&it.path)?);
            Some(SimilarTo {
                draft_key: it.draft_key.clone(),
                id: node.id(),
                title: node.short_title(),
                score: it.score,
                suggestion: it.suggestion,
                untrusted: Vec::from_iter(node.has_foreign_name().then_some("title")),
            })
        });
        let first = self.created.first();
        let subject = Subject {
            id: first.map(|it| id_at(&it.path)).unwrap_or_default(),
            hash: first.and_then(|it| it.hash.clone()),
            mem_schema: first.and_then(|it| view.mem_at(&it.path)?.schema_reference()),
            breadcrumbs: None,
        };
        let unverified = [
            "the ids and hashes, which depend on the time and on what is written meanwhile",
            "whether the workspace's lock is free and the disk takes the files",
        ];
        let unverified = if is_dry_run { unverified.into() } else { Vec::new() };
        let similar_to = similar_to.collect();
        (
            subject,
            Ack {
                created,
                rejections: Vec::new(),
                similar_to,
                unverified,
                status: None,
                first: None,
            },
        )
    }
}

impl Ack {
    pub(super) fn complete(&mut self, receipt: &mut Receipt) {
        if let Some((change_id, waiting)) = self.first.take() {
            (receipt.change_id, receipt.waiting) = (Some(change_id), waiting);
        }
        if receipt.is_held() {
            self.created.iter_mut().for_each(|it| it.hash = None);
        }
    }
}

/// Adds every fault of a refused batch as one flat list.
pub(super) fn with_rejections(refusal: Refusal) -> Refusal {
    let parts = match refusal.refusals() {
        [] => std::slice::from_ref(&refusal),
        several => several,
    };
    let mut rejections = Vec::new();
    for part in parts {
        let rejection = |detail, hint| Rejection { code: part.code.name().into(), detail, hint };
        if part.faults().is_empty() {
            rejections.push(rejection(part.message.clone(), part.remedy.clone()));
        }
        rejections.extend(part.faults().iter().map(|fault| {
            let hint = match &fault.allowed[..] {
                [] => "Correct it and call again.".into(),
                names => format!("Use one of {}.", names.join(", ")),
            };
            rejection(format!("`{}` {}", fault.argument, fault.problem), hint)
        }));
    }
    refusal.with_detail("created", [0; 0]).with_detail("rejections", rejections)
}
