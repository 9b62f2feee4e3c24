//! How well a document matches.
//!
//! Each clause scores BM25 over the text, a bonus for the heaviest place that contains it, and a
//! bonus if a name contains it, all scaled by its inverse document frequency (IDF). The constants
//! make one word rank names above text, text above tags, and tags above the folder.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::query::{Clause, Role};
use crate::record::PlaceKind;
use crate::segment::{Document, Occurrence, Table};

/// The parts of a score. They add up to it.
#[derive(Debug, Default, Clone, Serialize)]
pub struct Breakdown {
    /// For the words themselves: how many matched, how rare, how often, and how close together.
    pub bm25: f64,
    /// For matches in the title or an alias.
    pub title_boost: f64,
    /// For matches in each weighted section, field, tag or folder.
    pub field_weights: BTreeMap<String, f64>,
    /// For a passage that is near the text in meaning.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meaning: Option<f64>,
}

impl Breakdown {
    /// Rounds the parts so that they add up to a rounded score. The largest takes the remainder.
    pub(crate) fn round_to(&mut self, score: f64) {
        let mut parts = vec![&mut self.bm25, &mut self.title_boost];
        parts.extend(self.field_weights.values_mut().chain(&mut self.meaning));
        parts.iter_mut().for_each(|part| **part = rounded(**part));
        let remainder = score - parts.iter().map(|part| **part).sum::<f64>();
        if let Some(largest) = parts.into_iter().max_by(|one, other| one.total_cmp(other)) {
            *largest = rounded(*largest + remainder);
        }
    }
}

/// Scores are ranked as they are shown, so two that look equal are a tie.
pub fn rounded(score: f64) -> f64 {
    (score * 1e4).round() / 1e4
}

/// The statistics of a query over all visible documents.
pub(crate) struct Scorer {
    /// For each clause. A `not` clause has 0.
    idfs: Vec<f32>,
    roles: Vec<Role>,
    total_idf: f32,
    /// Of all words of `text`, where one that no document has weighs like one that a single one has.
    text_idf: f32,
    average_length: f32,
    /// Larger than any other score, so a hit that matches more words of `any` always ranks higher.
    any_bonus: f32,
}

/// A part of a score.
pub(crate) enum ScorePart {
    Words,
    Name,
    /// An index into the segment's places.
    Place(usize),
}

/// The clauses that occur in one document, by index, with their occurrences there.
pub(crate) type Found<'a> = [(usize, &'a [Occurrence])];

/// A closeness of 1 is worth so many times the best score by words.
pub(crate) const MEANING_WEIGHT: f32 = 20.0;
/// The best hit by words gains as much if a passage has the whole question.
pub(crate) const COVERAGE_WEIGHT: f32 = MEANING_WEIGHT;
/// No lift is more than so many times the best score by words.
const MAX_LIFT: f32 = MEANING_WEIGHT + COVERAGE_WEIGHT;
/// A guessed word may be the wrong one.
const GUESS_SHARE: f32 = 0.5;
const BM25_K1: f32 = 1.2;
const BM25_B: f32 = 0.75;
const NAME_BONUS: f32 = 3.5;
/// An extra bonus for a name that consists of the query alone.
const WHOLE_NAME_BONUS: f32 = 1.5;
const PROXIMITY_BONUS: f32 = 1.0;
/// The largest weight that a schema can give a place, as a multiple of the title's.
const MAX_WEIGHT: f32 = 2.0;
const MAX_GAP: u32 = 8;
/// For query words within one window of text. It does not shrink with the entity's length, so a
/// long entity with one relevant paragraph still ranks well.
const WINDOW_BONUS: f32 = 1.5;
const WINDOW_WORDS: u32 = 30;
const MAX_PER_CLAUSE: f32 = BM25_K1
    + 1.0
    + (NAME_BONUS + WHOLE_NAME_BONUS + 1.0) * MAX_WEIGHT
    + PROXIMITY_BONUS
    + WINDOW_BONUS;

