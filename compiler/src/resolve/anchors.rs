//! From a link's fragment to a heading, block or HTML anchor.

use std::ops::Range;

use compact_str::{CompactString, format_compact};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::syntax::{Document, Heading, MarkKind};
use crate::text::{Span, fold, slug};

pub(crate) const GITHUB_ID_PREFIX: &str = "user-content-";

/// The places in a note that a fragment can name. It has no offsets, so most edits leave it equal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Anchors {
    headings: Vec<AnchorHeading>,
    block_ids: Vec<CompactString>,
    /// Whether the build adds the text of another note, so that any fragment may be right.
    pub(crate) is_incomplete: bool,
    /// For each spelling, the indexes of the headings, blocks or anchors that have it, ascending.
    by_spelling: FxHashMap<(Spelling, CompactString), SmallVec<[u32; 2]>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct AnchorHeading {
    text: CompactString,
    /// The index after that of its last subheading.
    end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Spelling {
    Exact,
    PunctuationDropped,
    PunctuationAsSpace,
    GithubSlug,
    WithoutAccents,
    Block,
    Html,
    Caption,
}

/// Each index counts the places of that kind in the document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FragmentTarget {
    Heading(usize),
    Block(usize),
    Html(usize),
    Caption(usize),
    /// `#top`, `#readme` and `#L10`, which a browser or GitHub follows without any anchor.
    Page,
}

impl FragmentTarget {
    pub fn span(self, document: &Document) -> Span {
        match self {
            FragmentTarget::Heading(index) => document.headings.get(index).map(|it| it.span),
            FragmentTarget::Block(index) => document.marks_of(MarkKind::BlockId).nth(index),
            FragmentTarget::Html(index) => document.marks_of(MarkKind::Anchor).nth(index),
            FragmentTarget::Caption(index) => document.marks_of(MarkKind::Caption).nth(index),
            FragmentTarget::Page => None,
        }
        .unwrap_or_default()
    }
}

impl Anchors {
    pub(crate) fn of(document: &Document, text: &str) -> Anchors {
        let mut by_spelling = FxHashMap::<_, SmallVec<_>>::default();
        let mut add = |spelling: Spelling, key: CompactString, index: usize| {
            by_spelling.entry((spelling, key)).or_default().push(index as u32);
        };
        let slugs = github_slugs(&document.headings);
        for (index, (heading, numbered)) in document.headings.iter().zip(slugs).enumerate() {
            let source = &text[heading.text_span];
            for words in [heading.text.as_str()]
                .into_iter()
                .chain((source != heading.text).then_some(source))
            {
                add(Spelling::Exact, words.into(), index);
                add(Spelling::PunctuationDropped, without_punctuation(words), index);
                add(Spelling::PunctuationAsSpace, slug(words), index);
            }
            if !numbered.is_ascii() {
                let bare = String::from_iter(numbered.nfkd().filter(|c| !is_combining_mark(*c)));
                add(Spelling::WithoutAccents, slug(&bare), index);
            }
            add(Spelling::GithubSlug, fold(&numbered), index);
        }
        for (kind, spelling) in
            [(MarkKind::BlockId, Spelling::Block), (MarkKind::Anchor, Spelling::Html)]
        {
            for (index, span) in document.marks_of(kind).enumerate() {
                add(spelling, fold(&text[span]), index);
            }
        }
        let all = &document.headings;
        for (index, span) in document.marks_of(MarkKind::Caption).enumerate() {
            let own = letters_of(&text[span]);
            // The id of a tab can start with that of its heading.
            let above = all[..all.partition_point(|it| it.span.start() < span.start())].last();
            if let Some(heading) = above {
                add(Spelling::Caption, letters_of(&heading.text) + &own, index);
            }
            add(Spelling::Caption, own, index);
        }
        let headings = all.iter().enumerate().map(|(index, heading)| {
            let below = all[index + 1..].iter().take_while(|it| it.level > heading.level).count();
            AnchorHeading { text: heading.text.clone(), end: index + 1 + below }
        });
        let block_ids = document.marks_of(MarkKind::BlockId).map(|span| text[span].into());
        let is_incomplete = document.marks_of(MarkKind::Inclusion).next().is_some();
        Anchors {
            headings: headings.collect(),
            block_ids: block_ids.collect(),
            is_incomplete,
            by_spelling,
        }
    }

    pub fn find(&self, fragment: &str) -> Option<FragmentTarget> {
        let first = |spelling, key: &str| self.first_in(spelling, fold(key), 0..usize::MAX);
        if let Some(block) = block_id_of(fragment) {
            return first(Spelling::Block, block).map(FragmentTarget::Block);
        }
        let whole = self.heading_in(fragment, 0..self.headings.len());
        let heading = whole.or_else(|| self.heading_path(fragment)?.pop());
        (heading.map(FragmentTarget::Heading))
            .or_else(|| first(Spelling::Html, fragment).map(FragmentTarget::Html))
            .or_else(|| self.find_caption(fragment).map(FragmentTarget::Caption))
            .or_else(|| is_page_fragment(fragment).then_some(FragmentTarget::Page))
            .or_else(|| self.find_unprefixed(fragment))
    }

