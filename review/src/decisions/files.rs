//! The edits of a decision, collected in memory step by step.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use wikic_compiler::edit::Edited;
use wikic_compiler::rename::{NewFile, Outcome};
use wikic_compiler::text::{excerpt, lines};
use wikic_compiler::{Content, paths};
use wikic_engine::refusal::{Code, Collision, Detail, Refusal};
use wikic_engine::review::{DecisionPlan, ReviewView};
use wikic_workspace::FileChange;
use wikic_workspace::changes::{Change, FileRecord, HANDOVERS, NoText};

use super::net_changes::net_changes;
use super::recorded_links::MovedSince;
use super::renames::{self, Followed, LinkChanges};
use super::replays::{self, Created, Replay};
use crate::three_way::{self, Direction};

pub(crate) struct Files<'a> {
    pub view: &'a ReviewView<'a>,
    /// `to` is set even for a file that is removed, so that a later step can put it back.
    changes: Vec<FileChange>,
    /// Indexes into `changes`, by current path. `None` means that the file has moved away.
    by_path: FxHashMap<String, Option<usize>>,
    moves: Vec<(String, String)>,
    /// Files that were to be removed, but no longer exist.
    pub not_found: Vec<String>,
    /// One for each file record that has been replayed.
    replays: Vec<Replay>,
    /// The renames among the replayed changes.
    pub followed: Vec<Followed>,
    /// Of the change whose files were replayed last.
    moved_since: RefCell<Option<MovedSince>>,
    checkpoint: Checkpoint,
}

/// What it takes to go back to an earlier step.
#[derive(Default)]
struct Checkpoint {
    /// Of `changes`, `moves`, `not_found`, `replays` and `followed`.
    lengths: [usize; 5],
    /// The entries that have been overwritten since, the oldest first.
    changes: Vec<(usize, FileChange)>,
    by_path: Vec<(String, Option<Option<usize>>)>,
}

