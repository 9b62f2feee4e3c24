//! lock → recover → plan on what is on disk → grant → compile in memory → review → record → replace → commit

use wikic_compiler::Content;
use wikic_compiler::config::Verb;
use wikic_workspace::changes::{Change, LINK_MEANINGS};
use wikic_workspace::disk::read_bytes;
use wikic_workspace::journal::{Failure, Transaction};
use wikic_workspace::lock::WriteLock;
use wikic_workspace::migration::MigrationTrigger;
use wikic_workspace::state::Layout;
use wikic_workspace::write_log::WriteLog;
use wikic_workspace::{ChangeId, clock};

use super::records::{RecordFiles, new_change, record_files};
use super::request::{Authority, Receipt, Request};
use super::{grants, hidden_files, places, secrets, settings, validation};
use crate::access::Caller;
use crate::engine::Engine;
use crate::evidence::guard;
use crate::plan::Plan;
use crate::refusal::{Code, Detail, Refusal, merged};
use crate::view::View;
use crate::{approval, memory};

/// How often a write is planned anew because a file was edited under it.
const ATTEMPTS: usize = 5;

impl Engine {
    /// Plans a write and carries it out whole, or refuses it and leaves every byte as it was.
    /// `planner` runs again if one of its files turns out to have been edited.
    pub(crate) fn write<T>(
        &self,
        caller: &Caller,
        authority: Authority,
        request: &Request,
        planner: impl Fn(&View<'_>, &mut Plan) -> Result<T, Refusal>,
    ) -> Result<(T, Receipt), Refusal> {
        let mut answer = None;
        let receipt = self.run_pipeline(caller, authority, request, &mut |view, plan| {
            answer = Some(planner(view, plan)?);
            Ok(())
        })?;
        Ok((answer.expect("no write goes through without a plan"), receipt))
    }

    /// Not generic, so that it is compiled once and not for each tool.
    fn run_pipeline(
        &self,
        caller: &Caller,
        authority: Authority,
        request: &Request,
        planner: &mut dyn FnMut(&View<'_>, &mut Plan) -> Result<(), Refusal>,
    ) -> Result<Receipt, Refusal> {
        // Loading can take seconds, for which no other writer should have to wait.
        self.read(caller, |_| Ok(()))?;
        let mut lock = match request.is_dry_run {
            true => None,
            false => Some(self.lock_and_settle(MigrationTrigger::Write)?),
        };
        self.take_in_other_writes();
        if request.rereads_all {
            self.workspace().write().refresh_paths([""]);
        }
        request.rereads.iter().for_each(|name| self.reread(name));

        for _ in 0..ATTEMPTS {
            let mut plan = Plan::new(clock::now());
            let planned = self.read(caller, |view| {
                planner(view, &mut plan).map_err(|last| {
                    let earlier = std::mem::take(&mut plan.faults).into_iter();
                    merged(earlier.chain([last.clone()]).collect()).unwrap_or(last)
                })?;
                if authority == Authority::Tool {
                    guard(view, &mut plan)?;
                }
                // A plan that failed to settle a checkpoint has to say why, not that it is overdue.
                if plan.faults.is_empty() {
                    memory::require_none_overdue(view, request.action, &plan)?;
                }
                Ok(())
            });
            if self.has_outdated_files() {
                continue;
            }
            planned?;
            if self.took_in_edits_of(&plan) {
                continue;
            }
            let validated = self.validate(caller, authority, request, &mut plan);
            if self.has_outdated_files() {
                continue;
            }
            let mut receipt = validated?;
            if plan.is_empty() && plan.amendments.is_empty() {
                lock = None;
            }
            let id = lock.as_mut().map(|lock| lock.next_id(plan.now));
            let (change, private_part) = self.read(caller, |view| {
                let status = approval::route(view, &mut plan, authority.is_persons());
                let own_id = id.clone().unwrap_or_else(|| ChangeId::new(plan.now));
                let mut change = new_change(own_id, caller, request, &plan, status);
                let private_part =
                    if authority.is_persons() { None } else { change.split_off_private() };
                if !plan.is_empty() {
                    receipt.waiting = approval::waiting(view, &change, id.as_deref());
                }
                Ok((change, private_part))
            })?;
            if change.was_held {
                receipt.orphan_stubs_removed.clear();
            }
            if request.is_dry_run {
                let diff = Some(self.read(caller, |view| Ok(plan.diff(view)))?);
                return Ok(Receipt { dry_run: true, diff, ..receipt });
            }
            let Some(layout) = lock.as_ref().map(WriteLock::layout) else {
                return Ok(Receipt { durable: true, ..receipt });
            };
            match self.carry_out(layout, &plan, &change, private_part.as_ref(), &mut receipt) {
                Ok(entries) => {
                    let place = self.queue_commit(layout, &plan, &change, &entries);
                    // Git's hooks may take long, and may run wikic.
                    drop(lock);
                    if let Some(place) = place {
                        self.commit(caller, place, &plan, &change, &entries, &mut receipt);
                    }
                    return Ok(receipt);
                }
                Err(Failure::Edited(path)) => {
                    _ = self.workspace().write().refresh_paths([path.as_str()])
                }
                Err(Failure::Busy(path)) => {
                    return self.read(caller, |view| Err(hidden_files::busy(view, &plan, &path)));
                }
                Err(Failure::Disk { path, error }) => {
                    // Not `read`, whose own refusal would take the place of this one.
                    let workspace = self.workspace().read();
                    let view = View::new(&workspace, &self.indexes, caller);
                    return Err(hidden_files::disk_failure(&view, &plan, &path, &error));
                }
            }
        }
        Err(Refusal::new(
            Code::RateLimited,
            "another program keeps changing the files of this write",
        )
        .with(Detail::RetryAfterMs(1000)))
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
        authority: Authority,
        request: &Request,
        plan: &mut Plan,
    ) -> Result<Receipt, Refusal> {
        let mut workspace = self.workspace().write();
        let verb = if authority == Authority::Decision { Verb::Review } else { Verb::Write };
        let preview = {
            let view = View::new(&workspace, &self.indexes, caller);
            grants::check(&view, plan, verb)?;
            let preview = settings::preview(&view, plan, authority)?;
            hidden_files::check(&view, plan, |plan| {
                places::check(&workspace, plan, preview.as_ref())?;
                secrets::check_plan(plan)
            })?;
            preview
        };
        let mut outcome = match &preview {
            Some(preview) => settings::compare(&workspace, preview, plan),
            None => {
                validation::run(&mut workspace, plan, authority, request, &self.indexes, caller)
            }
        };
        plan.review.captures_persons_link = outcome.captures_persons_link;
        if !outcome.link_meanings.is_empty() {
            plan.review.data.insert(LINK_MEANINGS.into(), serde_json::json!(outcome.link_meanings));
        }
        outcome.receipt.warnings.append(&mut plan.notices);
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
        let mut records = record_files(layout, plan, added, &orphans);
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
