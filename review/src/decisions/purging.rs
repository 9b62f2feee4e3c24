//! Deleting change records, such as those that hold a secret.

use rustc_hash::FxHashSet;
use wikic_compiler::text::excerpt;
use wikic_engine::refusal::{Code, Refusal};
use wikic_workspace::ChangeId;
use wikic_workspace::changes::{Change, ChangeStatus, FileRecord, StoredChange};

use super::planner::Planner;

impl Planner<'_, '_, '_> {
    /// Each name is a change id, or a note, which selects every record that mentions it.
    pub(super) fn purge(&mut self, names: &[String]) -> Result<String, Refusal> {
        let history = self.view.history().changes;
        let mut ids = FxHashSet::default();
        for name in names.iter().map(|it| it.trim()) {
            if ChangeId::parse(name).is_some() {
                ids.insert(self.view.stored(name)?.change.id);
            } else {
                ids.extend(self.records_of_note(name, &history)?);
            }
        }
        let purged = history.iter().filter(|it| ids.contains(&it.id));
        let paths =
            FxHashSet::from_iter(purged.flat_map(|it| &it.files).flat_map(FileRecord::paths));

        let mut count = 0;
        for change in &history {
            // The record of a decision repeats the text of the changes that it decided.
            let decided = Vec::from_iter(change.decided_ids());
            if !ids.contains(&change.id) && !decided.iter().any(|id| ids.contains(*id)) {
                continue;
            }
            let record = self.view.stored(&change.id)?;
            for path in record.change.authored().flat_map(FileRecord::paths) {
                self.view.require_review(path)?;
            }
            let is_whole = ids.contains(&change.id) || decided.iter().all(|id| ids.contains(*id));
            count += 1;
            // A pending record stays, without its texts. Deleting it would confirm the change.
            if !is_whole {
                self.erase_files(record, |file| file.paths().any(|it| paths.contains(it)));
            } else if change.status == ChangeStatus::Unconfirmed
                || self.has_hidden_part(&record.change, change)
            {
                self.erase_what_is_shown(record, change);
            } else {
                self.plan.purge(record);
            }
        }
        self.purged_paths = paths.into_iter().map(String::from).collect();
        Ok(format!("Purge {count} of {} records", history.len()))
    }

    /// Whether deleting a record would destroy what the person may not see. `shown` is redacted.
    pub(super) fn has_hidden_part(&self, whole: &Change, shown: &Change) -> bool {
        whole.files.iter().any(|file| !self.may_erase(whole, file))
            || whole.reason != shown.reason
            || whole.notes.len() != shown.notes.len()
    }

    /// Keeps the record, for those who may see the rest of it. A held change is dropped.
    pub(super) fn erase_what_is_shown(&mut self, mut record: StoredChange, shown: &Change) {
        let change = &mut record.change;
        change.reason.take_if(|_| shown.reason.is_some());
        change.notes.retain(|note| shown.notes.iter().all(|it| it.text != note.text));
        change.data.clear();
        if let (Some(decision), Some(shown)) = (&mut change.decision, &shown.decision) {
            decision.reason.take_if(|_| shown.reason.is_some());
        }
        if change.status == ChangeStatus::Proposed {
            change.status = ChangeStatus::Rejected;
        }
        self.erase_files(record, |_| true);
    }

    fn erase_files(&mut self, mut record: StoredChange, is_wanted: impl Fn(&FileRecord) -> bool) {
        for index in 0..record.change.files.len() {
            let file = &record.change.files[index];
            if is_wanted(file) && self.may_erase(&record.change, file) {
                record.change.files[index].purge();
            }
        }
        self.plan.amend(record);
    }

    /// The operator could delete the record's file, and has to be able to be rid of any text.
    fn may_erase(&self, change: &Change, file: &FileRecord) -> bool {
        !self.view.is_bound_by_grants() || self.view.may_read_record(change, file)
    }

    /// `name` is a current or former path or id, or a link target.
    fn records_of_note(
        &self,
        name: &str,
        history: &[std::sync::Arc<Change>],
    ) -> Result<Vec<ChangeId>, Refusal> {
        let snapshot = self.view.snapshot();
        let by_id = snapshot.config().split_mem_prefix(name).into_iter();
        let path = name.trim_start_matches("./");
        let spelled = [path.to_owned(), format!("{path}.md")].into_iter();
        let mut candidates = spelled.chain(by_id.flat_map(|(mem, rest)| mem.entity_paths(rest)));
        let is_recorded = |path: &String| history.iter().any(|it| mentions(it, path));
        let path = match candidates
            .find(|it| is_recorded(it) || (snapshot.file(it).is_some() && self.view.may_read(it)))
        {
            Some(path) => path,
            None => snapshot.path(self.view.find(name).map_err(|_| unknown(name))?).to_string(),
        };
        // A former path also selects the note's current one, unless another note has taken it.
        let mut paths = vec![path.clone()];
        if snapshot.file(&path).is_none() {
            paths.push(self.view.locate("", &path));
        }
        let of_note = paths.iter().flat_map(|path| self.view.history_of(path));
        let at_path =
            history.iter().filter(|it| paths.iter().any(|path| mentions(it, path))).cloned();
        Ok(of_note.chain(at_path).map(|it| it.id.clone()).collect())
    }
}

/// Whether a change wrote the file, or quotes it.
fn mentions(change: &Change, path: &str) -> bool {
    change.files.iter().flat_map(FileRecord::paths).any(|it| it == path)
        || change.source() == Some(path)
}

fn unknown(name: &str) -> Refusal {
    let message = format!("`{}` is no change, and no record mentions such a note", excerpt(name));
    Refusal::new(Code::ChangeNotFound, message).with_remedy(
        "give the note's path from the workspace's root; `wikic review list --all` gives the ids",
    )
}
