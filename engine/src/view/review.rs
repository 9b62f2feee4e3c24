//! Whether a person stands behind an entity, and what waits for one.

use std::sync::Arc;

use serde::{Serialize, Serializer};
use wikic_compiler::syntax::{Document, Node};
use wikic_compiler::text::{excerpt, fold};

use super::{Entity, Inbox, View};
use crate::approval::{DEFAULT_PORT, change_route, entity_route, running_server};
use crate::caller::credits_person;
use crate::changes::{Change, ChangeStatus, Damage, StoredChange, Trail};
use crate::refusal::{Code, Refusal};

#[derive(Serialize)]
pub(crate) struct Review {
    pub(crate) status: ReviewStatus,
    /// The changes of it that wait, held ones included, the newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<String>,
    #[serde(flatten)]
    approval: Option<Approval>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ReviewStatus {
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

impl View<'_> {
    pub(crate) fn review(&self, entity: &Entity<'_>) -> Review {
        let waiting = Vec::from_iter(self.pending_of(entity));
        let status = match entity.is_persons_work() {
            _ if waiting.iter().any(|change| !change.was_held) => ReviewStatus::Unconfirmed,
            true => ReviewStatus::Confirmed,
            false => ReviewStatus::Auto,
        };
        Review {
            status,
            changes: waiting.iter().take(10).map(|change| change.id.clone()).collect(),
            approval: waiting.first().map(|it| self.approval(&change_route(Some(&it.id)))),
        }
    }

    /// The inbox, redacted, the newest first, without undo texts.
    pub(crate) fn pending(&self) -> Vec<Arc<Change>> {
        self.redact_all(self.inbox().changes.iter().rev())
    }

    pub(crate) fn pending_of(&self, entity: &Entity<'_>) -> impl Iterator<Item = &Arc<Change>> {
        let changes = self.inbox().by_path.get(entity.path()).into_iter().flatten().rev();
        changes.filter(|change| change.owner.is_none() || self.may_see_change(change))
    }

    /// Whether a held change would put a file at this path.
    pub(crate) fn is_reserved(&self, path: &str) -> bool {
        self.inbox().reserved.contains(fold(path).as_str())
    }

    pub(crate) fn waiting(&self, change: &Change) -> Option<Waiting> {
        let id = Some(change.id.as_str()).filter(|id| !id.is_empty());
        change.is_pending().then(|| Waiting {
            status: change.status,
            reasons: change.reasons.clone(),
            approval: self.approval(&change_route(id)),
        })
    }

    /// The page of a change, or with no id the inbox.
    pub(crate) fn approval_url(&self, change_id: Option<&str>) -> String {
        self.approval(&change_route(change_id)).approval_url
    }

    /// The refusal of something that only a person may do to an entity.
    pub(crate) fn person_required(&self, entity: &Entity<'_>, message: String) -> Refusal {
        let approval = self.approval(&entity_route(&entity.id()));
        Refusal::new(Code::PersonRequired, message)
            .with_detail("id", entity.id())
            .with_details(Approval { pending: false, ..approval })
    }

    /// The whole record, read from the disk. It is for amending, and only `redacted` for showing.
    pub(crate) fn stored_change(&self, id: &str) -> Result<StoredChange, Refusal> {
        let unknown =
            || Refusal::new(Code::ChangeNotFound, format!("there is no change `{}`", excerpt(id)));
        match self.indexes.changes.load(self.workspace.layout(), id) {
            Ok(stored) => stored.filter(|it| self.may_see_change(&it.change)).ok_or_else(unknown),
            Err(damage) if self.may_see_damage(&damage) => Err(damage.into()),
            Err(_) => Err(unknown()),
        }
    }

    /// Completes the record of a change that was made on another clone, as far as git can.
    pub(crate) fn find_texts_in_git(&self, change: &mut Change) {
        change.find_texts_in_git(self.workspace.layout());
    }

    pub(crate) fn inbox(&self) -> &Inbox {
        self.inbox.get_or_init(|| self.indexes.inbox.current(self.workspace, &self.indexes.changes))
    }

    pub(crate) fn trail(&self) -> &Trail {
        self.trail
            .get_or_init(|| Trail::new(&self.indexes.changes.all(self.workspace.layout()).changes))
    }

    fn approval(&self, route: &str) -> Approval {
        let configured = || self.snapshot.config().review.url.clone();
        let find = || configured().or_else(|| running_server(self.workspace.layout()));
        let server = self.server.get_or_init(find);
        let address = server.clone().unwrap_or_else(|| format!("http://127.0.0.1:{DEFAULT_PORT}"));
        Approval {
            pending: true,
            approval_url: address + route,
            approval_command: server.is_none().then_some("wikic review --web"),
        }
    }
}

impl From<Damage> for Refusal {
    fn from(Damage { path, cause, .. }: Damage) -> Refusal {
        Refusal::new(Code::DamagedRecord, format!("cannot read `{path}`: {cause}"))
            .with_detail("path", path)
            .with_remedy("mend the file, restore it or delete it; nothing has been changed")
    }
}

impl Entity<'_> {
    pub(crate) fn is_persons_work(&self) -> bool {
        is_persons_work(self.document)
    }
}

/// Whether its stamps say that a person wrote or confirmed it.
pub fn is_persons_work(document: &Document) -> bool {
    let mut confirmations = document.field("verified").into_iter().flat_map(Node::items);
    !is_generated(document) || confirmations.any(|it| is_by_person(it) == Some(true))
}

/// Whether a program made the file. One that a person made gets no stamps.
pub fn is_generated(document: &Document) -> bool {
    document.field("generated").and_then(is_by_person) == Some(false)
}

fn is_by_person(stamp: &Node) -> Option<bool> {
    Some(credits_person(stamp.get("by")?.text()?))
}

impl ReviewStatus {
    pub(crate) const ALL: &[ReviewStatus] =
        &[ReviewStatus::Confirmed, ReviewStatus::Auto, ReviewStatus::Unconfirmed];

    pub(crate) fn name(self) -> &'static str {
        match self {
            ReviewStatus::Confirmed => "confirmed",
            ReviewStatus::Auto => "auto",
            ReviewStatus::Unconfirmed => "unconfirmed",
        }
    }
}

impl Serialize for ReviewStatus {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
