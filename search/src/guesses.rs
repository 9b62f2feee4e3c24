//! What a word that no entity has may have meant: the start of a word, or a typo.

use std::collections::BTreeSet;
use std::io;
use std::sync::LazyLock;

use levenshtein_automata::{DFA, Distance, LevenshteinAutomatonBuilder, SINK_STATE};
use rayon::prelude::*;
use tantivy_fst::Automaton;

use crate::index::{LiveSegment, SearchIndex};
use crate::languages::{LanguageSet, STEM_MARK};
use crate::occurrences;
use crate::query::{Clause, Term};
use crate::segment::WIDTH_MARK;

/// A pasted log is full of unknown words, and each costs a walk through the dictionary.
const MAX_GUESSED_WORDS: usize = 8;
const SHORTEST_PREFIX: usize = 3;
const SHORTEST_TYPO: usize = 4;
/// A shorter word is one letter away from too many others, so its first letter has to be right.
const ANY_LETTER_FROM: usize = 6;
const TWO_TYPOS_FROM: usize = 8;
const MAX_COMPLETIONS: usize = 16;
const MAX_CORRECTIONS: usize = 3;

/// The dictionary as one caller may see it.
pub(crate) struct Dictionary<'a> {
    pub(crate) index: &'a SearchIndex,
    /// For each segment and document.
    pub(crate) is_visible: &'a [Vec<bool>],
    pub(crate) languages: LanguageSet,
}

impl Dictionary<'_> {
    pub(crate) fn add_guesses(&self, clauses: &mut [Clause]) -> io::Result<()> {
        // In a sentence, a short word that the notes lack is far more often a word than a typo.
        let is_sentence = clauses.len() > 2;
        let mut tried = 0;
        for clause in clauses.iter_mut().filter(|clause| !clause.is_light) {
            let Some(term @ Term::Forms { word, .. }) = clause.only_term() else { continue };
            if tried < MAX_GUESSED_WORDS && word.contains(char::is_alphabetic) && !self.has(term)? {
                tried += 1;
                clause.guesses = self.guesses(word, is_sentence)?;
                if !clause.guesses.is_empty() && self.is_property(&clause.label) {
                    clause.guesses.clear();
                }
            }
        }
        Ok(())
    }

    /// The names of properties are not searched, but they are no typos.
    fn is_property(&self, word: &str) -> bool {
        self.index.segments.par_iter().zip(self.is_visible).any(|(live, is_visible)| {
            let table = &live.segment.table;
            let is_named = Vec::from_iter(
                table.attributes.iter().map(|it| it.name.eq_ignore_ascii_case(word)),
            );
            let mut visible = table.documents.iter().zip(is_visible).filter(|it| *it.1);
            is_named.contains(&true)
                && visible.any(|(it, _)| it.attributes.iter().any(|at| is_named[*at as usize]))
        })
    }

    fn guesses(&self, word: &str, is_sentence: bool) -> io::Result<Vec<Term>> {
        let length = word.chars().count();
        let [shortest_prefix, shortest_typo, two_typos_from] = if is_sentence {
            [SHORTEST_PREFIX + 1, ANY_LETTER_FROM, TWO_TYPOS_FROM + 2]
        } else {
            [SHORTEST_PREFIX, SHORTEST_TYPO, TWO_TYPOS_FROM]
        };
        if length < shortest_prefix {
            return Ok(Vec::new());
        }
        let mut longer = self.words(|| Prefix(word.as_bytes()))?;
        longer.sort_by_key(String::len);
        let completions = self.visible(longer, MAX_COMPLETIONS)?;
        // `E1234` is no typo of `E1235`.
        if !completions.is_empty() || length < shortest_typo || word.contains(char::is_numeric) {
            return Ok(completions.into_iter().map(Term::Exact).collect());
        }
        static ONE: LazyLock<LevenshteinAutomatonBuilder> =
            LazyLock::new(|| LevenshteinAutomatonBuilder::new(1, true));
        static TWO: LazyLock<LevenshteinAutomatonBuilder> =
            LazyLock::new(|| LevenshteinAutomatonBuilder::new(2, true));
        for edits in [&ONE, &TWO].into_iter().take(if length < two_typos_from { 1 } else { 2 }) {
            let automaton = edits.build_dfa(word);
            let mut near = self.words(|| Typo(&automaton))?;
            near.retain(|it| length >= ANY_LETTER_FROM || it.chars().next() == word.chars().next());
            let corrections = self.visible(near, MAX_CORRECTIONS)?;
            if !corrections.is_empty() {
                let forms = |it: &String| Term::forms(it, it.clone(), self.languages);
                return Ok(corrections.iter().map(forms).collect());
            }
        }
        Ok(Vec::new())
    }

    /// The words that an automaton accepts, visible or not, in alphabetical order.
    fn words<A: Automaton<State: Clone>>(
        &self,
        automaton: impl Fn() -> A + Sync,
    ) -> io::Result<Vec<String>> {
        let in_segment = |live: &LiveSegment| {
            let mut stream = live.segment.postings.terms().search(automaton()).into_stream()?;
            let mut words = Vec::new();
            while let Some((key, _)) = stream.next() {
                let key = String::from_utf8_lossy(key);
                if !key.starts_with(STEM_MARK) {
                    words.extend(key.split(WIDTH_MARK).next().map(String::from));
                }
            }
            Ok(words)
        };
        let found: Vec<_> =
            self.index.segments.par_iter().map(in_segment).collect::<io::Result<_>>()?;
        Ok(Vec::from_iter(BTreeSet::from_iter(found.into_iter().flatten())))
    }

    fn visible(&self, words: Vec<String>, most: usize) -> io::Result<Vec<String>> {
        let mut kept = Vec::new();
        for word in words {
            if kept.len() < most && self.has(&Term::Exact(word.clone()))? {
                kept.push(word);
            }
        }
        Ok(kept)
    }

    fn has(&self, term: &Term) -> io::Result<bool> {
        for (live, is_visible) in self.index.segments.iter().zip(self.is_visible) {
            if occurrences::exists(&live.segment, term, is_visible)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

struct Prefix<'a>(&'a [u8]);

impl Automaton for Prefix<'_> {
    /// How many bytes agree. `None` after one that does not.
    type State = Option<usize>;

    fn start(&self) -> Option<usize> {
        Some(0)
    }

    fn is_match(&self, state: &Option<usize>) -> bool {
        *state == Some(self.0.len())
    }

    fn can_match(&self, state: &Option<usize>) -> bool {
        state.is_some()
    }

    fn accept(&self, state: &Option<usize>, byte: u8) -> Option<usize> {
        let count = (*state)?;
        match self.0.get(count) {
            None => Some(count),
            Some(next) if *next == byte => Some(count + 1),
            Some(_) => None,
        }
    }
}

struct Typo<'a>(&'a DFA);

impl Automaton for Typo<'_> {
    /// With whether the word has ended, and only its width follows.
    type State = (u32, bool);

    fn start(&self) -> (u32, bool) {
        (self.0.initial_state(), false)
    }

    fn is_match(&self, (state, _): &(u32, bool)) -> bool {
        matches!(self.0.distance(*state), Distance::Exact(_))
    }

    fn can_match(&self, (state, _): &(u32, bool)) -> bool {
        *state != SINK_STATE
    }

    fn accept(&self, &(state, has_ended): &(u32, bool), byte: u8) -> (u32, bool) {
        if has_ended || byte == WIDTH_MARK as u8 {
            return (state, true);
        }
        (self.0.transition(state, byte), false)
    }
}
