//! Which types hold what an agent keeps from one conversation to the next. Their traits decide.

use super::{EntityType, ReviewMode, SchemaSet};

/// Whether a title and some text are all that an entity of this type needs.
pub fn is_free_text(entity_type: &EntityType) -> bool {
    let it = &entity_type.traits;
    !(it.named || it.quoted || it.raw || it.one_per_scope || it.people_only)
        && entity_type.sections.iter().all(|section| !section.required)
}

pub fn has_memory_types(schemas: &SchemaSet) -> bool {
    schemas.types().any(|it| is_memory_type(it) || it.traits.one_per_scope)
}

pub fn is_memory_type(entity_type: &EntityType) -> bool {
    is_free_text(entity_type) && entity_type.traits.review == Some(ReviewMode::Auto)
}

/// Whether an entity of this type is knowledge that a later one may take the place of.
pub(super) fn can_be_outdated(entity_type: &EntityType) -> bool {
    is_memory_type(entity_type) || entity_type.traits.one_per_scope || entity_type.traits.quoted
}
