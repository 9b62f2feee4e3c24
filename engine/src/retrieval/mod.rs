//! Finding entities: by their words, and by the edges between them.

mod location;
mod neighbours;
mod passages;
mod ranges;
mod record;
mod searcher;
#[cfg(test)]
mod tests;

pub use location::{LocatedSnippet, located_snippet};
pub use neighbours::{Cluster, clusters, neighbours};
pub use ranges::wanted_bound;
pub use record::{ARCHIVED_FIELD, SESSION_FIELD, archived_filter, modified_within, type_filter};
pub(crate) use searcher::update_index;
pub use searcher::{Searcher, searcher};
