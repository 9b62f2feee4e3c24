//! Blocks that writers fence off and the Markdown parser reads as prose: display math that holds a
//! blank line or a line like a list item, and the TOML frontmatter of site generators.

use super::Found;
use super::blocks::{Layout, SpanSet};
use crate::text::{Span, lines};

/// Makes those blocks opaque, and forgets what was found in them.
pub(super) fn exclude(text: &str, body: Span, layout: &mut Layout, found: &mut Found) {
    let mut fenced = SpanSet::default();
    fenced.extend(toml_frontmatter(text).into_iter().chain(math_blocks(
        text,
        body,
        &layout.opaque,
    )));
    if fenced.is_empty() {
        return;
    }
    found.links.retain(|link| !fenced.contains(link.span.start()));
    found.headings.retain(|heading| !fenced.contains(heading.span.start()));
    found.marks.retain(|mark| !fenced.contains(mark.span.start()));
    layout.items.retain(|item| !fenced.contains(item.start()));
    layout.opaque.extend(fenced.into_vec());
}

/// A block between `+++` lines at the top of the file.
pub(crate) fn toml_frontmatter(text: &str) -> Option<Span> {
    let is_fence = |line: &&str| line.trim_end() == "+++";
    let mut rest = lines(text.starts_with("+++").then_some(text)?);
    rest.next().filter(is_fence)?;
    Some(Span::new(0, Span::of(rest.find(is_fence)?, text).end()))
}

fn math_blocks(text: &str, body: Span, opaque: &SpanSet) -> Vec<Span> {
    let mut blocks = Vec::new();
    if memchr::memchr(b'$', text[body].as_bytes()).is_none() {
        return blocks;
    }
    let mut open = None;
    for line in lines(&text[body]).map(|line| line.trim_end().trim_start_matches([' ', '\t', '>']))
    {
        let span = Span::of(line, text);
        match open {
            Some(start) if line.ends_with("$$") => {
                blocks.push(Span::new(start, span.end()));
                open = None;
            }
            None if line.strip_prefix("$$").is_some_and(|rest| !rest.contains('$'))
                && !opaque.contains(span.start()) =>
            {
                open = Some(span.start());
            }
            _ => {}
        }
    }
    blocks
}
