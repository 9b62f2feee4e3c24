//! Whether a caller may read what a record holds of a file.
//!
//! They may if they could read the file then, and can read the same note now. The note is followed
//! through the later records. Where the way is lost, it may have been moved out of sight by hand, so
//! its records are hidden, also when another note has taken its path.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use wikic_compiler::Content;
use wikic_compiler::config::{Visibility, private_owner};
use wikic_compiler::syntax::{self, Document};

use super::View;
use crate::access::Filing;
use crate::changes::{Change, FileRecord, LONGEST_KEPT_TEXT};
use crate::search::terms;

/// All records, whoever may see them, arranged for following a note.
pub(super) struct Lineage {
    /// The applied changes at each path, the oldest first, each with the index of its file.
    steps: FxHashMap<String, Vec<(Arc<Change>, usize)>>,
    pub(super) by_id: FxHashMap<String, Arc<Change>>,
    /// By change id and path: whether the way from there ends in sight.
    verdicts: RefCell<FxHashMap<(String, String), bool>>,
}

/// A file as one record saw it.
#[derive(Clone, Copy)]
struct Version<'a> {
    change: &'a Change,
    file: &'a FileRecord,
    is_after: bool,
}

impl View<'_> {
    pub(crate) fn may_read_record(&self, change: &Change, file: &FileRecord) -> bool {
        if !self.is_bound_by_grants() {
            return file.paths().all(|path| self.is_own(private_owner(path)));
        }
        self.could_read_then(file) && self.ends_in_sight(Version::left_by(change, file))
    }

    pub(super) fn lineage_of_records(&self) -> &Lineage {
        let all = || self.indexes.changes.all(self.workspace.layout()).changes;
        self.lineage.get_or_init(|| Lineage::new(all()))
    }

    fn could_read_then(&self, file: &FileRecord) -> bool {
        // In private storage the place says whose it is.
        let is_by_place = file.paths().any(|path| private_owner(path).is_some());
        let visibility = match file.visibility {
            Some(visibility) if !is_by_place => visibility,
            _ => Visibility::Project,
        };
        file.paths().all(|path| {
            let mem = self.snapshot.config().mem_of(path);
            mem.is_some_and(|mem| self.access.may_read(&Filing::at(mem, path, visibility)))
        })
    }

    fn ends_in_sight(&self, start: Version<'_>) -> bool {
        // The usual case in the inbox, which needs no history.
        if start.is(&self.present(start.path())) {
            return self.may_know_of_path(start.path());
        }
        let lineage = self.lineage_of_records();
        let (mut last, mut walked) = (start, Vec::new());
        let verdict = loop {
            let key = (last.change.id.clone(), last.path().to_owned());
            if let Some(verdict) = lineage.verdicts.borrow().get(&key) {
                break *verdict;
            }
            walked.push(key);
            let Some((change, file)) = lineage.step_after(last) else {
                break self.is_in_sight_now(last);
            };
            // Whoever closed a note for a while may have done so to take something out of it.
            if !self.could_read_then(file)
                || !self.leads_to(last, Version { change, file, is_after: false })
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
    fn leads_to(&self, earlier: Version<'_>, later: Version<'_>) -> bool {
        if !earlier.exists() {
            return true;
        }
        if later.file.from.as_deref() != Some(earlier.path()) {
            return false;
        }
        let found = || self.recorded(later).unwrap_or_else(|_| self.present(later.path()));
        earlier.hash() == later.hash() || self.resembles(earlier, &found())
    }

    fn is_in_sight_now(&self, last: Version<'_>) -> bool {
        if !self.may_know_of_path(last.path()) {
            return false;
        }
        if !last.exists() {
            return true;
        }
        let present = self.present(last.path());
        present != Content::Missing && (last.is(&present) || self.resembles(last, &present))
    }

    fn resembles(&self, earlier: Version<'_>, later: &Content) -> bool {
        match self.recorded(earlier) {
            Ok(content) => is_same_note(content.shown_text(), later.shown_text()),
            Err(Some(lines)) => has_most_words(later.shown_text(), words_of(lines.lines())),
            // A record without text has none to give away.
            Err(None) => true,
        }
    }

    /// The error has its changed lines, if only those are recorded.
    fn recorded(&self, version: Version<'_>) -> Result<Content, Option<String>> {
        let stored = self.indexes.changes.load(self.workspace.layout(), &version.change.id);
        let mut change = stored.ok().flatten().ok_or(None)?.change;
        change.files.retain(|it| it.from == version.file.from && it.to == version.file.to);
        self.find_texts_in_git(&mut change);
        let file = change.files.first().ok_or(None)?;
        let side = usize::from(version.is_after);
        let present = self.present(version.path());
        // A long note is rebuilt from the present one, into which its lines may fit by chance.
        let is_long = present.shown_text().len() > LONGEST_KEPT_TEXT / 2;
        match file.versions(&present) {
            Ok(versions) if is_long || version.is(&versions[side]) => Ok(versions[side].clone()),
            _ => Err(file.changed_lines().map(|lines| lines[side].clone())),
        }
    }

    fn present(&self, path: &str) -> Content {
        self.snapshot.file(path).map_or(Content::Missing, |it| self.snapshot.content(it).clone())
    }
}

impl Lineage {
    /// `changes` has the newest first.
    fn new(changes: Vec<Arc<Change>>) -> Lineage {
        let mut steps = FxHashMap::<String, Vec<_>>::default();
        for change in changes.iter().rev().filter(|change| !change.was_held) {
            let files = change.files.iter().enumerate();
            // In one change a file may leave a path, and another arrive there.
            let found = files.clone().filter_map(|(index, it)| Some((it.from.as_ref()?, index)));
            let arrivals = files.filter(|(_, file)| file.from != file.to);
            let arrivals = arrivals.filter_map(|(index, it)| Some((it.to.as_ref()?, index)));
            for (path, index) in found.chain(arrivals) {
                steps.entry(path.clone()).or_default().push((change.clone(), index));
            }
        }
        let by_id = changes.into_iter().map(|change| (change.id.clone(), change)).collect();
        Lineage { steps, by_id, verdicts: RefCell::default() }
    }

    fn step_after(&self, version: Version<'_>) -> Option<(&Change, &FileRecord)> {
        let steps = self.steps.get(version.path())?;
        let (change, index) =
            steps.get(steps.partition_point(|it| it.0.id <= version.change.id))?;
        Some((change, &change.files[*index]))
    }
}

impl<'a> Version<'a> {
    /// A held change left the file as it was, even if a later decision has applied it.
    fn left_by(change: &'a Change, file: &'a FileRecord) -> Version<'a> {
        Version { change, file, is_after: !change.was_held }
    }

    fn exists(self) -> bool {
        if self.is_after { self.file.to.is_some() } else { self.file.from.is_some() }
    }

    /// If it does not exist, where it was or is going to be.
    fn path(self) -> &'a str {
        let (own, other) = match self.is_after {
            true => (&self.file.to, &self.file.from),
            false => (&self.file.from, &self.file.to),
        };
        own.as_deref().or(other.as_deref()).unwrap_or_default()
    }

    fn is(self, content: &Content) -> bool {
        if self.is_after { self.file.has_left(content) } else { self.file.has_found(content) }
    }

    fn hash(self) -> Option<&'a str> {
        if self.is_after { &self.file.hash_after } else { &self.file.hash_before }.as_deref()
    }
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

fn generated_at(document: &Document) -> Option<&str> {
    document.field("generated")?.get("at")?.text()
}