impl Scorer {
    /// `frequencies` has, for each clause, the number of visible documents that contain it.
    pub(crate) fn new(
        clauses: &[Clause],
        frequencies: &[usize],
        document_count: usize,
        total_length: u64,
    ) -> Scorer {
        let weight = |(clause, frequency): (&Clause, &usize)| match (clause.role, *frequency) {
            (Role::Not, _) | (_, 0) => 0.0,
            (_, frequency) if clause.guesses.is_empty() => idf(frequency, document_count),
            (_, frequency) => idf(frequency, document_count) * GUESS_SHARE,
        };
        let idfs: Vec<f32> = clauses.iter().zip(frequencies).map(weight).collect();
        let total_idf: f32 = idfs.iter().sum();
        let of_text = clauses.iter().zip(frequencies).filter(|(it, _)| it.role == Role::Text);
        Scorer {
            roles: clauses.iter().map(|clause| clause.role).collect(),
            average_length: (total_length as f32 / document_count.max(1) as f32).max(1.0),
            text_idf: of_text.map(|(_, count)| idf(1.max(*count), document_count)).sum(),
            any_bonus: total_idf * MAX_PER_CLAUSE,
            total_idf,
            idfs,
        }
    }

    /// Calls `add` with each part of the document's score, except proximity.
    pub(crate) fn score(
        &self,
        table: &Table,
        document: &Document,
        found: &Found<'_>,
        mut add: impl FnMut(ScorePart, f32),
    ) {
        let relative_length = document.length as f32 / self.average_length;
        let damping = BM25_K1 * (1.0 - BM25_B + BM25_B * relative_length);
        let (mut name_idf, mut named_weight, mut name_filled) = (0.0, 0.0, 0.0);
        for (clause, occurrences) in found {
            let idf = self.idfs[*clause];
            let tally = Tally::of(table, document, occurrences);
            let count = tally.count as f32;
            add(ScorePart::Words, idf * count * (BM25_K1 + 1.0) / (count + damping));
            if let Some((share, place)) = tally.best_place {
                add(ScorePart::Place(place), idf * share.min(MAX_WEIGHT).sqrt());
            }
            if let Some((share, filled)) = tally.best_name {
                name_idf += idf;
                named_weight += idf * share.min(MAX_WEIGHT);
                name_filled += filled;
            }
        }
        if name_idf > 0.0 {
            // One word of a long question in a title says less than the whole question there.
            let query_share = 0.25 + 0.75 * name_idf / self.total_idf;
            let bonus = NAME_BONUS + WHOLE_NAME_BONUS * f32::min(name_filled, 1.0);
            add(ScorePart::Name, named_weight * bonus * query_share);
        }
        add(ScorePart::Words, self.bonus_for_any(found));
    }

    pub(crate) fn bonus_for_any(&self, found: &Found<'_>) -> f32 {
        let any_count = found.iter().filter(|(clause, _)| self.roles[*clause] == Role::Any).count();
        any_count.saturating_sub(1) as f32 * self.any_bonus
    }

    /// Keeps a further word of `any` worth more than all else, meaning included.
    pub(crate) fn make_room_for_meaning(&mut self) {
        self.any_bonus *= 1.0 + MAX_LIFT;
    }

    /// The largest share of `text` that the document's names and one stretch of its words have.
    pub(crate) fn coverage(&self, table: &Table, document: &Document, found: &Found<'_>) -> f32 {
        const PASSAGE_WORDS: u32 = 60;
        let (mut named, mut in_order) = (0.0, Vec::new());
        for (clause, occurrences) in found.iter().filter(|it| self.roles[it.0] == Role::Text) {
            if Tally::of(table, document, occurrences).best_name.is_some() {
                named += self.idfs[*clause];
            } else {
                in_order.extend(occurrences.iter().map(|it| (it.start, *clause)));
            }
        }
        in_order.sort_unstable();
        let mut counts = vec![0u32; self.idfs.len()];
        let (mut first, mut held, mut best) = (0, 0.0, 0.0f32);
        for &(start, clause) in &in_order {
            counts[clause] += 1;
            held += if counts[clause] == 1 { self.idfs[clause] } else { 0.0 };
            while in_order[first].0 + PASSAGE_WORDS < start {
                let left = in_order[first].1;
                counts[left] -= 1;
                held -= if counts[left] == 0 { self.idfs[left] } else { 0.0 };
                first += 1;
            }
            best = best.max(held);
        }
        ((named + best) / self.text_idf.max(f32::MIN_POSITIVE)).min(1.0)
    }

