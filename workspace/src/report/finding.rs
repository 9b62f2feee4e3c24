//! A diagnostic as programs read it, from `wikic check --format json` and from tools.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use wikic_compiler::Content;
use wikic_compiler::rules::Diagnostic;
use wikic_compiler::text::{ColumnUnit, LineIndex};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: &'static str,
    pub path: Arc<str>,
    pub start: LineColumn,
    /// Exclusive.
    pub end: LineColumn,
    pub message: String,
    pub help: String,
    /// Only those that are safe to apply unseen.
    pub fixes: Vec<FindingFix>,
}

/// Both start at 1. Columns count Unicode scalar values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct LineColumn {
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct FindingFix {
    pub title: String,
    pub edits: Vec<FindingEdit>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct FindingEdit {
    pub start: LineColumn,
    pub end: LineColumn,
    pub text: String,
}

impl FileReport {
    /// One for each diagnostic.
    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        let lines = LineIndex::new(self.content.shown_text());
        self.diagnostics.iter().map(move |diagnostic| finding(&self.path, &lines, diagnostic))
    }
}

fn finding(path: &Arc<str>, lines: &LineIndex, diagnostic: &Diagnostic) -> Finding {
    let at = |offset| {
        let position = lines.position(offset, ColumnUnit::Scalar);
        LineColumn { line: position.line + 1, column: position.column + 1 }
    };
    let fixes = diagnostic.fixes.iter().filter(|fix| fix.is_safe).map(|fix| FindingFix {
        title: fix.title.clone(),
        edits: (fix.edits.iter())
            .map(|it| FindingEdit {
                start: at(it.span.start()),
                end: at(it.span.end()),
                text: it.text.clone(),
            })
            .collect(),
    });
    Finding {
        rule: diagnostic.rule.name,
        severity: diagnostic.severity.name(),
        path: path.clone(),
        start: at(diagnostic.span.start()),
        end: at(diagnostic.span.end()),
        message: diagnostic.message.clone(),
        help: diagnostic.help.clone(),
        fixes: fixes.collect(),
    }
}

#[derive(Clone, Debug)]
pub struct FileReport {
    pub path: Arc<str>,
    /// What was checked. The spans refer to its `shown_text`.
    pub content: Content,
    pub diagnostics: Vec<Diagnostic>,
}
