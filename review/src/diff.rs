//! What a change does to a file, as lines for a person to read.

use std::time::{Duration, Instant};

use serde::Serialize;
use similar::ChangeTag;
use wikic_workspace::diff;

#[derive(Serialize)]
pub struct FileDiff {
    /// `None` for a new file.
    pub from: Option<String>,
    /// `None` for a removed file.
    pub to: Option<String>,
    pub lines: Vec<DiffLine>,
    /// Why there are no lines, if the record does not give them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unavailable: Option<&'static str>,
}

#[derive(Serialize)]
pub struct DiffLine {
    pub kind: LineKind,
    /// Counted from 1: in the old text for a removed line, and otherwise in the new one.
    pub number: usize,
    pub text: String,
    /// The bytes in which a replaced line differs from its counterpart.
    #[serde(skip)]
    pub(crate) emphasis: std::ops::Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LineKind {
    Kept,
    Removed,
    Added,
    /// Marks unchanged lines that are left out.
    Gap,
}

impl FileDiff {
    pub fn heading(&self) -> String {
        match (&self.from, &self.to) {
            (Some(from), Some(to)) if from != to => format!("{from} → {to}"),
            (Some(path), Some(_)) => path.clone(),
            (None, path) => format!("{} (new)", path.as_deref().unwrap_or_default()),
            (Some(path), None) => format!("{path} (removed)"),
        }
    }
}

impl LineKind {
    pub fn sign(self) -> char {
        match self {
            LineKind::Kept => ' ',
            LineKind::Removed => '-',
            LineKind::Added => '+',
            LineKind::Gap => '…',
        }
    }
}

pub(crate) fn diff_lines(before: &str, after: &str) -> Vec<DiffLine> {
    let diff = diff::of_texts(before, after, Instant::now() + Duration::from_millis(300));
    let mut lines = Vec::new();
    for group in diff.grouped_ops(2) {
        if !lines.is_empty() {
            let text = String::new();
            lines.push(DiffLine { kind: LineKind::Gap, number: 0, text, emphasis: 0..0 });
        }
        for operation in &group {
            let start = lines.len();
            lines.extend(diff.iter_changes(operation).map(|change| DiffLine {
                kind: match change.tag() {
                    ChangeTag::Equal => LineKind::Kept,
                    ChangeTag::Delete => LineKind::Removed,
                    ChangeTag::Insert => LineKind::Added,
                },
                number: change.new_index().or(change.old_index()).unwrap_or(0) + 1,
                text: change.value().trim_end_matches(['\r', '\n']).into(),
                emphasis: 0..0,
            }));
            let count = lines[start..].iter().filter(|it| it.kind == LineKind::Removed).count();
            let (removed, added) = lines[start..].split_at_mut(count);
            if removed.len() == added.len() {
                removed.iter_mut().zip(added).for_each(|(old, new)| emphasise(old, new));
            }
        }
    }
    lines
}

/// Marks the words that differ. Parts of words would be hard to read.
fn emphasise(old: &mut DiffLine, new: &mut DiffLine) {
    fn shared<'a>(
        one: impl Iterator<Item = &'a str>,
        other: impl Iterator<Item = &'a str>,
    ) -> usize {
        one.zip(other).take_while(|(one, other)| one == other).map(|(word, _)| word.len()).sum()
    }
    fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
        text.split_inclusive([' ', '['])
    }
    let start = shared(words(&old.text), words(&new.text));
    let end = shared(words(&old.text[start..]).rev(), words(&new.text[start..]).rev());
    if start + end > 0 {
        (old.emphasis, new.emphasis) = (start..old.text.len() - end, start..new.text.len() - end);
    }
}