impl<'a> Files<'a> {
    pub fn new(view: &'a ReviewView<'a>) -> Files<'a> {
        Files {
            view,
            changes: Vec::new(),
            by_path: FxHashMap::default(),
            moves: Vec::new(),
            not_found: Vec::new(),
            replays: Vec::new(),
            followed: Vec::new(),
            moved_since: RefCell::default(),
            checkpoint: Checkpoint::default(),
        }
    }

    pub fn set_checkpoint(&mut self) {
        let lengths = [
            self.changes.len(),
            self.moves.len(),
            self.not_found.len(),
            self.replays.len(),
            self.followed.len(),
        ];
        self.checkpoint = Checkpoint { lengths, ..Checkpoint::default() };
    }

    pub fn return_to_checkpoint(&mut self) {
        let Checkpoint { lengths, changes, by_path } = std::mem::take(&mut self.checkpoint);
        changes.into_iter().rev().for_each(|(index, change)| self.changes[index] = change);
        for (path, entry) in by_path.into_iter().rev() {
            match entry {
                Some(index) => self.by_path.insert(path, index),
                None => self.by_path.remove(&path),
            };
        }
        self.changes.truncate(lengths[0]);
        self.moves.truncate(lengths[1]);
        self.not_found.truncate(lengths[2]);
        self.replays.truncate(lengths[3]);
        self.followed.truncate(lengths[4]);
    }

    pub fn is_unchanged(&self) -> bool {
        let is_in_place = |it: &FileChange| it.from == it.to || it.after == Content::Missing;
        self.changes.iter().all(|it| it.before == it.after && is_in_place(it))
    }

    pub fn content(&self, path: &str) -> Content {
        match self.by_path.get(path) {
            Some(Some(index)) => self.changes[*index].after.clone(),
            Some(None) => Content::Missing,
            None => self.view.content(path),
        }
    }

    pub fn text(&self, path: &str) -> Result<Arc<str>, Refusal> {
        let message = || format!("`{}` is not there, or cannot be read as text", excerpt(path));
        let text = self.content(path).text().cloned();
        text.ok_or_else(|| Refusal::new(Code::UnreadableFile, message()))
    }

    /// The file keeps its encoding.
    pub fn set_text(&mut self, path: &str, text: &str) {
        self.put_text(path, text, false);
    }

    /// For a file in which only links are updated. That needs no grant.
    pub fn set_referrer_text(&mut self, path: &str, text: &str) {
        self.put_text(path, text, true);
    }

    fn put_text(&mut self, path: &str, text: &str, is_referrer: bool) {
        if let Content::Text { encoding, .. } = self.content(path) {
            self.change_at(path, is_referrer).after = Content::from_bytes(&encoding.encode(text));
        }
    }

    pub fn edit(&mut self, path: &str, edit: impl FnOnce(&str) -> Edited) -> Result<(), Refusal> {
        let edited = edit(&self.text(path)?).map_err(|error| {
            let message = format!("cannot edit `{}`: {error}", excerpt(path));
            Refusal::new(Code::InvalidFrontmatter, message)
                .with_remedy("mend the file by hand, and decide again")
        })?;
        self.set_text(path, &edited);
        Ok(())
    }

    pub fn create(&mut self, path: &str, text: &str) -> Result<(), Refusal> {
        if self.content(path) != Content::Missing {
            return Err(path_taken(path));
        }
        self.change_at(path, false).after = Content::from_bytes(text.as_bytes());
        Ok(())
    }

    pub fn remove(&mut self, path: &str) {
        self.change_at(path, false).after = Content::Missing;
    }

    pub fn relocate(&mut self, from: &str, to: &str) -> Result<(), Refusal> {
        if self.content(to) != Content::Missing {
            return Err(path_taken(to));
        }
        self.change_at(from, false).to = Some(to.into());
        let index = self.set_index(from, None);
        self.set_index(to, index);
        self.moves.push((from.into(), to.into()));
        Ok(())
    }

    /// The current path of the file that was at `path` just after `change`.
    pub fn locate(&self, change: &Change, path: &str) -> String {
        let on_disk = self.view.locate(&change.id, path);
        self.moves
            .iter()
            .fold(on_disk, |path, (from, to)| if path == *from { to.clone() } else { path })
    }

    /// See `MovedSince::with_current_links`.
    pub fn with_current_links(
        &self,
        change: &Change,
        record: &FileRecord,
        path: &str,
        versions: [Content; 2],
    ) -> [Content; 2] {
        let mut last = self.moved_since.borrow_mut();
        last.take_if(|it| it.change != change.id);
        let moved = last.get_or_insert_with(|| MovedSince::of(self.view, change));
        let locate = |old: &str, is_present: bool| {
            if is_present {
                return Some(self.locate(change, old));
            }
            let last = self.view.locate(&change.id, old);
            let restored = &self.changes[self.index_of(&last)?];
            (restored.from.is_none() && restored.after != Content::Missing).then_some(last)
        };
        let place = (path, self.content(path) != Content::Missing);
        moved.with_current_links(self.view, &locate, record, place, versions)
    }

    /// Applies or undoes a change in one file, and returns the file's new path.
    pub fn replay(
        &mut self,
        change: &Change,
        record: &FileRecord,
        direction: Direction,
    ) -> Result<String, Refusal> {
        self.replay_unfiltered(change, record, direction).map_err(|refusal| {
            // A rename also edits files that the person may not read. Do not name those.
            let mut paths = record.paths().map(|path| self.locate(change, path));
            if self.view.may_read_record(change, record) && paths.all(|it| self.view.may_read(&it))
            {
                return refusal;
            }
            let message =
                format!("{} collides with later edits of a file that you may not read", change.id);
            Refusal::new(Code::EditsCollide, message)
                .with_remedy("leave it to a person with wider grants")
        })
    }

    fn replay_unfiltered(
        &mut self,
        change: &Change,
        record: &FileRecord,
        direction: Direction,
    ) -> Result<String, Refusal> {
        let is_undo = direction == Direction::Undo;
        let (start, end) =
            if is_undo { (&record.to, &record.from) } else { (&record.from, &record.to) };
        let path = match start {
            Some(start) => self.place_of(change, record, start, direction),
            None => end.clone().unwrap_or_default(),
        };
        let present = self.content(&path);
        let verb = if is_undo { "undone" } else { "applied" };
        let impossible = |code, cause: &str| {
            let message =
                format!("{} cannot be {verb} in `{}`: {cause}", change.id, excerpt(&path));
            Refusal::new(code, message).with_remedy("edit the file by hand")
        };
        if start.is_some() && present == Content::Missing {
            if end.is_none() {
                self.not_found.push(path.clone());
            } else if !record.is_referrer {
                let cause = "the file has been removed, or renamed by hand";
                return Err(impossible(Code::EditsCollide, cause));
            }
            return Ok(path);
        }
        if let Some(start) = start.as_ref().filter(|_| is_undo && end.is_some() && start != end)
            && let Some(deletion) = self.view.deletion_since(&change.id, start)
            && !record.has_left(&present)
            && !self.replays.iter().any(|it| it.change == deletion)
        {
            let cause = "its note has been deleted since, and this is another one";
            return Err(
                impossible(Code::EditsCollide, cause).with_remedy("undo the later changes first")
            );
        }
        let versions =
            record.versions(&present).map_err(|fault| {
            let refusal = |code| impossible(code, fault.cause());
            match fault {
                NoText::PlaceLost => refusal(Code::EditsCollide),
                NoText::NotInGit => refusal(Code::DamagedRecord).with_remedy("decide on that clone, or together with the other changes of that commit, or edit the file by hand"),
                NoText::Damaged | NoText::Purged => refusal(Code::DamagedRecord),
            }
        })?;
        let updated = self.with_current_links(change, record, &path, versions.clone());
        // A file that is just as the change left it has followed no later rename.
        let is_exact = is_undo && present == versions[1] && present != updated[1];
        let versions = if is_exact { versions } else { updated };
        let (base, wanted) = (&versions[usize::from(is_undo)], &versions[usize::from(!is_undo)]);
        let content = match (base.text(), wanted.text(), &present) {
            (None, Some(_), _) if !paths::is_note(&path) => {
                return Err(impossible(Code::DamagedRecord, "it is not a Markdown file"));
            }
            _ if present == *base || present == *wanted => Some(wanted.clone()),
            _ if start.is_none() => return Err(path_taken(&path)),
            (Some(base), None, Content::Text { text, .. })
                if three_way::is_same_content(base, text) =>
            {
                Some(Content::Missing)
            }
            (Some(base), Some(wanted), Content::Text { text, encoding }) => {
                // A merge would put one note's later edits into another.
                if !three_way::is_same_content(base, text) && is_handed_over(change, record) {
                    let cause = "it has been edited since, and its name passes to another note";
                    return Err(impossible(Code::EditsCollide, cause).with_remedy(
                        "decide on the changes themselves, as with `wikic review reopen --session`",
                    ));
                }
                three_way::merge(base, wanted, text, direction)
                    .map(|it| Content::from_bytes(&encoding.encode(&it)))
            }
            _ => None,
        };
        let Some(content) = content else {
            let may_change = record.is_referrer || self.view.require_review(&path).is_ok();
            if may_change && renames::can_do_without(change, record, &path) {
                return Ok(path);
            }
            let refusal = impossible(Code::EditsCollide, "later edits collide with it");
            return Err(self.with_versions(refusal, change, &path, &versions));
        };
        self.change_at(&path, record.is_referrer).after = content;
        if let Some(index) = self.index_of(&path) {
            self.replays.push(Replay {
                change: change.id.clone(),
                index,
                path: path.clone(),
                recorded: [base.clone(), wanted.clone()],
                actual: [present, self.content(&path)],
                links: renames::link_changes(change),
                is_rename: renames::is_rename(change),
            });
        }
        match (start, end) {
            (Some(start), Some(end)) if start != end && path != *end => {
                if path != *start {
                    return Err(impossible(Code::EditsCollide, "it has been renamed again since")
                        .with_remedy("undo the later rename first"));
                }
                self.relocate(&path, end).map(|()| end.clone())
            }
            _ => Ok(path),
        }
    }

    /// Where the file of a record is. Following renames can lead to another file once a path has
    /// been used twice, so the recorded path wins if it alone has the very text.
    fn place_of(
        &self,
        change: &Change,
        record: &FileRecord,
        start: &str,
        direction: Direction,
    ) -> String {
        let fits = |path: &str| match direction {
            Direction::Undo => record.has_left(&self.content(path)),
            Direction::Apply => record.has_found(&self.content(path)),
        };
        let followed = self.locate(change, start);
        if followed != start && fits(start) && !fits(&followed) { start.into() } else { followed }
    }

    /// What has become of each touched file that the workspace has now.
    pub fn outcomes(&self) -> Vec<Outcome<'_>> {
        replays::outcomes(self.view.snapshot(), &self.changes, &self.replays, &self.followed)
    }

    /// The notes that the workspace does not have now.
    pub fn new_files(&self) -> Vec<NewFile<'_>> {
        let created = replays::created(&self.changes, &self.replays, &self.followed);
        if created.is_empty() {
            return Vec::new();
        }
        let removals =
            self.view.last_removals(&Vec::from_iter(created.iter().map(|it| &*it.changes)));
        let new_file = |(Created { path, text, .. }, removal)| NewFile { path, text, removal };
        created.into_iter().zip(removals).map(new_file).collect()
    }

    /// The present and the new path of each file that ends up somewhere else.
    pub fn net_moves(&self) -> Vec<[Arc<str>; 2]> {
        let snapshot = self.view.snapshot();
        let ends = |it: Outcome| Some([snapshot.path(it.file).clone(), it.path?]);
        self.outcomes().into_iter().filter_map(ends).filter(|[from, to]| from != to).collect()
    }

    /// What the records of the change that was replayed last did, by the index of the file.
    pub(super) fn replays_of(&self, change: &Change) -> FxHashMap<usize, &Replay> {
        let own = self.replays.iter().rev().take_while(|it| it.change == change.id);
        own.map(|it| (it.index, it)).collect()
    }

    /// Whether the change that was replayed last found its notes as it would leave them.
    pub fn was_without_effect(&self, change: &Change) -> bool {
        let replays = self.replays_of(change);
        !replays.is_empty()
            && replays.values().all(|it| it.actual[0] == it.actual[1])
            && change.files.iter().all(|it| it.from == it.to)
    }

    pub fn has_only_respelled(&self) -> bool {
        self.replays.iter().all(|it| it.links == LinkChanges::Respellings)
    }

    /// `None` for a file that no step has touched.
    pub fn index_of(&self, path: &str) -> Option<usize> {
        self.by_path.get(path).copied().flatten()
    }

    /// Returns every path that was touched.
    pub fn add_to_plan(self, plan: &mut DecisionPlan<'_>) -> Vec<String> {
        let mut handovers = self.net_moves();
        let changes = net_changes(self.changes);
        let shown = changes.iter().filter_map(|it| Some([it.from.clone()?, it.to.clone()?]));
        let shown = FxHashSet::from_iter(shown);
        handovers.retain(|it| !shown.contains(it));
        if !handovers.is_empty() {
            plan.keep(HANDOVERS, serde_json::json!(handovers));
        }
        changes.into_iter().for_each(|change| plan.change(change));
        self.by_path.into_keys().collect()
    }

    /// Returns the index that the path had.
    fn set_index(&mut self, path: &str, index: Option<usize>) -> Option<usize> {
        let earlier = self.by_path.insert(path.into(), index);
        self.checkpoint.by_path.push((path.into(), earlier));
        earlier.flatten()
    }

    fn change_at(&mut self, path: &str, is_referrer: bool) -> &mut FileChange {
        let index = self.touch(path);
        self.changes[index].is_referrer &= is_referrer;
        &mut self.changes[index]
    }

    /// The index of a file, which is entered as unchanged if no step has touched it.
    pub fn touch(&mut self, path: &str) -> usize {
        let index = self.index_of(path).unwrap_or(self.changes.len());
        if index == self.changes.len() {
            let before = self.content(path);
            let from = if before == Content::Missing { None } else { Some(path.into()) };
            self.changes.push(FileChange {
                from,
                to: Some(path.into()),
                after: before.clone(),
                before,
                is_referrer: true,
            });
            self.set_index(path, Some(index));
        } else {
            self.checkpoint.changes.push((index, self.changes[index].clone()));
        }
        index
    }

    fn with_versions(
        &self,
        refusal: Refusal,
        change: &Change,
        path: &str,
        versions: &[Content; 2],
    ) -> Refusal {
        let present = self.content(path);
        let texts =
            [&versions[0], &versions[1], &present].map(|it| Vec::from_iter(lines(it.shown_text())));
        let shortest = texts.iter().map(Vec::len).min().unwrap_or(0);
        let agree =
            |pick: &dyn Fn(&[&str]) -> String| texts.iter().all(|it| pick(it) == pick(&texts[0]));
        let start = (0..shortest).take_while(|at| agree(&|it| it[*at].into())).count();
        let end =
            (1..=shortest - start).take_while(|at| agree(&|it| it[it.len() - at].into())).count();
        let (start, end) = (start.saturating_sub(2), end.saturating_sub(2));
        let [before, after, present] = texts.map(|it| it[start..it.len() - end].join("\n"));

        let later = self.view.history_of(path).into_iter();
        let later = later.filter(|it| it.id > change.id && it.is_in_force() && !it.was_held);
        let later_changes = Vec::from_iter(later.map(|it| it.id.clone()));
        let remedy = if later_changes.is_empty() || change.was_held {
            refusal.remedy.clone()
        } else {
            let ids = later_changes.join(" ");
            format!("revert the later changes too ({ids}), or edit the file by hand")
        };
        let collision =
            Collision { path: path.into(), line: start + 1, before, after, present, later_changes };
        refusal.with(Detail::Collision(Box::new(collision))).with_remedy(remedy)
    }
}

fn is_handed_over(change: &Change, record: &FileRecord) -> bool {
    change.handovers().iter().flatten().any(|path| record.paths().any(|it| it == path))
}

fn path_taken(path: &str) -> Refusal {
    Refusal::new(Code::EntityAlreadyExists, format!("another file is at `{}` now", excerpt(path)))
        .with_remedy("rename that file first")
}
