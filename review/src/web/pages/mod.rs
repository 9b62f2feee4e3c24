//! The pages. Maud escapes every value, and only `rendered` marks one as safe.

mod address;
mod cards;
mod change;
mod changes;
mod entities;
mod filters;
mod history;
mod inbox;
mod layout;
mod not_found;
mod notes;
mod notices;
mod quotes;
mod refusals;
mod rendered;
mod sections;
mod selection;

pub(super) use address::Address;
pub(super) use change::{change, hash_of_text};
pub(super) use entities::{entity, tree};
pub(super) use filters::{HISTORY, Listing, SELECTION};
pub(super) use history::history;
pub(super) use inbox::inbox;
pub(super) use layout::{INBOX, LOGIN, NOTES, SEARCH};
pub(super) use not_found::{not_found, nothing_here};
pub(super) use notes::{notes, search};
pub(super) use refusals::{collision_in_bulk, login, refusal};
pub(super) use rendered::base;
pub(super) use selection::selection;
