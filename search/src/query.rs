//! Turns a query into clauses. There is no query syntax, so this cannot fail.

use std::ops::Range;
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;
use wikic_compiler::config::Language;
use wikic_compiler::text::excerpt;

use crate::english::{self, completes_how};
use crate::filter::Filter;
use crate::languages::{LanguageSet, indexed_stem, is_stop_word};
use crate::words::{Words, is_unspaced, term_text};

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
    /// Whether hits by meaning are going to be blended in.
    pub is_by_meaning: bool,
}

/// One thing to find in a document.
pub(crate) struct Clause {
    /// Its name in answers.
    pub(crate) label: String,
    pub(crate) role: Role,
    /// These must be adjacent.
    pub(crate) words: Vec<Word>,
    /// What stands in for a word that no entity has.
    pub(crate) guesses: Vec<Term>,
    /// Entities in these languages do not match it.
    pub(crate) stop_word_in: LanguageSet,
    /// It is one in every language, and counts only because the text has no other word.
    pub(crate) is_stop_word: bool,
    /// It frames a question, and an answer need not have it.
    pub(crate) is_light: bool,
    /// It is a piece of a longer word or of an identifier, which is a clause too.
    pub(crate) is_piece: bool,
    /// It is a version, date or name such as `0.28.1` or `HTTP/3`, and its label is how it is written.
    pub(crate) is_identifier: bool,
}

/// For each word that no entity has, the words that were searched for in its place.
pub type Corrections = IndexMap<String, Vec<String>>;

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

pub(crate) enum Term {
    Exact(String),
    /// The word, and those that share a stem with it in the language of their entity.
    Forms {
        word: String,
        english_stems: Vec<String>,
        indexed_stems: Vec<String>,
    },
}

impl Term {
    /// `word` is `written` without case and accents.
    pub(crate) fn forms(written: &str, word: String, languages: LanguageSet) -> Term {
        let has_english = languages.contains(Language::English);
        Term::Forms {
            english_stems: if has_english { english::stems(&word) } else { Vec::new() },
            indexed_stems: languages.iter().filter_map(|it| indexed_stem(written, it)).collect(),
            word,
        }
    }

    pub(crate) fn word(&self) -> &str {
        let (Term::Exact(word) | Term::Forms { word, .. }) = self;
        word
    }

    fn stems(&self) -> [&[String]; 2] {
        match self {
            Term::Exact(_) => [&[], &[]],
            Term::Forms { english_stems, indexed_stems, .. } => [english_stems, indexed_stems],
        }
    }
}

/// Whether they find the same.
impl PartialEq for Term {
    fn eq(&self, other: &Term) -> bool {
        let is_stemmed = self.stems().iter().any(|stems| !stems.is_empty());
        self.stems() == other.stems() && (is_stemmed || self.word() == other.word())
    }
}

impl Clause {
    fn new(label: String, role: Role, words: Vec<Word>) -> Clause {
        let (guesses, stop_word_in) = Default::default();
        Clause {
            label,
            role,
            words,
            guesses,
            stop_word_in,
            is_stop_word: false,
            is_light: false,
            is_piece: false,
            is_identifier: false,
        }
    }

    /// `None` unless it is one plain word.
    pub(crate) fn only_term(&self) -> Option<&Term> {
        match &self.words[..] {
            [Word { pieces, joined: None }] if pieces.len() == 1 => pieces.first(),
            _ => None,
        }
    }
}

pub(crate) fn corrections(clauses: &[Clause]) -> Corrections {
    let guessed = clauses.iter().filter(|clause| !clause.guesses.is_empty());
    let words = |clause: &Clause| clause.guesses.iter().map(|it| it.word().to_owned()).collect();
    guessed.map(|clause| (clause.label.clone(), words(clause))).collect()
}

/// The start of a long paste says what it is about, and each further word costs time.
const MAX_TEXT_CLAUSES: usize = 96;

impl Query {
    pub fn has_words(&self) -> bool {
        self.any.iter().chain(&self.all).chain([&self.text]).any(|entry| !entry.trim().is_empty())
    }

