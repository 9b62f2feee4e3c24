//! Whether a caller may read what a record holds of a file.
//!
//! They may if they could read the file then, and can read the same note now. The note is followed
//! through the later records. Where the way is lost, it may have been moved out of sight by hand, so
//! its records are hidden, also when a stub or another note has taken its path.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};
use wikic_compiler::Content;
use wikic_compiler::config::{Visibility, private_owner};
use wikic_compiler::syntax::{self, Document};
use wikic_search::terms;
use wikic_workspace::changes::{Change, FileRecord, LONGEST_KEPT_TEXT};

use super::cache::Version;
use super::stored::lineage;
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
    if start.is(view.snapshot.content_at(start.path())) {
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
    let present = |_| view.snapshot.content_at(later.path()).clone();
    let found = || recorded_content(view, later).unwrap_or_else(present);
    earlier.hash() == later.hash() || resembles(view, earlier, &found())
}

fn is_in_sight_now(view: &View<'_>, last: Version<'_>) -> bool {
    if !view.may_know_of_path(last.path()) {
        return false;
    }
    if !last.exists() {
        return true;
    }
    let present = view.snapshot.content_at(last.path());
    *present != Content::Missing && (last.is(present) || resembles(view, last, present))
}

/// A record without text, such as that of a move, is judged by the last record that has text,
/// because whether earlier records are shown depends on it.
fn resembles(view: &View<'_>, earlier: Version<'_>, later: &Content) -> bool {
    /// Each may cost a search of git.
    const MAX_WITHOUT_TEXT: usize = 16;
    let later = later.shown_text();
    let versions = std::iter::successors(Some(earlier), |it| lineage(view).version_before(*it));
    for (count, version) in versions.filter(|it| it.has_edit()).enumerate() {
        match recorded_content(view, version) {
            Ok(content) => {
                let earlier = content.shown_text();
                return is_same_note(earlier, later) && !has_lost_to_hidden(view, earlier, later);
            }
            // The note was long, so a short one has lost most of it.
            Err(Some(lines)) => {
                return is_long(later)
                    && has_most_words(later, words_of(lines.lines()))
                    && !has_lost_to_hidden(view, &lines, later);
            }
            Err(None) if count == MAX_WITHOUT_TEXT => return false,
            Err(None) => {}
        }
    }
    true
}

fn is_long(text: &str) -> bool {
    text.len() > LONGEST_KEPT_TEXT / 2
}

/// Whether a passage has gone from a note, and stands in one that the caller may not read.
fn has_lost_to_hidden(view: &View<'_>, earlier: &str, later: &str) -> bool {
    let kept = FxHashSet::from_iter(passages(later));
    let hidden = || {
        let files = view.snapshot.entities().filter(|file| !view.may_read(*file));
        files.flat_map(|file| passages(view.snapshot.text(file))).collect()
    };
    let mut lost = passages(body_of(earlier)).filter(|it| !kept.contains(it));
    lost.any(|it| view.records.hidden_passages.get_or_init(hidden).contains(&it))
}

/// The hashes of the lines that are too long to recur by chance, without list and quote marks.
fn passages(text: &str) -> impl Iterator<Item = u64> {
    const SHORTEST: usize = 16;
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    let lines = lines.map(|line| line.trim_matches(|c: char| !c.is_alphanumeric()));
    lines.filter(|line| line.len() >= SHORTEST).map(|line| FxBuildHasher.hash_one(line))
}

/// The error has its changed lines, if only those are recorded.
fn recorded_content(view: &View<'_>, version: Version<'_>) -> Result<Content, Option<String>> {
    let stored = view.indexes.changes.load(view.layout(), &version.change.id);
    let mut change = stored.ok().flatten().ok_or(None)?.change;
    change.files.retain(|it| it.from == version.file.from && it.to == version.file.to);
    change.find_texts_in_git(view.layout());
    let file = change.files.first().ok_or(None)?;
    let side = usize::from(version.is_after);
    let present = view.snapshot.content_at(version.path());
    // A long note is rebuilt from the present one, into which its lines may fit by chance.
    let is_long = is_long(present.shown_text());
    match file.versions(present) {
        Ok(versions) if is_long || version.is(&versions[side]) => Ok(versions[side].clone()),
        _ => Err(file.changed_lines().map(|lines| lines[side].clone())),
    }
}

/// Tells an edit by hand from another note at the same path, and from a stub that has kept the
/// frontmatter: no other program has made it, and most words are still there.
fn is_same_note(earlier: &str, later: &str) -> bool {
    let documents = [earlier, later].map(Document::of_frontmatter);
    if let [Some(one), Some(other)] = documents.each_ref().map(generated_at)
        && one != other
    {
        return false;
    }
    // Two notes at one path are likely to share their keys and headings.
    let words = words_of(body_of(earlier).lines().filter(|line| !line.starts_with('#')));
    if !words.is_empty() {
        return has_most_words(body_of(later), words);
    }
    let words = words_of(earlier.lines());
    words.is_empty() || has_most_words(later, words)
}

fn body_of(text: &str) -> &str {
    &text[syntax::parse(text).body_start()..]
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

pub(super) fn is_own(view: &View<'_>, owner: Option<&str>) -> bool {
    owner.is_none_or(|owner| Some(owner) == view.access.owner())
}
