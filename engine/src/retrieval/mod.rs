//! Finding entities: by their words, by their meaning, and by the edges between them.

mod clusters;
mod location;
pub(crate) mod meaning;
mod neighbours;
mod passages;
mod ranges;
mod record;
mod searcher;
mod similar_notes;
#[cfg(test)]
mod tests;

pub use clusters::{Cluster, Clustering, clustering};
pub use location::{LocatedSnippet, located_passage, located_snippet};
pub use meaning::{EmbeddingSummary, MeaningStatus, nearest_passage};
pub use neighbours::neighbours;
pub(crate) use passages::PROPERTIES;
pub use ranges::wanted_bound;
pub use record::{ARCHIVED_FIELD, SESSION_FIELD, archived_filter, modified_within, type_filter};
pub(crate) use searcher::update_index;
pub use searcher::{Searcher, searcher};
pub(crate) use similar_notes::similar_notes;
