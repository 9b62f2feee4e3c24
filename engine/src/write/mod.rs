//! The one path by which anything is written to a workspace.
//!
//! lock → recover → plan on what is on disk → grant → compile in memory → review → record → replace → commit

mod commit;
mod diff;
mod faults;
mod git;
mod journal;
mod lock;
mod log;
mod migration;
mod operations;
mod places;
mod plan;
mod records;
mod recovery;
mod renaming;
mod routing;
pub(crate) mod secrets;
mod trial;

use std::sync::Arc;

use serde::Serialize;
use wikic_compiler::Content;
use wikic_compiler::config::Verb;
use wikic_compiler::rules::Rule;

use crate::changes::{Change, ChangeStatus};
use crate::check::Finding;
use crate::refusal::{Code, Refusal};
use crate::state::Layout;
use crate::view::{View, Waiting};
use crate::workspace::read_bytes;
use crate::{Caller, Engine, clock};
use journal::{Failure, Transaction};

pub use faults::merged;
pub(crate) use faults::type_guidance;
pub use journal::{FileState, InterruptedFile, Recovery, WayOut};
pub(crate) use lock::{WriteLock, WriteQueue};
pub(crate) use log::WriteLog;
pub use plan::FileChange;
pub(crate) use plan::{Move, Plan};
use records::RecordFiles;
pub(crate) use renaming::plan_rename;
use routing::Routing;

/// How often a write is planned anew because a file was edited under it.
const ATTEMPTS: usize = 5;

/// What every write is asked with.
#[derive(Default)]
pub(crate) struct Request<'a> {
    /// The tool or command.
    pub action: &'static str,
    pub is_dry_run: bool,
    /// Whether it is a person's own command or decision, which no policy holds up.
    pub is_direct: bool,
    /// Whether it is an import, which alone may add to what a source says of its thread.
    pub is_import: bool,
    /// Whether it needs the grant to review, instead of the one to write.
    pub is_decision: bool,
    pub reason: Option<&'a str>,
    pub session: Option<&'a str>,
    /// The entities that the plan stands on, by any name. They are read again first.
    pub rereads: Vec<&'a str>,
    /// Whether the plan has to know every link, so that all files are read again first.
    pub rereads_all: bool,
    /// The rules whose new errors do not refuse the write, and come back as warnings.
    pub tolerated: &'a [&'static Rule],
}

/// What a write did, or with `dry_run` would do.
#[derive(Debug, Default, Serialize)]
pub struct Receipt {
    /// `None` if nothing was written.
    pub change_id: Option<String>,
    pub commit_sha: Option<String>,
    /// Whether what the caller asked for is on the disk and would survive a power cut.
    pub durable: bool,
    pub orphan_stubs_removed: Vec<String>,
    pub warnings: Vec<Warning>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dry_run: bool,
    /// A unified diff, for a dry run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    #[serde(flatten)]
    pub waiting: Option<Waiting>,
}

impl Receipt {
    /// Whether the files are as they were until a person confirms the change.
    pub(crate) fn is_held(&self) -> bool {
        self.waiting.as_ref().is_some_and(|it| it.status == ChangeStatus::Proposed)
    }
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Warning {
    Finding(Finding),
    /// Something to know that no rule reports.
    Notice {
        rule: &'static str,
        message: String,
        help: &'static str,
    },
}

impl std::fmt::Display for Warning {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Warning::Finding(it) => {
                write!(formatter, "{}:{}: {}", it.path, it.start.line, it.message)
            }
            Warning::Notice { message, .. } => formatter.write_str(message),
        }
    }
}

