//! A folder on disk, compiled and kept current, and all that wikic stores beside it.
//!
//! Start at [`Workspace`]. This crate knows no caller and no grant.

pub mod announcement;
pub mod cache;
pub mod changes;
pub mod check;
pub mod clock;
pub mod derived;
pub mod diff;
pub mod disk;
mod error;
pub mod exposure;
mod file_change;
pub mod git;
pub mod handover;
mod ids;
pub mod inbox;
pub mod init;
pub mod interrupt;
pub mod journal;
pub mod lock;
pub mod migration;
pub mod owners;
pub mod progress;
pub mod questions;
pub mod recovery;
mod renaming;
mod replace;
pub mod report;
pub mod restore;
mod sharing;
pub mod state;
mod system;
pub mod tokens;
mod workspace;
pub mod write_log;

pub use error::StorageError;
pub use file_change::{FileChange, Move};
pub use ids::{ChangeId, ContentHash, hex, random_hex};
pub use renaming::Leftover;
pub use workspace::{
    DiskChange, FOLDER_IS_GONE, LocateError, Located, OpenOptions, Preview, Tentative, Update,
    Watcher, Workspace, list, locate, read_config, read_settings,
};
