//! How answers say that an entity is outdated or disputed.

use serde::Serialize;

use crate::view::{Entity, View};

/// Adds no key for an entity that is neither.
#[derive(Clone, Default, Serialize)]
pub(crate) struct StandingKeys {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    superseded_by: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    contested: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    contested_by: Vec<String>,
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
        }
    }
}
