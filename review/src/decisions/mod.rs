//! A person's decisions. Each is one atomic write, which is validated and recorded.

mod absorbing;
pub(crate) mod bulk;
mod changes;
pub(crate) mod confirmations;
mod confirming;
mod entities;
pub(crate) mod files;
mod following;
mod merging;
mod net_changes;
mod planner;
mod presence;
pub(crate) mod proposals;
mod purging;
mod recorded_links;
mod renames;
mod replays;
mod sharing;
pub(crate) mod targets;
mod undoing;

pub use bulk::Obstacle;
pub use confirming::editable_text;
use files::Files;
use jiff::Timestamp;
pub(crate) use planner::invalid;
use planner::{Planner, Settled};
pub use presence::Presence;
use serde::Serialize;
pub use sharing::PrivateSource;
pub use targets::Target;
use wikic_compiler::config::Visibility;
use wikic_compiler::rules::{RELATIONSHIP_CYCLE, RULES, Rule, UNRESOLVED_LINK, rule_named};
use wikic_engine::Engine;
use wikic_engine::access::Caller;
use wikic_engine::refusal::Refusal;
use wikic_engine::review::{DecisionTerms, ReviewView};
use wikic_engine::write::Receipt;
use wikic_workspace::changes::SETTLED;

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
    /// Confirms those of many changes that need no look of their own, and warns of the rest.
    ConfirmInBulk(Vec<Target>),
    /// Drops held changes, and undoes unconfirmed ones.
    Reject(Vec<Target>),
    /// Undoes changes, pending or settled.
    Revert(Vec<Target>),
    /// Drops or undoes many changes, whether they are held, wait or are settled.
    UndoInBulk {
        changes: Vec<Target>,
        /// Whether a change that later edits collide with stays, instead of failing the rest.
        skips_collisions: bool,
    },
    /// Takes back a rejection or a revert of these changes.
    Reopen(Vec<Target>),
    /// Reopens those of many changes that no later edit collides with, and warns of the rest.
    ReopenInBulk(Vec<Target>),
    /// Closes changes that are no longer in their files.
    Dismiss(Vec<Target>),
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
    let (mut paths, tolerated) =
        engine.review(person, |view| Ok((decision.paths(view), decision.tolerated(view))))?;
    paths.sort();
    paths.dedup();
    engine.reread_paths(&paths);

    let terms = DecisionTerms {
        action: decision.action(),
        reason,
        is_dry_run: terms.is_dry_run,
        tolerated: &tolerated,
    };
    let ((summary, paths, warnings, purged_paths), mut receipt) =
        engine.decide(person, &terms, |view, plan| {
            let mut planner = Planner {
                view,
                files: Files::new(view),
                plan,
                reason,
                settled: Settled::new(),
                deciding: Default::default(),
                purged_paths: Vec::new(),
                not_merged: Vec::new(),
                warnings: Vec::new(),
            };
            let summary = planner.plan_decision(decision)?;
            planner.finish_links();
            if matches!(decision, Decision::Revert(_) | Decision::UndoInBulk { .. }) {
                planner.require_effect()?;
            }
            for path in std::mem::take(&mut planner.files.not_found) {
                let message = format!("`{path}` is not there any more, so nothing was removed");
                planner.warn("not-removed", message, "if it was moved by hand, delete it by hand");
            }
            for message in std::mem::take(&mut planner.not_merged) {
                let help = "`wikic review show` has the text of the deleted note";
                planner.warn("not-merged", message, help);
            }
            let Planner { files, settled, purged_paths, warnings, .. } = planner;
            if !settled.is_empty() {
                plan.keep(SETTLED, serde_json::json!(settled));
            }
            plan.set_summary(summary.clone());
            Ok((summary, files.add_to_plan(plan), warnings, purged_paths))
        })?;
    if !purged_paths.is_empty() && !terms.is_dry_run {
        engine.forget_copies_of(person, &purged_paths)?;
    }
    // What was not done matters more than the findings in what was.
    receipt.warnings.splice(..0, warnings);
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
            "confirm-many" => Decision::ConfirmInBulk(targets),
            "undo-many" => Decision::UndoInBulk { changes: targets, skips_collisions: false },
            "undo-rest" => Decision::UndoInBulk { changes: targets, skips_collisions: true },
            "reopen" => Decision::Reopen(targets),
            "dismiss" => Decision::Dismiss(targets),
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
            | Decision::ConfirmInBulk(_)
            | Decision::ConfirmEdited { .. }
            | Decision::ConfirmWithSource { .. } => "confirm",
            Decision::Reject(_) => "reject",
            Decision::Revert(_) | Decision::UndoInBulk { .. } => "revert",
            Decision::Reopen(_) | Decision::ReopenInBulk(_) => "reopen",
            Decision::Dismiss(_) => "dismiss",
            Decision::Defer { .. } => "defer",
            Decision::Archive(_) => "archive",
            Decision::Restore(_) => "restore",
            Decision::Promote { .. } => "promote",
            Decision::Merge { .. } | Decision::Absorb { .. } => "merge",
            Decision::Prune { .. } => "prune",
            Decision::Purge(_) => "purge",
        }
    }

    /// The rules whose new errors do not refuse it.
    fn tolerated(&self, view: &ReviewView<'_>) -> Vec<&'static Rule> {
        match self {
            // An undo may remove what later links lead to, and may have mended a link by chance.
            Decision::Reject(_)
            | Decision::Revert(_)
            | Decision::Reopen(_)
            | Decision::ReopenInBulk(_) => {
                let fragments = ["unresolved-heading", "unresolved-block"].map(rule_named);
                fragments.into_iter().flatten().chain([&UNRESOLVED_LINK]).collect()
            }
            // Among many changes some will have mended a fault, which then comes back.
            Decision::UndoInBulk { .. } => {
                let house_rules = view.snapshot().settings().house_rules().map(|it| it.rule);
                let rules = RULES.iter().copied().chain(house_rules);
                rules.filter(|it| **it != RELATIONSHIP_CYCLE).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The files to read from disk again before their hashes are compared.
    fn paths(&self, view: &ReviewView<'_>) -> Vec<String> {
        let of_change = |it: &Target| {
            let change = view.stored(&it.name).ok()?.change;
            // Any note may have taken up the name, so that is the whole workspace.
            let is_rename = renames::is_rename(&change);
            Some(if is_rename {
                vec![String::new()]
            } else {
                targets::subject_paths(view, &change)
            })
        };
        let of_entity =
            |it: &Target| Some(view.snapshot().path(view.find(&it.name).ok()?).to_string());
        match self {
            Decision::ConfirmEdited { change, .. } | Decision::ConfirmWithSource { change, .. } => {
                of_change(change).unwrap_or_default()
            }
            Decision::Confirm(changes)
            | Decision::ConfirmInBulk(changes)
            | Decision::Reject(changes)
            | Decision::Revert(changes)
            | Decision::UndoInBulk { changes, .. }
            | Decision::Reopen(changes)
            | Decision::ReopenInBulk(changes)
            | Decision::Dismiss(changes)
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
            Decision::ConfirmInBulk(changes) => self.confirm_in_bulk(changes),
            Decision::Reject(changes) => self.reject(changes),
            Decision::Revert(changes) => self.revert(changes),
            Decision::UndoInBulk { changes, skips_collisions } => {
                self.undo_in_bulk(changes, *skips_collisions)
            }
            Decision::Reopen(changes) => self.reopen(changes, false),
            Decision::ReopenInBulk(changes) => self.reopen(changes, true),
            Decision::Dismiss(changes) => self.dismiss(changes),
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
