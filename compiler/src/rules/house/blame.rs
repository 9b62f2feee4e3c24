//! From the part of a rule that does not hold to the values in the note that are at fault.

use compact_str::{CompactString, format_compact};
use rustc_hash::FxHashSet;

use crate::query::{
    Call, Evaluator, Expression, Identity, Kind, Node, Note, Operator, Value, entry_named,
};
use crate::rules::entity_span;
use crate::schema::HouseRule;
use crate::text::Span;

pub(super) struct Place {
    pub span: Span,
    pub subject: CompactString,
    /// Whether it is one item of a list, whose text is then the subject.
    pub is_item: bool,
}

/// Never empty.
pub(super) fn places<'a>(
    evaluator: &mut Evaluator<'a>,
    note: &Note,
    rule: &HouseRule,
    expression: &'a Expression,
    part: &'a Node,
) -> Vec<Place> {
    if let Some((list, offenders)) = offending_items(evaluator, expression, part) {
        let offenders = FxHashSet::from_iter(offenders.iter().map(Identity::of));
        let mut items =
            list.descendants().find_map(|it| written_items(note, it)).unwrap_or_default();
        items.retain(|(_, item)| offenders.contains(&Identity::of(item)));
        if !items.is_empty() {
            let subject = |item: &Value| item.get("text").unwrap_or(item).to_text().into();
            let place = |(span, item)| Place { span, subject: subject(&item), is_item: true };
            return items.into_iter().map(place).collect();
        }
    }
    let in_when = || property_in(note, rule.when.as_ref()?.root());
    let is_about_note = part.descendants().any(|it| it.is_own_file())
        && part.descendants().all(|it| it.own_property().is_none());
    let place = property_in(note, part).or_else(|| if is_about_note { None } else { in_when() });
    let (span, subject) =
        place.unwrap_or_else(|| (entity_span(note.document, note.text), CompactString::default()));
    vec![Place { span, subject, is_item: false }]
}

/// The first property that the node reads and the note has. `file.hasTag` and its kin read `tags`.
fn property_in(note: &Note, node: &Node) -> Option<(Span, CompactString)> {
    node.descendants().find_map(|node| {
        let key = match &node.kind {
            Kind::Member { of, name, .. }
                if of.is_own_file() && matches!(&**name, "tags" | "title") =>
            {
                name
            }
            Kind::Call(Call { receiver: Some(of), name, .. })
                if of.is_own_file() && name == "hasTag" =>
            {
                "tags"
            }
            _ => node.own_property()?,
        };
        let entry = entry_named(note.document, key)?;
        let span = if entry.value.span.is_empty() { entry.key_span } else { entry.value.span };
        // With the value in it, one bad value put in place of another counts as a new finding.
        Some((span, format_compact!("{key}={}", note.of_node(&entry.value, None).to_text())))
    })
}

/// For a rule about each item of a list: that list's node, and the items that break the rule.
fn offending_items<'a>(
    evaluator: &mut Evaluator<'a>,
    expression: &'a Expression,
    part: &'a Node,
) -> Option<(&'a Node, Vec<Value>)> {
    let list = match &part.kind {
        // `[…].containsAll(list)`
        Kind::Call(Call { receiver: Some(allowed), name, arguments, .. })
            if name == "containsAll" =>
        {
            let [allowed, items] =
                [&**allowed, &arguments[0]].map(|it| evaluator.evaluate_part(expression, it).ok());
            return Some((&arguments[0], evaluator.items_outside(&items?, &allowed?)?));
        }
        // `list.filter(…).isEmpty()`
        Kind::Call(Call { receiver: Some(list), name, .. }) if name == "isEmpty" => list,
        // `list.filter(…).length == 0` and `!list.filter(…).length`
        Kind::Binary { operator: Operator::Equal, left: length, right }
            if matches!(right.kind, Kind::Literal(Value::Number(0.0))) =>
        {
            list_of(length)?
        }
        Kind::Not(length) => list_of(length)?,
        _ => return None,
    };
    Some((list, evaluator.evaluate_part(expression, list).ok()?.items().to_vec()))
}

fn list_of(length: &Node) -> Option<&Node> {
    match &length.kind {
        Kind::Member { of, name, .. } if name == "length" => Some(of),
        _ => None,
    }
}

/// If the node reads a list of the note's own: each item, with where it is written.
fn written_items(note: &Note, node: &Node) -> Option<Vec<(Span, Value)>> {
    let (document, text) = (note.document, note.text);
    let tags = || document.tags(text).map(|(name, span)| (span, Value::Tag(name.into())));
    Some(match (&node.kind, node.own_property()) {
        (_, Some("tags")) => tags().filter(|it| it.0.start() < document.body_start()).collect(),
        (_, Some(key)) => {
            let field = note.entity_type.and_then(|it| it.field(key));
            entry_named(document, key)?
                .value
                .items()
                .iter()
                .map(|it| (it.span, note.of_node(it, field)))
                .collect()
        }
        (Kind::Member { of, name, .. } | Kind::Call(Call { receiver: Some(of), name, .. }), _)
            if of.is_own_file() =>
        {
            match name.as_str() {
                "tags" => tags().collect(),
                "headings" => document
                    .headings
                    .iter()
                    .map(|it| (it.span, Value::Text(it.text.clone())))
                    .collect(),
                "tasks" => document.tasks(text).map(|it| it.span).zip(note.tasks()).collect(),
                "links" => {
                    note.links().map(|(index, link)| (link.span, note.link(index))).collect()
                }
                "embeds" => note
                    .links()
                    .filter(|it| it.1.is_embed)
                    .map(|(index, link)| (link.span, note.link(index)))
                    .collect(),
                "related" => {
                    let typed = crate::graph::typed_links(document, note.entity_type);
                    typed.map(|it| (document.links[it.link].span, note.link(it.link))).collect()
                }
                _ => return None,
            }
        }
        _ => return None,
    })
}
