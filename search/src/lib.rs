//! Full-text search, and how alike two names or texts are. It knows records and queries, and no workspace.
//!
//! The index is a set of immutable segments. A document in a segment is known by the stamp of the
//! text it was made from, and counts only while the workspace holds a file with that stamp. So a
//! cached segment can never be wrong, only unused, and processes share the cache without a lock.
//!
//! tantivy stores the postings. Ranking is ours, because every statistic has to be taken over the
//! entities that the caller may see, and because each schema weighs its own sections.

mod cache;
mod coverage;
mod filter;
mod index;
mod matches;
mod occurrences;
mod query;
mod record;
mod score;
mod segment;
mod shortlist;
pub mod similarity;
mod snippet;
#[cfg(test)]
mod tests;
mod words;

pub use coverage::{TermSet, Terms, telling_stems};
pub use filter::{Condition, Filter};
pub use index::{IndexError, IndexSummary, Key, SearchIndex, Stamp};
pub use matches::{Explanation, Facets, Hit, Matches, Selection, TermMatch};
pub use query::Query;
pub use record::{CHARACTERS_PER_TOKEN, Field, Record, Section, token_count};
pub use score::{Breakdown, rounded};
pub use shortlist::Shortlist;
pub use snippet::opening;
pub use words::{is_unspaced, terms};
