//! Which writes wait for a person, and what an answer says about them.

mod policy;
mod routes;
mod status;
#[cfg(test)]
mod tests;

pub(crate) use policy::route;
pub use policy::{mode_for, mode_of};
pub use routes::{DEFAULT_PORT, change_route, entity_route};
pub(crate) use status::Approval;
pub use status::{
    Review, ReviewStatus, Waiting, add_note, entity_url, person_required, review, url, waiting,
};
