//! Finding near-duplicate texts by the words that they share.

use wikic_compiler::FileId;
use wikic_compiler::edit::content_pieces;
use wikic_compiler::syntax::{Document, is_relationships};

use super::features::{FeatureIndex, dice, distinct, feature};
use super::negation::{has_negation, is_negation};
use crate::english::is_stop_word;
use crate::words::terms;

/// The features by which notes are compared.
pub struct TextFeatures {
    /// Hashes of the words of the title and text, without stop words.
    words: Vec<u64>,
    /// A hash of the whole text. `None` if it has no words.
    whole: Option<u64>,
    is_negated: bool,
}

#[derive(Default)]
pub struct TextIndex(FeatureIndex<Entry>);

struct Entry {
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
/// Negates a note here. `has_negation` leaves it out, since it also judges rules, and the rule
/// `never pay without` is the opposite of `pay without`.
const WITHOUT: &str = "without";
const MIN_SIMILARITY: f64 = 0.6;

impl TextFeatures {
    /// Leaves out Relationships rows, and section headings, which may come from the schema.
    pub fn of(title: &str, text: &str, document: &Document) -> TextFeatures {
        let sections = document.sections(text);
        let prose = sections.filter(|it| !is_relationships(&it.heading.text));
        let spans = content_pieces(document, text).into_iter().chain(prose.map(|it| it.body));
        let (title, body) = (terms(title), Vec::from_iter(spans.flat_map(|it| terms(&text[it]))));
        let all = || title.iter().chain(&body);
        let keywords = all().filter(|it| !is_stop_word(it) && !is_negation(it) && *it != WITHOUT);
        // `works` must match `does not work`. A real stemmer would take ten times as long.
        let words = keywords.map(|word| feature(WORD, word.strip_suffix('s').unwrap_or(word)));
        TextFeatures {
            words: distinct(words),
            whole: if body.is_empty() { None } else { Some(feature(WHOLE, &body.join(" "))) },
            is_negated: has_negation(&title)
                || has_negation(&body)
                || all().any(|it| it == WITHOUT),
        }
    }
}

impl TextIndex {
    pub fn insert(&mut self, file: FileId, wording: TextFeatures) {
        let TextFeatures { words, whole, is_negated } = wording;
        let entry = Entry { file, word_count: words.len(), whole, is_negated };
        self.0.insert(file, entry, words.into_iter().chain(whole));
    }

    pub fn remove(&mut self, file: FileId) {
        self.0.remove(file);
    }

    /// In no order.
    pub fn matches(&self, wording: &TextFeatures) -> Vec<TextMatch> {
        let size = wording.words.len();
        let fewest = (size as f64 * MIN_SIMILARITY / (2.0 - MIN_SIMILARITY)) as usize;
        let is_equal = |entry: &Entry| entry.whole.is_some() && entry.whole == wording.whole;
        let equal = self.0.sharing(wording.whole.as_slice(), 1).map(|(entry, _)| (entry, 1.0));
        let alike = self.0.sharing(&wording.words, fewest).filter(|(entry, _)| !is_equal(entry));
        let alike = alike.map(|(entry, shared)| (entry, dice(shared, size, entry.word_count)));
        let found = equal.chain(alike.filter(|(_, score)| *score >= MIN_SIMILARITY));
        Vec::from_iter(found.map(|(entry, score)| TextMatch {
            file: entry.file,
            score: (score * 100.0).round() / 100.0,
            is_equal: is_equal(entry),
            flips_negation: entry.is_negated != wording.is_negated,
        }))
    }
}
