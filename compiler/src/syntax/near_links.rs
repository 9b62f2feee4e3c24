//! What its writer meant as a link or a footnote, and the Markdown parser reads as plain text.

use std::cell::OnceCell;
use std::sync::LazyLock;

use compact_str::CompactString;
use regex::Regex;
use rustc_hash::FxHashSet;

use super::blocks::Layout;
use super::{Dialect, Found, Link, LinkSyntax, MarkKind, Problem, ProblemKind, pattern};
use crate::text::{Span, TextEdit, excerpt, fold, single_spaced};

/// How far a label or a destination is followed.
const LONGEST_PART: usize = 300;

/// `layout.opaque` has to cover the links that were found.
pub(super) fn scan(text: &str, body: Span, dialect: Dialect, layout: &Layout, found: &mut Found) {
    let has_inclusion = found.marks.iter().any(|mark| mark.kind == MarkKind::Inclusion);
    let scanner = Scanner { text, body, dialect, has_inclusion, labels: OnceCell::new() };
    let bytes = text.as_bytes();
    for index in memchr::memchr2_iter(b']', b'^', &bytes[body.range()]) {
        let at = body.start() + index;
        let read = match (bytes[at], bytes.get(at + 1)) {
            (b']', Some(b'(')) => Scanner::spaced_destination,
            (b']', Some(b'[')) => Scanner::reference,
            (b'^', _) if index > 0 && bytes[at - 1] == b'[' => Scanner::footnote,
            _ => continue,
        };
        if !layout.opaque.contains(at) && !layout.opaque.contains(at + 1) {
            read(&scanner, at, found);
        }
    }
}

struct Scanner<'a> {
    text: &'a str,
    body: Span,
    dialect: Dialect,
    has_inclusion: bool,
    /// Every `[label]:`, wherever it stands, since dialects differ in where one may.
    /// `None` if the build adds others.
    labels: OnceCell<Option<FxHashSet<CompactString>>>,
}

impl<'a> Scanner<'a> {
    /// `[text](a b.md)`
    fn spaced_destination(&self, close: usize, found: &mut Found) -> Option<()> {
        static PATH: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"^\(((?:[^()<>{}\[\]"`|\r\n]|\([^()\r\n]*\))+?\.[A-Za-z][A-Za-z0-9]{1,7}(?:#[^()"\r\n]*?)?)(?:\s+"[^"\r\n]*")?\s*\)"#,
            )
        });
        static URL: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r#"^\((https?://[^()<>{}"`|\r\n]+?)(?:\s+"[^"\r\n]*")?\s*\)"#)
        });
        let (text, label) = (self.text, self.label_before(close)?);
        let captures = [&PATH, &URL].iter().find_map(|it| it.captures(self.window(close + 1)))?;
        let destination = captures.get(1)?.as_str().trim();
        if !destination.contains(' ') {
            return None;
        }
        let start = label.start() - 1 - usize::from(text[..label.start() - 1].ends_with('!'));
        let span = Span::new(start, close + 1 + captures.get_match().len());
        if self.dialect.spaces_in_destinations {
            let link = Link::bare(text, LinkSyntax::Inline, span, destination, destination)?;
            found.links.push(Link {
                label_span: label,
                is_embed: start + 1 < label.start(),
                ..link
            });
            return Some(());
        }
        found.problems.push(Problem {
            kind: ProblemKind::InvalidDestination,
            span,
            message: format!(
                "the space in `{}` keeps this from being a link",
                excerpt(destination)
            ),
            help: "write each space as `%20`",
            fix: vec![TextEdit::replace(
                Span::of(destination, text),
                destination.replace(' ', "%20"),
            )],
        });
        Some(())
    }

    /// `[text][label]` and `[label][]`
    fn reference(&self, close: usize, found: &mut Found) -> Option<()> {
        let (text, first) = (self.text, self.label_before(close)?);
        let (second, _) = self.window(close + 2).split_once(']')?;
        let span = Span::new(first.start() - 1, close + second.len() + 3);
        let label = if second.is_empty() { &text[first] } else { second };
        // `cells[0][1]`, the citations `[1][2]`, `[a-z][0-9]` and `[[a]][[b]]`
        let is_index = text[..span.start()]
            .ends_with(|c: char| c.is_ascii_alphanumeric() || "_])[\\".contains(c))
            || text[span.end()..].starts_with(['[', '(', ']']);
        let is_words = |it: &str| {
            !is_character_class(it) && !it.starts_with('^') && !it.contains(['[', '{', '\\'])
        };
        // `[i][j]` is an index too.
        let letters = |it: &str| it.chars().filter(|c| c.is_alphabetic()).count();
        let has_text = letters(&text[first]) > 1
            || (letters(&text[first]) == 1 && letters(label) > 3)
            || text[..span.start()].ends_with('!');
        if is_index || !has_text || !is_words(&text[first]) || !is_words(label) {
            return None;
        }
        if !label.trim().is_empty() && !self.is_defined(label) {
            let message = format!("the label `{}` has no definition", excerpt(label));
            found.problems.push(undefined(
                span,
                message,
                "add a line `[label]: target`, or correct the label",
            ));
        }
        Some(())
    }

    /// `[^label]`
    fn footnote(&self, caret: usize, found: &mut Found) -> Option<()> {
        let (label, rest) = self.window(caret).split_once(']')?;
        let name = &label[1..];
        let is_name =
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        let is_pattern = is_character_class(name) || rest.starts_with(['*', '+', '(']);
        if is_name
            && !is_pattern
            && !self.text[..caret - 1].ends_with('\\')
            && !self.is_defined(label)
        {
            let message = format!("the footnote `{}` has no definition", excerpt(name));
            let span = Span::new(caret - 1, caret + label.len() + 1);
            found.problems.push(undefined(
                span,
                message,
                "add a line `[^label]: text`, or correct the label",
            ));
        }
        Some(())
    }

    /// What stands between the `]` at `close` and its `[`, within one paragraph.
    fn label_before(&self, close: usize) -> Option<Span> {
        let from = self.text.floor_char_boundary(close.saturating_sub(LONGEST_PART));
        let before = &self.text[from.max(self.body.start())..close];
        let (lead, label) = before.rsplit_once('[')?;
        let is_whole = !label.contains(']') && !label.contains("\n\n") && !label.contains("\n\r\n");
        if is_whole && !lead.ends_with('\\') && !label.ends_with('\\') {
            Some(Span::of(label, self.text))
        } else {
            None
        }
    }

    fn window(&self, from: usize) -> &'a str {
        &self.text[from..self.text.floor_char_boundary(from + LONGEST_PART)]
    }

    fn is_defined(&self, label: &str) -> bool {
        static DEFINITION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([^\[\]]+)\]:"));
        let key = |label: &str| fold(&single_spaced(&label.replace('>', " ")));
        let all = || {
            let labels =
                FxHashSet::from_iter(DEFINITION.captures_iter(self.text).map(|it| key(&it[1])));
            if self.has_inclusion || labels.iter().any(|it| it.contains("{{")) {
                None
            } else {
                Some(labels)
            }
        };
        self.labels.get_or_init(all).as_ref().is_none_or(|labels| labels.contains(&key(label)))
    }
}

/// `a-z` and `0-9a-f`
fn is_character_class(label: &str) -> bool {
    let mut ranges = label.as_bytes().chunks(3);
    ranges.next().is_some_and(|it| matches!(it, [low, b'-', high] if low < high))
}

fn undefined(span: Span, message: String, help: &'static str) -> Problem {
    Problem { kind: ProblemKind::UndefinedReference, span, message, help, fix: Vec::new() }
}
