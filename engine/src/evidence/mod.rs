//! Sources, and what is quoted from them. Nothing here interprets a text: it compares characters,
//! counts words and matches patterns.

pub(crate) mod assertion;
pub(crate) mod claim;
pub(crate) mod excerpt;
mod guard;
pub(crate) mod passages;
pub(crate) mod questions;
pub(crate) mod quote;
pub(crate) mod signals;
pub(crate) mod source;
pub(crate) mod times;

pub(crate) use guard::{added_text, guard};
