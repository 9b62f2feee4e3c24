//! A rename's record covers the notes as they were. When it is undone or applied, what has been
//! written since has to follow it too.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;
use wikic_compiler::refactor::{self, Refactoring};
use wikic_compiler::rename::{
    FollowedText, LinkKey, Move, Replayed, follow_later_links, incoming_links,
};
use wikic_compiler::text::excerpt;
use wikic_engine::refusal::{Code, Refusal};
use wikic_workspace::changes::{ADOPTED_LINKS, Change, FORMER_LINKS, ONLY_RENAMES, WHOLE_RENAMES};

use super::files::Files;
use super::planner::Planner;
use super::renames::{self, Followed};
use crate::three_way::Direction;

/// To be called once the files of a change have been replayed. Tags, fields and the like follow at
/// once, since the next change may give the name another meaning. Links wait for `finish_links`.
pub(super) fn follow(
    files: &mut Files<'_>,
    change: &Change,
    direction: Direction,
) -> Result<(), Refusal> {
    if !renames::is_rename(change) {
        return Ok(());
    }
    if direction == Direction::Undo && change.action == "refactor" {
        require_last_rename(files, change)?;
    }
    let handovers = renames::handovers(change, direction).into_iter();
    let handovers = handovers.map(|ends| ends.map(|path| files.touch(&path)));
    let mut followed = Followed {
        adopted: renames::adopted_links(change),
        refactorings: renames::whole_renames(change, direction),
        handovers: handovers.collect(),
        paths: Vec::new(),
    };
    if !followed.refactorings.is_empty() {
        for (path, text) in with_later_uses_renamed(files, change, &followed.refactorings)? {
            files.set_referrer_text(&path, &text);
            if files.content(&path) != files.view.content(&path) {
                followed.paths.push(path.to_string());
            }
        }
    }
    files.followed.push(followed);
    Ok(())
}

/// An undo that does not find the new name would add the old one, or pass as done.
fn require_last_rename(files: &Files<'_>, change: &Change) -> Result<(), Refusal> {
    let later = files.view.whole_renames_since(change);
    let recorded =
        Vec::from_iter(later.iter().flat_map(|it| renames::whole_renames(it, Direction::Apply)));
    let later = || recorded.iter().chain(files.followed.iter().flat_map(|it| &it.refactorings));
    let own = renames::whole_renames(change, Direction::Apply);
    let Some(name) = own.iter().find_map(|it| it.renamed_again(later())) else { return Ok(()) };
    let (id, name) = (&change.id, excerpt(&name));
    let message = format!("{id} cannot be undone: the new name has become `{name}` since");
    Err(Refusal::new(Code::EditsCollide, message).with_remedy("undo the later rename first"))
}

/// The paths and new texts. Only of files that the person may decide on.
fn with_later_uses_renamed(
    files: &Files<'_>,
    change: &Change,
    refactorings: &[Refactoring],
) -> Result<Vec<(Arc<str>, String)>, Refusal> {
    let (view, snapshot) = (files.view, files.view.snapshot());
    let untouched = refactorings.iter().flat_map(|it| refactor::files_with_old_name(snapshot, it));
    let mut places =
        FxHashMap::from_iter(untouched.map(|it| (it, Some(snapshot.path(it).clone()))));
    places.extend(files.outcomes().into_iter().map(|it| (it.file, it.path)));
    let mut places =
        Vec::from_iter(places.into_iter().filter_map(|(file, path)| Some((path?, file))));
    places.retain(|(path, _)| view.may_read(path) && view.require_review(path).is_ok());
    places.sort_by(|a, b| a.0.cmp(&b.0));

    let (replays, mut texts) = (files.replays_of(change), Vec::new());
    for (path, file) in places {
        let Ok(text) = files.text(&path) else { continue };
        let renamed = |text: &str| {
            let step = |text: String, what| refactor::renamed_in(snapshot, file, &text, what);
            refactorings.iter().try_fold(text.to_owned(), step).map_err(|cause| {
                let message = format!("`{}` cannot follow {}: {cause}", excerpt(&path), change.id);
                Refusal::new(Code::EditsCollide, message)
                    .with_remedy("mend the file by hand, and decide again")
            })
        };
        if let Some(replay) = files.index_of(&path).and_then(|it| replays.get(&it)) {
            let recorded = replay.recorded[1].shown_text();
            if change.action == "refactor" {
                // The record knows nothing of a name that has been used again, or given up, since.
                let [base, found] =
                    [&replay.recorded[0], &replay.actual[0]].map(|it| it.shown_text());
                if renamed(found)? == found && found != &*text && renamed(base)? != base {
                    texts.push((path, found.to_owned()));
                    continue;
                }
            } else if renamed(recorded).ok().as_deref() != Some(recorded) {
                // One of the changes that it stands for has given the name a new meaning here.
                continue;
            }
        }
        let new = renamed(&text)?;
        if new != *text {
            texts.push((path, new));
        }
    }
    Ok(texts)
}

