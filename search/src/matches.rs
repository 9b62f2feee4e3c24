//! Running a query: which entities match, in what order, and why.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;

use crate::excerpt::Excerpt;
use crate::guesses::Dictionary;
use crate::index::{LiveSegment, SearchIndex};
use crate::languages::LanguageSet;
use crate::occurrences::{self, in_document};
use crate::query::{Clause, Corrections, Query, Role, corrections};
use crate::record::{Place, PlaceKind, Record};
use crate::score::{Breakdown, Found, ScorePart, Scorer, rounded};
use crate::segment::{Document, IndexError, Key, Occurrence, Passage};
use crate::snippet::{Mark, snippet};

/// Which entities take part in a search.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    /// Invisible entities affect no count and no score.
    pub is_visible: &'a (dyn Fn(Key) -> bool + Sync),
    /// Unwanted entities cannot be hits, but count towards document frequencies.
    pub is_wanted: &'a (dyn Fn(Key) -> bool + Sync),
}

/// All hits of one query.
pub struct Matches<'a> {
    index: &'a SearchIndex,
    clauses: Vec<Clause>,
    scorer: Scorer,
    segments: Vec<SegmentMatches>,
}

#[derive(Debug, Clone, Copy)]
pub struct Hit {
    pub key: Key,
    pub score: f64,
    /// The part of the score that comes from term proximity.
    proximity: f32,
    lift: Lift,
    segment: u32,
    document: u32,
}

/// What blending added to a hit's score.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Lift {
    pub(crate) meaning: f32,
    pub(crate) words: f32,
    /// The passage that is nearest in meaning, if it explains the hit better than the words do.
    pub(crate) passage: Option<u32>,
}

impl Hit {
    /// The [`Closeness::passage`](crate::Closeness) that explains it better than its words do.
    pub fn nearest_passage(&self) -> Option<usize> {
        self.lift.passage.map(|it| it as usize)
    }
}

/// How many hits have each value.
#[derive(Debug, Default, PartialEq)]
pub struct Facets {
    /// By `type`, `mem` and each enum field.
    pub fields: BTreeMap<String, BTreeMap<String, usize>>,
    /// By the sections that hold a match.
    pub sections: BTreeMap<String, usize>,
}

/// Why an entity is a hit.
#[derive(Debug, Default)]
pub struct Explanation {
    pub breakdown: Breakdown,
    pub matched_terms: IndexMap<String, Vec<TermMatch>>,
    /// `None` if the query has no words.
    pub snippet: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct TermMatch {
    pub field: String,
    pub snippet: String,
}

struct SegmentMatches {
    is_visible: Vec<bool>,
    /// For each clause.
    occurrences: Vec<Vec<Occurrence>>,
    hits: Vec<Hit>,
    /// For a query by meaning, the entities that meet all of it but its `text`.
    eligible: Vec<Key>,
    /// For each place, the number of hits with a match there.
    place_counts: Vec<usize>,
}

/// Proximity only reorders the leading hits: it is costly, and a small share of a score.
const RERANKED_HITS: usize = 500;
pub const SNIPPET_WORDS: usize = 32;
const TERM_SNIPPET_WORDS: usize = 8;
const MAX_PLACES_PER_TERM: usize = 2;

impl SearchIndex {
    pub fn search(
        &self,
        query: &Query,
        selection: Selection<'_>,
    ) -> Result<Matches<'_>, IndexError> {
        let (clauses, is_visible) = self.prepare(query, selection)?;
        let find = |(live, is_visible): (&LiveSegment, Vec<bool>)| {
            let find = |clause| occurrences::find(&live.segment, clause, &is_visible);
            let occurrences = clauses.iter().map(find).collect::<Result<_, _>>()?;
            let place_counts = vec![0; live.segment.table.places.len()];
            Ok(SegmentMatches {
                is_visible,
                occurrences,
                hits: Vec::new(),
                eligible: Vec::new(),
                place_counts,
            })
        };
        let mut segments: Vec<_> = self
            .segments
            .par_iter()
            .zip(is_visible)
            .map(find)
            .collect::<Result<_, IndexError>>()?;
        let mut scorer = self.scorer(&clauses, &segments);
        if query.is_by_meaning {
            scorer.make_room_for_meaning();
        }
        let ranking = Ranking { query, clauses: &clauses, scorer: &scorer, selection };
        segments.par_iter_mut().enumerate().for_each(|(position, matches)| {
            ranking.collect_hits(&self.segments[position], position, matches);
        });
        Ok(Matches { index: self, clauses, scorer, segments })
    }

