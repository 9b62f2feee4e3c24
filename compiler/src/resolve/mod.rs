//! From the text of a link to the file, heading or block that it means.

mod anchors;
mod names;
mod target;

#[cfg(test)]
mod tests;

pub(crate) use anchors::github_slugs;
pub use anchors::{Anchors, FragmentTarget, github_slug};
pub use names::Exports;
pub(crate) use names::{
    Claim, Claims, NameKey, Names, claimed_names, scope_slot, sole_type, unique_values,
};
pub use target::{Resolution, Resolved, Route};
pub(crate) use target::{Source, is_folder_page, resolve_links, resolve_target, shortest_target};
