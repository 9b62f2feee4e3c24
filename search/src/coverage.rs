//! What share of a question's terms a passage contains.

use std::collections::BTreeSet;

use crate::occurrences::shared_prefix;
use crate::query::{Clause, Query, Term};
use crate::words::{Words, is_stop_word, stem, term_text};

/// The terms of a query, each weighted by its inverse document frequency.
pub struct Terms {
    pub(crate) clauses: Vec<Clause>,
    pub(crate) weights: Vec<f32>,
}

/// Some of the terms of one query.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct TermSet(u128);

impl TermSet {
    pub fn with(self, other: TermSet) -> TermSet {
        TermSet(self.0 | other.0)
    }

    fn contains(self, index: usize) -> bool {
        index < 128 && self.0 >> index & 1 == 1
    }
}

impl Terms {
    /// The terms that a search would find in this text.
    pub fn found_in(&self, text: &str) -> TermSet {
        let (mut pieces, mut compounds) = (Vec::new(), Vec::new());
        let mut reader = Words::new(text);
        while let Some(word) = reader.next_word() {
            pieces.extend(word.chunks(1).map(|piece| term_text(text, piece)));
            if word.len() > 1 {
                compounds.push(term_text(text, word));
            }
        }
        let occurs = |clause: &Clause| {
            let row = Vec::from_iter(clause.words.iter().flat_map(|word| &word.pieces));
            let whole = match &clause.words[..] {
                [only] => only.joined.as_ref().or(only.pieces.first()),
                _ => None,
            };
            let is_row =
                |found: &[String]| row.iter().zip(found).all(|(term, it)| is_form_of(it, term));
            (!row.is_empty() && pieces.windows(row.len()).any(is_row))
                || whole.is_some_and(|term| {
                    pieces.iter().chain(&compounds).any(|it| is_form_of(it, term))
                })
        };
        let found = self.clauses.iter().take(128).enumerate().filter(|(_, clause)| occurs(clause));
        TermSet(found.fold(0, |set, (index, _)| set | 1 << index))
    }

    /// The weight of the found terms, as a share of the weight of all.
    pub fn coverage(&self, found: TermSet) -> f64 {
        let weights = self.weights.iter().map(|weight| f64::from(*weight));
        let held = weights.clone().enumerate().filter(|(index, _)| found.contains(*index));
        held.fold(0.0, |sum, (_, weight)| sum + weight)
            / weights.sum::<f64>().max(f64::MIN_POSITIVE)
    }

    pub fn missing(&self, found: TermSet) -> Vec<String> {
        let missing = self.clauses.iter().enumerate().filter(|(index, _)| !found.contains(*index));
        missing.map(|(_, clause)| clause.label.clone()).filter(|it| !it.is_empty()).collect()
    }
}

/// The stems of a short text's words, without stop words.
pub fn telling_stems(text: &str) -> BTreeSet<String> {
    let query = Query { text: text.into(), ..Query::default() };
    let labels = query.clauses().into_iter().map(|clause| clause.label);
    let keywords = labels.filter(|label| !label.is_empty() && !is_stop_word(label));
    keywords.map(|label| stem(&label).unwrap_or(label)).collect()
}

fn is_form_of(word: &str, term: &Term) -> bool {
    match term {
        Term::Exact(exact) => word == exact,
        Term::Stem(wanted) => {
            word.starts_with(shared_prefix(wanted))
                && stem(word).as_deref().unwrap_or(word) == wanted
        }
    }
}
