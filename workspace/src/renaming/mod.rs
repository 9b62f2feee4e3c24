//! The part of a rename that lies outside the compiler's files: baselines, inner workspaces, and
//! what is left over.

mod baselines;
mod inner;
mod leftovers;

pub use leftovers::Leftover;
