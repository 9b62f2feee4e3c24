//! Finding where a clause occurs in a segment.

use std::borrow::Cow;
use std::io;

use tantivy::postings::{Postings, TermInfo};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocSet, TERMINATED};
use wikic_compiler::config::Language;

use crate::english::{has_stem, shared_prefix};
use crate::query::{Clause, Term, Word};
use crate::segment::{Occurrence, Segment, WIDTH_MARK};

/// Every occurrence of the clause in the documents that `is_visible` marks.
pub(crate) fn find(
    segment: &Segment,
    clause: &Clause,
    is_visible: &[bool],
) -> io::Result<Vec<Occurrence>> {
    let is_visible = searched(segment, clause, is_visible);
    let of_terms = |terms: &[Term]| find_terms(segment, terms, &is_visible);
    if !clause.guesses.is_empty() {
        return of_terms(&clause.guesses);
    }
    let of_term = |term: &Term| of_terms(std::slice::from_ref(term));
    find_phrase(&clause.words, |word: &Word| {
        let mut found = find_phrase(&word.pieces, of_term)?;
        if let Some(joined) = &word.joined {
            found.extend(of_term(joined)?);
            found.sort();
            found.dedup();
        }
        Ok(found)
    })
}

/// About how often each document has the clause. For one plain word, no position is read.
pub(crate) fn count(
    segment: &Segment,
    clause: &Clause,
    is_visible: &[bool],
) -> io::Result<Vec<u8>> {
    let is_visible = searched(segment, clause, is_visible);
    let mut counts = vec![0u8; is_visible.len()];
    let mut add = |document: u32, more: u32| {
        let count = &mut counts[document as usize];
        *count = count.saturating_add(more.min(255) as u8);
    };
    match clause.only_term() {
        Some(term) if clause.guesses.is_empty() => {
            for form in forms(segment, term)? {
                let option = IndexRecordOption::WithFreqs;
                let mut postings =
                    segment.postings.read_postings_from_terminfo(&form.info, option)?;
                while postings.doc() != TERMINATED {
                    if form.counts_in(segment, postings.doc(), &is_visible) {
                        add(postings.doc(), postings.term_freq());
                    }
                    postings.advance();
                }
            }
        }
        _ => find(segment, clause, &is_visible)?.iter().for_each(|it| add(it.document, 1)),
    }
    Ok(counts)
}

pub(crate) fn exists(segment: &Segment, term: &Term, is_visible: &[bool]) -> io::Result<bool> {
    for form in forms(segment, term)? {
        let option = IndexRecordOption::Basic;
        let mut postings = segment.postings.read_postings_from_terminfo(&form.info, option)?;
        while postings.doc() != TERMINATED {
            if form.counts_in(segment, postings.doc(), is_visible) {
                return Ok(true);
            }
            postings.advance();
        }
    }
    Ok(false)
}

/// The visible documents in whose language the clause is no stop word.
fn searched<'a>(segment: &Segment, clause: &Clause, is_visible: &'a [bool]) -> Cow<'a, [bool]> {
    if clause.stop_word_in.is_empty() {
        return is_visible.into();
    }
    let documents = segment.table.documents.iter().zip(is_visible);
    documents
        .map(|(it, is_visible)| *is_visible && !clause.stop_word_in.contains(it.language))
        .collect()
}

/// The part of a list that lies in one document.
pub(crate) fn in_document(occurrences: &[Occurrence], document: u32) -> &[Occurrence] {
    let rest = &occurrences[occurrences.partition_point(|found| found.document < document)..];
    &rest[..rest.iter().take_while(|found| found.document == document).count()]
}

fn find_phrase<T>(
    items: &[T],
    find: impl Fn(&T) -> io::Result<Vec<Occurrence>>,
) -> io::Result<Vec<Occurrence>> {
    let Some((first, rest)) = items.split_first() else { return Ok(Vec::new()) };
    let mut found = find(first)?;
    for item in rest {
        if found.is_empty() {
            break;
        }
        let next = find(item)?;
        let (mut longer, mut from) = (Vec::new(), 0);
        for before in found {
            let wanted = (before.document, before.end);
            let is_earlier = |after: &&Occurrence| (after.document, after.start) < wanted;
            // A joined word can end after the match that follows it, so the cursor may step back.
            from -= next[..from].iter().rev().take_while(|after| !is_earlier(after)).count();
            from += next[from..].iter().take_while(is_earlier).count();
            let adjacent =
                next[from..].iter().take_while(|after| (after.document, after.start) == wanted);
            longer.extend(adjacent.map(|after| Occurrence { end: after.end, ..before }));
        }
        longer.dedup();
        found = longer;
    }
    Ok(found)
}

fn find_terms(
    segment: &Segment,
    terms: &[Term],
    is_visible: &[bool],
) -> io::Result<Vec<Occurrence>> {
    let (mut found, mut positions, mut all) = (Vec::new(), Vec::new(), Vec::new());
    for term in terms {
        all.extend(forms(segment, term)?);
    }
    for form in &all {
        let option = IndexRecordOption::WithFreqsAndPositions;
        let mut postings = segment.postings.read_postings_from_terminfo(&form.info, option)?;
        while postings.doc() != TERMINATED {
            let document = postings.doc();
            if form.counts_in(segment, document, is_visible) {
                postings.positions(&mut positions);
                let at =
                    |start: &u32| Occurrence { document, start: *start, end: start + form.width };
                found.extend(positions.iter().map(at));
            }
            postings.advance();
        }
    }
    if all.len() > 1 {
        found.sort();
        found.dedup();
    }
    Ok(found)
}

/// An indexed word that matches a term.
struct Form {
    info: TermInfo,
    /// The number of positions that it takes.
    width: u32,
    /// Whether it matches only by its English stem.
    needs_english: bool,
}

impl Form {
    fn counts_in(&self, segment: &Segment, document: u32, is_visible: &[bool]) -> bool {
        let language = || segment.table.documents[document as usize].language;
        is_visible[document as usize] && (!self.needs_english || language() == Language::English)
    }
}

/// English stems are not indexed. The few words that can have a stem are found in the sorted
/// dictionary, which keeps the index small and stemming out of the cold build.
fn forms(segment: &Segment, term: &Term) -> io::Result<Vec<Form>> {
    let mut forms = Vec::new();
    let mut add = |lowest: &str, last: u8, stem: Option<&str>| {
        let above = [lowest.as_bytes(), &[last]].concat();
        let mut candidates = segment.postings.terms().range().ge(lowest).lt(above).into_stream()?;
        while let Some((key, info)) = candidates.next() {
            let key = String::from_utf8_lossy(key);
            let (word, width) = key.split_once(WIDTH_MARK).unwrap_or((&key, "1"));
            if stem.is_none_or(|stem| word != term.word() && has_stem(word, stem)) {
                let width = width.parse().unwrap_or(1);
                forms.push(Form { info: info.clone(), width, needs_english: stem.is_some() });
            }
        }
        Ok::<_, io::Error>(())
    };
    let after_widths = WIDTH_MARK as u8 + 1;
    add(term.word(), after_widths, None)?;
    if let Term::Forms { english_stems, indexed_stems, .. } = term {
        indexed_stems.iter().try_for_each(|stem| add(stem, after_widths, None))?;
        english_stems.iter().try_for_each(|stem| add(shared_prefix(stem), 0xff, Some(stem)))?;
    }
    Ok(forms)
}
