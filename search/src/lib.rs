//! Full-text search, and the similarity of names and texts. This crate knows no workspace.
//!
//! The index is a set of immutable segments. Each document carries a hash of its source text, and
//! counts only while a file has that hash. So a cached segment can be unused but never wrong, and
//! processes share the cache without a lock.
//!
//! tantivy stores the postings. Ranking is ours, because every statistic has to be taken over the
//! entities that the caller may see, and because each schema weighs its own sections.

mod blend;
mod cache;
mod coverage;
mod english;
mod excerpt;
mod filter;
mod guesses;
mod index;
mod languages;
mod matches;
mod occurrences;
mod passages;
mod prose;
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

pub use blend::{BLENDED_HITS, Closeness};
pub use coverage::{TermSet, Terms, telling_stems};
pub use excerpt::{Excerpt, Part};
pub use filter::{Condition, Filter};
pub use index::{IndexSummary, SearchIndex};
pub use matches::{Explanation, Facets, Hit, Matches, SNIPPET_WORDS, Selection, TermMatch};
pub use passages::{LONGEST_PASSAGE_BYTES, for_each_passage};
pub use prose::prose;
pub use query::{Corrections, Query};
pub use record::{BYTES_PER_TOKEN, Field, Record, Section, token_count};
pub use score::{Breakdown, rounded};
pub use segment::{IndexError, Key, Stamp, TakeRecord};
pub use shortlist::Shortlist;
pub use snippet::opening;
pub use words::{is_unspaced, terms};
