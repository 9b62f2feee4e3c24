//! Turns a query into clauses. There is no query syntax, so this cannot fail.

use std::ops::Range;

use wikic_compiler::text::excerpt;

use crate::filter::Filter;
use crate::words::{Words, completes_how, is_stop_word, is_unspaced, stem, term_text};

/// What to look for. With no words at all, it matches every entity that passes the filters.
#[derive(Debug, Default, Clone)]
pub struct Query {
    /// A hit has at least one of these. An entry of several words is a phrase, here and below.
    pub any: Vec<String>,
    pub all: Vec<String>,
    pub not: Vec<String>,
    /// A question or a pasted error. A hit has some form of one of its words.
    pub text: String,
    pub filters: Vec<Filter>,
    /// A hit passes none of these.
    pub excluded: Vec<Filter>,
}

/// One thing to find in a document.
pub(crate) struct Clause {
    /// Its name in answers.
    pub(crate) label: String,
    pub(crate) role: Role,
    /// These must be adjacent.
    pub(crate) words: Vec<Word>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Any,
    All,
    Not,
    Text,
}

/// A word is found by its pieces in a row, or by all of them written as one.
pub(crate) struct Word {
    pub(crate) pieces: Vec<Term>,
    pub(crate) joined: Option<Term>,
}

#[derive(PartialEq)]
pub(crate) enum Term {
    Exact(String),
    Stem(String),
}

/// The start of a long paste says what it is about, and each further word costs time.
const MAX_TEXT_CLAUSES: usize = 96;

impl Query {
    pub fn has_words(&self) -> bool {
        self.any.iter().chain(&self.all).chain([&self.text]).any(|entry| !entry.trim().is_empty())
    }

    pub(crate) fn clauses(&self) -> Vec<Clause> {
        let mut clauses: Vec<Clause> = Vec::new();
        for (entries, role) in
            [(&self.any, Role::Any), (&self.all, Role::All), (&self.not, Role::Not)]
        {
            for entry in entries.iter().map(|entry| entry.trim()).filter(|entry| !entry.is_empty())
            {
                push_new(&mut clauses, exact_clause(entry, role));
            }
        }
        if !self.text.trim().is_empty() {
            clauses.extend(text_clauses(&self.text));
        }
        clauses
    }
}

fn exact_clause(text: &str, role: Role) -> Clause {
    let mut words = Vec::new();
    let mut reader = Words::new(text);
    while let Some(pieces) = reader.next_word() {
        words.push(word(text, pieces, Term::Exact));
    }
    Clause { label: excerpt(text).into(), role, words }
}

fn text_clauses(text: &str) -> Vec<Clause> {
    let (mut keywords, mut common) = (Vec::new(), Vec::new());
    // The unspaced character just before, and whether it is already part of a pair.
    let mut before: Option<(Range<usize>, bool)> = None;
    let mut follows_how = false;
    let mut reader = Words::new(text);
    while keywords.len() < MAX_TEXT_CLAUSES {
        let pieces = reader.next_word().unwrap_or_default();
        let unspaced = pieces.first().filter(|piece| text[piece.start..].starts_with(is_unspaced));
        // There is no dictionary, so each pair of adjacent characters counts as a word.
        let (run, is_paired) = match (before.take(), unspaced) {
            (Some((first, _)), Some(second)) if first.end == second.start => {
                (Some(first.start..second.end), true)
            }
            (Some((alone, false)), _) => (Some(alone), false),
            _ => (None, false),
        };
        if let Some(run) = run.map(|run| &text[run]) {
            let is_grammar = run.chars().all(|character| ('ぁ'..='ゟ').contains(&character));
            let list = if is_grammar { &mut common } else { &mut keywords };
            push_new(list, exact_clause(run, Role::Text));
        }
        before = unspaced.map(|piece| (piece.clone(), is_paired));
        if pieces.is_empty() {
            break;
        }
        if unspaced.is_some() {
            continue;
        }
        let whole = if pieces.len() > 1 { Some(pieces) } else { None };
        for pieces in whole.into_iter().chain(pieces.chunks(1)).take(MAX_TEXT_CLAUSES) {
            let label = term_text(text, pieces);
            let is_common = is_stop_word(&label) || (follows_how && completes_how(&label));
            follows_how = label == "how";
            let list = if is_common { &mut common } else { &mut keywords };
            let stemmed = |term: String| stem(&term).map_or(Term::Exact(term), Term::Stem);
            let words = vec![word(text, pieces, stemmed)];
            push_new(list, Clause { label, role: Role::Text, words });
        }
    }
    // Stop words count only if there is nothing else. With no word at all, nothing matches.
    let nothing = || vec![exact_clause("", Role::Text)];
    [keywords, common].into_iter().find(|clauses| !clauses.is_empty()).unwrap_or_else(nothing)
}

fn push_new(clauses: &mut Vec<Clause>, clause: Clause) {
    let is_same = |other: &Clause| {
        let pieces = clause.words.iter().map(|word| &word.pieces);
        other.role == clause.role && pieces.eq(other.words.iter().map(|word| &word.pieces))
    };
    if (clause.role != Role::Text || clauses.len() < MAX_TEXT_CLAUSES)
        && !clauses.iter().any(is_same)
    {
        clauses.push(clause);
    }
}

fn word(text: &str, pieces: &[Range<usize>], term: impl Fn(String) -> Term) -> Word {
    // A word with more pieces is encoded data, and is searched only as a whole.
    const MAX_PIECES: usize = 16;
    let joined = term(term_text(text, pieces));
    if !(2..=MAX_PIECES).contains(&pieces.len()) {
        return Word { pieces: vec![joined], joined: None };
    }
    let pieces = pieces.chunks(1).map(|piece| term(term_text(text, piece))).collect();
    Word { pieces, joined: Some(joined) }
}
