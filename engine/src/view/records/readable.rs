//! Whether a caller may read what a record holds of a file.
//!
//! They may if they could read the file then, and can read the same note now. The note is followed
//! through the later records. Where the way is lost, it may have been moved out of sight by hand, so
//! its records are hidden, also when another note has taken its path.

use rustc_hash::FxHashSet;
use wikic_compiler::Content;
use wikic_compiler::config::{Visibility, private_owner};
use wikic_compiler::syntax::{self, Document};
use wikic_search::terms;
use wikic_workspace::changes::{Change, FileRecord, LONGEST_KEPT_TEXT};

use super::cache::Version;
use super::redaction::is_own;
use super::stored::{find_texts_in_git, lineage};
use crate::access::Filing;
use crate::view::View;

pub(crate) fn may_read_record(view: &View<'_>, change: &Change, file: &FileRecord) -> bool {
    if !view.is_bound_by_grants() {
        return file.paths().all(|path| is_own(view, private_owner(path)));
    }
    could_read_then(view, file) && ends_in_sight(view, Version::left_by(change, file))
}

fn could_read_then(view: &View<'_>, file: &FileRecord) -> bool {
    // In private storage the place says whose it is.
    let is_by_place = file.paths().any(|path| private_owner(path).is_some());
    let visibility = match file.visibility {
        Some(visibility) if !is_by_place => visibility,
        _ => Visibility::Project,
    };
    file.paths().all(|path| {
        let mem = view.snapshot.config().mem_of(path);
        mem.is_some_and(|mem| view.access.may_read(&Filing::at(mem, path, visibility)))
    })
}

fn ends_in_sight(view: &View<'_>, start: Version<'_>) -> bool {
    // The usual case in the inbox, which needs no history.
    if start.is(&present_content(view, start.path())) {
        return view.may_know_of_path(start.path());
    }
    let lineage = lineage(view);
    let (mut last, mut walked) = (start, Vec::new());
    let verdict = loop {
        let key = (last.change.id.clone(), last.path().to_owned());
        if let Some(verdict) = lineage.verdicts.borrow().get(&key) {
            break *verdict;
        }
        walked.push(key);
        let Some((change, file)) = lineage.step_after(last) else {
            break is_in_sight_now(view, last);
        };
        // Whoever closed a note for a while may have done so to take something out of it.
        if !could_read_then(view, file)
            || !leads_to(view, last, Version { change, file, is_after: false })
        {
            break false;
        }
        last = Version::left_by(change, file);
    };
    lineage.verdicts.borrow_mut().extend(walked.into_iter().map(|key| (key, verdict)));
    verdict
}

/// Whether a later record found the note that an earlier one left. What follows a removal may be
/// that note put back, so it can hide the earlier records too.
fn leads_to(view: &View<'_>, earlier: Version<'_>, later: Version<'_>) -> bool {
    if !earlier.exists() {
        return true;
    }
    if later.file.from.as_deref() != Some(earlier.path()) {
        return false;
    }
    let found =
        || recorded_content(view, later).unwrap_or_else(|_| present_content(view, later.path()));
    earlier.hash() == later.hash() || resembles(view, earlier, &found())
}

fn is_in_sight_now(view: &View<'_>, last: Version<'_>) -> bool {
    if !view.may_know_of_path(last.path()) {
        return false;
    }
    if !last.exists() {
        return true;
    }
    let present = present_content(view, last.path());
    present != Content::Missing && (last.is(&present) || resembles(view, last, &present))
}

fn resembles(view: &View<'_>, earlier: Version<'_>, later: &Content) -> bool {
    match recorded_content(view, earlier) {
        Ok(content) => is_same_note(content.shown_text(), later.shown_text()),
        Err(Some(lines)) => has_most_words(later.shown_text(), words_of(lines.lines())),
        // A record without text has none to give away.
        Err(None) => true,
    }
}

/// The error has its changed lines, if only those are recorded.
fn recorded_content(view: &View<'_>, version: Version<'_>) -> Result<Content, Option<String>> {
    let stored = view.indexes.changes.load(view.layout(), &version.change.id);
    let mut change = stored.ok().flatten().ok_or(None)?.change;
    change.files.retain(|it| it.from == version.file.from && it.to == version.file.to);
    find_texts_in_git(view, &mut change);
    let file = change.files.first().ok_or(None)?;
    let side = usize::from(version.is_after);
    let present = present_content(view, version.path());
    // A long note is rebuilt from the present one, into which its lines may fit by chance.
    let is_long = present.shown_text().len() > LONGEST_KEPT_TEXT / 2;
    match file.versions(&present) {
        Ok(versions) if is_long || version.is(&versions[side]) => Ok(versions[side].clone()),
        _ => Err(file.changed_lines().map(|lines| lines[side].clone())),
    }
}

fn present_content(view: &View<'_>, path: &str) -> Content {
    view.snapshot.file(path).map_or(Content::Missing, |it| view.snapshot.content(it).clone())
}

/// Tells an edit by hand from another note at the same path: by when a program made them or,
/// without such stamps, by whether most words are still there.
fn is_same_note(earlier: &str, later: &str) -> bool {
    let documents = [earlier, later].map(syntax::parse);
    if let [Some(one), Some(other)] = documents.each_ref().map(generated_at) {
        return one == other;
    }
    // Two notes at one path are likely to share their keys and headings.
    let body = earlier[documents[0].body_start()..].lines().filter(|line| !line.starts_with('#'));
    let mut words = words_of(body);
    if words.is_empty() {
        words = words_of(earlier.lines());
    }
    words.is_empty() || has_most_words(later, words)
}

fn has_most_words(text: &str, mut words: FxHashSet<String>) -> bool {
    let count = words.len();
    text.lines().flat_map(terms).for_each(|word| _ = words.remove(&word));
    words.len() * 2 < count
}

fn words_of<'a>(lines: impl Iterator<Item = &'a str>) -> FxHashSet<String> {
    lines.flat_map(terms).collect()
}

fn generated_at(document: &Document) -> Option<jiff::Timestamp> {
    document.provenance().generated()?.at()
}
