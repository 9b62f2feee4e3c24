//! Safe fixes: worked out in memory, then written as one change.

use std::collections::BTreeMap;
use std::sync::Arc;

use wikic_compiler::rules::{Diagnostic, Rule};
use wikic_compiler::text::{Encoding, TextEdit, apply_edits};
use wikic_compiler::{Content, FileId, MAX_FILE_BYTES, Snapshot};

use super::notes::selected_notes;
use crate::workspace::Workspace;

/// One fix can uncover another, as when quotes make frontmatter readable. No real chain is this long.
const MAX_ROUNDS: usize = 16;

/// A note before and after all of its safe fixes.
#[derive(Clone, Debug)]
pub struct FixedFile {
    pub path: Arc<str>,
    pub encoding: Encoding,
    pub before: Arc<str>,
    pub after: Arc<str>,
    /// How many fixes were applied.
    pub fixes: usize,
}

impl Workspace {
    /// Applies the safe fixes of the notes at or below some workspace paths until none is left, and
    /// gives the results, sorted by path. The workspace and the disk are left as they were.
    /// Given any `rules`, it takes only their fixes.
    pub fn plan_fixes(&mut self, selection: &[String], rules: &[&'static Rule]) -> Vec<FixedFile> {
        let snapshot = self.snapshot();
        let mut selected = selected_notes(&snapshot, selection);
        selected.retain(|file| !self.is_ceded(snapshot.path(*file)));
        drop(snapshot);
        let fix_once = |snapshot: &Snapshot, file| fix_once(snapshot, file, rules);
        let is_selected = rustc_hash::FxHashSet::from_iter(selected.iter().copied());
        let mut fixed: BTreeMap<Arc<str>, FixedFile> = BTreeMap::new();
        let mut pending = selected;
        let mut unsettled = Vec::new();
        for round in 0.. {
            let snapshot = self.snapshot();
            snapshot.prepare_diagnostics();
            let steps =
                Vec::from_iter(snapshot.map_files(&pending, fix_once).into_iter().flatten());
            drop(snapshot);
            if steps.is_empty() || round == MAX_ROUNDS {
                unsettled = steps;
                break;
            }
            pending = self.apply(steps.iter().map(|it| it.with_text(&it.after)).collect());
            pending.retain(|file| is_selected.contains(file));
            for step in steps {
                let start = || FixedFile { fixes: 0, ..step.clone() };
                let file = fixed.entry(step.path.clone()).or_insert_with(start);
                file.fixes += step.fixes;
                file.after = step.after;
            }
        }
        self.apply(fixed.values().map(|file| file.with_text(&file.before)).collect());

        for step in unsettled {
            tracing::warn!(path = ?step.path, "its fixes never settle, so none is applied");
            fixed.remove(&step.path);
        }
        fixed.into_values().collect()
    }
}

impl FixedFile {
    fn with_text(&self, text: &Arc<str>) -> (Arc<str>, Content) {
        (self.path.clone(), Content::Text { text: text.clone(), encoding: self.encoding })
    }
}

fn fix_once(snapshot: &Snapshot, file: FileId, rules: &[&'static Rule]) -> Option<FixedFile> {
    let mut diagnostics = snapshot.diagnostics(file);
    diagnostics.retain(|it| rules.is_empty() || rules.contains(&it.rule));
    let fixes = separate_fixes(&diagnostics);
    if fixes.is_empty() {
        return None;
    }
    let Content::Text { text, encoding } = snapshot.content(file) else { return None };
    let after = apply_edits(text, fixes.iter().copied().flatten())?;
    let is_usable = after != **text && encoding.encode(&after).len() <= MAX_FILE_BYTES;
    is_usable.then(|| FixedFile {
        path: snapshot.path(file).clone(),
        encoding: *encoding,
        before: text.clone(),
        after: after.into(),
        fixes: fixes.len(),
    })
}

/// The first safe fix of each finding, without those that touch an earlier one. They get their
/// turn in the next round, if they are still needed.
fn separate_fixes(diagnostics: &[Diagnostic]) -> Vec<&[TextEdit]> {
    let mut ends_by_start: BTreeMap<usize, usize> = BTreeMap::new();
    let mut chosen = Vec::new();
    for fix in diagnostics.iter().filter_map(|it| it.fixes.iter().find(|fix| fix.is_safe)) {
        let touches_taken = |edit: &TextEdit| {
            let nearest = ends_by_start.range(..=edit.span.end()).next_back();
            nearest.is_some_and(|(_, end)| *end >= edit.span.start())
        };
        if !fix.edits.iter().any(touches_taken) {
            ends_by_start.extend(fix.edits.iter().map(|it| (it.span.start(), it.span.end())));
            chosen.push(fix.edits.as_slice());
        }
    }
    chosen
}
