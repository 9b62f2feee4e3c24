//! What changes with a note's links, and is no link itself.

use super::referrers::Origin;
use super::{World, settings};
use crate::edit::yaml_scalar;
use crate::resolve::Names;
use crate::syntax::{Document, LinkSyntax, MarkKind, double_quoted};
use crate::text::{Span, TextEdit, apply_edits, fold};

/// Foam writes `[text]: path` for each `[[text]]`, so that other tools follow it. When `edits`
/// change the text of every link that uses such a definition, its label has to change with them.
pub(super) fn definition_labels(
    document: &Document,
    text: &str,
    edits: &[TextEdit],
) -> Vec<TextEdit> {
    let mut labels = Vec::new();
    let definitions =
        Vec::from_iter(document.links.iter().filter(|it| it.syntax == LinkSyntax::Definition));
    if definitions.is_empty() {
        return labels;
    }
    let mut uses = Vec::from_iter(document.marks.iter().filter_map(|mark| match mark.kind {
        MarkKind::Reference { definition } => Some((definition as usize, mark.span)),
        _ => None,
    }));
    uses.sort();
    let mut taken =
        rustc_hash::FxHashSet::from_iter(definitions.iter().map(|it| fold(&text[it.label_span])));
    for uses in uses.chunk_by(|a, b| a.0 == b.0) {
        let Ok(at) = definitions.binary_search_by_key(&uses[0].0, |it| it.span.start()) else {
            continue;
        };
        let old = definitions[at].label_span;
        let new = Vec::from_iter(uses.iter().map(|(_, span)| edited_label(text, *span, edits)));
        let Some(Some(label)) = new.first() else { continue };
        let is_agreed = new.iter().all(|it| it.as_deref().map(fold) == Some(fold(label)));
        if is_agreed && (taken.insert(fold(label)) || fold(label) == fold(&text[old])) {
            labels.push(TextEdit::replace(old, label));
        }
    }
    labels
}

/// What stands in the brackets of `reference` after the edits. `None` if they do not touch it.
fn edited_label(text: &str, reference: Span, edits: &[TextEdit]) -> Option<String> {
    let inside = Span::new(reference.start() + 1, reference.end() - 1);
    let first = edits.partition_point(|edit| edit.span.start() < inside.start());
    let own = edits[first..].iter().take_while(|edit| inside.covers(edit.span)).map(|edit| {
        let start = edit.span.start() - inside.start();
        TextEdit::replace(Span::new(start, start + edit.span.len()), &edit.text)
    });
    let own = Vec::from_iter(own);
    if own.is_empty() { None } else { apply_edits(text.get(inside.range())?, &own) }
}

/// Keeps the scopes under `wikic.also` on their folders.
pub(super) fn further_scopes(world: &World, origin: Origin, document: &Document) -> Vec<TextEdit> {
    let old_mem = world.before.config().mem_of(origin.old_path);
    let (Some(old_mem), Some(new_mem)) = (old_mem, world.config().mem_of(origin.new_path)) else {
        return Vec::new();
    };
    let edit = |node: &crate::syntax::Node| {
        let written = node.text()?;
        let names_mem = written.contains(':');
        let full = if names_mem { written.into() } else { format!("{}:{written}", old_mem.name) };
        let new = settings::new_scope(world, &full, ':')?;
        let own = new.strip_prefix(&format!("{}:", new_mem.name)).filter(|_| !names_mem);
        let new = own.unwrap_or(&new);
        if new == written || origin.text[node.span].starts_with('*') {
            return None;
        }
        let is_plain = !origin.text[node.span].starts_with(['"', '\''])
            && !new.contains([',', '[', ']', '{', '}']);
        Some(TextEdit::replace(
            node.span,
            if is_plain { yaml_scalar(new) } else { double_quoted(new) },
        ))
    };
    document.also_stamps().iter().filter_map(edit).collect()
}
