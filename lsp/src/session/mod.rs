//! What the server knows: the editor's folders, its open documents, and a workspace for each root.

mod buffer;
mod documents;
mod edits;
mod findings;
mod folder_cache;
mod folders;
mod free_paths;
mod made_folders;
mod note;
mod outside_edits;
mod planned_rename;
mod renames;
mod restored_text;
mod root;
mod saved_file;
mod state;
mod status;
mod work;

pub(crate) use note::{Note, Settings, View};
pub(crate) use saved_file::SAVE_TIME;
pub(crate) use state::Session;
