//! Checking a workspace: which notes, their safe fixes, and baselines.

mod baseline;
mod fix;
mod notes;
mod unconfirmed;

#[cfg(test)]
mod tests;

pub(crate) use baseline::Relocation;
pub use baseline::{Baseline, BaselineError, BaselineUse};
pub use fix::FixedFile;
