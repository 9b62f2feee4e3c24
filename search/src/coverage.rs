//! Which of a question's terms a passage contains.

use std::collections::BTreeSet;

use wikic_compiler::config::Language;

use crate::english::{self, stem};
use crate::languages::{LanguageSet, indexed_stem};
use crate::query::{Clause, Corrections, Query, Term, corrections};
use crate::words::{Words, term_text};

/// The terms of a query, each weighted by its inverse document frequency.
pub struct Terms {
    pub(crate) clauses: Vec<Clause>,
    pub(crate) weights: Vec<f32>,
    /// Whether so many entities have the term that it tells none from another.
    pub(crate) is_common: Vec<bool>,
}

/// Some of the terms of one query, as bits.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct TermSet {
    found: u128,
    /// Found only as a longer word, or with a typo mended.
    guessed: u128,
    /// Stop words in the language of the text.
    ignored: u128,
}

impl TermSet {
    pub fn with(self, other: TermSet) -> TermSet {
        TermSet {
            found: self.found | other.found,
            guessed: self.guessed | other.guessed,
            ignored: self.ignored | other.ignored,
        }
    }

    pub fn len(self) -> usize {
        (self.found | self.guessed).count_ones() as usize
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub fn adds_to(self, other: TermSet) -> bool {
        (self.found | self.guessed) & !(other.found | other.guessed) != 0
    }
}

/// A word of a text, in the forms in which terms are compared with it.
struct Token {
    term: String,
    stem: Option<String>,
}

impl Terms {
    /// The terms that a search would find in this text.
    pub fn found_in(&self, text: &str, language: Language) -> TermSet {
        let (mut pieces, mut compounds) = (Vec::new(), Vec::new());
        let mut reader = Words::new(text);
        while let Some(word) = reader.next_word() {
            pieces.extend(word.iter().map(|piece| Token {
                term: term_text(text, std::slice::from_ref(piece)),
                stem: indexed_stem(&text[piece.clone()], language),
            }));
            if word.len() > 1 {
                compounds.push(Token { term: term_text(text, word), stem: None });
            }
        }
        let has = |term: &Term| pieces.iter().chain(&compounds).any(|it| it.is(term, language));
        let occurs = |clause: &Clause| {
            if clause.is_identifier || is_number(&clause.label) {
                return has_whole(text, &clause.label);
            }
            let row = Vec::from_iter(clause.words.iter().flat_map(|word| &word.pieces));
            let whole = match &clause.words[..] {
                [only] => only.joined.as_ref().or(only.pieces.first()),
                _ => None,
            };
            let is_row =
                |found: &[Token]| row.iter().zip(found).all(|(term, it)| it.is(term, language));
            (row.len() > 1 && pieces.windows(row.len()).any(is_row)) || whole.is_some_and(has)
        };
        let ignored = self.bits(|clause| {
            let is_figure = is_number(clause.label.trim_start_matches('v'));
            clause.stop_word_in.contains(language) || (clause.is_piece && is_figure)
        });
        TermSet {
            found: self.bits(occurs) & !ignored,
            guessed: self.bits(|clause| clause.guesses.iter().any(has)) & !ignored,
            ignored,
        }
    }

    /// Like `found_in`, for the name of a property, which a question may have as a verb: `director`
    /// has `directed`.
    pub fn found_in_key(&self, key: &str, language: Language) -> TermSet {
        const SHORTEST_STEM: usize = 5;
        let key = key.to_lowercase();
        let begins_key = |clause: &Clause| {
            stem(&clause.label).is_some_and(|it| it.len() >= SHORTEST_STEM && key.starts_with(&it))
        };
        let derived = TermSet { found: self.bits(begins_key), ..TermSet::default() };
        self.found_in(&key, language).with(derived)
    }

    /// The weight of the found terms, as a share of the weight of all. A guess counts half.
    pub fn coverage(&self, set: TermSet) -> f64 {
        let weight = |bits: u128| {
            let chosen = self.weights.iter().enumerate().filter(|(index, _)| has_bit(bits, *index));
            chosen.fold(0.0, |sum, (_, weight)| sum + f64::from(*weight))
        };
        (weight(set.found) + weight(set.guessed & !set.found) / 2.0)
            / weight(!set.ignored).max(f64::MIN_POSITIVE)
    }

