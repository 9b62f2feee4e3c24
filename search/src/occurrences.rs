//! Finding where a clause occurs in a segment.

use std::io;

use tantivy::postings::{Postings, TermInfo};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocSet, TERMINATED};

use crate::query::{Clause, Term, Word};
use crate::segment::{Occurrence, Segment, WIDTH_MARK};
use crate::words::stem;

/// Every occurrence of the clause in the documents that `is_visible` marks.
pub(crate) fn find(
    segment: &Segment,
    clause: &Clause,
    is_visible: &[bool],
) -> io::Result<Vec<Occurrence>> {
    let of_term = |term: &Term| find_term(segment, term, is_visible);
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

/// How often each document has the clause. For one plain word, no position is read.
pub(crate) fn count(
    segment: &Segment,
    clause: &Clause,
    is_visible: &[bool],
) -> io::Result<Vec<u8>> {
    let mut counts = vec![0u8; is_visible.len()];
    let mut add = |document: u32, more: u32| {
        let count = &mut counts[document as usize];
        *count =
            count.saturating_add(more.min(255) as u8 * u8::from(is_visible[document as usize]));
    };
    match &clause.words[..] {
        [Word { pieces, joined: None }] if pieces.len() == 1 => {
            for (info, _) in forms(segment, &pieces[0])? {
                let option = IndexRecordOption::WithFreqs;
                let mut postings = segment.postings.read_postings_from_terminfo(&info, option)?;
                while postings.doc() != TERMINATED {
                    add(postings.doc(), postings.term_freq());
                    postings.advance();
                }
            }
        }
        _ => find(segment, clause, is_visible)?.iter().for_each(|it| add(it.document, 1)),
    }
    Ok(counts)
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

fn find_term(segment: &Segment, term: &Term, is_visible: &[bool]) -> io::Result<Vec<Occurrence>> {
    let (mut found, mut positions, forms) = (Vec::new(), Vec::new(), forms(segment, term)?);
    for (info, width) in &forms {
        let option = IndexRecordOption::WithFreqsAndPositions;
        let mut postings = segment.postings.read_postings_from_terminfo(info, option)?;
        while postings.doc() != TERMINATED {
            let document = postings.doc();
            if is_visible[document as usize] {
                postings.positions(&mut positions);
                let at = |start: &u32| Occurrence { document, start: *start, end: start + width };
                found.extend(positions.iter().map(at));
            }
            postings.advance();
        }
    }
    if forms.len() > 1 {
        found.sort();
    }
    Ok(found)
}

/// The indexed words that match a term, each with the number of positions that it takes.
///
/// Stems are not indexed. The few words that can have a stem are found in the sorted dictionary,
/// which keeps the index small and stemming out of the cold build.
fn forms(segment: &Segment, term: &Term) -> io::Result<Vec<(TermInfo, u32)>> {
    let (lowest, above) = match term {
        Term::Exact(word) => (word.as_str(), [word.as_bytes(), &[WIDTH_MARK as u8 + 1]].concat()),
        Term::Stem(stem) => {
            (shared_prefix(stem), [shared_prefix(stem).as_bytes(), &[0xff]].concat())
        }
    };
    let mut candidates = segment.postings.terms().range().ge(lowest).lt(above).into_stream()?;
    let mut forms = Vec::new();
    while let Some((key, info)) = candidates.next() {
        let key = String::from_utf8_lossy(key);
        let (word, width) = key.split_once(WIDTH_MARK).unwrap_or((&key, "1"));
        if let Term::Stem(wanted) = term
            && stem(word).as_deref().unwrap_or(word) != wanted
        {
            continue;
        }
        forms.push((info.clone(), width.parse().unwrap_or(1)));
    }
    Ok(forms)
}

/// What all words with this stem begin with. The stemmer may replace the last letter it keeps
/// (`happy` gives `happi`), and two in `dying`, `lying` and `tying`.
pub(crate) fn shared_prefix(stem: &str) -> &str {
    match stem {
        "die" | "lie" | "tie" | "vie" => &stem[..1],
        _ if stem.len() > 2 && stem.ends_with(['e', 'i', 'l', 'y']) => &stem[..stem.len() - 1],
        _ => stem,
    }
}
