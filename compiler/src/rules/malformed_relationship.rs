use super::{Diagnostic, FileContext, Rule, Severity};
use crate::syntax::{Link, MarkKind};
use crate::text::{Span, TextEdit, relationship_name};

pub static MALFORMED_RELATIONSHIP: Rule = Rule {
    name: "malformed-relationship",
    default: Some(Severity::Warning),
    summary: "A list item under `## Relationships` that is not of the form `- **NAME**: [[target]]`.",
    explanation: "
It makes no typed edge. In a note that has no type from a schema, such a list may be ordinary prose,
so there only an item with a link after a name in capitals is reported.",
    example: "
//- retry.md
## Relationships
- DEPENDS_ON: [[idempotency]]
//- idempotency.md",
    check: Some(check),
};

fn check(file: &FileContext, found: &mut Vec<Diagnostic>) {
    if file.entity_type.is_some_and(|it| it.traits.raw) {
        return;
    }
    for item in file.document.marks_of(MarkKind::MalformedRow) {
        let all = &file.document.links;
        let from = all.partition_point(|link| link.span.start() < item.start());
        let links = &all[from..all.partition_point(|link| link.span.start() < item.end())];
        let name = links.first().and_then(|first| intended_name(file.text, item, first));
        let is_in_capitals = |name: &str| name.len() > 3 && name == relationship_name(name);
        if file.entity_type.is_none() && !name.is_some_and(is_in_capitals) {
            continue;
        }
        let (cause, help) = match (links.len(), name) {
            (0, _) => (
                "it has no link",
                "write `- **NAME**: [[target]]`, or move the text out of the list",
            ),
            (_, None) => {
                ("no relationship is named before the link", "write `- **NAME**: [[target]]`")
            }
            (1, Some(_)) => (
                "it needs a bold name, a colon and then the link",
                "write `- **NAME**: [[target]]`",
            ),
            (_, Some(_)) => ("it has several links", "write one `- **NAME**: [[target]]` for each"),
        };
        let message = format!("this item makes no typed edge: {cause}");
        let rewritten = name.and_then(|name| rows(file.text, item, name, links));
        found.push(
            Diagnostic::new(&MALFORMED_RELATIONSHIP, item, message, help)
                .about(&file.text[item])
                .perhaps_fixed_by("write it as a row", rewritten),
        );
    }
}

/// The few words between the bullet and the first link.
fn intended_name<'a>(text: &'a str, item: Span, first: &Link) -> Option<&'a str> {
    let (_bullet, lead) = text[item.start()..first.span.start()].split_once([' ', '\t'])?;
    let name = lead.trim_matches(|c: char| !c.is_alphanumeric());
    let is_name = name.chars().all(|c| c.is_alphanumeric() || " _-".contains(c));
    Some(name).filter(|name| is_name && (1..=4).contains(&name.split_whitespace().count()))
}

/// One row for each link, if no text between the links would be lost.
fn rows(text: &str, item: Span, name: &str, links: &[Link]) -> Option<TextEdit> {
    let is_separator = |pair: &[Link]| {
        let between = text.get(pair[0].span.end()..pair[1].span.start());
        between.is_some_and(|it| matches!(it.trim(), "" | "," | ";" | "and"))
    };
    let (bullet, name) = (text[item].split([' ', '\t']).next()?, relationship_name(name));
    let rows: Vec<String> =
        links.iter().map(|it| format!("{bullet} **{name}**: {}", &text[it.span])).collect();
    let span = Span::new(item.start(), links.last()?.span.end());
    (links.windows(2).all(is_separator))
        .then(|| TextEdit::replace(span, rows.join(crate::text::line_ending(text))))
}
