//! From a key to a place in a note: a heading of any level, a path of headings, or a block.

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::keyed_sections;
use super::places::Place;
use crate::schema::EntityType;
use crate::syntax::{Document, Heading, MarkKind, is_relationships};
use crate::text::{Span, fold, snake_case, typo_distance};

/// After a heading's key, it names the text before the first subheading.
const OWN_TEXT: &str = "#content";
/// Each `#` may part a path or belong to a heading, and every reading is tried.
const MAX_HASHES: usize = 10;
const MAX_NAMES: usize = 200;

/// The headings that start a part of a note.
pub struct Headings<'a> {
    text: &'a str,
    document: &'a Document,
    parts: Vec<Part<'a>>,
    /// The sections, by the keys that reads give them.
    by_key: FxHashMap<String, usize>,
    by_spelling: FxHashMap<(Spelling, CompactString), Vec<usize>>,
}

#[derive(Debug, PartialEq)]
pub enum Lookup {
    Found(Place),
    /// With a key for each that it could mean.
    Ambiguous(Vec<String>),
    Missing,
}

struct Part<'a> {
    heading: &'a Heading,
    parent: Option<usize>,
    /// Where the next heading starts that is not below it.
    end: usize,
    /// Its index in `Document::sections`, and its key.
    section: Option<(usize, String)>,
    words: Option<CompactString>,
}

/// From the strictest to the loosest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Spelling {
    Exact,
    Folded,
    WithoutTags,
    Words,
}

impl<'a> Headings<'a> {
    pub fn of(document: &'a Document, text: &'a str, entity_type: Option<&EntityType>) -> Self {
        let mut keys = keyed_sections(document, text, entity_type).into_keys().enumerate();
        let (parts, by_key, by_spelling) = Default::default();
        let mut all = Headings { text, document, parts, by_key, by_spelling };
        let mut open: Vec<usize> = Vec::new();
        for (index, heading) in document.headings.iter().filter(|it| !it.nested).enumerate() {
            while let Some(last) = open.pop_if(|it| all.parts[*it].heading.level >= heading.level) {
                all.parts[last].end = heading.span.start();
            }
            let section = if heading.level == 2 { keys.next() } else { None };
            all.by_key.extend(section.as_ref().map(|(_, key)| (key.clone(), index)));
            let bare = without_tags(&heading.text);
            let words = words_of(&bare);
            let spellings = [
                (Spelling::Exact, heading.text.clone()),
                (Spelling::Exact, text[heading.text_span].into()),
                (Spelling::Folded, fold(&heading.text)),
                (Spelling::WithoutTags, fold(&bare)),
                (Spelling::Words, words.clone().unwrap_or_default()),
            ];
            for spelling in spellings.into_iter().filter(|it| !it.1.is_empty()) {
                let indexes = all.by_spelling.entry(spelling).or_default();
                if indexes.last() != Some(&index) {
                    indexes.push(index);
                }
            }
            let parent = open.last().copied();
            all.parts.push(Part { heading, parent, end: text.len(), section, words });
            open.push(index);
        }
        all
    }

    /// A key is a section's key, a heading, `Parent#Child`, `Heading[2]` for the second of that
    /// name, `Heading#content`, or `^block`.
    pub fn find(&self, key: &str) -> Lookup {
        let key = key.trim();
        let mut found = self.matches(key);
        let mut is_own_text = false;
        if found.is_empty() {
            if let Some(block) = self.block(key) {
                return Lookup::Found(block);
            }
            found = key.strip_suffix(OWN_TEXT).map(|it| self.matches(it)).unwrap_or_default();
            is_own_text = true;
        }
        match found[..] {
            [] => Lookup::Missing,
            [only] => Lookup::Found(self.place(only, is_own_text)),
            _ => Lookup::Ambiguous(self.names_of(found.into_iter())),
        }
    }

