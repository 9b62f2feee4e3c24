//! From what the caller typed to patterns of terms. There is no syntax, so nothing can be wrong.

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
    /// How answers name it.
    pub(crate) label: String,
    pub(crate) role: Role,
    /// These have to stand next to each other.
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
const MOST_TEXT_CLAUSES: usize = 96;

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
    let (mut telling, mut common) = (Vec::new(), Vec::new());
    // The unspaced character just before, and whether it is already part of a pair.
    let mut before: Option<(Range<usize>, bool)> = None;
    let mut follows_how = false;
    let mut reader = Words::new(text);
    while telling.len() < MOST_TEXT_CLAUSES {
        let pieces = reader.next_word().unwrap_or_default();
        let unspaced = pieces.first().filter(|piece| text[piece.start..].starts_with(is_unspaced));
        // Without a dictionary, every pair of neighbouring characters stands in for a word.
        let (run, is_paired) = match (before.take(), unspaced) {
            (Some((first, _)), Some(second)) if first.end == second.start => {
                (Some(first.start..second.end), true)
            }
            (Some((alone, false)), _) => (Some(alone), false),
            _ => (None, false),
        };
        if let Some(run) = run.map(|run| &text[run]) {
            let is_grammar = run.chars().all(|character| ('ぁ'..='ゟ').contains(&character));
            let list = if is_grammar { &mut common } else { &mut telling };
            push_new(list, exact_clause(run, Role::Text));
        }
        before = unspaced.map(|piece| (piece.clone(), is_paired));
        if pieces.is_empty() {
            break;
        }
        if unspaced.is_some() {
            continue;
        }
        let whole = Some(pieces).filter(|pieces| pieces.len() > 1);
        for pieces in whole.into_iter().chain(pieces.chunks(1)).take(MOST_TEXT_CLAUSES) {
            let label = term_text(text, pieces);
            let is_common = is_stop_word(&label) || (follows_how && completes_how(&label));
            follows_how = label == "how";
            let list = if is_common { &mut common } else { &mut telling };
            let stemmed = |term: String| stem(&term).map_or(Term::Exact(term), Term::Stem);
            let words = vec![word(text, pieces, stemmed)];
            push_new(list, Clause { label, role: Role::Text, words });
        }
    }
    // "To be or not to be" has nothing else to go by, and "?!" matches nothing.
    let nothing = || vec![exact_clause("", Role::Text)];
    [telling, common].into_iter().find(|clauses| !clauses.is_empty()).unwrap_or_else(nothing)
}

fn push_new(clauses: &mut Vec<Clause>, clause: Clause) {
    let is_same = |other: &Clause| {
        let pieces = clause.words.iter().map(|word| &word.pieces);
        other.role == clause.role && pieces.eq(other.words.iter().map(|word| &word.pieces))
    };
    if (clause.role != Role::Text || clauses.len() < MOST_TEXT_CLAUSES)
        && !clauses.iter().any(is_same)
    {
        clauses.push(clause);
    }
}

fn word(text: &str, pieces: &[Range<usize>], term: impl Fn(String) -> Term) -> Word {
    // More is not a name but encoded data, which is written one way only.
    const MOST_PIECES: usize = 16;
    let joined = term(term_text(text, pieces));
    if !(2..=MOST_PIECES).contains(&pieces.len()) {
        return Word { pieces: vec![joined], joined: None };
    }
    let pieces = pieces.chunks(1).map(|piece| term(term_text(text, piece))).collect();
    Word { pieces, joined: Some(joined) }
}
