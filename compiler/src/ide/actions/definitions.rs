//! Reference and footnote definitions, which a text needs wherever it goes.

use compact_str::CompactString;
use pulldown_cmark::{Event, Parser, Tag};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::MARKDOWN_OPTIONS;
use crate::text::{Span, fold, line_start};

/// Each use of a definition in a note, with the whole source of that definition.
pub(super) struct Definitions(Vec<(Span, Span)>);

impl Definitions {
    pub fn of(text: &str, body_start: usize) -> Definitions {
        let body = &text[body_start..];
        let trimmed = |source: &str| Span::of(source.trim_end(), text);
        let mut footnotes = FxHashMap::<CompactString, Span>::default();
        let (mut uses, mut footnote_uses) = (Vec::new(), Vec::new());
        let mut events = Parser::new_ext(body, MARKDOWN_OPTIONS).into_offset_iter();
        while let Some((event, range)) = events.next() {
            let Some(span) = body.get(range).map(trimmed) else { continue };
            match event {
                Event::Start(Tag::FootnoteDefinition(label)) => {
                    footnotes.entry(fold(&label)).or_insert(span);
                }
                Event::FootnoteReference(label) => footnote_uses.push((span, fold(&label))),
                Event::Start(Tag::Link { id, .. } | Tag::Image { id, .. }) => {
                    let definition = events.reference_definitions().get(&id);
                    let source = definition.and_then(|it| body.get(it.span.clone()));
                    uses.extend(source.map(|source| (span, trimmed(source))));
                }
                _ => {}
            }
        }
        let defined = |(span, label)| Some((span, *footnotes.get(&label)?));
        uses.extend(footnote_uses.into_iter().filter_map(defined));
        Definitions(uses)
    }

    /// The source of each definition that a part of the note uses.
    pub fn used_in<'t>(&self, text: &'t str, part: Span) -> FxHashSet<&'t str> {
        self.0.iter().filter(|(used, _)| part.covers(*used)).map(|(_, it)| &text[*it]).collect()
    }

    /// Those that a part of the note uses, also through a footnote, and does not hold. In source
    /// order. `None` if one cannot be copied, because its lines carry the signs of a quote or list.
    pub fn lacked_by(&self, text: &str, holds: impl Fn(Span) -> bool) -> Option<Vec<Span>> {
        let mut lacked: Vec<Span> = Vec::new();
        loop {
            let known = lacked.len();
            for &(used, definition) in &self.0 {
                let has = |span| holds(span) || lacked.iter().any(|it| it.covers(span));
                if has(used) && !has(definition) {
                    lacked.push(definition);
                }
            }
            if lacked.len() == known {
                break;
            }
        }
        lacked.sort();
        let stands_alone = |span: &Span| {
            text[line_start(text, span.start())..span.start()].trim().is_empty()
                || !text[*span].contains(['\n', '\r'])
        };
        lacked.iter().all(stands_alone).then_some(lacked)
    }
}