    /// The query's clauses for the visible documents, and which those are in each segment.
    pub(crate) fn prepare(
        &self,
        query: &Query,
        selection: Selection<'_>,
    ) -> Result<(Vec<Clause>, Vec<Vec<bool>>), IndexError> {
        let visible_in = |live: &LiveSegment| {
            Vec::from_iter(live.keys.iter().map(|key| key.is_some_and(selection.is_visible)))
        };
        let is_visible: Vec<_> = self.segments.par_iter().map(visible_in).collect();
        let mut used = Vec::new();
        for (live, is_visible) in self.segments.iter().zip(&is_visible) {
            let documents = || live.segment.table.documents.iter().zip(is_visible);
            used.extend(live.segment.languages.iter().filter(|language| {
                documents().any(|(it, is_visible)| *is_visible && it.language == *language)
            }));
        }
        if used.is_empty() {
            used.push(Default::default());
        }
        let languages = LanguageSet::from_iter(used);
        let mut clauses = query.clauses(languages);
        Dictionary { index: self, is_visible: &is_visible, languages }.add_guesses(&mut clauses)?;
        Ok((clauses, is_visible))
    }

    fn scorer(&self, clauses: &[Clause], segments: &[SegmentMatches]) -> Scorer {
        let (mut document_count, mut total_length) = (0, 0);
        let mut frequencies = vec![0; clauses.len()];
        for (live, matches) in self.segments.iter().zip(segments) {
            for document in matches.visible_documents(live) {
                document_count += 1;
                total_length += u64::from(document.length);
            }
            for (count, occurrences) in frequencies.iter_mut().zip(&matches.occurrences) {
                *count += occurrences.chunk_by(|one, next| one.document == next.document).count();
            }
        }
        Scorer::new(clauses, &frequencies, document_count, total_length)
    }
}

