//! The one way in which an index is kept current: it is built on first use, and then told which
//! files have changed since.

use std::any::{Any, TypeId};
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::workspace::Workspace;

/// One index of each type, shared by all readers of a workspace.
#[derive(Default)]
pub struct DerivedIndexes(Mutex<FxHashMap<TypeId, Arc<Slot>>>);

/// An index, with the revision of the workspace that it stands for.
type Slot = Mutex<Option<(Arc<dyn Any + Send + Sync>, u64)>>;

impl DerivedIndexes {
    /// `catch_up` gets the index and the paths that have changed, or an empty index and `None`.
    /// Other readers of that index wait for it, so it must not run on a worker of the thread pool.
    pub fn current<T: Any + Default + Send + Sync, E>(
        &self,
        workspace: &Workspace,
        catch_up: impl FnOnce(&mut T, Option<FxHashSet<&Arc<str>>>) -> Result<(), E>,
    ) -> Result<Arc<T>, E> {
        let slot = self.0.lock().entry(TypeId::of::<T>()).or_default().clone();
        let mut slot = slot.lock();
        // Taken out, so that a failure half-way leaves an index that starts afresh.
        let known = slot.take().and_then(|(index, at)| Some((index.downcast::<T>().ok()?, at)));
        let index = match known {
            Some((index, revision)) if revision == workspace.revision() => index,
            known => {
                let outdated = known.and_then(|(index, revision)| {
                    Some((
                        Arc::into_inner(index)?,
                        Some(workspace.changed_since(revision)?.collect()),
                    ))
                });
                let (mut index, changed) = outdated.unwrap_or_default();
                catch_up(&mut index, changed)?;
                Arc::new(index)
            }
        };
        *slot = Some((index.clone(), workspace.revision()));
        Ok(index)
    }
}
