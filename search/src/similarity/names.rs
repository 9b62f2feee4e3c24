//! Matching a name that someone typed against the names of entities.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::Serialize;
use wikic_compiler::FileId;
use wikic_compiler::text::fold;

use super::overlap::{Overlap, dice, distinct, feature};
use crate::words::{is_stop_word, terms};

/// How a name was matched, the surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum NameMatch {
    Exact,
    Alias,
    Typo,
    Tokens,
    Initials,
    Similar,
}

/// A name without case, accents, spaces and punctuation.
pub struct Name {
    key: String,
    trigrams: Vec<u64>,
    words: Vec<u64>,
    /// With and without the small words. Empty for a name of one word.
    initials: Vec<String>,
}

#[derive(Default)]
pub struct NameIndex(Overlap<Known>);

struct Known {
    file: FileId,
    /// Breaks ties in the same way on every run.
    path: Arc<str>,
    key: String,
    is_alias: bool,
    trigram_count: usize,
    word_count: usize,
    digits: u64,
}

const TRIGRAM: u64 = 0;
const WORD: u64 = 1;
const INITIALS: u64 = 2;
/// A heading can be a whole paragraph, and its start is enough to tell it from others.
const LONGEST_NAME_BYTES: usize = 1000;
const SHORTEST_WITH_TYPO: usize = 5;
/// Swapping two neighbours is the edit that breaks the most.
const TRIGRAMS_LOST_TO_A_TYPO: usize = 4;
const LEAST_SIMILARITY: f64 = 0.5;

impl Name {
    pub fn new(text: &str) -> Name {
        let text = &text[..text.floor_char_boundary(LONGEST_NAME_BYTES)];
        let words = terms(text);
        let mut key = String::new();
        for word in &words {
            // `1.2` is not `12`.
            if key.ends_with(char::is_numeric) && word.starts_with(char::is_numeric) {
                key.push('.');
            }
            key.push_str(word);
        }
        if key.is_empty() {
            key = fold(text.trim()).into();
        }
        let padded = format!("  {key}  ");
        let starts = Vec::from_iter(padded.char_indices().map(|it| it.0).chain([padded.len()]));
        let trigrams = starts.windows(4).map(|it| feature(TRIGRAM, &padded[it[0]..it[3]]));
        let initials = [true, false].map(|keeps_all| {
            let kept = words.iter().filter(|word| keeps_all || !is_stop_word(word));
            String::from_iter(kept.filter_map(|word| word.chars().next()))
        });
        let mut initials = Vec::from_iter(initials.into_iter().filter(|it| it.chars().count() > 1));
        initials.dedup();
        Name {
            trigrams: distinct(trigrams),
            words: distinct(words.iter().map(|word| feature(WORD, word))),
            initials,
            key,
        }
    }

    fn digits(&self) -> u64 {
        feature(WORD, &self.key.replace(|it: char| !it.is_numeric(), ""))
    }
}

impl NameIndex {
    /// The first name is the title, and the others are aliases.
    pub fn insert(&mut self, file: FileId, path: &Arc<str>, names: Vec<Name>) {
        for (index, name) in names.into_iter().enumerate() {
            let known = Known {
                file,
                path: path.clone(),
                is_alias: index > 0,
                trigram_count: name.trigrams.len(),
                word_count: name.words.len(),
                digits: name.digits(),
                key: name.key,
            };
            let initials = name.initials.iter().map(|it| feature(INITIALS, it));
            self.0.insert(file, known, name.trigrams.into_iter().chain(name.words).chain(initials));
        }
    }

    pub fn remove(&mut self, file: FileId) {
        self.0.remove(file);
    }

    /// Each file that matches at least as surely as `loosest`, once, with a score. The best first.
    pub fn matches<'a>(
        &'a self,
        name: &Name,
        loosest: NameMatch,
    ) -> impl Iterator<Item = (FileId, NameMatch, f64)> + use<'a> {
        let mut found = self.by_spelling(name, loosest);
        if loosest > NameMatch::Typo {
            found.extend(self.by_words(name));
        }
        let ranks = found.iter().enumerate().map(|(index, (known, kind, score))| {
            let known: &'a Known = known;
            (Reverse(*kind), (score * 100.0).round() as u32, Reverse(&*known.path), index)
        });
        let (mut ranks, mut seen) = (BinaryHeap::from_iter(ranks), FxHashSet::default());
        std::iter::from_fn(move || ranks.pop())
            .map(move |(kind, score, _, index)| (found[index].0.file, kind.0, score as f64 / 100.0))
            .filter(move |(file, ..)| seen.insert(*file))
    }

    fn by_spelling(&self, name: &Name, loosest: NameMatch) -> Vec<(&Known, NameMatch, f64)> {
        let (size, digits) = (name.trigrams.len(), name.digits());
        let for_typo = size.saturating_sub(TRIGRAMS_LOST_TO_A_TYPO);
        let allows_similar = loosest == NameMatch::Similar;
        let is_typo_of = |known: &Known| {
            let (own, other) = (name.key.chars().count(), known.key.chars().count());
            own.max(other) >= SHORTEST_WITH_TYPO
                && own.abs_diff(other) <= 1
                && strsim::osa_distance(&name.key, &known.key) == 1
        };
        let fewest = if allows_similar { for_typo.min(size / 3) } else { for_typo };
        let near = self.0.sharing(&name.trigrams, fewest);
        let judged = near.filter_map(|(known, shared)| {
            let similarity = dice(shared, size, known.trigram_count);
            let (kind, score) = match shared == size && known.key == name.key {
                true if known.is_alias => (NameMatch::Alias, 0.95),
                true => (NameMatch::Exact, 1.0),
                _ if shared >= for_typo && known.digits == digits && is_typo_of(known) => {
                    (NameMatch::Typo, 0.9)
                }
                _ if similarity >= LEAST_SIMILARITY => (NameMatch::Similar, similarity * 0.6),
                _ => return None,
            };
            (kind <= loosest).then_some((known, kind, score))
        });
        judged.collect()
    }

    fn by_words(&self, name: &Name) -> Vec<(&Known, NameMatch, f64)> {
        let size = name.words.len();
        let contained = self.0.sharing(&name.words, 1).filter_map(|(known, shared)| {
            let score = 0.6 + 0.25 * shared as f64 / size.max(known.word_count) as f64;
            (shared == size.min(known.word_count)).then_some((known, NameMatch::Tokens, score))
        });
        let spelled_out = self.0.sharing(&[feature(INITIALS, &name.key)], 1);
        let initials = Vec::from_iter(name.initials.iter().map(|it| feature(WORD, it)));
        let shortened = self.0.sharing(&initials, 1).filter(|(known, _)| known.word_count == 1);
        let initials = spelled_out.chain(shortened).map(|it| (it.0, NameMatch::Initials, 0.6));
        contained.chain(initials).collect()
    }
}
