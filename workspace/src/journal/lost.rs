//! The files that a write had moved when it was cut off, and that are now under neither name.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashSet;
use wikic_compiler::{MAX_FILE_BYTES, paths};

use super::failure::{Failure, at};
use super::files::{checkpoint, reachable};
use super::new_file::{NewFile, create_folder_of};
use super::step::{MovedNote, Step};
use super::stored::Journal;
use super::survey::{FileState, Surveyed};
use crate::disk::{self, exists};
use crate::state::Layout;
use crate::{git, sharing};

pub(super) struct LostFile<'a> {
    pub from: String,
    pub to: String,
    /// With whether it was closed to others. `None` for an attachment.
    text: Option<(&'a [u8], bool)>,
}

/// Adds the notes of a move to the journal. An attachment may be of any size, and is left out.
pub(super) fn keep_notes(
    journal: &mut Journal,
    layout: &Layout,
    from: &str,
    inside: &[String],
) -> BTreeMap<String, MovedNote> {
    let mut notes = BTreeMap::new();
    for name in names_of(inside) {
        let path = paths::join(from, name);
        let place = layout.absolute(&path);
        if paths::is_note(&path)
            && disk::is_regular(&place)
            && let Ok(text) = disk::read_bytes(&place)
            && text.len() <= MAX_FILE_BYTES
        {
            let note = MovedNote { hash: journal.add_text(text), is_closed: is_closed(&place) };
            notes.insert(name.to_owned(), note);
        }
    }
    notes
}

/// A move whose old place is there has not happened, or git has put it back, so what is missing
/// there has nothing to do with the write.
pub(super) fn find<'a>(
    layout: &Layout,
    journal: &'a Journal,
    states: &[Surveyed],
) -> Vec<LostFile<'a>> {
    let mut lost = Vec::new();
    for (step, found) in journal.steps.iter().zip(states) {
        let Step::Move { from, to, inside, notes } = step else { continue };
        if !matches!(found.state, FileState::Changed | FileState::Missing) {
            continue;
        }
        for name in names_of(inside) {
            let (from, to) = (paths::join(from, name), paths::join(to, name));
            if reachable(layout, &to).is_ok_and(|it| !exists(&it)) {
                let text =
                    notes.get(name).and_then(|it| Some((journal.text(&it.hash)?, it.is_closed)));
                lost.push(LostFile { from, to, text });
            }
        }
    }
    lost
}

/// Whether git expects one of the notes under its old name. Otherwise it belongs to another branch,
/// or would have been cleaned away without the move too.
pub(super) fn is_any_tracked(layout: &Layout, lost: &[LostFile<'_>]) -> bool {
    let mut tracked = BTreeMap::new();
    lost.iter().filter(|it| it.text.is_some()).any(|file| {
        let place = layout.absolute(&file.from);
        let Some(top) = git::repository_of(&place) else { return false };
        let deleted = || FxHashSet::from_iter(git::list(top, &["ls-files", "--deleted", "-z"]));
        let missing = tracked.entry(top.to_owned()).or_insert_with(deleted);
        disk::relative(top, &place).is_some_and(|path| missing.contains(&path))
    })
}

/// Puts each note where the move had left it, as it was before the write. Gives the other files.
pub(super) fn put_back<'a>(
    layout: &Layout,
    mut lost: Vec<LostFile<'a>>,
) -> Result<Vec<LostFile<'a>>, Failure> {
    for LostFile { to, text, .. } in &lost {
        let Some((bytes, is_closed)) = *text else { continue };
        let place = &layout.absolute(to);
        let create = || {
            checkpoint()?;
            create_folder_of(layout, to)?;
            NewFile { place, bytes, is_closed, model: None }.create()?;
            disk::sync(&sharing::patiently(|| std::fs::File::options().write(true).open(place))?)
        };
        create().map_err(at(to))?;
    }
    lost.retain(|it| it.text.is_none());
    Ok(lost)
}

/// A single file has the empty path.
fn names_of(inside: &[String]) -> Vec<&str> {
    if inside.is_empty() { vec![""] } else { inside.iter().map(String::as_str).collect() }
}

#[cfg(unix)]
fn is_closed(place: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    place.metadata().is_ok_and(|it| it.mode() & 0o004 == 0)
}

#[cfg(not(unix))]
fn is_closed(_: &Path) -> bool {
    false
}
