//! The last step of a write, with `commit = true` under `[git]`.

use wikic_commit::{Cause, Omission, Place, Written, is_run_by_git};
use wikic_compiler::Content;
use wikic_compiler::text::excerpt;
use wikic_workspace::changes::Change;
use wikic_workspace::disk::cause;
use wikic_workspace::state::Layout;

use super::records::RecordFiles;
use super::request::Receipt;
use crate::access::{Access, Caller};
use crate::engine::Engine;
use crate::plan::Plan;
use crate::view::View;
use crate::warning::Warning;

const MAX_NAMED: usize = 5;

impl Engine {
    /// A place in the queue of commits, if git has anything to do with the write. The caller still
    /// holds the write lock. `entries` are the shared entries that it added, changed or removed.
    pub(super) fn queue_commit(
        &self,
        layout: &Layout,
        plan: &Plan,
        change: &Change,
        entries: &RecordFiles,
    ) -> Option<Result<Place, Cause>> {
        if !self.workspace().read().config().git.commit || change.was_held {
            return None;
        }
        let mut paths = plan.files.iter().flat_map(|file| file.from.iter().chain(&file.to));
        if entries.is_empty() && paths.all(|path| Layout::is_local(path)) {
            return None;
        }
        if is_run_by_git() {
            return Some(Err(Cause::Busy("git is running wikic, as from a hook".into())));
        }
        Some(Place::take(layout, &change.id).map_err(|error| Cause::Failed(cause(&error))))
    }

    pub(super) fn commit(
        &self,
        caller: &Caller,
        place: Result<Place, Cause>,
        plan: &Plan,
        change: &Change,
        entries: &RecordFiles,
        receipt: &mut Receipt,
    ) {
        let files = Vec::from_iter(plan.files.iter().filter(|file| !file.is_void()));
        let content = |bytes: &Option<Vec<u8>>| {
            bytes.as_deref().map_or(Content::Missing, Content::from_bytes)
        };
        let entries =
            entries.iter().map(|(path, ends)| (path.as_str(), ends.each_ref().map(content)));
        let written = Written {
            root: self.root(),
            change,
            files,
            moves: &plan.moves,
            entries: entries.collect(),
        };
        let outcome = wikic_commit::commit(&written, place);
        receipt.commit_sha = outcome.commit;

        let workspace = self.workspace().read();
        let view = View::new(&workspace, &self.indexes, caller);
        let has_no_grants =
            matches!(Access::of(workspace.config(), &caller.identity), Access::Local);
        let warnings = outcome.omissions.iter().filter_map(|it| warning(&view, it, has_no_grants));
        receipt.warnings.extend(warnings);
    }
}

/// `None` if the caller may know of none of the files.
fn warning(view: &View<'_>, omission: &Omission, shows_gits_words: bool) -> Option<Warning> {
    let (entries, mut paths): (Vec<_>, Vec<_>) =
        omission.paths.iter().partition(|path| path.starts_with(".wikic/inbox/"));
    paths.retain(|path| view.may_know_of_path(path));
    if paths.is_empty() && entries.is_empty() {
        return None;
    }
    let (cause, help) = match &omission.cause {
        Cause::Busy(cause) => (cause.as_str(), "commit them by hand when git is free"),
        Cause::Mixed(cause) => (*cause, "look at `git status`, and commit them by hand"),
        Cause::Failed(words) => {
            let help = "commit them by hand, or set `commit = false` under `[git]`";
            if shows_gits_words && !words.is_empty() {
                (words.as_str(), help)
            } else {
                tracing::warn!(words, "a write was not committed");
                ("git or a hook failed", help)
            }
        }
    };
    let mut named =
        Vec::from_iter(paths.iter().take(MAX_NAMED).map(|it| format!("`{}`", excerpt(it))));
    if paths.len() > MAX_NAMED {
        named.push(format!("and {} more", paths.len() - MAX_NAMED));
    }
    let what = if named.is_empty() { "the inbox".into() } else { named.join(", ") };
    let message = format!("the files are written, but git did not commit {what}: {cause}");
    Some(Warning::Notice { rule: "not-committed", message, help })
}
