//! The language of Obsidian Bases: for questions, saved views and the rules of a schema.
//!
//! `language` reads and checks an [`Expression`]. `eval` computes its [`Value`], and learns about
//! files only by asking a `World` for a `Fact`. `run` turns a [`Query`] into an [`Answer`], and
//! `base` reads a `.base` file into queries. `names` finds what an expression names and no note has.

mod base;
mod eval;
mod facts;
mod language;
pub mod limits;
pub(crate) mod names;
mod run;
mod seeds;
mod values;
mod world;

#[cfg(test)]
pub(crate) mod tests;

pub use base::Base;
pub(crate) use base::{base_texts, dropped_negation, expression_in_yaml};
pub(crate) use eval::{Evaluator, Row};
pub(crate) use facts::{Fact, Note, entry_named, is_outgoing};
pub(crate) use language::{
    Builtin, Call, Kind, Node, Operator, builtins, is_bare_name, is_name_character,
};
pub use language::{Dialect, Expression, Fault, Problem, Rows};
pub(crate) use run::SUMMARIES;
pub use run::{Answer, Group, Page, Query, Question, Reader, Visible, Warning, run};
pub(crate) use values::{Date, File, Identity, same_target, written_target};
pub use values::{Type, Value};
pub(crate) use world::{ProjectWorld, World, note_matches, try_match};
