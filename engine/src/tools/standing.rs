//! How answers say that an entity is outdated, disputed, or a rule that no person has seen.

use serde::Serialize;

use crate::view::{Adopted, Entity, View};

/// Adds no key for an entity that is none of these.
#[derive(Clone, Default, Serialize)]
pub(crate) struct StandingKeys {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    superseded_by: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    contested: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    contested_by: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    adopted: Option<Adopted>,
}

impl StandingKeys {
    pub(crate) fn of(view: &View<'_>, entity: Option<Entity<'_>>) -> StandingKeys {
        const MOST_NAMED: usize = 10;
        let standing = entity.map(|it| view.standing(&it)).unwrap_or_default();
        let ids =
            |entities: &[Entity<'_>]| entities.iter().take(MOST_NAMED).map(Entity::id).collect();
        StandingKeys {
            superseded_by: ids(&standing.superseded_by),
            contested: !standing.contested_by.is_empty(),
            contested_by: ids(&standing.contested_by),
            adopted: entity.and_then(|it| view.adopted(&it)),
        }
    }
}
