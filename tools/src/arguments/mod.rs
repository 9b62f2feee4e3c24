//! A tool's arguments. One JSON Schema describes them, says how to read what a client has sent,
//! and finds every fault in a call.

mod announce;
mod check;
mod json;
mod normalize;
mod schema;

pub(crate) use announce::announced;
pub(crate) use check::parse;
pub use json::{parse_arguments, replace_lone_surrogates};
pub(crate) use normalize::normalized;
pub(crate) use schema::schema_of;
#[cfg(test)]
pub(crate) use schema::{constants, types};
