//! The language server: LSP to engine calls and back.
//!
//! `transport` puts each message in a queue as it arrives, and one `worker` thread takes them in
//! that order. The worker alone holds the `session`, so nothing here is locked.

mod extensions;
mod file_uri;
mod from_proto;
mod outbox;
mod requests;
mod session;
mod to_proto;
mod transport;
mod worker;

pub use transport::{Ending, serve_stdio};
