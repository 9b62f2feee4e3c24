//! The best entities for a question. It is faster than a search, because without counts and facets
//! it need not read every position of a common word.

use std::io;

use rayon::prelude::*;

use crate::coverage::Terms;
use crate::index::{LiveSegment, SearchIndex};
use crate::matches::Selection;
use crate::occurrences::{self, in_document};
use crate::query::{Clause, Query};
use crate::record::PlaceKind;
use crate::score::{Scorer, idf, rounded};
use crate::segment::{IndexError, Key};

pub struct Shortlist {
    /// Best first, in the order that a search would give them.
    pub keys: Vec<Key>,
    /// Whether `keys` has every entity that matches.
    pub is_complete: bool,
    pub terms: Terms,
}

/// How many of the best estimated candidates get a full score.
const RANKED: usize = 1000;
/// A term is common if most entities have it, and that is at least so many.
const FEWEST_COMMON: usize = 10;

struct TermCounts {
    is_visible: Vec<bool>,
    /// For each clause, how often each document has it.
    counts: Vec<Vec<u8>>,
}

#[derive(Clone, Copy)]
struct Candidate {
    score: f64,
    segment: usize,
    document: u32,
}

impl SearchIndex {
    /// Uses only the `text` and `excluded` of the query.
    pub fn shortlist(
        &self,
        query: &Query,
        selection: Selection<'_>,
    ) -> Result<Shortlist, IndexError> {
        let question = Query { text: query.text.clone(), ..Query::default() };
        let (clauses, is_visible) = self.prepare(&question, selection)?;
        let find = |(live, is_visible): (&LiveSegment, Vec<bool>)| {
            let counts =
                clauses.par_iter().map(|it| occurrences::count(&live.segment, it, &is_visible));
            Ok(TermCounts { counts: counts.collect::<io::Result<_>>()?, is_visible })
        };
        let terms: Vec<TermCounts> =
            self.segments.par_iter().zip(is_visible).map(find).collect::<io::Result<_>>()?;
        let (mut document_count, mut total_length) = (0, 0);
        for (live, terms) in self.segments.iter().zip(&terms) {
            let documents = live.segment.table.documents.iter().zip(&terms.is_visible);
            for (document, _) in documents.filter(|(_, is_visible)| **is_visible) {
                document_count += 1;
                total_length += u64::from(document.length);
            }
        }
        // A term that no entity has weighs like one that a single entity has.
        let frequencies = Vec::from_iter((0..clauses.len()).map(|clause| {
            terms.iter().flat_map(|it| &it.counts[clause]).filter(|count| **count > 0).count()
        }));
        let weights = Vec::from_iter(frequencies.iter().map(|it| idf(1.max(*it), document_count)));
        let is_common = |(clause, count): (&Clause, &usize)| {
            clause.guesses.is_empty() && *count >= FEWEST_COMMON && count * 2 > document_count
        };
        let is_common = clauses.iter().zip(&frequencies).map(is_common).collect();
        let scorer = Scorer::new(&clauses, &frequencies, document_count, total_length);
        let held = (0..clauses.len()).filter(|clause| frequencies[*clause] > 0);
        let rarest = held.min_by_key(|clause| frequencies[*clause]).map(|it| &clauses[it]);

        let estimate =
            |(segment, terms)| self.estimate(segment, terms, &weights, rarest, query, selection);
        let estimated: Vec<_> =
            terms.par_iter().enumerate().map(estimate).collect::<io::Result<_>>()?;
        let mut candidates = estimated.concat();
        let id = |it: &Candidate| {
            &self.segments[it.segment].segment.table.documents[it.document as usize].id
        };
        let order = |one: &Candidate, other: &Candidate| {
            other.score.total_cmp(&one.score).then_with(|| id(one).cmp(id(other)))
        };
        let is_complete = candidates.len() <= RANKED;
        if !is_complete {
            candidates.select_nth_unstable_by(RANKED, order);
            candidates.truncate(RANKED);
        }
        candidates.sort_unstable_by_key(|it| it.segment);
        let by_segment = candidates.par_chunk_by_mut(|one, next| one.segment == next.segment);
        by_segment.try_for_each(|candidates| self.rank(candidates, &clauses, &scorer))?;
        candidates.sort_unstable_by(order);
        let keys =
            candidates.iter().filter_map(|it| self.segments[it.segment].keys[it.document as usize]);
        Ok(Shortlist {
            keys: keys.collect(),
            is_complete,
            terms: Terms { clauses, weights, is_common },
        })
    }

    /// A cheap score: by matching terms, then by the rarest term being in a name, then by repeats.
    fn estimate(
        &self,
        segment: usize,
        terms: &TermCounts,
        weights: &[f32],
        rarest: Option<&Clause>,
        query: &Query,
        selection: Selection<'_>,
    ) -> io::Result<Vec<Candidate>> {
        const NAME_BONUS: f32 = 2.0;
        let LiveSegment { segment: stored, keys, .. } = &self.segments[segment];
        let table = &stored.table;
        let mut scores = vec![0.0f32; keys.len()];
        for (counts, weight) in terms.counts.iter().zip(weights) {
            for (score, count) in scores.iter_mut().zip(counts) {
                *score += weight * (f32::from(*count.min(&1)) + f32::from(*count.min(&8)) / 40.0);
            }
        }
        let found =
            rarest.map(|it| occurrences::find(stored, it, &terms.is_visible)).transpose()?;
        for within in found.unwrap_or_default().chunk_by(|one, next| one.document == next.document)
        {
            let (document, start) = (within[0].document as usize, within[0].start);
            if table.places[table.documents[document].passage_at(start).place].kind
                == PlaceKind::Name
            {
                scores[document] *= NAME_BONUS;
            }
        }
        let excluded_by = |it| query.excluded.iter().any(|filter| filter.accepts(it));
        let excludes = Vec::from_iter(table.attributes.iter().map(excluded_by));
        let has_excluded = excludes.contains(&true);
        let is_wanted = |document: usize| {
            let is_excluded = has_excluded
                && table.documents[document].attributes.iter().any(|it| excludes[*it as usize]);
            !is_excluded && keys[document].is_some_and(selection.is_wanted)
        };
        let mut candidates = Vec::new();
        for (document, score) in (0u32..).zip(scores) {
            if score > 0.0 && is_wanted(document as usize) {
                candidates.push(Candidate { score: score.into(), segment, document });
            }
        }
        Ok(candidates)
    }

    /// Gives the candidates of one segment their real scores.
    fn rank(
        &self,
        candidates: &mut [Candidate],
        clauses: &[Clause],
        scorer: &Scorer,
    ) -> io::Result<()> {
        let segment = &self.segments[candidates[0].segment].segment;
        let mut is_chosen = vec![false; segment.table.documents.len()];
        candidates.iter().for_each(|it| is_chosen[it.document as usize] = true);
        let by_clause = clauses.par_iter().map(|it| occurrences::find(segment, it, &is_chosen));
        let by_clause: Vec<_> = by_clause.collect::<io::Result<_>>()?;
        for candidate in candidates {
            let here = by_clause.iter().map(|it| in_document(it, candidate.document)).enumerate();
            let found = Vec::from_iter(here.filter(|(_, occurrences)| !occurrences.is_empty()));
            let document = &segment.table.documents[candidate.document as usize];
            let mut score = f64::from(scorer.proximity(document, &found));
            scorer.score(&segment.table, document, &found, |_, amount| score += f64::from(amount));
            candidate.score = rounded(score);
        }
        Ok(())
    }
}
