//! Whether a person stands behind an entity, and what waits for one.

use serde::Serialize;
use serde_json::json;
use wikic_workspace::ChangeId;
use wikic_workspace::announcement::running_server;
use wikic_workspace::changes::{Change, ChangeStatus, Note};

use super::routes::{DEFAULT_PORT, change_route, entity_route};
use crate::plan::Plan;
use crate::refusal::{Code, Detail, Refusal};
use crate::view::{Entity, View, records};

#[derive(Serialize)]
pub struct Review {
    pub status: ReviewStatus,
    /// The changes of it that wait, held ones included, the newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<ChangeId>,
    #[serde(flatten)]
    approval: Option<Approval>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ReviewStatus {
    /// A person wrote or confirmed it.
    Confirmed,
    /// A program wrote it, and no person has been asked about it.
    Auto,
    /// A change of it has been applied, and waits for a person.
    Unconfirmed,
}

/// What an answer says about a change that waits.
#[derive(Clone, Debug, Serialize)]
pub struct Waiting {
    pub status: ChangeStatus,
    pub reasons: Vec<String>,
    #[serde(flatten)]
    pub(crate) approval: Approval,
}

/// Where a person decides. It holds no credential.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Approval {
    pending: bool,
    approval_url: String,
    /// Only while no server runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    approval_command: Option<&'static str>,
}

pub fn review(view: &View<'_>, entity: &Entity<'_>) -> Review {
    let waiting = Vec::from_iter(records::pending_of(view, entity));
    let status = match entity.is_persons_work() {
        _ if waiting.iter().any(|change| !change.was_held) => ReviewStatus::Unconfirmed,
        true => ReviewStatus::Confirmed,
        false => ReviewStatus::Auto,
    };
    Review {
        status,
        changes: waiting.iter().take(10).map(|change| change.id.clone()).collect(),
        approval: waiting.first().map(|it| approval_at(view, &change_route(Some(&it.id)))),
    }
}

/// `id` is `None` for a dry run, whose change is not recorded.
pub fn waiting(view: &View<'_>, change: &Change, id: Option<&str>) -> Option<Waiting> {
    change.is_pending().then(|| Waiting {
        status: change.status,
        reasons: change.reasons.clone(),
        approval: approval_at(view, &change_route(id)),
    })
}

/// The page of a change, or with no id the inbox.
pub fn url(view: &View<'_>, change_id: Option<&str>) -> String {
    approval_at(view, &change_route(change_id)).approval_url
}

/// The page of an entity.
pub fn entity_url(view: &View<'_>, id: &str) -> String {
    approval_at(view, &entity_route(id)).approval_url
}

/// The refusal of something that only a person may do to an entity.
pub fn person_required(view: &View<'_>, entity: &Entity<'_>, message: String) -> Refusal {
    let approval = approval_at(view, &entity_route(&entity.id()));
    Refusal::new(Code::PersonRequired, message).with_detail("id", entity.id()).with(Detail::Shown(
        json!(Approval { pending: false, ..approval }).as_object().cloned().unwrap_or_default(),
    ))
}

fn approval_at(view: &View<'_>, route: &str) -> Approval {
    let configured = || view.snapshot.config().review.url.clone();
    let find = || configured().or_else(|| running_server(view.workspace.layout()));
    let server = view.server.get_or_init(find);
    let address = server.clone().unwrap_or_else(|| format!("http://127.0.0.1:{DEFAULT_PORT}"));
    Approval {
        pending: true,
        approval_url: address + route,
        approval_command: server.is_none().then_some("wikic review --web"),
    }
}

impl ReviewStatus {
    pub const ALL: &[ReviewStatus] =
        &[ReviewStatus::Confirmed, ReviewStatus::Auto, ReviewStatus::Unconfirmed];

    pub fn name(self) -> &'static str {
        match self {
            ReviewStatus::Confirmed => "confirmed",
            ReviewStatus::Auto => "auto",
            ReviewStatus::Unconfirmed => "unconfirmed",
        }
    }
}

/// Leaves a remark for whoever decides on the entity's newest unconfirmed change, and gives its id.
pub fn add_note(
    view: &View<'_>,
    plan: &mut Plan,
    entity: &Entity<'_>,
    text: String,
) -> Result<Option<ChangeId>, Refusal> {
    let mut pending = records::pending_of(view, entity);
    let Some(change) = pending.find(|it| it.status == ChangeStatus::Unconfirmed) else {
        return Ok(None);
    };
    let mut stored = records::stored(view, &change.id)?;
    stored.change.notes.push(Note { by: view.caller().credit(), at: plan.now, text });
    plan.amend(stored);
    Ok(Some(change.id.clone()))
}