    /// Whether the set has every term that says what the question is about, and most of its terms.
    pub fn are_met_by(&self, set: TermSet) -> bool {
        let topic = self.topic();
        let is_telling = |index: usize| has_bit(topic, index);
        let (found, missing): (Vec<_>, Vec<_>) = (0..self.clauses.len())
            .filter(|index| !has_bit(set.ignored, *index) && !self.clauses[*index].is_piece)
            .partition(|index| has_bit(set.found, *index));
        set.found & topic != 0
            && missing.len() <= found.len().div_ceil(2)
            && !missing.into_iter().any(is_telling)
    }

    /// Those of the set that most entities have.
    pub fn common_among(&self, set: TermSet) -> TermSet {
        let common = self.is_common.iter().take(128).enumerate().filter(|(_, it)| **it);
        let bits = common.fold(0u128, |bits, (index, _)| bits | 1 << index);
        TermSet { found: set.found & bits, ..TermSet::default() }
    }

    /// Whether the set has any term that does more than frame the question.
    pub fn are_touched_by(&self, set: TermSet) -> bool {
        (set.found | set.guessed) & self.topic() != 0
    }

    /// A question such as "What is work?" has only a light word to be about.
    fn topic(&self) -> u128 {
        match self.bits(|clause| !clause.is_light) {
            0 => self.bits(|clause| !clause.is_stop_word),
            bits => bits,
        }
    }

    pub fn missing(&self, set: TermSet) -> Vec<String> {
        let clauses = self.clauses.iter().enumerate().filter(|(_, it)| !it.is_piece);
        let missing = clauses.filter(|(index, _)| !has_bit(set.found | set.ignored, *index));
        missing.map(|(_, clause)| clause.label.clone()).filter(|it| !it.is_empty()).collect()
    }

    pub fn corrections(&self) -> Corrections {
        corrections(&self.clauses)
    }

    fn bits(&self, is_chosen: impl Fn(&Clause) -> bool) -> u128 {
        let chosen = self.clauses.iter().take(128).enumerate().filter(|(_, it)| is_chosen(it));
        chosen.fold(0, |bits, (index, _)| bits | 1 << index)
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `2.0` is in `v2.0`, and in neither `0.2.0` nor `2.0.1`.
fn has_whole(text: &str, identifier: &str) -> bool {
    let is_digit = |it: char| it.is_ascii_digit();
    let identifier =
        identifier.strip_prefix('v').filter(|it| it.starts_with(is_digit)).unwrap_or(identifier);
    let text = text.to_ascii_lowercase();
    text.match_indices(identifier).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + identifier.len()..]);
        let before = before.strip_suffix('v').unwrap_or(before);
        !before.ends_with(|it: char| it.is_ascii_alphanumeric())
            && !before.strip_suffix('.').is_some_and(|it| it.ends_with(is_digit))
            && !after.strip_prefix('.').unwrap_or(after).starts_with(is_digit)
    })
}

fn has_bit(bits: u128, index: usize) -> bool {
    index < 128 && bits >> index & 1 == 1
}

impl Token {
    fn is(&self, term: &Term, language: Language) -> bool {
        let Term::Forms { word, english_stems, indexed_stems } = term else {
            return self.term == term.word();
        };
        self.term == *word
            || self.stem.as_ref().is_some_and(|stem| indexed_stems.contains(stem))
            || (language == Language::English
                && english_stems.iter().any(|stem| english::has_stem(&self.term, stem)))
    }
}

/// The stems of a short text's words, without stop words. All forms of a word give the same one.
pub fn telling_stems(text: &str, language: Language) -> BTreeSet<String> {
    let query = Query { text: text.into(), ..Query::default() };
    let clauses = query.clauses(LanguageSet::from_iter([language]));
    let keywords =
        clauses.iter().filter(|it| !it.label.is_empty() && !it.is_stop_word && !it.is_identifier);
    BTreeSet::from_iter(keywords.map(|clause| match clause.only_term() {
        Some(Term::Forms { word, english_stems, indexed_stems }) => {
            indexed_stems.iter().chain(english_stems).next().unwrap_or(word).clone()
        }
        _ => clause.label.clone(),
    }))
}