impl Planner<'_, '_, '_> {
    /// Has later links keep their notes, whatever was renamed or has come back. It records what
    /// it takes to undo the decision itself alike.
    pub(super) fn finish_links(&mut self) {
        let followed = &self.files.followed;
        let adopted = Vec::from_iter(followed.iter().flat_map(|it| it.adopted.iter().cloned()));
        self.keep_undo_data(&adopted);
        let texts = self.with_later_links_followed(&adopted);
        if !self.files.followed.is_empty() {
            self.warn_of_moves();
        }
        for (path, followed) in &texts {
            self.files.set_referrer_text(path, &followed.text);
        }
        self.warn_of_avoided_notes(&texts);
        self.warn_of_later_uses();
    }

    fn keep_undo_data(&mut self, adopted: &[LinkKey]) {
        let removed = self.files.outcomes().into_iter().filter(|it| it.path.is_none());
        let removed = FxHashSet::from_iter(removed.map(|it| it.file));
        if !removed.is_empty() {
            self.plan.keep(FORMER_LINKS, json!(incoming_links(self.view.snapshot(), &removed)));
        }
        let followed = &self.files.followed;
        if followed.is_empty() {
            return;
        }
        self.plan.keep(ADOPTED_LINKS, json!(adopted));
        if self.files.has_only_respelled() {
            self.plan.keep(ONLY_RENAMES, json!(true));
        }
        let refactorings = Vec::from_iter(followed.iter().flat_map(|it| &it.refactorings));
        if !refactorings.is_empty() {
            self.plan.keep(WHOLE_RENAMES, json!(refactorings));
        }
    }

    /// The new paths and texts.
    fn with_later_links_followed(&self, adopted: &[LinkKey]) -> Vec<(Arc<str>, FollowedText)> {
        let (snapshot, followed) = (self.view.snapshot(), &self.files.followed);
        let new_files = &self.files.new_files();
        if followed.is_empty() && new_files.iter().all(|it| it.removal.is_none()) {
            return Vec::new();
        }
        let mut outcomes = self.files.outcomes();
        let later =
            FxHashSet::from_iter(followed.iter().flat_map(|it| &it.paths).map(String::as_str));
        for outcome in &mut outcomes {
            outcome.is_renamed |= outcome.path.as_deref().is_some_and(|it| later.contains(it));
        }
        let may_name = &|file| self.view.may_read(snapshot.path(file));
        let replayed = Replayed { outcomes: &outcomes, new_files, adopted, may_name };
        let texts = follow_later_links(snapshot, &replayed);
        let paths = outcomes.into_iter().filter_map(|it| Some((it.file, it.path?)));
        let paths = FxHashMap::from_iter(paths);
        let path = |file| paths.get(&file).unwrap_or(snapshot.path(file)).clone();
        texts.into_iter().map(|it| (path(it.file), it)).collect()
    }

    /// That a link is a later one is a guess, so the person hears of it.
    fn warn_of_avoided_notes(&mut self, texts: &[(Arc<str>, FollowedText)]) {
        let shown =
            texts.iter().filter(|(path, it)| it.avoids_new_file && self.view.may_read(path));
        let mut paths = Vec::from_iter(shown.map(|(path, _)| &**path));
        paths.sort_unstable();
        if !paths.is_empty() {
            let message = format!(
                "a note that came back shares its name with another, so links in `{}` were respelled to keep that one",
                excerpt(&paths.join("`, `"))
            );
            self.warn("kept-link", message, "if one means the note that came back, edit it");
        }
    }

    fn warn_of_later_uses(&mut self) {
        let mut messages = Vec::new();
        for Followed { refactorings, paths, .. } in &self.files.followed {
            if !paths.is_empty() {
                let what = Vec::from_iter(refactorings.iter().map(Refactoring::summary)).join("; ");
                let named = excerpt(&paths.join("`, `")).to_string();
                messages.push(format!("{what}: also done in `{named}`, written since"));
            }
        }
        for message in messages {
            self.warn("followed", message, "reverting this decision takes that back too");
        }
    }

    fn warn_of_moves(&mut self) {
        let (view, files) = (self.view, &self.files);
        let moves = files.net_moves().into_iter();
        let moves = moves.map(|[from, to]| Move { from: from.to_string(), to: to.to_string() });
        let is_edited = |path: &str| files.content(path) != view.content(path);
        self.warnings.extend(view.warnings_of_moves(moves.collect(), &is_edited));
    }
}
