//! The paths of new files, and the link targets that lead to files.

mod folders;
mod links;
mod style;

pub use folders::{
    Folder, folder_of_scope, is_taken, path_beside, path_for_title, would_take_links,
};
pub use links::{
    LinkKey, id_at, id_of_target, link_key, link_target, target_of_planned, with_ordinary_links,
};
pub use style::{Template, daily_note, usual_scope, with_vault_links};