    /// `languages` are those of the entities to search.
    pub(crate) fn clauses(&self, languages: LanguageSet) -> Vec<Clause> {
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
            clauses.extend(text_clauses(&self.text, languages));
        }
        clauses
    }
}

fn exact_clause(text: &str, role: Role) -> Clause {
    let mut words = Vec::new();
    let mut reader = Words::new(text);
    while let Some(pieces) = reader.next_word() {
        words.push(word(text, pieces, |_, term| Term::Exact(term)));
    }
    Clause::new(excerpt(text).into(), role, words)
}

fn text_clauses(text: &str, languages: LanguageSet) -> Vec<Clause> {
    let (mut keywords, mut common) = (Vec::new(), Vec::new());
    // The unspaced character just before, and whether it is already part of a pair.
    let mut before: Option<(Range<usize>, bool)> = None;
    let mut follows_how = false;
    let identifiers = identifiers(text);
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
        let identifier = identifiers.iter().find(|it| it.contains(&pieces[0].start));
        if let Some(range) = identifier {
            let clause = exact_clause(&text[range.clone()].to_lowercase(), Role::Text);
            push_new(&mut keywords, Clause { is_identifier: true, ..clause });
        }
        let whole = if pieces.len() > 1 { Some(pieces) } else { None };
        for pieces in whole.into_iter().chain(pieces.chunks(1)).take(MAX_TEXT_CLAUSES) {
            let label = term_text(text, pieces);
            let is_stop = |language: &Language| match language {
                Language::English => {
                    english::is_stop_word(&label) || (follows_how && completes_how(&label))
                }
                other => is_stop_word(written(text, pieces), *other),
            };
            let stop_word_in = LanguageSet::from_iter(languages.iter().filter(is_stop));
            follows_how = label == "how";
            let is_light = languages.contains(Language::English) && english::is_light(&label);
            let words = vec![word(text, pieces, |written, it| Term::forms(written, it, languages))];
            let is_piece = identifier.is_some() || whole.is_some_and(|it| it.len() > pieces.len());
            let clause = Clause { is_light, is_piece, ..Clause::new(label, Role::Text, words) };
            if stop_word_in == languages {
                push_new(&mut common, Clause { is_stop_word: true, is_light: true, ..clause });
            } else {
                push_new(&mut keywords, Clause { stop_word_in, ..clause });
            }
        }
    }
    // Stop words count only if there is nothing else. With no word at all, nothing matches.
    let nothing = || vec![exact_clause("", Role::Text)];
    [keywords, common].into_iter().find(|clauses| !clauses.is_empty()).unwrap_or_else(nothing)
}

fn identifiers(text: &str) -> Vec<Range<usize>> {
    const LONGEST_BYTES: usize = 32;
    static IDENTIFIER: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?-u)\b(?:[A-Za-z]+[/-]\d+|[vV]?\d+[./-]\d+)(?:[./-]\d+)*\b";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let all = IDENTIFIER.find_iter(text).map(|it| it.range());
    all.filter(|it| it.len() <= LONGEST_BYTES).take(MAX_TEXT_CLAUSES).collect()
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

fn word(text: &str, pieces: &[Range<usize>], term: impl Fn(&str, String) -> Term) -> Word {
    let term = |pieces: &[Range<usize>]| term(written(text, pieces), term_text(text, pieces));
    // A word with more pieces is encoded data, and is searched only as a whole.
    const MAX_PIECES: usize = 16;
    let joined = term(pieces);
    if !(2..=MAX_PIECES).contains(&pieces.len()) {
        return Word { pieces: vec![joined], joined: None };
    }
    let pieces = pieces.chunks(1).map(term).collect();
    Word { pieces, joined: Some(joined) }
}

fn written<'a>(text: &'a str, pieces: &[Range<usize>]) -> &'a str {
    pieces.first().zip(pieces.last()).map_or("", |(first, last)| &text[first.start..last.end])
}
