//! Telling how alike two names or two texts are, and finding the alike among many.

mod names;
mod negation;
mod overlap;
mod texts;

pub use names::{Name, NameIndex, NameMatch};
pub use negation::{has_negation, starts_with_negation};
pub use texts::{TextIndex, TextMatch, Wording};
