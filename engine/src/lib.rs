//! A workspace on disk, and everything that the command line and the servers do with it.

pub mod check;
pub mod clock;
pub mod communities;
pub mod progress;
pub mod refusal;
pub mod search;
pub mod workspace;
