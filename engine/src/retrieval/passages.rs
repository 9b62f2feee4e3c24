//! The body of an entity, as passages.

use wikic_search::for_each_passage;

use crate::view::Entity;

/// The section of a passage that is made of frontmatter.
pub(crate) const PROPERTIES: &str = "properties";

pub(crate) struct BodyPassage<'a> {
    /// The key of its section, or `content`.
    pub section: &'a str,
    /// Outermost first.
    pub headings: &'a [&'a str],
    pub text: &'a str,
}

impl Entity<'_> {
    /// A paragraph of fewer than `shortest` bytes is joined with the next.
    pub(crate) fn for_each_passage(&self, shortest: usize, mut visit: impl FnMut(BodyPassage<'_>)) {
        let mut cut = |section: &str, heading: Option<&str>, text: &str| {
            for_each_passage(text, shortest, |below, text| {
                let headings = Vec::from_iter(heading.into_iter().chain(below.iter().copied()));
                visit(BodyPassage { section, headings: &headings, text });
            });
        };
        let parts = self.parts();
        cut("content", None, &parts.content);
        parts.sections.iter().for_each(|(key, part)| cut(key, Some(part.heading), &part.text));
    }
}
