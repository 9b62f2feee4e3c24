//! Ranking by words and by meaning together.
//!
//! Meaning ranks a question that is in other words than the text, and words rank names, dates and
//! identifiers. So closeness is the base, and a hit's words count for more as one of its passages
//! has more of the question. Both are added to the score by words, which leaves every other hit in
//! its place below them.

use rustc_hash::FxHashSet;

use crate::matches::{Hit, Lift, Matches};
use crate::score::{COVERAGE_WEIGHT, MEANING_WEIGHT};
use crate::segment::Key;

/// How near an entity's nearest passage is to the question.
#[derive(Debug, Clone, Copy)]
pub struct Closeness {
    pub key: Key,
    /// The passage's number, which only the caller knows the meaning of.
    pub passage: usize,
    /// From 0 for unrelated to 1.
    pub value: f32,
}

/// The leading hits by words whose closeness is needed.
pub const BLENDED_HITS: usize = 50;
/// An entity with none of the words is a hit if it is among so many of the nearest,
const MAX_BY_MEANING: usize = 20;
/// and at least so close, and half as close as the nearest.
const LEAST_CLOSENESS: f32 = 0.15;

impl Closeness {
    pub fn is_related(&self) -> bool {
        self.value >= LEAST_CLOSENESS
    }
}

impl Matches<'_> {
    /// `leaders` are the best hits by words. `nearest` is in order, and lacks those without a vector.
    pub fn blend(&mut self, leaders: &[Hit], nearest: &[Closeness]) {
        let Some(closest) = nearest.first().map(|it| it.value) else { return };
        let best = leaders.iter().map(|hit| self.word_score(hit)).fold(0.0, f32::max);
        let unit = MEANING_WEIGHT * if best > 0.0 { best } else { 1.0 };
        // A model cannot read an identifier, so the one hit that has it counts as the nearest.
        let owner = leaders.split_first().and_then(|(first, others)| {
            let is_own = |it: &usize| others.iter().all(|hit| !self.identifiers(hit).contains(it));
            self.identifiers(first).iter().any(is_own).then_some(first.key)
        });
        let lift = |matches: &Matches<'_>, hit: &Hit, near: Option<&Closeness>| {
            if owner == Some(hit.key) {
                let words = COVERAGE_WEIGHT * matches.word_score(hit);
                return Lift { meaning: unit * closest, words, passage: None };
            }
            let coverage = matches.coverage(hit);
            // Until a note is embedded, its words have to say how close it is.
            let closeness = near.map_or(closest * coverage.sqrt(), |it| it.value);
            Lift {
                meaning: unit * closeness,
                // Half of a question is in many notes by chance, so that has to count for little.
                words: COVERAGE_WEIGHT * coverage.powi(3) * matches.word_score(hit),
                passage: near.filter(|_| coverage < 0.5).map(|it| it.passage as u32),
            }
        };
        let measured = FxHashSet::from_iter(nearest.iter().map(|it| it.key));
        for hit in leaders.iter().filter(|hit| !measured.contains(&hit.key)) {
            self.lift(hit.key, lift(self, hit, None));
        }
        for (rank, near) in nearest.iter().enumerate() {
            let leader = leaders.iter().find(|hit| hit.key == near.key).copied();
            match leader.or_else(|| self.hit(near.key)) {
                Some(hit) => self.lift(near.key, lift(self, &hit, Some(near))),
                None if rank < MAX_BY_MEANING
                    && near.value >= LEAST_CLOSENESS.max(closest / 2.0) =>
                {
                    let passage = Some(near.passage as u32);
                    self.lift(near.key, Lift { meaning: unit * near.value, words: 0.0, passage });
                }
                None => {}
            }
        }
    }
}
