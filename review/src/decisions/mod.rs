//! Every decision that a person can take. Each is one write: whole, validated and recorded.

mod changes;
mod entities;
pub(crate) mod files;
mod merging;
pub(crate) mod proposals;
mod purging;
mod sharing;
pub(crate) mod shown;

use std::collections::BTreeMap;

pub use changes::editable_text;
use files::Files;
use jiff::Timestamp;
use serde::Serialize;
pub use sharing::PrivateSource;
pub use shown::Shown;
use wikic_compiler::config::Visibility;
use wikic_compiler::rules::{Rule, UNRESOLVED_LINK, rule_named};
use wikic_engine::Engine;
use wikic_engine::access::Caller;
use wikic_engine::refusal::{Code, Refusal};
use wikic_engine::review::{DecisionPlan, DecisionTerms, ReviewView};
use wikic_engine::write::{Receipt, Warning};
use wikic_workspace::changes as records;
use wikic_workspace::changes::{ChangeStatus, SETTLED, StoredChange};

pub enum Decision {
    /// Vouches for unconfirmed changes, and applies held ones.
    Confirm(Vec<Shown>),
    /// Confirms a change with another text for its first file.
    ConfirmEdited {
        change: Shown,
        text: String,
    },
    /// Confirms a change, and shares all of the private source that it quotes, which has this hash.
    ConfirmWithSource {
        change: Shown,
        source_hash: String,
    },
    /// Drops held changes, and undoes unconfirmed ones.
    Reject(Vec<Shown>),
    /// Undoes changes, waiting or settled.
    Revert(Vec<Shown>),
    /// Sets changes aside. They stay unconfirmed or held.
    Defer {
        changes: Vec<Shown>,
        days: u16,
    },
    Archive(Vec<Shown>),
    Restore(Vec<Shown>),
    Promote {
        entities: Vec<Shown>,
        to: Visibility,
    },
    Merge {
        duplicates: Vec<Shown>,
        into: Shown,
    },
    /// Deletes the settled records from before a time.
    Prune {
        before: Timestamp,
    },
    /// Deletes the records with these ids, and all that mention these notes.
    Purge(Vec<String>),
}

#[derive(Default)]
pub struct Terms<'a> {
    pub reason: Option<&'a str>,
    pub is_dry_run: bool,
}

#[derive(Serialize)]
pub struct Outcome {
    /// What was done, in one line.
    pub summary: String,
    #[serde(flatten)]
    pub receipt: Receipt,
    /// The workspace paths that it may have written.
    #[serde(skip)]
    pub paths: Vec<String>,
}

/// One decision while it is planned.
struct Planner<'a, 'r, 'p> {
    view: &'a ReviewView<'a>,
    files: Files<'a>,
    plan: &'r mut DecisionPlan<'p>,
    reason: Option<&'a str>,
    settled: Settled,
    /// The ids of the waiting changes that it is about.
    deciding: Vec<String>,
    /// The files whose recorded texts it deletes.
    purged_paths: Vec<String>,
}

/// The status of some changes before and after a decision, by id. Its record keeps them under
/// `SETTLED`, so that reverting it can reopen them.
type Settled = BTreeMap<String, [ChangeStatus; 2]>;

/// Takes all of a decision or none of it.
pub fn decide(
    engine: &Engine,
    person: &Caller,
    decision: &Decision,
    terms: &Terms,
) -> Result<Outcome, Refusal> {
    const LONGEST_REASON: usize = 2000;
    let reason = terms.reason.map(str::trim).filter(|reason| !reason.is_empty());
    if reason.is_some_and(|reason| reason.chars().count() > LONGEST_REASON) {
        return Err(invalid(
            format!("a reason has at most {LONGEST_REASON} characters"),
            "shorten it",
        ));
    }
    engine.reread_paths(&engine.review(person, |view| Ok(decision.paths(view)))?);

    // What is undone may have been linked to since.
    let fragments =
        ["unresolved-heading", "unresolved-block"].map(rule_named).into_iter().flatten();
    let dangling: Vec<&Rule> = fragments.chain([&UNRESOLVED_LINK]).collect();
    let is_undoing = matches!(decision, Decision::Reject(_) | Decision::Revert(_));
    let terms = DecisionTerms {
        action: decision.action(),
        reason,
        is_dry_run: terms.is_dry_run,
        tolerated: if is_undoing { &dangling } else { &[] },
    };
    let ((summary, paths, vanished, purged_paths), mut receipt) =
        engine.decide(person, &terms, |view, plan| {
            let mut planner = Planner {
                view,
                files: Files::new(view),
                plan,
                reason,
                settled: Settled::new(),
                deciding: Vec::new(),
                purged_paths: Vec::new(),
            };
            let summary = planner.take(decision)?;
            let Planner { mut files, settled, purged_paths, .. } = planner;
            if !settled.is_empty() {
                plan.keep(SETTLED, serde_json::json!(settled));
            }
            plan.set_summary(summary.clone());
            let vanished = std::mem::take(&mut files.vanished);
            Ok((summary, files.hand_over(plan), vanished, purged_paths))
        })?;
    if !purged_paths.is_empty() && !terms.is_dry_run {
        engine.forget_copies_of(person, &purged_paths)?;
    }
    receipt.warnings.extend(vanished.into_iter().map(|path| Warning::Notice {
        rule: "not-removed",
        message: format!("`{path}` is not there any more, so nothing was removed"),
        help: "if it was moved by hand, delete it by hand",
    }));
    Ok(Outcome { summary, receipt, paths })
}

