//! The rename that the editor was last given.
//!
//! An editor applies its text edits, and then asks `willRenameFiles` about its move as about any
//! other. Planning that move again would read the new links against the old files.

use std::path::PathBuf;

use wikic_compiler::text::{LineIndex, TextEdit, line_start, lines};

pub(crate) struct PlannedRename {
    pub(super) moves: Vec<(PathBuf, PathBuf)>,
    /// For each file whose edits the editor will report.
    pub(super) traces: Vec<(PathBuf, Vec<Trace>)>,
}

/// How a line starts once an edit is applied, and not before.
pub(super) struct Trace {
    pub line: usize,
    pub start: String,
}

/// One for the first edit of each line.
pub(super) fn traces_of(text: &str, edits: &[TextEdit]) -> Vec<Trace> {
    let index = LineIndex::new(text);
    let mut traces = Vec::<Trace>::new();
    for edit in edits {
        let line = index.line_of(edit.span.start());
        if traces.last().is_some_and(|it| it.line == line) {
            continue;
        }
        let from = line_start(text, edit.span.start());
        // The next character tells a shorter name from the start of the old one.
        let next = text[edit.span.end()..].chars().next().map(String::from).unwrap_or_default();
        let edited = [&text[from..edit.span.start()], &edit.text, &next].concat();
        let start = lines(&edited).next().unwrap_or_default();
        if !text[from..].starts_with(start) {
            traces.push(Trace { line, start: start.into() });
        }
    }
    traces
}
