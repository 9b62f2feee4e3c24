//! The part of a rename that lies outside the compiler's files: baselines, and what is left over.

mod baselines;
mod leftovers;

pub use leftovers::Leftover;
