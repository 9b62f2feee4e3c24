//! A workspace on disk, and everything that the command line and the servers do with it.

pub mod communities;
pub mod refusal;
pub mod search;
