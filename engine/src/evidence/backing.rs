//! What backs an entity, and whether it still holds.

use jiff::Timestamp;
use serde::Serialize;
use wikic_compiler::config::EvidenceConfig;
use wikic_compiler::provenance::{
    CREATED, GENERATED, MODIFIED, SOURCE, STALE_AFTER, Stamp, VALID_FROM, VALID_UNTIL, VERIFIED,
};
use wikic_compiler::schema::EntityType;
use wikic_compiler::syntax::Document;
use wikic_compiler::text::excerpt;
use wikic_compiler::{EntityId, FileId};

use super::source::{KIND, LINK, TIMESTAMP, stored_text};
use crate::approval::{self, ReviewStatus};
use crate::memory;
use crate::view::{Entity, Mem, View, records};

/// The review state, with what `auto` means for a quoted entity spelled out.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(into = "&str")]
pub enum Backing {
    Confirmed,
    /// Quoted, and let through by the policy.
    Adopted,
    /// Quoted, private and not confirmed.
    Provisional,
    Unconfirmed,
    Auto,
}

impl From<Backing> for &str {
    fn from(backing: Backing) -> &'static str {
        match backing {
            Backing::Confirmed => "confirmed",
            Backing::Adopted => "adopted",
            Backing::Provisional => "provisional",
            Backing::Unconfirmed => "unconfirmed",
            Backing::Auto => "auto",
        }
    }
}

/// Part of every citation of an adopted entity.
#[derive(Clone, Serialize)]
pub struct Adopted {
    at: Option<Timestamp>,
    /// `None` if the caller may not read it.
    source: Option<EntityId>,
}

#[derive(Clone, Serialize)]
pub struct SourceSummary {
    kind: Option<String>,
    id: EntityId,
    timestamp: Option<Timestamp>,
    link: Option<String>,
    untrusted: [&'static str; 1],
}

pub fn backing(view: &View<'_>, entity: &Entity<'_>) -> Backing {
    match approval::review(view, entity).status {
        // A proposed link that waits does not take back the adoption.
        _ if adopted(view, entity).is_some() => Backing::Adopted,
        ReviewStatus::Confirmed => Backing::Confirmed,
        ReviewStatus::Unconfirmed => Backing::Unconfirmed,
        ReviewStatus::Auto if entity.traits().quoted => Backing::Provisional,
        ReviewStatus::Auto => Backing::Auto,
    }
}

pub fn adopted(view: &View<'_>, entity: &Entity<'_>) -> Option<Adopted> {
    let is_adopted = entity.traits().quoted
        && !entity.is_private()
        && !entity.is_persons_work()
        && records::pending_of(view, entity)
            .all(|change| change.was_held || change.authored().all(|it| it.from.is_some()));
    is_adopted.then(|| Adopted {
        at: entity.head().provenance().generated().and_then(Stamp::at),
        source: source_of(view, entity).map(|source| source.id()),
    })
}

pub fn source_of<'v>(view: &'v View<'_>, entity: &Entity<'_>) -> Option<Entity<'v>> {
    view.entity(source_link(view, entity)??)
}

/// Where the link in its `source` leads, if it has one, whoever may read that file.
fn source_link(view: &View<'_>, entity: &Entity<'_>) -> Option<Option<FileId>> {
    let field = entity.document().field(SOURCE).filter(|_| entity.traits().quoted)?;
    let (_, found) = view.snapshot.links(entity.file).find(|it| field.span.overlaps(it.0.span))?;
    Some(found.file())
}

/// Whether a quoted entity has expired, is not yet valid, or has lost its source.
pub fn has_lapsed(view: &View<'_>, entity: &Entity<'_>, now: Timestamp) -> bool {
    entity.traits().quoted && (!entity.is_in_force(now) || source_link(view, entity) == Some(None))
}

/// Whether it can be relied on today: not a source, archived, superseded or lapsed.
pub fn is_current_knowledge(view: &View<'_>, entity: &Entity<'_>, now: Timestamp) -> bool {
    !entity.traits().raw
        && !entity.is_archived()
        && !has_lapsed(view, entity, now)
        && memory::supersession(view, entity).superseded_by.is_empty()
}

pub fn config<'v>(view: &'v View<'_>) -> &'v EvidenceConfig {
    &view.snapshot.config().evidence
}

impl<'a> Mem<'a> {
    pub(crate) fn source_type(&self) -> Option<&'a EntityType> {
        self.schemas.types().find(|it| it.traits.raw)
    }

    /// The type that a claim becomes.
    pub fn fact_type(&self) -> Option<&'a EntityType> {
        self.schemas.types().filter(|it| it.traits.quoted).min_by_key(|it| it.traits.binding)
    }
}

impl<'a> Entity<'a> {
    pub fn stored_text(&self) -> &'a str {
        stored_text(self.document(), self.text())
    }

    pub fn source_summary(&self) -> SourceSummary {
        SourceSummary {
            kind: self.field_text(KIND).map(|kind| excerpt(kind).into()),
            id: self.id(),
            timestamp: self.instant(TIMESTAMP),
            link: self.field_text(LINK).map(Into::into),
            untrusted: ["link"],
        }
    }

    /// When it was last written or confirmed.
    pub fn date(&self) -> Option<Timestamp> {
        self.vouched_at().max(self.instant(MODIFIED))
    }

    /// When what it says was last known to hold. An edit of a quoted entity may be just a link.
    pub fn vouched_at(&self) -> Option<Timestamp> {
        let stamps = [GENERATED, VERIFIED].map(|key| self.head().provenance().stamps(key));
        let stamped =
            stamps.into_iter().flatten().filter_map(Stamp::at).chain(self.instant(CREATED)).max();
        let modified = self.instant(MODIFIED);
        if self.traits().quoted { stamped.or(modified) } else { stamped.max(modified) }
    }

    pub fn is_due_for_recheck(&self, now: Timestamp) -> bool {
        let is_old = |at: Timestamp| now.duration_since(at) > self.traits().recheck_after;
        (self.traits().quoted && self.vouched_at().is_some_and(is_old))
            || self.instant(STALE_AFTER).is_some_and(|at| at <= now)
    }

    pub(super) fn instant(&self, key: &str) -> Option<Timestamp> {
        self.head().provenance().time(key)
    }
}

impl Entity<'_> {
    pub fn is_in_force(&self, now: Timestamp) -> bool {
        is_in_force(self.head(), now)
    }
}

/// Whether today, in UTC, lies within a note's `valid_from` and `valid_until`.
pub fn is_in_force(document: &Document, now: Timestamp) -> bool {
    let day = |at: Timestamp| jiff::tz::TimeZone::UTC.to_datetime(at).date();
    let bound = |key| Some(day(document.provenance().time(key)?));
    bound(VALID_FROM).is_none_or(|first| first <= day(now))
        && bound(VALID_UNTIL).is_none_or(|last| day(now) <= last)
}
