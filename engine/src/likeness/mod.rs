//! Telling how alike two names or two texts are, and finding the alike among many.

mod names;
mod negation;
mod overlap;
mod texts;

pub(crate) use names::{Name, NameIndex, NameMatch};
pub(crate) use negation::{has_negation, starts_with_negation};
pub(crate) use texts::{TextIndex, TextMatch, Wording};
