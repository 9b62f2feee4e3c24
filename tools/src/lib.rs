//! The agents' tools and prompts: arguments in, typed answers out.
//!
//! A tool is one file with a `Tool` and a `ReadTool` or `WriteTool`, and one line in `registry.rs`.
//! A read tool is handed a `View`, and a write tool a `ToolContext`.

mod arguments;
mod breadcrumbs;
mod budget;
mod call;
mod defaults;
mod headings;
mod list;
mod outline;
pub mod prompts;
pub mod reading;
#[cfg(test)]
mod reference;
mod registry;
mod resources;
mod supersession;
mod tool;
mod untrusted;
mod writing;

pub use arguments::{parse_arguments, replace_lone_surrogates};
pub use call::{MAX_REQUEST_BYTES, ToolDescription, call, instructions, known_name, list, read};
pub use resources::{ResourcePage, URI_TEMPLATE, entity_text, read_resource, resources};
pub use tool::{Effect, Reply};
