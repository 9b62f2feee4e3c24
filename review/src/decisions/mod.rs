//! A person's decisions. Each is one atomic write, which is validated and recorded.

mod absorbing;
mod changes;
mod entities;
pub(crate) mod files;
mod merging;
mod planner;
pub(crate) mod proposals;
mod purging;
mod sharing;
pub(crate) mod targets;

pub use changes::editable_text;
use files::Files;
use jiff::Timestamp;
pub(crate) use planner::invalid;
use planner::{Planner, Settled};
use serde::Serialize;
pub use sharing::PrivateSource;
pub use targets::Target;
use wikic_compiler::config::Visibility;
use wikic_compiler::rules::{Rule, UNRESOLVED_LINK, rule_named};
use wikic_engine::Engine;
use wikic_engine::access::Caller;
use wikic_engine::refusal::Refusal;
use wikic_engine::review::{DecisionTerms, ReviewView};
use wikic_engine::write::{Receipt, Warning};
use wikic_workspace::changes::{ChangeStatus, SETTLED};

pub enum Decision {
    /// Confirms applied changes, and applies held ones.
    Confirm(Vec<Target>),
    /// Confirms a change with another text for its first file.
    ConfirmEdited {
        change: Target,
        text: String,
    },
    /// Confirms a change, and shares all of the private source that it quotes, which has this hash.
    ConfirmWithSource {
        change: Target,
        source_hash: String,
    },
    /// Drops held changes, and undoes unconfirmed ones.
    Reject(Vec<Target>),
    /// Undoes changes, pending or settled.
    Revert(Vec<Target>),
    /// Sets changes aside. They stay unconfirmed or held.
    Defer {
        changes: Vec<Target>,
        days: u16,
    },
    Archive(Vec<Target>),
    Restore(Vec<Target>),
    Promote {
        entities: Vec<Target>,
        to: Visibility,
    },
    Merge {
        duplicates: Vec<Target>,
        into: Target,
    },
    /// Like `Merge`, but the text and the fields go over too, and the notes are deleted.
    Absorb {
        notes: Vec<Target>,
        into: Target,
    },
    /// Deletes the settled records from before a time.
    Prune {
        before: Timestamp,
    },
    /// Deletes the records with these ids, and all that mention these notes.
    Purge(Vec<String>),
}

#[derive(Default)]
pub struct DecisionOptions<'a> {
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

/// Takes all of a decision or none of it.
pub fn decide(
    engine: &Engine,
    person: &Caller,
    decision: &Decision,
    terms: &DecisionOptions,
) -> Result<Outcome, Refusal> {
    const MAX_REASON_CHARS: usize = 2000;
    let reason = terms.reason.map(str::trim).filter(|reason| !reason.is_empty());
    if reason.is_some_and(|reason| reason.chars().count() > MAX_REASON_CHARS) {
        let message = format!("a reason has at most {MAX_REASON_CHARS} characters");
        return Err(invalid(message, "shorten it"));
    }
    engine.reread_paths(&engine.review(person, |view| Ok(decision.paths(view)))?);

    // An undo may break links that were added since.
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
    let ((summary, paths, not_found, not_merged, purged_paths), mut receipt) =
        engine.decide(person, &terms, |view, plan| {
            let mut planner = Planner {
                view,
                files: Files::new(view),
                plan,
                reason,
                settled: Settled::new(),
                deciding: Vec::new(),
                purged_paths: Vec::new(),
                not_merged: Vec::new(),
            };
            let summary = planner.plan_decision(decision)?;
            let Planner { mut files, settled, purged_paths, not_merged, .. } = planner;
            if !settled.is_empty() {
                plan.keep(SETTLED, serde_json::json!(settled));
            }
            plan.set_summary(summary.clone());
            let not_found = std::mem::take(&mut files.not_found);
            Ok((summary, files.add_to_plan(plan), not_found, not_merged, purged_paths))
        })?;
    if !purged_paths.is_empty() && !terms.is_dry_run {
        engine.forget_copies_of(person, &purged_paths)?;
    }
    receipt.warnings.extend(not_found.into_iter().map(|path| Warning::Notice {
        rule: "not-removed",
        message: format!("`{path}` is not there any more, so nothing was removed"),
        help: "if it was moved by hand, delete it by hand",
    }));
    receipt.warnings.extend(not_merged.into_iter().map(|message| Warning::Notice {
        rule: "not-merged",
        message,
        help: "`wikic review show` has the text of the deleted note",
    }));
    Ok(Outcome { summary, receipt, paths })
}

impl Decision {
    pub const DEFAULT_DEFERRAL_DAYS: u16 = 7;

    /// Parses a form or an editor's command. `argument` is the edited text, the source's hash, the
    /// visibility or the entity to merge into.
    pub fn parse(verdict: &str, targets: Vec<Target>, argument: &str) -> Result<Decision, Refusal> {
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
            "defer" => Decision::Defer { changes: targets, days: Self::DEFAULT_DEFERRAL_DAYS },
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
            Decision::Merge { .. } | Decision::Absorb { .. } => "merge",
            Decision::Prune { .. } => "prune",
            Decision::Purge(_) => "purge",
        }
    }

    /// The files to read from disk again before their hashes are compared.
    fn paths(&self, view: &ReviewView<'_>) -> Vec<String> {
        let of_change =
            |it: &Target| Some(targets::subject_paths(view, &view.stored(&it.name).ok()?.change));
        let of_entity =
            |it: &Target| Some(view.snapshot().path(view.find(&it.name).ok()?).to_string());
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
            Decision::Merge { duplicates, into } | Decision::Absorb { notes: duplicates, into } => {
                duplicates.iter().chain([into]).filter_map(of_entity).collect()
            }
            Decision::Prune { .. } | Decision::Purge(_) => Vec::new(),
        }
    }
}

impl Planner<'_, '_, '_> {
    /// Returns the summary.
    fn plan_decision(&mut self, decision: &Decision) -> Result<String, Refusal> {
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
            Decision::Merge { duplicates, into } => self.merge(duplicates, into, false),
            Decision::Absorb { notes, into } => self.merge(notes, into, true),
            Decision::Prune { before } => self.prune(*before),
            Decision::Purge(names) => self.purge(names),
        }
    }
}