impl Engine {
    /// Plans a write and carries it out whole, or refuses it and leaves every byte as it was.
    /// `planner` runs again if one of its files turns out to have been edited.
    pub(crate) fn write<T>(
        &self,
        caller: &Caller,
        request: &Request,
        planner: impl Fn(&View<'_>, &mut Plan) -> Result<T, Refusal>,
    ) -> Result<(T, Receipt), Refusal> {
        // Loading can take seconds, for which no other writer should have to wait.
        self.read(caller, |_| Ok(()))?;
        let mut lock = match request.is_dry_run {
            true => None,
            false => Some(self.lock_for_writing()?),
        };
        self.take_in_other_writes();
        if request.rereads_all {
            self.workspace().write().refresh_paths([""]);
        }
        request.rereads.iter().for_each(|name| self.reread(name));

        for _ in 0..ATTEMPTS {
            let mut plan = Plan::new(clock::now());
            let answer = self.read(caller, |view| {
                let answer = planner(view, &mut plan).map_err(|last| {
                    let earlier = std::mem::take(&mut plan.faults).into_iter();
                    merged(earlier.chain([last.clone()]).collect()).unwrap_or(last)
                })?;
                if !request.is_direct && !request.is_import {
                    crate::evidence::guard(view, &mut plan)?;
                }
                // A plan that failed to settle a checkpoint has to say why, not that it is overdue.
                if plan.faults.is_empty() {
                    view.require_none_overdue(request, &plan)?;
                }
                Ok(answer)
            })?;
            if self.took_in_edits_of(&plan) {
                continue;
            }
            let mut receipt = self.validate(caller, request, &mut plan)?;
            let is_void = plan.is_empty() && plan.amendments.is_empty();
            let id = lock.as_mut().filter(|_| !is_void).map(|lock| lock.next_id(plan.now));
            let (change, private_part) = self.read(caller, |view| {
                let status = routing::route(view, request, &mut plan);
                let mut change =
                    Change::new(id.unwrap_or_default(), caller, request, &plan, status);
                let private_part =
                    (!request.is_direct).then(|| change.split_off_private()).flatten();
                receipt.waiting = view.waiting(&change).filter(|_| !plan.is_empty());
                Ok((change, private_part))
            })?;
            if change.was_held {
                receipt.orphan_stubs_removed.clear();
            }
            if request.is_dry_run {
                let diff = Some(self.read(caller, |view| Ok(plan.diff(view)))?);
                return Ok((answer, Receipt { dry_run: true, diff, ..receipt }));
            }
            let Some(layout) = lock.as_ref().filter(|_| !is_void).map(WriteLock::layout) else {
                return Ok((answer, Receipt { durable: true, ..receipt }));
            };
            match self.carry_out(layout, &plan, &change, private_part.as_ref(), &mut receipt) {
                Ok(entries) => {
                    let place = self.queue_commit(layout, &plan, &change, &entries);
                    // Git's hooks may take long, and may run wikic.
                    drop(lock);
                    if let Some(place) = place {
                        self.commit(caller, place, &plan, &change, &entries, &mut receipt);
                    }
                    return Ok((answer, receipt));
                }
                Err(Failure::Edited(path)) => {
                    _ = self.workspace().write().refresh_paths([path.as_str()])
                }
                Err(Failure::Busy(path)) => {
                    let is_shown = self.read(caller, |view| Ok(view.may_know_of_path(&path)))?;
                    return Err(busy(if is_shown { Some(&path) } else { None }));
                }
                Err(Failure::Disk { path, error }) => return Err(write_failed(&path, &error)),
            }
        }
        Err(Refusal::new(
            Code::RateLimited,
            "another program keeps changing the files of this write",
        )
        .with_detail("retry_after_ms", 1000))
    }

    /// Brings in what other wikic processes have written since the last call.
    pub(crate) fn take_in_other_writes(&self) {
        let (workspace, layout) = (self.workspace(), self.layout());
        if *workspace.read().layout() != layout {
            workspace.write().refresh_paths([""]);
        }
        self.write_log.take_in(&layout, |paths| {
            _ = workspace.write().refresh_paths(paths.iter().map(String::as_str))
        });
    }

    /// Whether a file of the plan differs on the disk from what was planned on.
    fn took_in_edits_of(&self, plan: &Plan) -> bool {
        let layout = self.layout();
        let is_on_disk = |path: &str, content: &Content| match content.to_bytes() {
            Some(bytes) => read_bytes(&layout.absolute(path)).is_ok_and(|it| it == bytes),
            None => layout.absolute(path).exists(),
        };
        let sources =
            plan.files.iter().filter_map(|file| Some((file.from.as_deref()?, &file.before)));
        let edited = sources.filter(|(path, before)| !is_on_disk(path, before));
        let edited = Vec::from_iter(edited.map(|(path, _)| path));
        if !edited.is_empty() {
            self.workspace().write().refresh_paths(edited.iter().copied());
        }
        !edited.is_empty()
    }

    fn validate(
        &self,
        caller: &Caller,
        request: &Request,
        plan: &mut Plan,
    ) -> Result<Receipt, Refusal> {
        let mut workspace = self.workspace().write();
        let verb = if request.is_decision { Verb::Review } else { Verb::Write };
        View::new(&workspace, &self.indexes, caller).check_grants(plan, verb)?;
        places::check(&workspace, plan)?;
        secrets::check_plan(plan)?;
        let outcome = trial::run(&mut workspace, plan, request, &self.indexes, caller);
        let mut faults = std::mem::take(&mut plan.faults);
        faults.extend(outcome.faults);
        match merged(faults) {
            Some(refusal) => Err(refusal),
            None => Ok(outcome.receipt),
        }
    }

    /// Holds no lock on the workspace while the disk works, so reads go on. Gives the shared
    /// entries that were written or removed, each with its bytes before and after.
    fn carry_out(
        &self,
        layout: &Layout,
        plan: &Plan,
        change: &Change,
        private_part: Option<&Change>,
        receipt: &mut Receipt,
    ) -> Result<RecordFiles, Failure> {
        let mut transaction = Transaction::default();
        let (moves, files) =
            if change.was_held { Default::default() } else { (&plan.moves[..], &plan.files[..]) };
        moves.iter().for_each(|it| transaction.rename(&it.from, &it.to));
        for file in files.iter().filter(|file| file.before != file.after) {
            transaction.write(
                file.path(),
                file.before.to_bytes().as_deref(),
                file.after.to_bytes(),
            );
        }
        let orphans = self.indexes.changes.orphans(layout);
        let is_plain_addition = orphans.is_empty() && plan.amendments.is_empty();
        let added = [change].into_iter().chain(private_part);
        let mut records = records::files(layout, plan, added, &orphans);
        for (path, [before, after]) in &records {
            transaction.write(path, before.as_deref(), after.clone());
        }
        let paths = transaction.paths();
        receipt.durable = transaction.commit(layout, || WriteLog::append(layout, &paths))?;
        receipt.change_id = (!plan.is_empty()).then(|| change.id.clone());

        if is_plain_addition && change.is_pending() {
            self.indexes.changes.add_own(layout, change);
        }

        // The disk is read again, since a hand edit may have followed and its event been served.
        self.workspace().write().refresh_paths(paths.iter().map(String::as_str));
        records.retain(|path, _| !Layout::is_local(path));
        Ok(records)
    }
}

/// `None` is a file that the caller may not know of.
fn busy(path: Option<&str>) -> Refusal {
    let name = path.map_or_else(|| "a file of this write".into(), |path| format!("`{path}`"));
    Refusal::new(Code::RateLimited, format!("another program is writing to {name}"))
        .with_detail("path", path)
        .with_detail("retry_after_ms", 1000)
        .with_remedy("Try again once that program has closed the file.")
}

pub(crate) fn write_failed(path: &str, error: &std::io::Error) -> Refusal {
    let cause = crate::workspace::cause(error);
    Refusal::new(Code::WriteFailed, format!("cannot write `{path}`: {cause}"))
        .with_detail("path", path)
        .with_detail("cause", cause)
}

/// The changes that take the project to the state after a plan, or back.
fn contents(plan: &Plan, is_after: bool) -> Vec<(Arc<str>, Content)> {
    let ends = plan.files.iter().map(|file| match is_after {
        true => (&file.from, &file.to, &file.after),
        false => (&file.to, &file.from, &file.before),
    });
    let left = ends
        .clone()
        .filter(|(old, new, _)| old != new)
        .filter_map(|(old, ..)| Some((old.clone()?, Content::Missing)));
    left.chain(ends.filter_map(|(_, new, content)| Some((new.clone()?, content.clone())))).collect()
}
