use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::Rule;
use crate::FileId;
use crate::text::{Span, TextEdit};

/// One finding in one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub span: Span,
    /// What the finding is about (a target, a key), which identifies it when lines move.
    pub subject: CompactString,
    pub message: String,
    pub help: String,
    pub fixes: Vec<Fix>,
    /// The files that it tells of, apart from those that the links within `span` lead to. Someone
    /// who may not read one of them must not be shown it.
    pub others: Vec<FileId>,
    /// For a house rule that was judged among only some files: whether it asked for what one of the
    /// others could change. This follows from the files that it was given alone.
    pub is_undecided: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Severity {
    Hint,
    Warning,
    Error,
}

/// Edits within the file of the finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<TextEdit>,
    /// A safe fix keeps what the writer meant. Any other is a guess for a person to pick.
    pub is_safe: bool,
}

impl Diagnostic {
    pub fn new(
        rule: &'static Rule,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic {
            rule,
            severity: rule.default.unwrap_or(Severity::Warning),
            span,
            subject: CompactString::default(),
            message: message.into(),
            help: help.into(),
            fixes: Vec::new(),
            others: Vec::new(),
            is_undecided: false,
        }
    }

    pub(crate) fn about(self, subject: impl Into<CompactString>) -> Diagnostic {
        Diagnostic { subject: subject.into(), ..self }
    }

    pub(crate) fn telling_of(self, others: impl IntoIterator<Item = FileId>) -> Diagnostic {
        Diagnostic { others: Vec::from_iter(others), ..self }
    }

    /// Adds a safe fix, unless there are no edits.
    pub(crate) fn fixed_by(
        self,
        title: impl Into<String>,
        edits: impl IntoIterator<Item = TextEdit>,
    ) -> Diagnostic {
        self.with_fix(Fix { title: title.into(), edits: Vec::from_iter(edits), is_safe: true })
    }

    /// Adds a guess, unless there are no edits.
    pub(crate) fn perhaps_fixed_by(
        self,
        title: impl Into<String>,
        edits: impl IntoIterator<Item = TextEdit>,
    ) -> Diagnostic {
        self.with_fix(Fix { title: title.into(), edits: Vec::from_iter(edits), is_safe: false })
    }

    /// For fixes after which the workspace's own tool may read the note differently.
    pub(crate) fn only_guessing(mut self) -> Diagnostic {
        self.fixes.iter_mut().for_each(|fix| fix.is_safe = false);
        self
    }

    fn with_fix(mut self, fix: Fix) -> Diagnostic {
        self.fixes.extend((!fix.edits.is_empty()).then_some(fix));
        self
    }
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Hint => "hint",
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }
}
