//! Named entities, and the tree that they form.

mod breadcrumbs;
mod names;
mod placement;
#[cfg(test)]
mod tests;
mod tree;

pub use breadcrumbs::{Candidate, Step, path_to, shortened, steps_to};
pub use names::{has_named_types, namesakes};
pub use placement::Placement;
pub(crate) use placement::Places;
pub(crate) use tree::way_to;
pub use tree::{children, parent, parent_by_link, subtree};
