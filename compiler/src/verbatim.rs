//! Text that is kept word for word, and so is not read as Markdown: a source's, and a quote.

use crate::schema::{EntityType, FieldType, QUOTE_FIELD};
use crate::syntax::{Document, is_relationships};
use crate::text::Span;

/// The document without the links, headings, tags and faults that stand in such text.
pub(crate) fn without_verbatim(mut document: Document, text: &str, of: &EntityType) -> Document {
    let spans = verbatim_spans(&document, text, of);
    let is_markup = |span: Span| !spans.iter().any(|it| it.contains(span.start()));
    let kept = document.links.iter().filter(|link| is_markup(link.span));
    let links = Vec::from_iter(kept.cloned());
    document.rows = retained(document.rows, |row| is_markup(row.span));
    for row in &mut document.rows {
        let start = document.links[row.link as usize].span.start();
        row.link = links.partition_point(|link| link.span.start() < start) as u32;
    }
    Document {
        links: links.into(),
        headings: retained(document.headings, |it| is_markup(it.span)),
        marks: retained(document.marks, |it| is_markup(it.span)),
        problems: retained(document.problems, |it| !it.kind.is_in_prose() || is_markup(it.span)),
        ..document
    }
}

/// Where a `raw` entity's own text stands: between its title and its relationships.
pub fn raw_text_span(document: &Document, text: &str) -> Span {
    let is_first = |span: &Span| text[document.body_start()..span.start()].trim().is_empty();
    let title = document.h1().map(|it| it.span).filter(is_first);
    let start = title.map_or(document.body_start(), Span::end);
    let headings = document.sections(text).map(|it| it.heading);
    let mut rows = headings.filter(|it| is_relationships(&it.text));
    Span::new(start, rows.next().map_or(text.len(), |it| it.span.start()).max(start))
}

fn verbatim_spans(document: &Document, text: &str, of: &EntityType) -> Vec<Span> {
    let is_verbatim = |key: &str| match of.field(key) {
        _ if !of.traits.raw => key == QUOTE_FIELD,
        Some(field) => field.value_type != FieldType::Link,
        None => key != "sources",
    };
    let values = document.entries().iter().filter(|it| is_verbatim(&it.key));
    let body = of.traits.raw.then(|| raw_text_span(document, text));
    values.map(|it| it.value.span).chain(body).collect()
}

fn retained<T>(items: Box<[T]>, keeps: impl Fn(&T) -> bool) -> Box<[T]> {
    items.into_iter().filter(keeps).collect()
}

#[cfg(test)]
mod tests {
    use crate::fixture::Fixture;

    #[test]
    fn a_source_and_a_quote_make_no_edge_heading_or_finding() {
        let project = Fixture::parse(
            "//- wikic.toml
mems.m.schemas = ['memory']
//- mail.md
---
type: source
sender: '[[nobody]]'
in_reply_to: '[[first]]'
---
# Subject
See [[missing]], [this](gone.md) and #tag. <!-- wikic-ignore nothing -->
## Part
## Relationships
- **CONCERNS**: [[rule]]
//- first.md
---
type: source
---
//- rule.md
---
type: rule
quote: See [[missing]]
source: '[[mail]]'
---
## Statement
See [[first]].",
        )
        .project();
        let snapshot = project.snapshot();
        let edges = |path| {
            let file = snapshot.file(path).unwrap();
            assert_eq!(snapshot.diagnostics(file), []);
            let edges = snapshot.edges(file).into_iter();
            Vec::from_iter(edges.map(|it| format!("{} {}", it.rel_type, snapshot.node_id(&it.to))))
        };
        assert_eq!(edges("mail.md"), ["THREAD m--first", "CONCERNS m--rule"]);
        assert_eq!(edges("rule.md"), ["SOURCE m--mail", "REFERENCES m--first"]);
        let mail = snapshot.document(snapshot.file("mail.md").unwrap());
        let headings = Vec::from_iter(mail.headings.iter().map(|it| it.text.as_str()));
        assert_eq!((headings, mail.marks.len()), (vec!["Subject", "Relationships"], 0));
    }
}
