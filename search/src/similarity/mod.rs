//! The similarity of names and of texts, with indexes to find similar ones.

mod features;
mod names;
mod negation;
mod texts;

pub use names::{Name, NameIndex, NameMatch};
pub use negation::{has_negation, starts_with_negation};
pub use texts::{TextFeatures, TextIndex, TextMatch};
