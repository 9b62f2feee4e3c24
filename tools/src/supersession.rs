//! How answers say that an entity is outdated, disputed, or a rule that no person has seen.

use serde::Serialize;
use wikic_compiler::EntityId;
use wikic_engine::evidence::{self, Adopted};
use wikic_engine::memory;
use wikic_engine::view::{Entity, View};

/// Adds no key for an entity that is none of these.
#[derive(Clone, Default, Serialize)]
pub(crate) struct SupersessionKeys {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    superseded_by: Vec<EntityId>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    contested: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    contested_by: Vec<EntityId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    adopted: Option<Adopted>,
}

impl SupersessionKeys {
    pub(crate) fn of(view: &View<'_>, entity: Option<Entity<'_>>) -> SupersessionKeys {
        const MAX_NAMED: usize = 10;
        let supersession = entity.map(|it| memory::supersession(view, &it)).unwrap_or_default();
        let ids =
            |entities: &[Entity<'_>]| entities.iter().take(MAX_NAMED).map(Entity::id).collect();
        SupersessionKeys {
            superseded_by: ids(&supersession.superseded_by),
            contested: !supersession.contested_by.is_empty(),
            contested_by: ids(&supersession.contested_by),
            adopted: entity.and_then(|it| evidence::adopted(view, &it)),
        }
    }
}
