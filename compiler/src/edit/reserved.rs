//! What an agent's free edit of a note must leave alone, since wikic or a person vouches for it.

use std::hash::Hash;
use std::mem::discriminant;

use rustc_hash::FxHashMap;

use super::field_value;
use crate::provenance::{CREATED, GENERATED, MODIFIED, OWN, VERIFIED};
use crate::syntax::{Dialect, Document, MarkKind, ProblemKind, parse_file};
use crate::text::{Span, line_end, line_start};

/// Other parsers take `<<` for the keys that it merges in.
const STAMPS: [&str; 6] = [GENERATED, VERIFIED, OWN, CREATED, MODIFIED, "<<"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reserved {
    #[error("would leave frontmatter that cannot be read")]
    Frontmatter,
    #[error("would change `{0}`, which is a stamp")]
    Stamp(&'static str),
    #[error("would change the note's `type`")]
    Type,
    #[error("would change who may read the note")]
    Visibility,
    #[error("would add a `wikic` comment, which only wikic and people write")]
    Comment,
    #[error("would change the line that a `wikic` comment is about")]
    CommentedLine,
    #[error("would add or change a relationship, which only `relate` does")]
    Row,
}

/// Rows and comments may move with their lines, and may go.
pub fn reserved_changes(path: &str, dialect: Dialect, texts: [&str; 2]) -> Vec<Reserved> {
    let [old, new] = texts.map(|text| Note { text, document: parse_file(path, text, dialect) });
    let [was, is] = [&old, &new].map(|it| it.document.visibility);
    // What broken YAML hides would count as soon as someone mends it.
    let is_broken = new.faults() > old.faults() || (new.faults() > 0 && new.head() != old.head());
    let stamp = STAMPS.into_iter().find(|key| old.values_of(key) != new.values_of(key));
    let changes = [
        (is_broken, Reserved::Frontmatter),
        (stamp.is_some(), Reserved::Stamp(stamp.unwrap_or_default())),
        (old.document.declared_type() != new.document.declared_type(), Reserved::Type),
        (
            discriminant(&was) != discriminant(&is) || was.effective() != is.effective(),
            Reserved::Visibility,
        ),
        (gains(old.comments().map(|it| it.0), new.comments().map(|it| it.0)), Reserved::Comment),
        (gains(old.comments(), new.comments()), Reserved::CommentedLine),
        (gains(old.rows(), new.rows()), Reserved::Row),
    ];
    changes.into_iter().filter(|it| it.0).map(|it| it.1).collect()
}

struct Note<'a> {
    text: &'a str,
    document: Document,
}

impl Note<'_> {
    fn head(&self) -> &str {
        &self.text[..self.document.body_start()]
    }

    fn faults(&self) -> usize {
        let kinds = self.document.problems.iter().map(|it| it.kind);
        kinds
            .filter(|it| {
                matches!(it, ProblemKind::InvalidFrontmatter | ProblemKind::DoubledFrontmatter)
            })
            .count()
    }

    fn values_of(&self, key: &str) -> Vec<(&str, serde_json::Value)> {
        let entries = self.document.entries().iter();
        let named = entries.filter(|it| it.key.trim().eq_ignore_ascii_case(key));
        named.map(|it| (it.key.as_str(), field_value(&it.value))).collect()
    }

    /// Each with the line that it is about: its own or, if it stands alone, the next.
    fn comments(&self) -> impl Iterator<Item = (&str, &str)> {
        let text = self.text;
        self.document.marks_of(MarkKind::Directive).map(move |comment| {
            let line = Span::new(line_start(text, comment.start()), line_end(text, comment.end()));
            let margin = [' ', '\t', '>', '\n', '\r'];
            let next = text[line.end()..].trim_start_matches(margin);
            let subject = match text[line].trim_matches(margin) {
                _ if text[comment].contains("wikic-ignore-file") => "",
                own if own == &text[comment] => &next[..line_end(next, 0)],
                own => own,
            };
            (&text[comment], subject)
        })
    }

    /// Each with the comments on its line, which say whether it is only proposed.
    fn rows(&self) -> impl Iterator<Item = [&str; 3]> {
        self.document.rows.iter().map(|row| {
            let line = &self.text[row.span.start()..line_end(self.text, row.span.start())];
            let comments = line.find("<!--").map_or("", |at| &line[at..]);
            [row.name.as_str(), self.document.links[row.link as usize].target.as_str(), comments]
        })
    }
}

/// Whether `new` has anything more often than `old` has.
fn gains<T: Eq + Hash>(old: impl Iterator<Item = T>, mut new: impl Iterator<Item = T>) -> bool {
    let mut counts = FxHashMap::<T, isize>::default();
    old.for_each(|it| *counts.entry(it).or_default() += 1);
    new.any(|it| {
        let count = counts.entry(it).or_default();
        *count -= 1;
        *count < 0
    })
}
