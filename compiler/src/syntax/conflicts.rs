//! Conflict markers that a merge left behind.

use super::blocks::Layout;
use super::{Problem, ProblemKind};
use crate::text::{Span, lines};

/// Markers that open inside code are taken for an example, not a conflict.
pub(super) fn scan(text: &str, layout: &Layout, problems: &mut Vec<Problem>) {
    if memchr::memchr(b'<', text.as_bytes()).is_none() || !text.contains("<<<<<<<") {
        return;
    }
    let frontmatter_fault =
        problems.iter().position(|problem| problem.kind == ProblemKind::InvalidFrontmatter);
    let mut explains_fault = false;
    let mut open: Option<(Span, bool)> = None;
    for line in lines(text) {
        let span = Span::of(line, text);
        match &mut open {
            _ if is_marker(line, "<<<<<<<") && !layout.opaque.contains(span.start()) => {
                open = Some((span, false));
            }
            Some((_, divided)) if line.trim_end() == "=======" => *divided = true,
            Some((opener, true)) if is_marker(line, ">>>>>>>") => {
                explains_fault |= frontmatter_fault.is_some_and(|fault| {
                    Span::new(opener.start(), span.end()).touches(problems[fault].span.start())
                });
                problems.push(Problem {
                    kind: ProblemKind::MergeConflict,
                    span: *opener,
                    message: "a merge conflict starts here and was never resolved".into(),
                    help: "keep the side that you want, then delete the three marker lines",
                    fix: Vec::new(),
                });
                open = None;
            }
            _ => {}
        }
    }
    if let Some(fault) = frontmatter_fault.filter(|_| explains_fault) {
        problems.remove(fault);
    }
}

fn is_marker(line: &str, marker: &str) -> bool {
    line.strip_prefix(marker).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}
