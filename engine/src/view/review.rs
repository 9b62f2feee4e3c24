//! Whether a person stands behind an entity.

use serde::{Serialize, Serializer};
use wikic_compiler::syntax::Node;

use super::{Entity, View};

#[derive(Serialize)]
pub(crate) struct Review {
    pub(crate) status: ReviewStatus,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ReviewStatus {
    /// A person wrote or confirmed it.
    Confirmed,
    /// A program wrote it, and no person has been asked about it.
    Auto,
}

impl View<'_> {
    pub(crate) fn review(&self, entity: &Entity<'_>) -> Review {
        let is_by_person = |stamp: &Node| Some(stamp.get("by")?.text()?.starts_with("human:"));
        let is_generated = entity.document.field("generated").and_then(is_by_person) == Some(false);
        let mut confirmations = entity.document.field("verified").into_iter().flat_map(Node::items);
        let is_confirmed = !is_generated || confirmations.any(|it| is_by_person(it) == Some(true));
        Review { status: if is_confirmed { ReviewStatus::Confirmed } else { ReviewStatus::Auto } }
    }
}

impl ReviewStatus {
    pub(crate) const ALL: &[ReviewStatus] = &[ReviewStatus::Confirmed, ReviewStatus::Auto];

    pub(crate) fn name(self) -> &'static str {
        match self {
            ReviewStatus::Confirmed => "confirmed",
            ReviewStatus::Auto => "auto",
        }
    }
}

impl Serialize for ReviewStatus {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
