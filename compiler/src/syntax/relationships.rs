//! The rows of the Relationships section: `- **NAME**: [[target]] — description <!-- … -->`.

use compact_str::CompactString;

use super::blocks::Layout;
use super::{Found, Link, LinkPlace, Mark, MarkKind, sections};
use crate::text::{Span, line_end, relationship_name};

pub const RELATIONSHIPS_HEADING: &str = "Relationships";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// The list item, from its bullet to the end of its last line of text.
    pub span: Span,
    pub name_span: Span,
    /// The folded name: `DEPENDS_ON`.
    pub name: CompactString,
    /// The index of the target in `Document::links`.
    pub link: u32,
    /// What follows the link on its line, without the dash and trailing comments. May be empty.
    pub description: Span,
}

pub fn is_relationships(heading: &str) -> bool {
    heading.eq_ignore_ascii_case(RELATIONSHIPS_HEADING)
}

pub(super) fn scan(text: &str, layout: &Layout, found: &mut Found) -> Vec<Row> {
    let mut rows = Vec::new();
    for section in sections(&found.headings, text.len()) {
        if !is_relationships(&section.heading.text) {
            continue;
        }
        let first = layout.items.partition_point(|item| item.start() < section.body.start());
        for item in layout.items[first..].iter().take_while(|it| it.start() < section.body.end()) {
            let item = Span::of(text[*item].trim(), text);
            match row(text, item, &found.links) {
                Some(row) => {
                    found.links[row.link as usize].place = LinkPlace::Row;
                    rows.push(row);
                }
                None => {
                    let span =
                        Span::new(item.start(), line_end(text, item.start()).min(item.end()));
                    found.marks.push(Mark { kind: MarkKind::MalformedRow, span });
                }
            }
        }
    }
    rows
}

fn row(text: &str, item: Span, links: &[Link]) -> Option<Row> {
    let line = &text[item.start()..line_end(text, item.start())];
    let (_bullet, content) = line.split_once([' ', '\t'])?;
    let (name, rest) = content.trim_start().strip_prefix("**")?.split_once("**")?;
    let (name, rest) = match name.trim_end().strip_suffix(':') {
        Some(name) => (name.trim(), rest),
        None => (name.trim(), rest.trim_start().strip_prefix(':')?),
    };
    let link_start = Span::of(rest.trim_start(), text).start();
    let index = links.binary_search_by_key(&link_start, |link| link.span.start()).ok()?;
    let after = text.get(links[index].span.end()..item.start() + line.len())?;
    let comment = ["<!--", "%%"].iter().filter_map(|opener| after.find(opener)).min();
    let after = after[..comment.unwrap_or(after.len())].trim_end();
    let block_id = after.rsplit_once(" ^").filter(|(_, id)| super::marks::is_block_id(id));
    let after = block_id.map_or(after, |(before, _)| before);
    let description = after.trim_start().trim_start_matches(['—', '–', '-', ':']).trim();
    let folded = relationship_name(name);
    // `[[a]], [[b]]` would silently make the second link a plain reference.
    let lists_more = after.trim_start().starts_with([',', '[']);
    (!folded.is_empty() && !lists_more).then(|| Row {
        span: item,
        name_span: Span::of(name, text),
        name: folded,
        link: index as u32,
        description: Span::of(description, text),
    })
}