    /// The text under the last heading before the relationships.
    pub fn last_place(&self) -> Option<Place> {
        let is_prose = |index: &usize| {
            let mut around = std::iter::successors(Some(*index), |it| self.parts[*it].parent);
            !around.any(|it| is_relationships(&self.parts[it].heading.text))
        };
        Some(self.place((0..self.parts.len()).rfind(is_prose)?, true))
    }

    /// The heading that a key names, if it says more than the key or is spelled in another way.
    pub fn loosely_named(&self, key: &str) -> Option<&'a str> {
        let [index] = self.matches(key.trim())[..] else { return None };
        let heading: &'a Heading = self.parts[index].heading;
        let spaced = |name: &str| fold(&name.replace('_', " "));
        if spaced(key).contains(spaced(&heading.text).as_str()) {
            return None;
        }
        Some(&heading.text)
    }

    /// By its index in `Document::sections`.
    pub fn key_of_section(&self, index: usize) -> Option<&str> {
        let mut sections = self.parts.iter().filter_map(|it| it.section.as_ref());
        sections.nth(index).map(|it| it.1.as_str())
    }

    /// A key for each heading.
    pub fn names(&self) -> Vec<String> {
        self.names_of(0..self.parts.len())
    }

    /// The keys of the headings in `within` that a name may be a slip for. A different number
    /// makes a different heading, as in `Week 12` and `Week 13`.
    pub fn like(&self, name: &str, within: Span) -> Vec<String> {
        let Some(words) = words_of(&without_tags(name)) else { return Vec::new() };
        let is_like = |index: &usize| {
            let part = &self.parts[*index];
            let Some(theirs) = &part.words else { return false };
            let goes_on = theirs.strip_prefix(words.as_str()).is_some_and(|it| it.starts_with('_'));
            let is_typo =
                || digits(theirs).eq(digits(&words)) && typo_distance(&words, theirs).is_some();
            within.covers(part.heading.span) && ((goes_on && part.heading.level > 1) || is_typo())
        };
        self.names_of((0..self.parts.len()).filter(is_like))
    }

    fn matches(&self, key: &str) -> Vec<usize> {
        if let Some(index) = self.by_key.get(key) {
            return vec![*index];
        }
        if let Some((name, number)) = ordinal(key)
            && let Some(index) = self.named(name, |_| true).get(number)
        {
            return vec![*index];
        }
        let whole = self.named(key, |_| true);
        if !whole.is_empty() || key.matches('#').count() > MAX_HASHES {
            return whole;
        }
        for (at, _) in key.rmatch_indices('#') {
            let (path, last) = (key[..at].trim(), key[at + 1..].trim());
            // `### People` says the level, and `#People` is how a link would have it.
            let found = if path.bytes().all(|it| it == b'#') {
                let is_any_level = !key[at + 1..].starts_with(' ');
                let level = path.len() + 1;
                self.named(last, |it| {
                    is_any_level || usize::from(self.parts[it].heading.level) == level
                })
            } else {
                let parents = self.matches(path);
                let above = |index: usize| {
                    std::iter::successors(self.parts[index].parent, |it| self.parts[*it].parent)
                };
                self.named(last, |it| above(it).any(|it| parents.binary_search(&it).is_ok()))
            };
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }

    /// Those with the strictest spelling that any has, ascending.
    fn named(&self, name: &str, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let spellings = [
            (Spelling::Exact, name.into()),
            (Spelling::Folded, fold(name)),
            (Spelling::WithoutTags, fold(name)),
            (Spelling::Words, words_of(name).unwrap_or_default()),
        ];
        // A name may leave out the signs of a heading, but not have others.
        let own_signs = signs(name);
        let fits = |spelling: Spelling, index: usize| {
            spelling != Spelling::Words
                || own_signs.is_empty()
                || own_signs == signs(&self.parts[index].heading.text)
        };
        let found = spellings.iter().filter_map(|it| Some((it.0, self.by_spelling.get(it)?)));
        let mut wanted = found.map(|(spelling, all)| {
            Vec::from_iter(all.iter().copied().filter(|it| is_wanted(*it) && fits(spelling, *it)))
        });
        wanted.find(|it| !it.is_empty()).unwrap_or_default()
    }

    fn place(&self, index: usize, is_own_text: bool) -> Place {
        let Part { heading, end, section, .. } = &self.parts[index];
        let mut below = self.parts[index + 1..].iter().map(|it| it.heading);
        let until = |next: Option<&Heading>| {
            Span::new(heading.span.end(), next.map_or(*end, |it| it.span.start().min(*end)))
        };
        let (body, lead) = match heading.level {
            _ if is_own_text => (until(below.next()), None),
            1 => (until(None), Some(until(below.find(|it| it.level <= 2)))),
            _ => (until(None), None),
        };
        let section = section.as_ref().filter(|_| !is_own_text).map(|it| it.0);
        Place { body, lead, level: heading.level, section, id: None }
    }

    fn block(&self, key: &str) -> Option<Place> {
        let id = fold(key.rsplit('#').next()?.strip_prefix('^')?);
        let mut marks = self.document.marks_of(MarkKind::BlockId);
        let mark = marks.find(|it| fold(&self.text[*it]) == id)?;
        Some(Place::of_block(self.document, self.text, mark))
    }

    fn names_of(&self, indexes: impl Iterator<Item = usize>) -> Vec<String> {
        indexes.take(MAX_NAMES).map(|it| self.name_of(it)).collect()
    }

    /// The plainest key that means this heading alone.
    fn name_of(&self, index: usize) -> String {
        let Part { heading, parent, section, .. } = &self.parts[index];
        if let Some((_, key)) = section {
            return key.clone();
        }
        let text = &heading.text;
        let path = parent.map(|it| format!("{}#{text}", self.parts[it].heading.text));
        let mut keys = [text.to_string()].into_iter().chain(path);
        keys.find(|key| self.matches(key) == [index]).unwrap_or_else(|| {
            let earlier = self.named(text, |it| it < index && self.parts[it].heading.text == *text);
            format!("{text}[{}]", earlier.len() + 1)
        })
    }
}