    /// The bonus for different clauses that are close together in one passage.
    pub(crate) fn proximity(&self, document: &Document, found: &Found<'_>) -> f32 {
        if found.len() < 2 {
            return 0.0;
        }
        let mut in_order = Vec::new();
        for (index, (_, occurrences)) in found.iter().enumerate() {
            in_order.extend(occurrences.iter().map(|occurrence| (*occurrence, index)));
        }
        in_order.sort_unstable();
        let mut best = vec![0.0f32; found.len()];
        for [(first, one), (second, other)] in in_order.array_windows() {
            let gap = second.start.saturating_sub(first.end);
            if one == other
                || gap > MAX_GAP
                || second.start > document.passage_at(first.start).positions.end
            {
                continue;
            }
            let idf = self.idfs[found[*one].0].min(self.idfs[found[*other].0]);
            let bonus = idf * PROXIMITY_BONUS / (1.0 + gap as f32 / 2.0) / 2.0;
            for index in [one, other] {
                best[*index] = best[*index].max(bonus);
            }
        }
        best.iter().sum::<f32>() + WINDOW_BONUS * self.best_window(found, &in_order)
    }

    /// The summed IDF of the clauses in the best window. The rarest is left out, so one word scores
    /// 0.
    fn best_window(&self, found: &Found<'_>, in_order: &[(Occurrence, usize)]) -> f32 {
        let mut counts = vec![0u32; found.len()];
        let (mut first, mut best) = (0, 0.0f32);
        for (occurrence, index) in in_order {
            counts[*index] += 1;
            while in_order[first].0.start + WINDOW_WORDS < occurrence.start {
                counts[in_order[first].1] -= 1;
                first += 1;
            }
            if counts[*index] == 1 {
                let present = found.iter().zip(&counts).filter(|(_, count)| **count > 0);
                let idfs = present.map(|((clause, _), _)| self.idfs[*clause]);
                best = best.max(idfs.clone().sum::<f32>() - idfs.fold(0.0, f32::max));
            }
        }
        best
    }
}

pub(crate) fn idf(frequency: usize, document_count: usize) -> f32 {
    let odds = (document_count.saturating_sub(frequency) as f32 + 0.5) / (frequency as f32 + 0.5);
    // The minimum lets a word that every entity has still rank its hits.
    odds.ln_1p().max(0.05)
}

/// Where one clause occurs in one document.
#[derive(Default)]
struct Tally {
    /// Occurrences in names and text. Tags and folders get only their place's bonus.
    count: u32,
    /// The weight's share of the title's, and the place.
    best_place: Option<(f32, usize)>,
    /// The weight's share of the title's, and how much of the name the clause fills.
    best_name: Option<(f32, f32)>,
}

impl Tally {
    fn of(table: &Table, document: &Document, occurrences: &[Occurrence]) -> Tally {
        let mut tally = Tally::default();
        for (passage, within) in document.by_passage(occurrences) {
            let place = &table.places[passage.place];
            tally.count += within.len() as u32 * u32::from(place.kind != PlaceKind::Label);
            if place.kind == PlaceKind::Name {
                let width = within.iter().map(|it| it.end - it.start).max().unwrap_or(0) as f32;
                let name = Some((place.share(), width / passage.positions.len() as f32));
                if name > tally.best_name {
                    tally.best_name = name;
                }
            } else if tally.best_place.is_none_or(|(share, _)| place.share() > share) {
                tally.best_place = Some((place.share(), passage.place));
            }
        }
        tally
    }
}
