//! What one view has worked out about the records.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};
use wikic_compiler::Content;
use wikic_workspace::ChangeId;
use wikic_workspace::changes::{Change, FileRecord, RenameHistory};
use wikic_workspace::inbox::Inbox;

#[derive(Default)]
pub(crate) struct RecordCache {
    pub(super) inbox: OnceCell<Arc<Inbox>>,
    pub(super) trail: OnceCell<RenameHistory>,
    pub(super) lineage: OnceCell<Lineage>,
    /// The times of the decisions that gave a reason, and settled something hidden.
    pub(super) hidden_decisions: OnceCell<FxHashSet<Timestamp>>,
    /// The hashes of the passages in notes that the caller may not read.
    pub(super) hidden_passages: OnceCell<FxHashSet<u64>>,
}

/// All records, whoever may see them, arranged for following a note.
pub(super) struct Lineage {
    /// The applied changes at each path, the oldest first, each with the index of its file.
    pub(super) steps: FxHashMap<String, Vec<(Arc<Change>, usize)>>,
    pub(super) by_id: FxHashMap<ChangeId, Arc<Change>>,
    /// By change id and path: whether the note, followed through later renames, is still readable.
    pub(crate) verdicts: RefCell<FxHashMap<(ChangeId, String), bool>>,
}

/// A file as one record saw it.
#[derive(Clone, Copy)]
pub(super) struct Version<'a> {
    pub(super) change: &'a Change,
    pub(super) file: &'a FileRecord,
    pub(super) is_after: bool,
}

impl Lineage {
    /// `changes` has the newest first.
    pub(super) fn new(changes: Vec<Arc<Change>>) -> Lineage {
        let mut steps = FxHashMap::<String, Vec<_>>::default();
        for change in changes.iter().rev().filter(|change| !change.was_held) {
            let files = change.files.iter().enumerate();
            // In one change a file may leave a path, and another arrive there.
            let found = files.clone().filter_map(|(index, it)| Some((it.from.as_ref()?, index)));
            let arrivals = files.filter(|(_, file)| file.from != file.to);
            let arrivals = arrivals.filter_map(|(index, it)| Some((it.to.as_ref()?, index)));
            for (path, index) in found.chain(arrivals) {
                steps.entry(path.clone()).or_default().push((change.clone(), index));
            }
        }
        let by_id = changes.into_iter().map(|change| (change.id.clone(), change)).collect();
        Lineage { steps, by_id, verdicts: RefCell::default() }
    }

    pub(crate) fn step_after(&self, version: Version<'_>) -> Option<(&Change, &FileRecord)> {
        let steps = self.steps.get(version.path())?;
        let (change, index) =
            steps.get(steps.partition_point(|it| it.0.id <= version.change.id))?;
        Some((change, &change.files[*index]))
    }

    /// What the last change before this one left, where this one found the file.
    pub(super) fn version_before(&self, version: Version<'_>) -> Option<Version<'_>> {
        let steps = self.steps.get(version.file.from.as_ref()?)?;
        let (change, index) =
            steps[..steps.partition_point(|it| it.0.id < version.change.id)].last()?;
        let file = &change.files[*index];
        (file.to == version.file.from).then(|| Version::left_by(change, file))
    }
}

impl<'a> Version<'a> {
    /// A held change left the file as it was, even if a later decision has applied it.
    pub(super) fn left_by(change: &'a Change, file: &'a FileRecord) -> Version<'a> {
        Version { change, file, is_after: !change.was_held }
    }

    pub(super) fn exists(self) -> bool {
        if self.is_after { self.file.to.is_some() } else { self.file.from.is_some() }
    }

    /// If it does not exist, where it was or is going to be.
    pub(super) fn path(self) -> &'a str {
        let (own, other) = match self.is_after {
            true => (&self.file.to, &self.file.from),
            false => (&self.file.from, &self.file.to),
        };
        own.as_deref().or(other.as_deref()).unwrap_or_default()
    }

    pub(super) fn is(self, content: &Content) -> bool {
        if self.is_after { self.file.has_left(content) } else { self.file.has_found(content) }
    }

    pub(super) fn has_edit(self) -> bool {
        self.file.hash_before != self.file.hash_after
    }

    pub(super) fn hash(self) -> Option<&'a str> {
        if self.is_after { &self.file.hash_after } else { &self.file.hash_before }.as_deref()
    }
}
