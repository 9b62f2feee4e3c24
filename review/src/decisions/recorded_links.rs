//! The links in a recorded text, which has missed the renames that were made since.

use wikic_compiler::syntax::{self, Link};
use wikic_compiler::text::{TextEdit, apply_edits, fold};
use wikic_compiler::{Content, FileId, Snapshot, paths};
use wikic_workspace::changes::{Change, FileRecord};

use super::files::Files;

impl Files<'_> {
    /// A recorded text of the note at `path`, with its links updated as the note's were.
    pub fn with_current_links(&self, change: &Change, path: &str, content: Content) -> Content {
        let left = self.view.paths_left_since(&change.id);
        let Content::Text { text, encoding } = &content else { return content };
        if left.is_empty() {
            return content;
        }
        let updated = |link: &Link| {
            let file = self.moved_target(change, path, link, &left)?;
            retargeted(self.view.snapshot(), path, text, link, file)
        };
        let edits = Vec::from_iter(syntax::parse(text).links.iter().filter_map(updated));
        apply_edits(text, &edits)
            .map_or(content.clone(), |it| Content::from_bytes(&encoding.encode(&it)))
    }

    /// The file that a link meant, if it has moved since. `None` also where that is in doubt.
    fn moved_target(
        &self,
        change: &Change,
        path: &str,
        link: &Link,
        left: &[String],
    ) -> Option<FileId> {
        let name = paths::without_note_extension(&link.target).trim_start_matches(['.', '/']);
        let name = fold(&format!("/{name}"));
        let fits = |old: &&str| {
            fold(&format!("/{}", paths::without_note_extension(old))).ends_with(&*name)
        };
        let candidates = Vec::from_iter(left.iter().map(String::as_str).filter(fits));
        // The links to what the change itself has moved are its own edit.
        let moves = change
            .files
            .iter()
            .filter(|it| it.from.is_some() && it.to.is_some() && it.from != it.to);
        if candidates.is_empty() || moves.flat_map(FileRecord::paths).any(|it| fits(&it)) {
            return None;
        }

        // The old name may still resolve: to a note that has taken the path, as the moved note's
        // title, or to a namesake.
        let snapshot = self.view.snapshot();
        let meant = snapshot.resolve_from_path(path, &link.target).file();
        let taken = meant.map(|it| &**snapshot.path(it)).filter(|it| candidates.contains(it));
        let old = taken.or(Some(candidates[0]).filter(|_| candidates.len() == 1))?;
        let new_path = self.locate(change, old);
        let new = snapshot.file(&new_path)?;
        let is_moved_by_decision = new_path != self.view.locate(&change.id, old);
        let is_namesake = taken.is_none() && meant.is_some_and(|it| it != new);
        (new_path != old && !is_moved_by_decision && !is_namesake).then_some(new)
    }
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
