//! The new fragment of a link into a note whose headings or block ids change.

use super::World;
use super::referrers::{Astray, Respelled};
use super::world::Rewritten;
use crate::FileId;
use crate::flavor::PageNames;
use crate::resolve::{Anchors, FragmentTarget, GITHUB_ID_PREFIX, github_slugs};
use crate::syntax::{Document, Fragment, Link, fits_wiki_link};
use crate::text::{TextEdit, fold, single_spaced, slug};

/// `None` if the fragment can stay as it is. The link stands in `text`, and leads to `target`.
pub(super) fn respell(
    world: &World,
    text: &str,
    link: &Link,
    fragment: &Fragment,
    target: Option<FileId>,
) -> Result<Option<Respelled>, Astray> {
    let Some(file) = target else { return Ok(None) };
    let (Some(new), Some(anchors)) = (world.rewritten(file), world.before.anchors(file)) else {
        return Ok(None);
    };
    let note = Note {
        link,
        old: world.before.document(file),
        anchors,
        new,
        only_slugs: world.before.site(file).page_names == PageNames::Hierarchy,
    };
    let unprefixed =
        fragment.text.strip_prefix(GITHUB_ID_PREFIX).filter(|it| anchors.find(it).is_some());
    let written = unprefixed.unwrap_or(&fragment.text);
    let prefix = &fragment.text[..fragment.text.len() - written.len()];
    let (place, candidates) = match anchors.find(written) {
        Some(FragmentTarget::Heading(index)) => {
            (FragmentTarget::Heading(note.shifted(index)), note.heading_candidates(written, index))
        }
        Some(place @ FragmentTarget::Block(index)) => {
            (place, Vec::from_iter(note.block_candidate(written, index)))
        }
        Some(place @ (FragmentTarget::Html(_) | FragmentTarget::Caption(_)))
            if !note.finds_anchor(written, place) =>
        {
            return Err(Astray::Unreachable);
        }
        _ => return Ok(None),
    };

    for parts in candidates {
        let meaning = parts.join("#");
        if new.anchors.find(&meaning) != Some(place) {
            continue;
        }
        if meaning == written {
            return Ok(None);
        }
        let spelled: Option<Vec<_>> = parts.iter().map(|part| link.spell(text, part)).collect();
        if let Some(spelled) = spelled {
            let edit = TextEdit::replace(fragment.span, format!("{prefix}{}", spelled.join("#")));
            return Ok(Some(Respelled { meaning: format!("{prefix}{meaning}"), edit }));
        }
    }
    Err(Astray::Unspellable)
}

struct Note<'a> {
    link: &'a Link,
    old: &'a Document,
    anchors: &'a Anchors,
    new: &'a Rewritten,
    /// Whether the workspace's tool knows a heading by nothing but its slug.
    only_slugs: bool,
}

/// The words between the `#` signs of a fragment.
type Parts = Vec<String>;

impl Note<'_> {
    /// The only heading that a rename ever adds is a title, before all others.
    fn shifted(&self, index: usize) -> usize {
        index + self.new.document.headings.len().saturating_sub(self.old.headings.len())
    }

    /// The link's own style, then the heading below more and more of its parents, then its slug.
    fn heading_candidates(&self, written: &str, index: usize) -> Vec<Parts> {
        let words = written.split('#').filter(|words| !words.is_empty());
        let same_style = match self.anchors.heading_path(written) {
            Some(path) if path.last() == Some(&index) => {
                words.zip(path).map(|(words, index)| self.in_style_of(words, index)).collect()
            }
            _ => vec![self.in_style_of(written, index)],
        };
        let headings = &self.new.document.headings;
        let index = self.shifted(index);
        let Some(heading) = headings.get(index) else { return Vec::new() };
        let slug = Vec::from_iter(github_slugs(headings).nth(index).map(String::from));

        let mut path = vec![self.linkable(&heading.text)];
        let mut paths = vec![path.clone()];
        let mut level = heading.level;
        for parent in headings[..index].iter().rev() {
            if parent.level < level {
                level = parent.level;
                path.insert(0, self.linkable(&parent.text));
                paths.push(path.clone());
            }
        }
        // Only wiki-link tools follow a path of headings, and only the others a numbered slug.
        paths.insert(if self.link.is_wiki() { paths.len() } else { 0 }, slug);
        paths.insert(0, same_style);
        paths
    }

    fn in_style_of(&self, words: &str, index: usize) -> String {
        let (old, new) = (&self.old.headings, &self.new.document.headings);
        let Some(heading) = new.get(self.shifted(index)) else { return words.into() };
        let old_slug = github_slugs(old).nth(index).unwrap_or_default();
        let says_text =
            self.link.is_wiki() && !self.only_slugs && fold(words) == fold(&old[index].text);
        if words == old_slug && !says_text {
            return github_slugs(new).nth(self.shifted(index)).unwrap_or_default().into();
        }
        if heading.text == old[index].text {
            return words.into();
        }
        // Generators differ in their slugs, and none of them follows a heading's text.
        if !self.link.is_wiki()
            && slug(words) == slug(&old_slug)
            && fold(words) != fold(&old[index].text)
        {
            return slug(&heading.text).into();
        }
        self.linkable(&heading.text)
    }

    /// A fragment matches without its punctuation, so what a wiki-link cannot hold is left out.
    fn linkable(&self, heading: &str) -> String {
        let is_markup = |c: char| "#|[]^`$%\\<>".contains(c);
        if !self.link.is_wiki() || (fits_wiki_link(heading) && !heading.starts_with('^')) {
            return heading.into();
        }
        single_spaced(&heading.replace(is_markup, " "))
    }

    fn block_candidate(&self, written: &str, index: usize) -> Option<Parts> {
        let (old, new) =
            (self.anchors.block_ids().nth(index)?, self.new.anchors.block_ids().nth(index)?);
        let mut parts: Parts = written.split('#').map(String::from).collect();
        if old != new {
            *parts.last_mut()? = format!("^{new}");
        }
        Some(parts)
    }

    /// A heading goes before an HTML anchor, which is harmless only if the anchor is in it.
    fn finds_anchor(&self, written: &str, anchor: FragmentTarget) -> bool {
        let document = &self.new.document;
        let found = self.new.anchors.find(written);
        found.is_some_and(|found| found.span(document).covers(anchor.span(document)))
    }
}
