//! Text in, facts out. This crate does no I/O, reads no clock and is not async.

pub mod schema;
pub mod text;
