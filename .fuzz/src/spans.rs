//! Every span of a parsed note can be sliced, and lies within its parent's.

use wikic_compiler::syntax::{Document, Node, Value, non_prose_spans, parse};
use wikic_compiler::text::{Span, apply_edits};

pub fn checked_parse(text: &str) -> Document {
    let document = parse(text);
    let within = |outer: Span, inner: Span| assert_within(text, outer, inner);
    let whole = Span::new(0, text.len());
    let body = Span::new(document.body_start(), text.len());

    if let Some(frontmatter) = &document.frontmatter {
        within(whole, frontmatter.span);
        within(frontmatter.span, frontmatter.yaml);
        for entry in &frontmatter.entries {
            within(frontmatter.yaml, entry.key_span);
            assert_node_within(text, frontmatter.yaml, &entry.value);
        }
    }
    for link in &document.links {
        within(whole, link.span);
        within(link.span, link.target_span);
        within(link.span, link.label_span);
        link.fragment.iter().for_each(|fragment| within(link.span, fragment.span));
    }
    assert!(document.links.is_sorted_by_key(|link| link.span));
    for heading in &document.headings {
        within(body, heading.span);
        within(heading.span, heading.text_span);
    }
    for row in &document.rows {
        within(body, row.span);
        within(row.span, row.name_span);
        within(row.span, document.links[row.link as usize].span);
        within(body, row.description);
    }
    document.sections(text).for_each(|section| within(body, section.body));
    document.marks.iter().for_each(|mark| within(whole, mark.span));
    document.tags(text).for_each(|(_, span)| within(whole, span));
    for problem in &document.problems {
        within(whole, problem.span);
        assert!(apply_edits(text, &problem.fix).is_some(), "{problem:?} cannot be applied");
    }
    let not_prose = non_prose_spans(text, Default::default());
    not_prose.iter().for_each(|span| within(whole, *span));
    assert!(not_prose.windows(2).all(|pair| pair[0].end() <= pair[1].start()));
    document
}

#[track_caller]
pub fn assert_slices(text: &str, span: Span) {
    assert!(text.get(span.range()).is_some(), "{span:?} is no slice of {text:?}");
}

#[track_caller]
fn assert_within(text: &str, outer: Span, inner: Span) {
    assert_slices(text, inner);
    assert!(outer.covers(inner), "{inner:?} is outside {outer:?} in {text:?}");
}

fn assert_node_within(text: &str, outer: Span, node: &Node) {
    assert_within(text, outer, node.span);
    match &node.value {
        Value::Scalar(_) => {}
        Value::List(items) => items.iter().for_each(|it| assert_node_within(text, outer, it)),
        Value::Map(entries) => {
            entries.iter().for_each(|it| assert_node_within(text, outer, &it.value));
        }
    }
}