impl Matches<'_> {
    pub fn total(&self) -> usize {
        self.segments.iter().map(|matches| matches.hits.len()).sum()
    }

    pub fn corrections(&self) -> Corrections {
        corrections(&self.clauses)
    }

    /// The total size of all hits, in tokens.
    pub fn tokens(&self) -> usize {
        let hits = self.segments.iter().flat_map(|matches| &matches.hits);
        hits.map(|hit| self.document(hit).tokens as usize).sum()
    }

    pub fn contains(&self, key: Key) -> bool {
        self.hit(key).is_some()
    }

    /// For a query by meaning, the entities that meet all of it but its `text`.
    pub fn eligible(&self) -> Vec<Key> {
        self.segments.iter().flat_map(|matches| &matches.eligible).copied().collect()
    }

    pub(crate) fn hit(&self, key: Key) -> Option<Hit> {
        let (segment, document) = self.index.locate(key)?;
        let hits = &self.segments[segment].hits;
        Some(hits[hits.binary_search_by_key(&(document as u32), |hit| hit.document).ok()?])
    }

    /// Makes the entity a hit, if it is none.
    pub(crate) fn lift(&mut self, key: Key, lift: Lift) {
        let Some((segment, document)) = self.index.locate(key) else { return };
        let mut hit = self.hit(key).unwrap_or_else(|| {
            let (segment, document) = (segment as u32, document as u32);
            let mut hit = Hit { key, score: 0.0, proximity: 0.0, lift, segment, document };
            // It may have the words of `any` or `all`.
            let table = &self.index.segments[segment as usize].segment.table;
            let (stored, found) = (self.document(&hit), self.found(&hit));
            self.scorer.score(table, stored, &found, |_, amount| hit.score += f64::from(amount));
            hit
        });
        (hit.score, hit.lift) = (rounded(hit.score + f64::from(lift.meaning + lift.words)), lift);
        let hits = &mut self.segments[segment].hits;
        match hits.binary_search_by_key(&hit.document, |hit| hit.document) {
            Ok(position) => hits[position] = hit,
            Err(position) => hits.insert(position, hit),
        }
    }

    /// Before any lift, and without the bonus for `any`.
    pub(crate) fn word_score(&self, hit: &Hit) -> f32 {
        hit.score as f32 - self.scorer.bonus_for_any(&self.found(hit))
    }

    pub(crate) fn coverage(&self, hit: &Hit) -> f32 {
        let table = &self.index.segments[hit.segment as usize].segment.table;
        self.scorer.coverage(table, self.document(hit), &self.found(hit))
    }

    /// The clauses of a hit that are a code, a long number or a version.
    pub(crate) fn identifiers(&self, hit: &Hit) -> Vec<usize> {
        const SHORTEST_CODE: usize = 6;
        let is_identifier = |index: &usize| {
            let Clause { label, is_identifier, .. } = &self.clauses[*index];
            *is_identifier || (label.len() >= SHORTEST_CODE && label.contains(char::is_numeric))
        };
        self.found(hit).iter().map(|it| it.0).filter(is_identifier).collect()
    }

    /// The first `count` hits: by score, and then by id.
    pub fn best(&self, count: usize) -> Vec<Hit> {
        let order = |one: &Hit, other: &Hit| {
            let by_id = || self.document(one).id.cmp(&self.document(other).id);
            other.score.total_cmp(&one.score).then_with(by_id)
        };
        let all = || self.segments.iter().flat_map(|part| &part.hits);
        let kept = count.max(RERANKED_HITS);
        // Select by score alone first: a common word has many ties, and comparing ids is slow.
        let mut scores = Vec::from_iter(all().map(|hit| hit.score));
        let lowest = if kept < scores.len() {
            *scores.select_nth_unstable_by(kept, |one, other| other.total_cmp(one)).1
        } else {
            f64::NEG_INFINITY
        };
        let mut hits = Vec::from_iter(all().filter(|hit| hit.score >= lowest).copied());
        if kept < hits.len() {
            hits.select_nth_unstable_by(kept, order);
            hits.truncate(kept);
        }
        hits.sort_unstable_by(order);
        for hit in hits.iter_mut().take(RERANKED_HITS) {
            hit.proximity = self.scorer.proximity(self.document(hit), &self.found(hit));
            hit.score = rounded(hit.score + f64::from(hit.proximity));
        }
        hits.sort_by(order);
        hits.truncate(count);
        hits
    }

    /// Adds the hits to the counts.
    pub fn count_into(&self, facets: &mut Facets) {
        for (live, matches) in self.index.segments.iter().zip(&self.segments) {
            let table = &live.segment.table;
            let mut counts = vec![0; table.attributes.len()];
            for hit in &matches.hits {
                let attributes = &table.documents[hit.document as usize].attributes;
                attributes.iter().for_each(|attribute| counts[*attribute as usize] += 1);
            }
            for (attribute, count) in table.attributes.iter().zip(counts) {
                if count > 0 && attribute.is_facet {
                    let values = facets.fields.entry(attribute.name.clone()).or_default();
                    *values.entry(attribute.value.clone()).or_default() += count;
                }
            }
            for (place, count) in table.places.iter().zip(&matches.place_counts) {
                if *count > 0 && place.kind == PlaceKind::Section {
                    *facets.sections.entry(place.name.clone()).or_default() += count;
                }
            }
        }
    }

    /// The fields that some visible entity has, hit or not.
    pub fn known_fields(&self) -> BTreeSet<&str> {
        let mut names = BTreeSet::new();
        for (live, matches) in self.index.segments.iter().zip(&self.segments) {
            let attributes = &live.segment.table.attributes;
            let used = matches.visible_documents(live).flat_map(|document| &document.attributes);
            names.extend(used.map(|attribute| attributes[*attribute as usize].name.as_str()));
        }
        names
    }

    /// `record` is the one that the hit was indexed from: the index holds no text.
    pub fn explain(&self, hit: &Hit, record: &Record<'_>) -> Explanation {
        let (found, marked) = (self.found(hit), self.marked_passages(hit, record));
        let mut matched_terms = IndexMap::new();
        for (clause, _) in &found {
            let in_passages = marked.iter().filter_map(|(place, text, marks)| {
                let mark = marks.iter().position(|mark| mark.clause == *clause)?;
                let snippet = snippet(text, &marks[mark..=mark], TERM_SNIPPET_WORDS);
                Some(TermMatch { field: place.name.clone(), snippet })
            });
            let label = self.clauses[*clause].label.clone();
            matched_terms.insert(label, in_passages.take(MAX_PLACES_PER_TERM).collect());
        }
        let snippet =
            most_telling(&marked).map(|(_, text, marks)| snippet(text, marks, SNIPPET_WORDS));
        Explanation { breakdown: self.breakdown(hit, &found), matched_terms, snippet }
    }

    /// `None` if the query has no words. `record` is as for `explain`.
    pub fn excerpt<'r>(&self, hit: &Hit, record: &'r Record<'_>) -> Option<Excerpt<'r>> {
        let marked = self.marked_passages(hit, record);
        most_telling(&marked).map(|(place, text, marks)| Excerpt::new(place, text, marks))
    }

    /// The weightiest first.
    fn marked_passages<'r>(&self, hit: &Hit, record: &'r Record<'_>) -> Vec<MarkedPassage<'r>> {
        let (document, found) = (self.document(hit), self.found(hit));
        let mut marks: BTreeMap<usize, Vec<Mark>> = BTreeMap::new();
        for (clause, occurrences) in &found {
            for occurrence in *occurrences {
                let passage = document.passage_at(occurrence.start);
                let within = |position: u32| (position - passage.positions.start) as usize;
                let positions = within(occurrence.start)..within(occurrence.end);
                marks.entry(passage.index).or_default().push(Mark { positions, clause: *clause });
            }
        }
        let passages = record.passages();
        let mut marked = Vec::new();
        for (index, mut marks) in marks {
            marks.sort_by_key(|mark| mark.positions.start);
            marked.extend(passages.get(index).map(|(place, text)| (place.clone(), *text, marks)));
        }
        marked.sort_by(|(one, ..), (other, ..)| other.share().total_cmp(&one.share()));
        marked
    }

    fn breakdown(&self, hit: &Hit, found: &Found<'_>) -> Breakdown {
        let table = &self.index.segments[hit.segment as usize].segment.table;
        let mut breakdown = Breakdown {
            bm25: (hit.proximity + hit.lift.words).into(),
            meaning: if hit.lift.meaning > 0.0 { Some(hit.lift.meaning.into()) } else { None },
            ..Breakdown::default()
        };
        self.scorer.score(table, self.document(hit), found, |part, amount| {
            *match part {
                ScorePart::Words => &mut breakdown.bm25,
                ScorePart::Name => &mut breakdown.title_boost,
                ScorePart::Place(place) => {
                    breakdown.field_weights.entry(table.places[place].name.clone()).or_default()
                }
            } += f64::from(amount);
        });
        breakdown.round_to(hit.score);
        breakdown
    }

    fn document(&self, hit: &Hit) -> &Document {
        &self.index.segments[hit.segment as usize].segment.table.documents[hit.document as usize]
    }

    fn found(&self, hit: &Hit) -> Vec<(usize, &[Occurrence])> {
        let by_clause = self.segments[hit.segment as usize].occurrences.iter();
        let here = by_clause.map(|occurrences| in_document(occurrences, hit.document)).enumerate();
        here.filter(|(_, occurrences)| !occurrences.is_empty()).collect()
    }
}

