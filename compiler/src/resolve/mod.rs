//! From the text of a link to the file, heading or block that it means.

mod anchors;
mod names;
mod sites;
mod target;

#[cfg(test)]
mod tests;

pub use anchors::{Anchors, FragmentTarget, github_slug};
pub(crate) use anchors::{GITHUB_ID_PREFIX, github_slugs};
pub use names::Exports;
pub(crate) use names::{
    Claim, Claims, NameHash, NameKey, Names, claimed_names, names_in_site, scope_slot, sole_type,
    unique_values,
};
pub(crate) use sites::starts;
pub(crate) use target::{
    Found, Source, find_target, is_folder_page, resolve_links, resolve_target, shortest_target,
};
pub use target::{Resolution, Resolved, Route};
