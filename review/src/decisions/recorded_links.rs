//! The links in a recorded text, which has missed the renames that were made since.

use rustc_hash::{FxHashMap, FxHashSet};
use wikic_compiler::rename::{
    Displacement, EarlierText, History, Meanings, carry_links, link_name,
};
use wikic_compiler::syntax::Link;
use wikic_compiler::text::{TextEdit, fold};
use wikic_compiler::{Content, FileId, Snapshot, paths};
use wikic_engine::review::ReviewView;
use wikic_workspace::ChangeId;
use wikic_workspace::changes::{Change, FileRecord};

use super::renames;

/// The files that have moved or gone since one change.
pub(super) struct MovedSince {
    pub change: ChangeId,
    /// Each with the path that it had, under its `link_name` of then and of now.
    by_name: FxHashMap<String, Vec<(Option<FileId>, String)>>,
    /// Each `ending` of a path that the change itself has moved. The links to those are its own edit.
    own_endings: FxHashSet<String>,
    meanings: Meanings,
}

/// From the path that a file had at the change to the one that the decision has for it. The flag says
/// that the workspace has the file now.
pub(super) type Locate<'a> = &'a dyn Fn(&str, bool) -> Option<String>;

impl MovedSince {
    pub fn of(view: &ReviewView<'_>, change: &Change) -> MovedSince {
        let (mut by_name, mut seen) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default());
        let left = view.paths_left_since(&change.id).into_iter();
        let mut left = Vec::from_iter(left.map(|it| (view.was_removed_since(&change.id, &it), it)));
        // The file at a removed note's path may be another, which has moved there.
        left.sort_by_key(|(was_removed, _)| *was_removed);
        for (was_removed, old) in left {
            let new = view.locate(&change.id, &old);
            let file = view.snapshot().file(&new).filter(|it| seen.insert(*it));
            if file.is_some() || was_removed {
                for name in [&old, &new].map(|it| link_name(it).to_string()) {
                    by_name.entry(name).or_default().push((file, old.clone()));
                }
            }
        }
        let own_paths = change.files.iter().filter(|it| is_move(it)).flat_map(FileRecord::paths);
        let own_endings = own_paths.flat_map(|path| {
            let starts = path.match_indices('/').map(|(slash, _)| slash).chain([0]);
            starts.map(|start| ending(&path[start..]))
        });
        let own_endings = own_endings.collect();
        MovedSince {
            change: change.id.clone(),
            by_name,
            own_endings,
            meanings: renames::meanings(change),
        }
    }

    /// The two recorded texts of the note that is, or is about to be, at `path`, with their links
    /// updated as the note's were, or would have been.
    pub fn with_current_links(
        &self,
        view: &ReviewView<'_>,
        locate: Locate,
        record: &FileRecord,
        (path, exists): (&str, bool),
        versions: [Content; 2],
    ) -> [Content; 2] {
        let snapshot = view.snapshot();
        let displaced = &|target: &str| {
            if self.own_endings.contains(&ending(target)) {
                return None;
            }
            let displacement = |(file, old): &(Option<FileId>, String)| {
                let new_path = locate(old, file.is_some())?.into();
                Some(Displacement { file: *file, old_path: old.as_str().into(), new_path })
            };
            Some(
                self.by_name
                    .get(link_name(target).as_str())
                    .into_iter()
                    .flatten()
                    .filter_map(displacement)
                    .collect(),
            )
        };
        let none = Meanings::default();
        let meanings = if record.is_referrer { &none } else { &self.meanings };
        let history = History { displaced, meanings, may_name: &|path| view.may_read(path) };
        let carried = |content: &Content, old_path: &Option<String>| {
            let (Content::Text { text, encoding }, Some(old_path)) = (content, old_path) else {
                return None;
            };
            let new_path = if is_move(record) { old_path } else { path };
            if self.by_name.is_empty() && old_path == new_path {
                return None;
            }
            let file = snapshot.file(&view.locate(&self.change, old_path)).filter(|_| exists);
            let text =
                carry_links(snapshot, &EarlierText { text, file, old_path, new_path }, &history)?;
            Some(Content::from_bytes(&encoding.encode(&text)))
        };
        let [before, after] = versions;
        [
            carried(&before, &record.from).unwrap_or(before),
            carried(&after, &record.to).unwrap_or(after),
        ]
    }
}

fn ending(path: &str) -> String {
    fold(paths::without_note_extension(path).trim_start_matches(['.', '/'])).into()
}

fn is_move(record: &FileRecord) -> bool {
    record.from.is_some() && record.to.is_some() && record.from != record.to
}

/// The edit that points a link in the note at `path` to another file.
pub(super) fn retargeted(
    snapshot: &Snapshot,
    path: &str,
    text: &str,
    link: &Link,
    to: FileId,
) -> Option<TextEdit> {
    if link.is_wiki() {
        return link.retarget(text, &snapshot.link_target(path, to)?);
    }
    link.retarget(text, &paths::relative(paths::folder_of(path), snapshot.path(to)))
}
