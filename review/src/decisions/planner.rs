//! What all decisions share.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use wikic_engine::refusal::{Code, Refusal};
use wikic_engine::review::{DecisionPlan, ReviewView};
use wikic_engine::write::Warning;
use wikic_workspace::changes as records;
use wikic_workspace::changes::{Change, ChangeStatus, StoredChange};

use super::files::Files;

/// The state of one decision while it is planned.
pub(super) struct Planner<'a, 'r, 'p> {
    pub view: &'a ReviewView<'a>,
    pub files: Files<'a>,
    pub plan: &'r mut DecisionPlan<'p>,
    pub reason: Option<&'a str>,
    pub settled: Settled,
    /// The ids of the pending changes that are being decided.
    pub deciding: FxHashSet<String>,
    /// The files whose recorded texts it deletes.
    pub purged_paths: Vec<String>,
    /// What a merge could not take over, one sentence each.
    pub not_merged: Vec<String>,
    pub warnings: Vec<Warning>,
}

/// The status of some changes before and after a decision, by id. Its record keeps them under
/// `SETTLED`, so that reverting it can reopen them.
pub(super) type Settled = BTreeMap<String, [ChangeStatus; 2]>;

impl Planner<'_, '_, '_> {
    /// Moves a record from the inbox to the history, or back.
    pub fn settle(&mut self, mut record: StoredChange, status: ChangeStatus) {
        let (by, at, change) = (self.view.person(), self.plan.now(), &mut record.change);
        self.settled.insert(change.id.to_string(), [change.status, status]);
        (change.status, change.deferred_until) = (status, None);
        let decision = records::Decision { by, at, reason: self.reason.map(Into::into) };
        change.decision = if change.is_pending() { None } else { Some(decision) };
        self.plan.amend(record);
    }

    pub fn warn(&mut self, rule: &'static str, message: String, help: &'static str) {
        self.warnings.push(Warning::Notice { rule, message, help });
    }

    /// Tells the person that a decision on many changes passes over this one.
    pub fn leave_out(&mut self, change: &Change, cause: &str) {
        let message = format!("left out \"{}\": {cause}", self.view.summary_of(change));
        self.warn("left-out", message, "decide on it by itself");
    }
}

/// `Confirm: Create a.md`, or `Confirm 3 changes`.
pub(super) fn summary<'a>(
    verb: &str,
    plural: &str,
    mut things: impl ExactSizeIterator<Item = &'a str>,
) -> String {
    match things.len() {
        1 => format!("{verb}: {}", things.next().unwrap_or_default()),
        count => format!("{verb} {count} {plural}"),
    }
}

pub(crate) fn invalid(message: impl Into<String>, remedy: &str) -> Refusal {
    Refusal::new(Code::InvalidArguments, message).with_remedy(remedy)
}
