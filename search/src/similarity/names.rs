//! Matching a name that someone typed against the names of entities.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::Serialize;
use wikic_compiler::FileId;
use wikic_compiler::text::fold;

use super::features::{FeatureIndex, dice, distinct, feature};
use crate::english::is_stop_word;
use crate::words::terms;

/// How a name was matched, from the strongest match to the weakest.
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
    /// With and without stop words. Empty for a name of one word.
    initials: Vec<String>,
}

#[derive(Default)]
pub struct NameIndex(FeatureIndex<Entry>);

struct Entry {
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
const MAX_NAME_BYTES: usize = 1000;
const MIN_TYPO_LENGTH: usize = 5;
/// Swapping two adjacent letters is the typo that changes the most trigrams.
const TRIGRAMS_LOST_TO_A_TYPO: usize = 4;
const MIN_SIMILARITY: f64 = 0.5;

impl Name {
    pub fn new(text: &str) -> Name {
        let text = &text[..text.floor_char_boundary(MAX_NAME_BYTES)];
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
            let entry = Entry {
                file,
                path: path.clone(),
                is_alias: index > 0,
                trigram_count: name.trigrams.len(),
                word_count: name.words.len(),
                digits: name.digits(),
                key: name.key,
            };
            let initials = name.initials.iter().map(|it| feature(INITIALS, it));
            self.0.insert(file, entry, name.trigrams.into_iter().chain(name.words).chain(initials));
        }
    }

    pub fn remove(&mut self, file: FileId) {
        self.0.remove(file);
    }

    /// Each file that matches at least as strongly as `loosest`, once, with a score. Best first.
    pub fn matches<'a>(
        &'a self,
        name: &Name,
        loosest: NameMatch,
    ) -> impl Iterator<Item = (FileId, NameMatch, f64)> + use<'a> {
        let mut found = self.by_spelling(name, loosest);
        if loosest > NameMatch::Typo {
            found.extend(self.by_words(name));
        }
        let ranks = found.iter().enumerate().map(|(index, (entry, kind, score))| {
            let entry: &'a Entry = entry;
            (Reverse(*kind), (score * 100.0).round() as u32, Reverse(&*entry.path), index)
        });
        let (mut ranks, mut seen) = (BinaryHeap::from_iter(ranks), FxHashSet::default());
        std::iter::from_fn(move || ranks.pop())
            .map(move |(kind, score, _, index)| (found[index].0.file, kind.0, score as f64 / 100.0))
            .filter(move |(file, ..)| seen.insert(*file))
    }

    fn by_spelling(&self, name: &Name, loosest: NameMatch) -> Vec<(&Entry, NameMatch, f64)> {
        let (size, digits) = (name.trigrams.len(), name.digits());
        let for_typo = size.saturating_sub(TRIGRAMS_LOST_TO_A_TYPO);
        let allows_similar = loosest == NameMatch::Similar;
        let is_typo_of = |entry: &Entry| {
            let (own, other) = (name.key.chars().count(), entry.key.chars().count());
            own.max(other) >= MIN_TYPO_LENGTH
                && own.abs_diff(other) <= 1
                && strsim::osa_distance(&name.key, &entry.key) == 1
        };
        let fewest = if allows_similar { for_typo.min(size / 3) } else { for_typo };
        let near = self.0.sharing(&name.trigrams, fewest);
        let judged = near.filter_map(|(entry, shared)| {
            let similarity = dice(shared, size, entry.trigram_count);
            let (kind, score) = match shared == size && entry.key == name.key {
                true if entry.is_alias => (NameMatch::Alias, 0.95),
                true => (NameMatch::Exact, 1.0),
                _ if shared >= for_typo && entry.digits == digits && is_typo_of(entry) => {
                    (NameMatch::Typo, 0.9)
                }
                _ if similarity >= MIN_SIMILARITY => (NameMatch::Similar, similarity * 0.6),
                _ => return None,
            };
            Some((entry, kind, score))
        });
        judged.filter(|(_, kind, _)| *kind <= loosest).collect()
    }

    fn by_words(&self, name: &Name) -> Vec<(&Entry, NameMatch, f64)> {
        let size = name.words.len();
        let sharing = self.0.sharing(&name.words, 1);
        let contained = sharing.filter(|(entry, shared)| *shared == size.min(entry.word_count));
        let contained = contained.map(|(entry, shared)| {
            let score = 0.6 + 0.25 * shared as f64 / size.max(entry.word_count) as f64;
            (entry, NameMatch::Tokens, score)
        });
        let spelled_out = self.0.sharing(&[feature(INITIALS, &name.key)], 1);
        let initials = Vec::from_iter(name.initials.iter().map(|it| feature(WORD, it)));
        let shortened = self.0.sharing(&initials, 1).filter(|(entry, _)| entry.word_count == 1);
        let initials = spelled_out.chain(shortened).map(|it| (it.0, NameMatch::Initials, 0.6));
        contained.chain(initials).collect()
    }
}
