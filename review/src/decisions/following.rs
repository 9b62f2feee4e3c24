//! A rename's record covers the notes as they were. When it is undone or applied, what has been
//! written since has to follow it too.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;
use wikic_compiler::refactor::{self, Refactoring};
use wikic_compiler::rename::follow_later_links;
use wikic_compiler::text::excerpt;
use wikic_engine::refusal::{Code, Refusal};
use wikic_workspace::changes::{ADOPTED_LINKS, Change, WHOLE_RENAME};

use super::files::Files;
use super::planner::Planner;
use super::renames::{self, Followed};
use crate::three_way::Direction;

/// To be called once the files of a change have been replayed. Tags, fields and the like follow at
/// once, since the next change may give the name another meaning. Links wait for `finish_renames`.
pub(super) fn follow(
    files: &mut Files<'_>,
    change: &Change,
    direction: Direction,
) -> Result<(), Refusal> {
    if !renames::is_rename(change) {
        return Ok(());
    }
    let refactoring = renames::whole_rename(change).and_then(|it| match direction {
        Direction::Apply => Some(it),
        Direction::Undo => it.inverse(),
    });
    let paths = refactoring.as_ref().map(|it| rename_later_uses(files, change, it)).transpose()?;
    let adopted = renames::adopted_links(change);
    files.followed.push(Followed { adopted, refactoring, paths: paths.unwrap_or_default() });
    Ok(())
}

/// Only in files that the person may decide on. Returns their paths.
fn rename_later_uses(
    files: &mut Files<'_>,
    change: &Change,
    what: &Refactoring,
) -> Result<Vec<String>, Refusal> {
    let (view, snapshot) = (files.view, files.view.snapshot());
    let untouched = refactor::files_with_old_name(snapshot, what).into_iter();
    let mut places =
        FxHashMap::from_iter(untouched.map(|it| (it, Some(snapshot.path(it).clone()))));
    places.extend(files.outcomes().into_iter().map(|it| (it.file, it.path)));
    let mut places =
        Vec::from_iter(places.into_iter().filter_map(|(file, path)| Some((path?, file))));
    places.retain(|(path, _)| view.may_read(path) && view.require_review(path).is_ok());
    places.sort_by(|a, b| a.0.cmp(&b.0));

    let mut paths = Vec::new();
    for (path, file) in places {
        let Ok(text) = files.text(&path) else { continue };
        let renamed = refactor::renamed_in(snapshot, file, &text, what).map_err(|cause| {
            let message = format!("`{}` cannot follow {}: {cause}", excerpt(&path), change.id);
            Refusal::new(Code::EditsCollide, message)
                .with_remedy("mend the file by hand, and decide again")
        })?;
        if renamed != *text {
            files.set_referrer_text(&path, &renamed);
            paths.push(path.to_string());
        }
    }
    Ok(paths)
}

impl Planner<'_, '_, '_> {
    /// Has later links follow the replayed renames, and records those so that the decision itself
    /// can be undone alike.
    pub(super) fn finish_renames(&mut self) {
        let followed = std::mem::take(&mut self.files.followed);
        if followed.is_empty() {
            return;
        }
        let adopted = Vec::from_iter(followed.iter().flat_map(|it| it.adopted.iter().cloned()));
        self.plan.keep(ADOPTED_LINKS, json!(adopted));
        if let [Followed { refactoring: Some(only), .. }] = &followed[..] {
            self.plan.keep(WHOLE_RENAME, json!(only));
        }

        let (snapshot, mut outcomes) = (self.view.snapshot(), self.files.outcomes());
        let later =
            FxHashSet::from_iter(followed.iter().flat_map(|it| &it.paths).map(String::as_str));
        for outcome in &mut outcomes {
            outcome.is_renamed |= outcome.path.as_deref().is_some_and(|it| later.contains(it));
        }
        let texts = follow_later_links(snapshot, &outcomes, &FxHashSet::from_iter(adopted));
        let paths = outcomes.into_iter().filter_map(|it| Some((it.file, it.path?)));
        let paths = FxHashMap::from_iter(paths);
        for (file, text) in texts {
            self.files.set_referrer_text(paths.get(&file).unwrap_or(snapshot.path(file)), &text);
        }

        for Followed { refactoring, paths, .. } in followed {
            if let Some(what) = refactoring.filter(|_| !paths.is_empty()) {
                let named = excerpt(&paths.join("`, `")).to_string();
                let message = format!("{}: also done in `{named}`, written since", what.summary());
                self.warn("followed", message, "reverting this decision takes that back too");
            }
        }
    }
}
