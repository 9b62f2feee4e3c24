//! Taking a person's decision through the write pipeline.

use jiff::Timestamp;
use wikic_compiler::rules::Rule;
use wikic_workspace::changes::StoredChange;
use wikic_workspace::disk::remove_files_in;
use wikic_workspace::questions::QuestionFile;
use wikic_workspace::state::{LOCAL_FOLDER, SEARCH_CACHE, VECTOR_CACHE};
use wikic_workspace::write_log::WriteLog;
use wikic_workspace::{ChangeId, FileChange, Move};

use super::view::ReviewView;
use crate::access::Caller;
use crate::engine::Engine;
use crate::plan::Plan;
use crate::refusal::{Code, Refusal, write_failed};
use crate::retrieval::meaning;
use crate::view::View;
use crate::write::{Authority, Receipt, Request, secrets};

/// A decision while it is planned.
pub struct DecisionPlan<'a> {
    plan: &'a mut Plan,
}

pub struct DecisionTerms<'a> {
    pub action: &'static str,
    pub reason: Option<&'a str>,
    pub is_dry_run: bool,
    /// The rules whose new errors do not refuse it, and come back as warnings.
    pub tolerated: &'a [&'static Rule],
}

impl Engine {
    pub fn review<T>(
        &self,
        person: &Caller,
        work: impl FnOnce(&ReviewView<'_>) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        require_person(person)?;
        self.indexes.changes.distrust_inbox();
        self.read(person, |view| work(&ReviewView { view }))
    }

    /// Takes a decision through the write pipeline, on the files as they are on the disk.
    pub fn decide<T>(
        &self,
        person: &Caller,
        terms: &DecisionTerms,
        planner: impl Fn(&ReviewView<'_>, &mut DecisionPlan<'_>) -> Result<T, Refusal>,
    ) -> Result<(T, Receipt), Refusal> {
        require_person(person)?;
        let DecisionTerms { action, reason, is_dry_run, tolerated } = *terms;
        secrets::check_arguments(&serde_json::json!({ "reason": reason }))?;
        let request = Request { action, reason, is_dry_run, tolerated, ..Request::default() };
        let planner = |view: &View<'_>, plan: &mut Plan| {
            planner(&ReviewView { view }, &mut DecisionPlan { plan })
        };
        self.write(person, Authority::Decision, &request, planner).map_err(|refusal| {
            // An agent knows which text it sent. A person needs to be told the place.
            let Some(first) = refusal.diagnostics().first() else { return refusal };
            let message = format!("{}:{}: {}", first.path, first.start.line, refusal.message);
            Refusal { message, ..refusal }.with_remedy("mend that first, or decide otherwise")
        })
    }

    /// After a purge: deletes what else may repeat the text or the names of these files. The search index keeps
    /// the words of a deleted line until its segment is merged.
    pub fn forget_copies_of(&self, person: &Caller, paths: &[String]) -> Result<(), Refusal> {
        let layout = self.layout();
        if let Some(owner) = self.read(person, |view| Ok(view.owner().map(String::from)))? {
            QuestionFile::forget(&layout, &owner, paths)
                .map_err(|it| write_failed("questions.json", &it))?;
        }
        WriteLog::forget(&layout).map_err(|it| write_failed("cache/writes", &it))?;
        self.read(person, |view| {
            meaning::forget_unused(view).map_err(|it| write_failed(VECTOR_CACHE, &it))
        })?;
        wikic_workspace::cache::forget(self.root()).map_err(|it| write_failed("the cache", &it))?;
        let cache = format!("{LOCAL_FOLDER}/{SEARCH_CACHE}");
        remove_files_in(&layout.absolute(&cache))
            .map_err(|it| write_failed(&layout.shown(&cache), &it))
    }

    /// Takes in the present state of these workspace paths, without waiting for the watcher.
    pub fn reread_paths(&self, paths: &[String]) {
        let inside = paths.iter().filter(|path| !wikic_compiler::paths::leaves_workspace(path));
        self.workspace().write().refresh_paths(inside.map(String::as_str));
    }
}

fn require_person(caller: &Caller) -> Result<(), Refusal> {
    match caller.is_person() {
        true => Ok(()),
        false => Err(Refusal::new(Code::PersonRequired, "only a person can review")
            .with_remedy("log in with a person's token")),
    }
}

impl DecisionPlan<'_> {
    pub fn now(&self) -> Timestamp {
        self.plan.now
    }

    /// The time as stamps give it.
    pub fn stamp(&self) -> String {
        self.plan.stamp()
    }

    /// A text with its `last_modified` moved on, if it has one.
    pub fn stamped(&self, text: String) -> String {
        self.plan.stamped(text)
    }

    pub fn set_summary(&mut self, summary: String) {
        self.plan.summary = summary;
    }

    /// Each file may be given once.
    pub fn change(&mut self, file: FileChange) {
        if let (Some(from), Some(to)) = (&file.from, &file.to)
            && from != to
        {
            self.plan.moves.push(Move { from: from.to_string(), to: to.to_string() });
        }
        self.plan.files.push(file);
    }

    /// Keeps something on the decision's own record.
    pub fn keep(&mut self, key: &str, value: serde_json::Value) {
        self.plan.review.data.insert(key.into(), value);
    }

    pub fn reverts(&mut self, change_id: &ChangeId) {
        self.plan.reverts.push(change_id.clone());
    }

    /// Rewrites a record, in the folder that its status asks for.
    pub fn amend(&mut self, record: StoredChange) {
        self.plan.amend(record);
    }

    /// Deletes a record.
    pub fn forget(&mut self, record: StoredChange) {
        self.plan.forget(record);
    }

    /// Deletes a record so that no branch brings it back.
    pub fn purge(&mut self, record: StoredChange) {
        self.plan.purge(record);
    }
}
