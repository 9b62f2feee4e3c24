//! How well a document matches.
//!
//! Each clause earns, in units of its rarity: BM25 over the document's text, a bonus for the
//! weightiest place that holds it, and a bonus if a name holds it. The constants are chosen so that
//! for one word a name beats any amount of text, any text beats a tag, and a tag beats the folder.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::occurrences::Occurrence;
use crate::query::{Clause, Role};
use crate::record::PlaceKind;
use crate::segment::{Document, Table};

/// The parts of a score. They add up to it.
#[derive(Debug, Default, Clone, Serialize)]
pub struct Breakdown {
    /// For the words themselves: how many matched, how rare, how often, and how close together.
    pub bm25: f64,
    /// For matches in the title or an alias.
    pub title_boost: f64,
    /// For matches in each weighted section, field, tag or folder.
    pub field_weights: BTreeMap<String, f64>,
}

impl Breakdown {
    /// Rounds the parts so that they add up to a rounded score. The largest takes the remainder.
    pub(crate) fn round_to(&mut self, score: f64) {
        let mut parts = vec![&mut self.bm25, &mut self.title_boost];
        parts.extend(self.field_weights.values_mut());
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

/// What is known about a query over all visible documents.
pub(crate) struct Scorer {
    /// For each clause. An excluding clause has none.
    rarities: Vec<f32>,
    roles: Vec<Role>,
    total_rarity: f32,
    average_length: f32,
    /// More than all else can add up to, so that one more word of `any` always wins.
    any_step: f32,
}

/// A share of a score.
pub(crate) enum Earned {
    Words,
    Name,
    /// An index into the segment's places.
    Place(usize),
}

/// The clauses that occur in one document, by index, with their occurrences there.
pub(crate) type Found<'a> = [(usize, &'a [Occurrence])];

const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.75;
const NAME_BONUS: f32 = 3.5;
/// On top, for a name that holds nothing but the query.
const WHOLE_NAME_BONUS: f32 = 1.5;
const NEARNESS_BONUS: f32 = 1.0;
/// The most that a schema can make a place weigh, in ordinary titles.
const HEAVIEST: f32 = 2.0;
const FARTHEST_NEIGHBOUR: u32 = 8;
/// For words that meet in one stretch of text. It does not shrink with the entity's length, so a
/// long entity with one paragraph on the question is not buried.
const STRETCH_BONUS: f32 = 1.5;
const STRETCH_WORDS: u32 = 30;
const MOST_PER_CLAUSE: f32 = SATURATION
    + 1.0
    + (NAME_BONUS + WHOLE_NAME_BONUS + 1.0) * HEAVIEST
    + NEARNESS_BONUS
    + STRETCH_BONUS;

impl Scorer {
    /// `holder_counts` says for each clause how many visible documents hold it.
    pub(crate) fn new(
        clauses: &[Clause],
        holder_counts: &[usize],
        document_count: usize,
        total_length: u64,
    ) -> Scorer {
        let rarity = |(clause, holders): (&Clause, &usize)| match (clause.role, *holders) {
            (Role::Not, _) | (_, 0) => 0.0,
            (_, holders) => {
                let odds = ((document_count - holders) as f32 + 0.5) / (holders as f32 + 0.5);
                // The floor keeps apart the hits of a word that every entity has.
                odds.ln_1p().max(0.05)
            }
        };
        let rarities: Vec<f32> = clauses.iter().zip(holder_counts).map(rarity).collect();
        let total_rarity: f32 = rarities.iter().sum();
        Scorer {
            roles: clauses.iter().map(|clause| clause.role).collect(),
            average_length: (total_length as f32 / document_count.max(1) as f32).max(1.0),
            any_step: total_rarity * MOST_PER_CLAUSE,
            total_rarity,
            rarities,
        }
    }

    pub(crate) fn into_rarities(self) -> Vec<f32> {
        self.rarities
    }

    /// Reports each share of the document's score, apart from nearness.
    pub(crate) fn score(
        &self,
        table: &Table,
        document: &Document,
        found: &Found<'_>,
        mut earn: impl FnMut(Earned, f32),
    ) {
        let relative_length = document.length as f32 / self.average_length;
        let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * relative_length);
        let (mut named_rarity, mut named_weight, mut name_filled) = (0.0, 0.0, 0.0);
        for (clause, occurrences) in found {
            let rarity = self.rarities[*clause];
            let tally = Tally::of(table, document, occurrences);
            let count = tally.count as f32;
            earn(Earned::Words, rarity * count * (SATURATION + 1.0) / (count + damping));
            if let Some((share, place)) = tally.best_place {
                earn(Earned::Place(place), rarity * share.min(HEAVIEST).sqrt());
            }
            if let Some((share, filled)) = tally.best_name {
                named_rarity += rarity;
                named_weight += rarity * share.min(HEAVIEST);
                name_filled += filled;
            }
        }
        if named_rarity > 0.0 {
            // One word of a long question in a title says less than the whole question there.
            let query_share = 0.25 + 0.75 * named_rarity / self.total_rarity;
            let bonus = NAME_BONUS + WHOLE_NAME_BONUS * f32::min(name_filled, 1.0);
            earn(Earned::Name, named_weight * bonus * query_share);
        }
        let any_count = found.iter().filter(|(clause, _)| self.roles[*clause] == Role::Any).count();
        earn(Earned::Words, any_count.saturating_sub(1) as f32 * self.any_step);
    }

    /// The bonus for different clauses that stand close together in one passage.
    pub(crate) fn nearness(&self, document: &Document, found: &Found<'_>) -> f32 {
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
                || gap > FARTHEST_NEIGHBOUR
                || second.start > document.passage_at(first.start).positions.end
            {
                continue;
            }
            let rarity = self.rarities[found[*one].0].min(self.rarities[found[*other].0]);
            let bonus = rarity * NEARNESS_BONUS / (1.0 + gap as f32 / 2.0) / 2.0;
            for index in [one, other] {
                best[*index] = best[*index].max(bonus);
            }
        }
        best.iter().sum::<f32>() + STRETCH_BONUS * self.best_stretch(found, &in_order)
    }

    /// The rarity of the different clauses in the richest stretch, less that of its rarest, since
    /// one word alone meets nothing.
    fn best_stretch(&self, found: &Found<'_>, in_order: &[(Occurrence, usize)]) -> f32 {
        let mut counts = vec![0u32; found.len()];
        let (mut first, mut best) = (0, 0.0f32);
        for (occurrence, index) in in_order {
            counts[*index] += 1;
            while in_order[first].0.start + STRETCH_WORDS < occurrence.start {
                counts[in_order[first].1] -= 1;
                first += 1;
            }
            if counts[*index] == 1 {
                let present = found.iter().zip(&counts).filter(|(_, count)| **count > 0);
                let rarities = present.map(|((clause, _), _)| self.rarities[*clause]);
                best = best.max(rarities.clone().sum::<f32>() - rarities.fold(0.0, f32::max));
            }
        }
        best
    }
}

/// Where one clause occurs in one document.
#[derive(Default)]
struct Tally {
    /// Occurrences in names and text. Tags and folders earn only their place's bonus.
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
