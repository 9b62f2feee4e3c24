//! Which link of a note's present text each link of an edited text has come from.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::syntax::{Document, Link};
use crate::text::{Span, lines};

/// A text that a note passes through.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    /// A link that is written in another way is another link.
    Edited(&'a str),
    /// By a rename, which adds no link and removes none.
    Respelled(&'a str),
    /// By a record of renames and other edits at once, from and to the `recorded` texts. It answers
    /// for the links in those, so only the others have a past.
    Merged { text: &'a str, recorded: [&'a str; 2] },
}

/// All that a rename may have to spell again.
pub(super) fn links_and_paths(document: &Document) -> Vec<Link> {
    document.links.iter().cloned().chain(document.path_values()).collect()
}

/// What stands before and after a link in its line, up to other links, which a rename may respell.
pub(super) fn words_around<'a>(text: &'a str, links: &[Link], index: usize) -> [&'a str; 2] {
    let span = links[index].span;
    let start = index.checked_sub(1).map_or(0, |last| links[last].span.end());
    let end = links.get(index + 1).map_or(text.len(), |next| next.span.start());
    let before = text.get(start..span.start()).and_then(|it| it.rsplit(['\n', '\r']).next());
    let after = text.get(span.end()..end).and_then(|it| it.split(['\n', '\r']).next());
    [before, after].map(Option::unwrap_or_default)
}

/// For each link of the last text, its index among `present_links`.
pub(super) fn ancestors(
    present: &str,
    present_links: &[Link],
    steps: &[Step],
    parse: &dyn Fn(&str) -> Document,
) -> Vec<Option<usize>> {
    let read = |text| written_links(text, &links_and_paths(&parse(text)));
    let (mut last_text, mut old) = (present, written_links(present, present_links));
    let mut ancestors = Vec::from_iter((0..old.len()).map(Some));
    for step in steps {
        let (Step::Edited(text) | Step::Respelled(text) | Step::Merged { text, .. }) = *step;
        if text == last_text {
            continue;
        }
        let new = read(text);
        let parents = match *step {
            Step::Respelled(_) if new.len() == old.len() => (0..new.len()).map(Some).collect(),
            Step::Edited(_) | Step::Respelled(_) => counterparts(&new, &old),
            Step::Merged { recorded: [from, to], .. } => {
                counterparts(&without(&new, &read(to)), &without(&old, &read(from)))
            }
        };
        ancestors = parents.into_iter().map(|parent| ancestors[parent?]).collect();
        (last_text, old) = (text, new);
    }
    ancestors
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Written<'a> {
    source: &'a str,
    line_hash: u64,
}

/// `None` for a link that takes no part in a comparison.
type Links<'a> = Vec<Option<Written<'a>>>;

fn written_links<'a>(text: &'a str, links: &[Link]) -> Links<'a> {
    let hashed = lines(text).map(|line| (Span::of(line, text).end(), xxh3_64(line.as_bytes())));
    let hashed = Vec::from_iter(hashed);
    let written = |link: &Link| {
        let line = hashed.get(hashed.partition_point(|(end, _)| *end <= link.span.start()));
        Some(Written { source: &text[link.span], line_hash: line.map_or(0, |it| it.1) })
    };
    links.iter().map(written).collect()
}

fn without<'a>(links: &Links<'a>, known: &Links<'a>) -> Links<'a> {
    let paired = links.iter().zip(counterparts(links, known));
    paired.map(|(link, counterpart)| link.filter(|_| counterpart.is_none())).collect()
}

/// For each of `ours`, one of `theirs` that is written alike: in a like line if there is one.
fn counterparts<'a>(ours: &Links<'a>, theirs: &Links<'a>) -> Vec<Option<usize>> {
    let (mut found, mut free) = (vec![None; ours.len()], theirs.clone());
    pair_up(ours, &mut free, &mut found, |link| link);
    pair_up(ours, &mut free, &mut found, |link| link.source);
    found
}

fn pair_up<'a, K: Hash + Eq>(
    ours: &Links<'a>,
    free: &mut Links<'a>,
    found: &mut [Option<usize>],
    key: impl Fn(Written<'a>) -> K,
) {
    let mut queues = FxHashMap::<K, VecDeque<usize>>::default();
    for (index, link) in free.iter().enumerate().filter_map(|(index, it)| Some((index, (*it)?))) {
        queues.entry(key(link)).or_default().push_back(index);
    }
    for (link, found) in ours.iter().zip(found).filter(|(_, found)| found.is_none()) {
        *found = link.and_then(|it| queues.get_mut(&key(it))?.pop_front());
        if let Some(index) = *found {
            free[index] = None;
        }
    }
}
