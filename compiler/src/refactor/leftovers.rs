//! Finding the old name in what no refactoring changes: scripts, queries and the cards of a canvas.

use regex::{Regex, RegexBuilder};

use super::{NameKind, Refactoring};
use crate::paths;
use crate::syntax::pattern;
use crate::text::{LineIndex, Span, line_start};

/// Code blocks that a plugin runs, inline Dataview, and Logseq's queries.
const QUERIES: &str = r"(?s)(?:```|~~~) *(?:dataview|datacore|query|tasks|base|meta-bind|tracker|button|chart).*?(?:```|~~~|\z)|`\$?=[^`]*`|\{\{query.*?\}\}";
const CARDS: &str = r#""text"\s*:\s*"(?:[^"\\]|\\.)*""#;
/// In a base, these keys have words for people, or the kind of a view.
const LABELS: [&str; 3] = ["name:", "displayName:", "type:"];

#[derive(Debug)]
pub struct OldName {
    search: Regex,
    /// What it has become, which may start with it.
    new: String,
    kind: NameKind,
    queries: Regex,
    cards: Regex,
}

impl OldName {
    pub(super) fn of(what: &Refactoring) -> Option<OldName> {
        let (kind, old, new) = match what {
            Refactoring::Rename { kind, old, new } => (kind.clone(), old, new.clone()),
            Refactoring::Unset { field } => (NameKind::Field, field, String::new()),
            Refactoring::Set { .. } => return None,
        };
        let is_exact = matches!(kind, NameKind::Field | NameKind::Value(_));
        let search =
            RegexBuilder::new(&regex::escape(old)).case_insensitive(!is_exact).build().ok()?;
        Some(OldName { search, new, kind, queries: pattern(QUERIES), cards: pattern(CARDS) })
    }

    /// The lines, from 1, of a note, canvas, base or script. A mere word in prose does not count.
    pub fn lines_in(&self, path: &str, text: &str) -> Vec<usize> {
        if !self.search.is_match(text) {
            return Vec::new();
        }
        let spans = |regex: &Regex| {
            Vec::from_iter(regex.find_iter(text).map(|it| Span::new(it.start(), it.end())))
        };
        let is_canvas = paths::is_canvas(path);
        // A Templater script can write any part of its note, the frontmatter too.
        let is_all_code = !is_canvas && (!paths::is_note(path) || text.contains("<%"));
        let (queries, cards) = (spans(&self.queries), spans(&self.cards));
        let index = LineIndex::new(text);
        let mut lines = Vec::new();
        for found in self.search.find_iter(text) {
            let span = Span::new(found.start(), found.end());
            let is_new =
                self.new.len() >= span.len() && text[span.start()..].starts_with(&self.new);
            // Only the end of a long line is looked at, so that it is not read again for each name.
            let near =
                &text[text.floor_char_boundary(span.start().saturating_sub(200))..span.start()];
            let before = &near[line_start(near, near.len())..];
            // In a card or a script's string, a line starts after `\n`.
            let before = before.rsplit("\\n").next().unwrap_or(before);
            let is_label = paths::is_base(path)
                && LABELS.iter().any(|it| {
                    let lead = before.trim_start_matches([' ', '-']);
                    if lead.is_empty() {
                        text[span.start()..].starts_with(it)
                    } else {
                        lead.starts_with(it)
                    }
                });
            let is_code = is_all_code || is_in(&queries, span);
            if !is_new
                && !is_label
                && (!is_canvas || is_in(&cards, span))
                && self.is_meant(before, &text[span.end()..], is_code)
            {
                lines.push(index.line_of(span.start()) + 1);
            }
        }
        lines.dedup();
        lines
    }

    fn is_meant(&self, before: &str, after: &str, is_code: bool) -> bool {
        let is_name_character = |it: char| it.is_alphanumeric() || matches!(it, '_' | '-');
        if before.ends_with(is_name_character) || after.starts_with(is_name_character) {
            return false;
        }
        match self.kind {
            NameKind::Tag => match before.strip_suffix('#') {
                // Not the heading in a link.
                Some(lead) => {
                    !lead.ends_with(|it| is_name_character(it) || matches!(it, '[' | '/'))
                }
                None => {
                    is_code
                        && (before.ends_with(['"', '\''])
                            || before.trim() == "-"
                            || before.to_lowercase().contains("tag"))
                }
            },
            NameKind::Field => {
                after.starts_with("::")
                    || (is_code && !before.ends_with("file.") && !before.ends_with("formula."))
            }
            NameKind::Value(_) => is_code || before.trim_end().ends_with("::"),
            _ => is_code,
        }
    }
}

/// `spans` are sorted and disjoint.
fn is_in(spans: &[Span], span: Span) -> bool {
    spans.get(spans.partition_point(|it| it.end() < span.end())).is_some_and(|it| it.covers(span))
}