impl Decision {
    pub const USUAL_DEFERRAL_DAYS: u16 = 7;

    /// From the words of a form or an editor's command. `argument` is the edited text, the
    /// source's hash, the visibility or the entity to merge into.
    pub fn named(verdict: &str, targets: Vec<Shown>, argument: &str) -> Result<Decision, Refusal> {
        let malformed = |what: &str| {
            invalid(format!("the decision needs a valid {what}"), "take it from its page")
        };
        Ok(match verdict {
            "confirm" => Decision::Confirm(targets),
            "edit" => {
                let [change] = targets.try_into().map_err(|_| malformed("change"))?;
                Decision::ConfirmEdited { change, text: argument.into() }
            }
            "share" => {
                let [change] = targets.try_into().map_err(|_| malformed("change"))?;
                Decision::ConfirmWithSource { change, source_hash: argument.into() }
            }
            "reject" => Decision::Reject(targets),
            "revert" => Decision::Revert(targets),
            "defer" => Decision::Defer { changes: targets, days: Self::USUAL_DEFERRAL_DAYS },
            "resume" => Decision::Defer { changes: targets, days: 0 },
            "archive" => Decision::Archive(targets),
            "restore" => Decision::Restore(targets),
            "promote" => {
                let to = Visibility::ALL.into_iter().find(|it| it.name() == argument);
                Decision::Promote {
                    entities: targets,
                    to: to.ok_or_else(|| malformed("visibility"))?,
                }
            }
            "merge" => Decision::Merge { duplicates: targets, into: argument.into() },
            _ => return Err(malformed("verdict")),
        })
    }

    fn action(&self) -> &'static str {
        match self {
            Decision::Confirm(_)
            | Decision::ConfirmEdited { .. }
            | Decision::ConfirmWithSource { .. } => "confirm",
            Decision::Reject(_) => "reject",
            Decision::Revert(_) => "revert",
            Decision::Defer { .. } => "defer",
            Decision::Archive(_) => "archive",
            Decision::Restore(_) => "restore",
            Decision::Promote { .. } => "promote",
            Decision::Merge { .. } => "merge",
            Decision::Prune { .. } => "prune",
            Decision::Purge(_) => "purge",
        }
    }

    /// The files whose hashes it names, which have to be read from the disk first.
    fn paths(&self, view: &ReviewView<'_>) -> Vec<String> {
        let of_change =
            |it: &Shown| Some(shown::subject_paths(view, &view.stored(&it.name).ok()?.change));
        let of_entity =
            |it: &Shown| Some(view.snapshot().path(view.find(&it.name).ok()?).to_string());
        match self {
            Decision::ConfirmEdited { change, .. } | Decision::ConfirmWithSource { change, .. } => {
                of_change(change).unwrap_or_default()
            }
            Decision::Confirm(changes)
            | Decision::Reject(changes)
            | Decision::Revert(changes)
            | Decision::Defer { changes, .. } => {
                changes.iter().filter_map(of_change).flatten().collect()
            }
            Decision::Archive(entities)
            | Decision::Restore(entities)
            | Decision::Promote { entities, .. } => entities.iter().filter_map(of_entity).collect(),
            Decision::Merge { duplicates, into } => {
                duplicates.iter().chain([into]).filter_map(of_entity).collect()
            }
            Decision::Prune { .. } | Decision::Purge(_) => Vec::new(),
        }
    }
}

impl Planner<'_, '_, '_> {
    /// Gives the summary.
    fn take(&mut self, decision: &Decision) -> Result<String, Refusal> {
        match decision {
            Decision::Confirm(changes) => self.confirm(changes, None),
            Decision::ConfirmEdited { change, text } => {
                self.confirm(std::slice::from_ref(change), Some(text))
            }
            Decision::ConfirmWithSource { change, source_hash } => {
                self.share_whole_source(change, source_hash)?;
                self.confirm(std::slice::from_ref(change), None)
            }
            Decision::Reject(changes) => self.undo(changes, ChangeStatus::Rejected),
            Decision::Revert(changes) => self.undo(changes, ChangeStatus::Reverted),
            Decision::Defer { changes, days } => self.defer(changes, *days),
            Decision::Archive(entities) => self.archive(entities),
            Decision::Restore(entities) => self.restore(entities),
            Decision::Promote { entities, to } => self.promote(entities, *to),
            Decision::Merge { duplicates, into } => self.merge(duplicates, into),
            Decision::Prune { before } => self.prune(*before),
            Decision::Purge(names) => self.purge(names),
        }
    }

    /// Moves a record from the inbox to the history, or back.
    fn settle(&mut self, mut record: StoredChange, status: ChangeStatus) {
        let (by, at, change) = (self.view.person(), self.plan.now(), &mut record.change);
        self.settled.insert(change.id.clone(), [change.status, status]);
        (change.status, change.deferred_until) = (status, None);
        let decision = records::Decision { by, at, reason: self.reason.map(Into::into) };
        change.decision = (!change.is_pending()).then_some(decision);
        self.plan.amend(record);
    }
}

/// `Confirm: Create a.md`, or `Confirm 3 changes`.
fn summary<'a>(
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
