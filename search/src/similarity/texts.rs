//! Finding the texts that say nearly the same, by the words that they share.

use wikic_compiler::FileId;
use wikic_compiler::edit::content_pieces;
use wikic_compiler::syntax::{Document, is_relationships};

use super::negation::{has_negation, is_negation};
use super::overlap::{Overlap, dice, distinct, feature};
use crate::words::{is_stop_word, terms};

/// What is compared of a note.
pub struct Wording {
    /// The telling words of its title and text.
    words: Vec<u64>,
    /// Of all words of its text in their order, if it has any.
    whole: Option<u64>,
    is_negated: bool,
}

#[derive(Default)]
pub struct TextIndex(Overlap<Known>);

struct Known {
    file: FileId,
    word_count: usize,
    whole: Option<u64>,
    is_negated: bool,
}

pub struct TextMatch {
    pub file: FileId,
    /// From 0 to 1, in hundredths.
    pub score: f64,
    pub is_equal: bool,
    pub flips_negation: bool,
}

const WORD: u64 = 0;
const WHOLE: u64 = 1;
/// Tells two notes apart, but is no negation of a rule: `never pay without` is the opposite of `pay without`.
const WITHOUT: &str = "without";
const LEAST_SIMILARITY: f64 = 0.6;

impl Wording {
    /// Rows are no part of it, nor are the headings of sections, which a schema may have set.
    pub fn of(title: &str, text: &str, document: &Document) -> Wording {
        let sections = document.sections(text);
        let prose = sections.filter(|it| !is_relationships(&it.heading.text));
        let spans = content_pieces(document, text).into_iter().chain(prose.map(|it| it.body));
        let (title, body) = (terms(title), Vec::from_iter(spans.flat_map(|it| terms(&text[it]))));
        let all = || title.iter().chain(&body);
        let telling = all().filter(|it| !is_stop_word(it) && !is_negation(it) && *it != WITHOUT);
        // `works` and `does not work` have to meet, and a real stemmer would take ten times as long.
        let words = telling.map(|word| feature(WORD, word.strip_suffix('s').unwrap_or(word)));
        Wording {
            words: distinct(words),
            whole: (!body.is_empty()).then(|| feature(WHOLE, &body.join(" "))),
            is_negated: has_negation(&title)
                || has_negation(&body)
                || all().any(|it| it == WITHOUT),
        }
    }
}

impl TextIndex {
    pub fn insert(&mut self, file: FileId, wording: Wording) {
        let Wording { words, whole, is_negated } = wording;
        let known = Known { file, word_count: words.len(), whole, is_negated };
        self.0.insert(file, known, words.into_iter().chain(whole));
    }

    pub fn remove(&mut self, file: FileId) {
        self.0.remove(file);
    }

    /// In no order.
    pub fn matches(&self, wording: &Wording) -> Vec<TextMatch> {
        let size = wording.words.len();
        let fewest = (size as f64 * LEAST_SIMILARITY / (2.0 - LEAST_SIMILARITY)) as usize;
        let is_equal = |known: &Known| known.whole.is_some() && known.whole == wording.whole;
        let equal = self.0.sharing(wording.whole.as_slice(), 1).map(|(known, _)| (known, 1.0));
        let alike = self.0.sharing(&wording.words, fewest).filter(|(known, _)| !is_equal(known));
        let alike = alike.map(|(known, shared)| (known, dice(shared, size, known.word_count)));
        let found = equal.chain(alike.filter(|(_, score)| *score >= LEAST_SIMILARITY));
        Vec::from_iter(found.map(|(known, score)| TextMatch {
            file: known.file,
            score: (score * 100.0).round() / 100.0,
            is_equal: is_equal(known),
            flips_negation: known.is_negated != wording.is_negated,
        }))
    }
}
