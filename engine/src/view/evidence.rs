//! What backs an entity, and whether it still holds.

use jiff::Timestamp;
use serde::Serialize;
use wikic_compiler::config::{EvidenceConfig, private_owner};
use wikic_compiler::schema::{EntityType, parse_instant};
use wikic_compiler::syntax::Node;
use wikic_compiler::text::excerpt;
use wikic_compiler::{FileId, paths};

use super::{ARCHIVED_FIELD, Entity, Mem, ReviewStatus, View};
use crate::evidence::claim::SOURCE;
use crate::evidence::source::{KIND, LINK, TIMESTAMP, stored_text};
use crate::search::{Condition, Filter};
use crate::state::Layout;

/// The review state, with what `auto` means for a quoted entity spelled out.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Backing {
    Confirmed,
    /// Quoted, and let through by the policy.
    Adopted,
    /// Quoted, private and not confirmed.
    Provisional,
    Unconfirmed,
    Auto,
}

/// Stands wherever an adopted entity is cited.
#[derive(Clone, Serialize)]
pub(crate) struct Adopted {
    at: Option<Timestamp>,
    /// `None` if the caller may not read it.
    source: Option<String>,
}

#[derive(Clone, Serialize)]
pub(crate) struct SourceSummary {
    kind: Option<String>,
    id: String,
    timestamp: Option<Timestamp>,
    link: Option<String>,
    untrusted: [&'static str; 1],
}

impl View<'_> {
    pub(crate) fn backing(&self, entity: &Entity<'_>) -> Backing {
        match self.review(entity).status {
            // A proposed link that waits does not take back the adoption.
            _ if self.adopted(entity).is_some() => Backing::Adopted,
            ReviewStatus::Confirmed => Backing::Confirmed,
            ReviewStatus::Unconfirmed => Backing::Unconfirmed,
            ReviewStatus::Auto if entity.traits().quoted => Backing::Provisional,
            ReviewStatus::Auto => Backing::Auto,
        }
    }

    pub(crate) fn adopted(&self, entity: &Entity<'_>) -> Option<Adopted> {
        let is_adopted = entity.traits().quoted
            && !entity.is_private()
            && !entity.is_persons_work()
            && self
                .pending_of(entity)
                .all(|change| change.was_held || change.authored().all(|it| it.from.is_some()));
        is_adopted.then(|| Adopted {
            at: entity.document.field("generated").and_then(time_of),
            source: self.source_of(entity).map(|source| source.id()),
        })
    }

    pub(crate) fn source_of(&self, entity: &Entity<'_>) -> Option<Entity<'_>> {
        self.entity(self.source_link(entity)??)
    }

    /// Where the link in its `source` leads, if it has one, whoever may read that file.
    fn source_link(&self, entity: &Entity<'_>) -> Option<Option<FileId>> {
        let field = entity.document.field(SOURCE).filter(|_| entity.traits().quoted)?;
        let (_, found) =
            self.snapshot.links(entity.file).find(|it| field.span.overlaps(it.0.span))?;
        Some(found.file())
    }

    /// Whether it is quoted, and out of its dates or has lost its source.
    pub(crate) fn has_lapsed(&self, entity: &Entity<'_>, now: Timestamp) -> bool {
        entity.traits().quoted
            && (!entity.is_in_force(now) || self.source_link(entity) == Some(None))
    }

    /// What it supersedes, what that superseded, and so on.
    pub(crate) fn predecessors<'v>(&'v self, entity: &Entity<'v>, most: usize) -> Vec<Entity<'v>> {
        let mut line = vec![*entity];
        let mut next = 0;
        while let Some(later) = line.get(next).copied().filter(|_| line.len() <= most) {
            let linked = self.edges_from(&super::Node::Entity(later)).into_iter();
            for earlier in linked.filter_map(|edge| edge.other.entity()) {
                let is_replaced =
                    self.standing(&earlier).superseded_by.iter().any(|it| it.file == later.file);
                if is_replaced && line.iter().all(|known| known.file != earlier.file) {
                    line.push(earlier);
                }
            }
            next += 1;
        }
        line.split_off(1)
    }

    /// Whether it can be relied on today: not a source, archived, superseded or lapsed.
    pub(crate) fn is_current_knowledge(&self, entity: &Entity<'_>, now: Timestamp) -> bool {
        !entity.traits().raw
            && !entity.is_archived()
            && !self.has_lapsed(entity, now)
            && self.standing(entity).superseded_by.is_empty()
    }

    /// Whether a file is at this path, or a held change would put one there. Only for a name that
    /// is made from its content, so that the caller knows already all that this could tell.
    pub(crate) fn is_taken(&self, path: &str) -> bool {
        self.snapshot.file(path).is_some() || self.is_reserved(path)
    }

    /// Those directly in a folder, given as a workspace path.
    pub(crate) fn entities_in(&self, folder: &str) -> Vec<Entity<'_>> {
        let files = self.snapshot.files_under(folder);
        let here = files.filter(|file| paths::folder_of(self.snapshot.path(*file)) == folder);
        here.filter_map(|file| self.entity(file)).collect()
    }

