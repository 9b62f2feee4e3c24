//! A link to a new entity, made in the same write. Where a house rule asks for one, neither the
//! entity nor the link can come first.

use schemars::JsonSchema;
use serde::Deserialize;
use wikic_engine::plan::Plan;
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments};
use wikic_engine::view::View;

use super::draft::Draft;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Backlink {
    /// The id of a note that gets a link to it.
    pub linked_from: Option<String>,
    /// That link's relationship.
    linked_as: Option<String>,
}

impl Backlink {
    /// `path` is that of the entity which the plan creates.
    pub fn add<'a>(&self, view: &'a View<'a>, plan: &mut Plan, path: &str) -> Result<(), Refusal> {
        let Some(id) = &self.linked_from else {
            return match self.linked_as {
                Some(_) => Err(invalid_arguments([Fault::new("linked_as", "needs `linked_from`")])),
                None => Ok(()),
            };
        };
        let mut draft = Draft::of(view, plan, view.entity_with_id(id)?)?;
        draft.link_to_planned("linked_from", self.linked_as.as_deref(), path)?;
        draft.finish(plan);
        Ok(())
    }
}