/// The name and the index in `People[2]`.
fn ordinal(key: &str) -> Option<(&str, usize)> {
    let (name, number) = key.strip_suffix(']')?.rsplit_once('[')?;
    Some((name, number.parse::<usize>().ok()?.checked_sub(1)?))
}

/// Without its tags, block id and `{#id}`.
pub(crate) fn without_tags(heading: &str) -> String {
    Vec::from_iter(heading.split_whitespace().filter(|it| !is_mark(it))).join(" ")
}

/// Whether a word of a heading is a tag, a block id or an `{#id}`.
pub(crate) fn is_mark(word: &str) -> bool {
    let name = word.strip_prefix(['#', '^']).or(word.strip_prefix("{#"));
    name.is_some_and(|it| it.contains(char::is_alphabetic))
}

/// What carries meaning in a name besides its words: emoji, symbols, and a minus beside a word.
pub(super) fn signs(name: &str) -> String {
    let is_sign = |it: &char| {
        "<>$%@€£¥".contains(*it)
            || matches!(it, '\u{2190}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}')
    };
    let mut signs = String::from_iter(name.chars().filter(is_sign));
    for word in name.split_whitespace().filter(|it| it.contains(char::is_alphanumeric)) {
        signs += &"-".repeat(word.len() - word.trim_matches('-').len());
    }
    signs
}

/// `None` where the punctuation tells names apart: `C`, `C#` and `C++`.
fn words_of(name: &str) -> Option<CompactString> {
    if name.contains(['+', '#', '^']) {
        return None;
    }
    Some(snake_case(name)).filter(|it| !it.is_empty())
}

fn digits(words: &str) -> impl Iterator<Item = char> {
    words.chars().filter(|it| it.is_numeric())
}