    /// Passes the entities of the wanted types.
    pub(crate) fn type_filter(&self, is_wanted: impl Fn(&EntityType) -> bool) -> Filter {
        let types = self.mems().flat_map(|mem| mem.schemas.types()).filter(|it| is_wanted(it));
        let names = types.map(|it| it.name.to_string()).collect();
        Filter { field: "type".into(), conditions: vec![Condition::OneOf(names)] }
    }

    pub(crate) fn archived_filter(&self) -> Filter {
        Filter { field: ARCHIVED_FIELD.into(), conditions: Vec::new() }
    }

    pub(crate) fn has_type(&self, is_wanted: impl Fn(&EntityType) -> bool) -> bool {
        self.mems().flat_map(|mem| mem.schemas.types()).any(is_wanted)
    }

    pub(crate) fn evidence_config(&self) -> &EvidenceConfig {
        &self.snapshot.config().evidence
    }

    /// The workspace's layout, and the person whom the caller is or acts for.
    pub(crate) fn person_asked(&self) -> Option<(&Layout, &str)> {
        Some((self.workspace.layout(), self.access.owner()?))
    }
}

impl<'a> Mem<'a> {
    pub(crate) fn source_type(&self) -> Option<&'a EntityType> {
        self.schemas.types().find(|it| it.traits.raw)
    }

    /// The type that a claim becomes.
    pub(crate) fn fact_type(&self) -> Option<&'a EntityType> {
        self.schemas.types().filter(|it| it.traits.quoted).min_by_key(|it| it.traits.binding)
    }
}

impl<'a> Entity<'a> {
    pub(crate) fn field_text(&self, key: &str) -> Option<&'a str> {
        self.document.field(key)?.text()
    }

    pub(crate) fn is_private(&self) -> bool {
        private_owner(self.path).is_some()
    }

    pub(crate) fn stored_text(&self) -> &'a str {
        stored_text(self.document, self.text())
    }

    pub(crate) fn source_summary(&self) -> SourceSummary {
        SourceSummary {
            kind: self.field_text(KIND).map(|kind| excerpt(kind).into()),
            id: self.id(),
            timestamp: self.instant(TIMESTAMP),
            link: self.field_text(LINK).map(Into::into),
            untrusted: ["link"],
        }
    }

    /// When it was last written or confirmed.
    pub(crate) fn date(&self) -> Option<Timestamp> {
        self.vouched_at().max(self.instant("last_modified"))
    }

    /// When what it says was last known to hold. An edit of a quoted entity may be just a link.
    pub(crate) fn vouched_at(&self) -> Option<Timestamp> {
        let stamps =
            ["generated", "verified"].into_iter().filter_map(|key| self.document.field(key));
        let stamped = stamps
            .flat_map(Node::items)
            .filter_map(time_of)
            .chain(self.instant("created_date"))
            .max();
        let modified = self.instant("last_modified");
        if self.traits().quoted { stamped.or(modified) } else { stamped.max(modified) }
    }

    pub(crate) fn is_due_for_recheck(&self, now: Timestamp) -> bool {
        let is_old = |at: Timestamp| now.duration_since(at) > self.traits().recheck_after;
        (self.traits().quoted && self.vouched_at().is_some_and(is_old))
            || self.instant("stale_after").is_some_and(|at| at <= now)
    }

    fn instant(&self, key: &str) -> Option<Timestamp> {
        parse_instant(self.field_text(key)?)
    }
}

fn time_of(stamp: &Node) -> Option<Timestamp> {
    parse_instant(stamp.get("at")?.text()?)
}
