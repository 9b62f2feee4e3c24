//! Standard input and output.

mod input;
mod methods;
mod output;
mod oversized;
mod serve;

pub use serve::{Ending, serve_stdio};