    /// A repeated id is numbered.
    fn find_caption(&self, fragment: &str) -> Option<usize> {
        let find = |id: &str| self.first_in(Spelling::Caption, letters_of(id), 0..usize::MAX);
        let (name, number) = fragment.rsplit_once(['-', '_']).unwrap_or_default();
        find(fragment).or_else(|| number.parse::<u8>().ok().and_then(|_| find(name)))
    }

    /// GitHub puts a prefix before every id that a note makes.
    fn find_unprefixed(&self, fragment: &str) -> Option<FragmentTarget> {
        let id = fragment.strip_prefix(GITHUB_ID_PREFIX)?;
        if id.starts_with(GITHUB_ID_PREFIX) { None } else { self.find(id) }
    }

    /// For `a#b`, the index of heading a and that of heading b under it.
    pub(crate) fn heading_path(&self, fragment: &str) -> Option<Vec<usize>> {
        let mut within = 0..self.headings.len();
        let step = |words: &str| {
            let index = self.heading_in(words.trim(), within.clone())?;
            within = index + 1..self.headings[index].end;
            Some(index)
        };
        fragment.split('#').filter(|words| !words.is_empty()).map(step).collect()
    }

    pub(crate) fn headings(&self) -> impl Iterator<Item = &str> {
        self.headings.iter().map(|heading| heading.text.as_str())
    }

    pub(crate) fn block_ids(&self) -> impl Iterator<Item = &str> {
        self.block_ids.iter().map(CompactString::as_str)
    }

    fn heading_in(&self, words: &str, within: Range<usize>) -> Option<usize> {
        let find = |spelling, key: CompactString| self.first_in(spelling, key, within.clone());
        find(Spelling::Exact, words.into())
            .or_else(|| find(Spelling::PunctuationDropped, without_punctuation(words)))
            .or_else(|| find(Spelling::GithubSlug, fold(words)))
            .or_else(|| find(Spelling::PunctuationAsSpace, slug(words)))
            // Other generators number a repeat as `name_1`, or leave out the accents.
            .or_else(|| find(Spelling::GithubSlug, slug(words)))
            .or_else(|| find(Spelling::WithoutAccents, slug(words)))
    }

    fn first_in(
        &self,
        spelling: Spelling,
        key: CompactString,
        within: Range<usize>,
    ) -> Option<usize> {
        let indexes = (!key.is_empty()).then(|| self.by_spelling.get(&(spelling, key)))??;
        let first = indexes.get(indexes.partition_point(|index| (*index as usize) < within.start));
        first.map(|index| *index as usize).filter(|index| within.contains(index))
    }

    /// Whether the fragment names a block rather than a heading.
    pub(crate) fn is_block_fragment(fragment: &str) -> bool {
        block_id_of(fragment).is_some()
    }
}

fn block_id_of(fragment: &str) -> Option<&str> {
    fragment.rsplit('#').next()?.strip_prefix('^')
}

/// The id that GitHub gives each heading. Repeats are numbered.
pub(crate) fn github_slugs(headings: &[Heading]) -> impl Iterator<Item = CompactString> {
    let mut repeats = FxHashMap::<CompactString, usize>::default();
    headings.iter().map(move |heading| {
        let slug = github_slug(&heading.text);
        let earlier = repeats.entry(slug.clone()).or_default();
        let numbered = if *earlier == 0 { slug } else { format_compact!("{slug}-{earlier}") };
        *earlier += 1;
        numbered
    })
}

/// The id that GitHub gives the first heading with this text.
pub fn github_slug(heading: &str) -> CompactString {
    let is_kept = |c: &char| c.is_alphanumeric() || is_combining_mark(*c) || "_- ".contains(*c);
    heading.to_lowercase().chars().filter(is_kept).map(|c| if c == ' ' { '-' } else { c }).collect()
}

fn without_punctuation(words: &str) -> CompactString {
    let is_kept = |c: &char| c.is_alphanumeric() || c.is_whitespace() || is_combining_mark(*c);
    slug(&fold(words).chars().filter(is_kept).collect::<String>())
}

/// Generators differ in what they put between the words of an id. An `:icon:` is no part of one.
fn letters_of(caption: &str) -> CompactString {
    let is_icon = |word: &&str| word.len() > 2 && word.starts_with(':') && word.ends_with(':');
    let words = caption.split(' ').filter(|word| !is_icon(word));
    fold(&String::from_iter(words.flat_map(str::chars).filter(|c| c.is_alphanumeric())))
}

fn is_page_fragment(fragment: &str) -> bool {
    let is_place = |part: &str| {
        let mut numbers = part.strip_prefix('L').unwrap_or_default().splitn(2, 'C');
        numbers.all(|it| it.parse::<u32>().is_ok())
    };
    matches!(fragment, "top" | "readme")
        || fragment.starts_with(":~:")
        || fragment.splitn(2, '-').all(is_place)
}
