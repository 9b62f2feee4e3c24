//! What the views of one engine share for search by meaning.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use parking_lot::{Mutex, RwLock};
use wikic_embedding::{FilesStamp, Model, ModelError, Vectors};

type Opened = Result<Arc<Model>, ModelError>;

#[derive(Default)]
pub(crate) struct Meaning {
    pub upkeep: Upkeep,
    pub vectors: RwLock<Vectors>,
    /// A failure is kept too, until the files change.
    pub model: Mutex<Option<(FilesStamp, Opened)>>,
    /// Whether the editor's thread is at work.
    pub is_embedding: AtomicBool,
}

/// Who embeds the passages that have no vector.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Upkeep {
    /// A command does before it searches, if they are few.
    #[default]
    Command,
    /// A server has a thread for it.
    Server,
    /// A search in the editor starts a thread for them.
    Editor,
    ReadOnly,
}

impl Meaning {
    pub(crate) fn new(upkeep: Upkeep) -> Arc<Meaning> {
        Arc::new(Meaning { upkeep, ..Meaning::default() })
    }
}