type MarkedPassage<'a> = (Place, &'a str, Vec<Mark>);

/// The title is shown anyway, so a snippet comes from the text if that has a match.
fn most_telling<'m, 'a>(marked: &'m [MarkedPassage<'a>]) -> Option<&'m MarkedPassage<'a>> {
    marked.iter().min_by_key(|(place, _, marks)| {
        let variety = BTreeSet::from_iter(marks.iter().map(|mark| mark.clause)).len();
        (matches!(place.kind, PlaceKind::Name | PlaceKind::Label), Reverse(variety))
    })
}

impl SegmentMatches {
    fn visible_documents<'a>(&self, live: &'a LiveSegment) -> impl Iterator<Item = &'a Document> {
        let documents = live.segment.table.documents.iter().zip(&self.is_visible);
        documents.filter(|(_, is_visible)| **is_visible).map(|(document, _)| document)
    }
}

/// Decides which documents are hits, and scores them.
struct Ranking<'a> {
    query: &'a Query,
    clauses: &'a [Clause],
    scorer: &'a Scorer,
    selection: Selection<'a>,
}

impl Ranking<'_> {
    fn collect_hits(&self, live: &LiveSegment, position: usize, matches: &mut SegmentMatches) {
        let table = &live.segment.table;
        let needed = self.role_counts(0..self.clauses.len());
        let required = self.query.filters.iter().map(|filter| (filter, true));
        let filters = Vec::from_iter(
            required.chain(self.query.excluded.iter().map(|filter| (filter, false))),
        );
        // Caches whether each filter accepts each attribute.
        let mut accepted = vec![vec![None; table.attributes.len()]; filters.len()];
        let mut last_counted = vec![u32::MAX; table.places.len()];
        let mut remaining: Vec<&[Occurrence]> =
            matches.occurrences.iter().map(Vec::as_slice).collect();
        let mut found = Vec::new();
        for (number, document) in (0u32..).zip(&table.documents) {
            found.clear();
            for (clause, rest) in remaining.iter_mut().enumerate() {
                let count = rest.iter().take_while(|next| next.document == number).count();
                if count > 0 {
                    found.push((clause, &rest[..count]));
                    *rest = &rest[count..];
                }
            }
            let [any, all, not, text] = self.role_counts(found.iter().map(|(clause, _)| *clause));
            let has_text = text >= needed[3].min(1);
            let has_words = any >= needed[0].min(1)
                && all == needed[1]
                && (has_text || self.query.is_by_meaning);
            if !has_words || not > 0 || !matches.is_visible[number as usize] {
                continue;
            }
            let passes = filters.iter().zip(&mut accepted).all(|((filter, is_required), cache)| {
                let is_accepted = |&index: &u32| {
                    let attribute = &table.attributes[index as usize];
                    *cache[index as usize].get_or_insert_with(|| filter.accepts(attribute))
                };
                *is_required == document.attributes.iter().any(is_accepted)
            });
            let Some(key) = live.keys[number as usize] else { continue };
            if !passes || !(self.selection.is_wanted)(key) {
                continue;
            }
            if self.query.is_by_meaning {
                matches.eligible.push(key);
            }
            if !has_text {
                continue;
            }
            let mut score = 0.0;
            self.scorer.score(table, document, &found, |_, amount| score += f64::from(amount));
            let (score, segment) = (rounded(score), position as u32);
            matches.hits.push(Hit {
                key,
                score,
                proximity: 0.0,
                lift: Lift::default(),
                segment,
                document: number,
            });
            for (_, occurrences) in &found {
                for (Passage { place, .. }, _) in document.by_passage(occurrences) {
                    let last = std::mem::replace(&mut last_counted[place], number);
                    matches.place_counts[place] += usize::from(last != number);
                }
            }
        }
    }

    /// How many of these clauses are `any`, `all`, `not` and `text`.
    fn role_counts(&self, clauses: impl Iterator<Item = usize>) -> [usize; 4] {
        let mut counts = [0; 4];
        for clause in clauses {
            counts[match self.clauses[clause].role {
                Role::Any => 0,
                Role::All => 1,
                Role::Not => 2,
                Role::Text => 3,
            }] += 1;
        }
        counts
    }
}
