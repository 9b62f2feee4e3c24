//! The edits that an editor offers at a place.

mod create;
mod definitions;
mod extract;

pub use create::{Creation, Followed, follow_target, missing_links};

use super::mentions::keep_prose;
use super::{Catalog, Change, FileSpan, link_mention};
use crate::new_notes::{left_open, ready_for_typing};
use crate::rules::{Diagnostic, Fix, UNRESOLVED_LINK};
use crate::suppress::{Reach, suppression_fix};
use crate::text::{Span, TextEdit, capitalised, excerpt, line_end, line_start};
use crate::{FileId, Snapshot};

/// The most words in a name that is recognised at the cursor.
const LONGEST_NAME: usize = 6;
/// A large selection may hold thousands of findings.
const MAX_FINDINGS: usize = 20;

/// Whether a new file may go to a workspace path. A snapshot does not know the ignored files.
type MayCreate<'a> = &'a dyn Fn(&str) -> bool;

#[derive(Debug)]
pub struct Action {
    pub title: String,
    pub kind: ActionKind,
    /// The finding that it answers.
    pub diagnostic: Option<Diagnostic>,
    pub change: Change,
    /// Where typing goes on after the change: in the file that it creates, or else in this one.
    pub selection: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    /// Keeps what the writer meant.
    SafeFix,
    Fix,
    Extract,
    Rewrite,
}

/// The likeliest first.
pub fn actions(
    snapshot: &Snapshot,
    catalog: &Catalog,
    file: FileId,
    selection: Span,
    may_create: MayCreate,
) -> Vec<Action> {
    let diagnostics = snapshot.diagnostics(file);
    let selected = diagnostics
        .iter()
        .filter(|it| it.span.touches(selection.start()) || selection.touches(it.span.start()));
    let mut actions: Vec<Action> = selected
        .take(MAX_FINDINGS)
        .flat_map(|it| answers_to(snapshot, file, it, may_create))
        .collect();
    if !snapshot.is_entity(file) {
        return actions;
    }
    let action =
        |kind, title, change| Action { title, kind, diagnostic: None, change, selection: None };
    for (target, change) in mentions_at(snapshot, catalog, file, selection.start()) {
        let title = format!("Link to `{}`", excerpt(snapshot.path(target)));
        actions.push(action(ActionKind::Rewrite, title, change));
    }
    if let Some((heading, change)) =
        extract::extract_section(snapshot, file, selection.start(), may_create)
    {
        let title = format!("Extract `{}` into an entity", excerpt(&heading.text));
        actions.push(action(ActionKind::Extract, title, change));
    }
    actions
}

fn answers_to(
    snapshot: &Snapshot,
    file: FileId,
    diagnostic: &Diagnostic,
    may_create: MayCreate,
) -> Vec<Action> {
    let answer = |fix: Fix| Action {
        title: capitalised(&fix.title),
        kind: if fix.is_safe { ActionKind::SafeFix } else { ActionKind::Fix },
        diagnostic: Some(diagnostic.clone()),
        selection: left_open_by(&fix.edits),
        change: Change::in_file(file, fix.edits),
    };
    let fixes = diagnostic.fixes.iter().cloned().map(answer);
    let suppressions = [Reach::Line, Reach::File]
        .into_iter()
        .filter_map(|reach| suppression_fix(snapshot, file, diagnostic, reach));
    let suppressions = suppressions.map(|fix| answer(Fix { is_safe: false, ..fix }));

    let mut links = snapshot.document(file).links.iter();
    let link =
        links.position(|it| it.span == diagnostic.span && *diagnostic.rule == UNRESOLVED_LINK);
    let creations =
        link.into_iter().flat_map(|it| create::for_link(snapshot, file, it, may_create));
    let creations = creations.map(|creation| {
        let (text, selection) = ready_for_typing(creation.text);
        Action {
            title: creation.title,
            kind: ActionKind::Fix,
            diagnostic: Some(diagnostic.clone()),
            change: Change { created: Some((creation.path, text)), ..Change::default() },
            selection: Some(selection),
        }
    });
    fixes.chain(creations).chain(suppressions).collect()
}

fn left_open_by(edits: &[TextEdit]) -> Option<Span> {
    let [edit] = edits else { return None };
    let (start, open) = (edit.span.start(), left_open(&edit.text)?);
    Some(Span::new(start + open.start(), start + open.end()))
}

/// The entities that the words around the cursor name, the longest name first.
fn mentions_at(
    snapshot: &Snapshot,
    catalog: &Catalog,
    file: FileId,
    offset: usize,
) -> Vec<(FileId, Change)> {
    let text = snapshot.text(file);
    let start = line_start(text, offset).max(text.floor_char_boundary(offset.saturating_sub(200)));
    let end = line_end(text, offset).min(text.floor_char_boundary(offset + 200));
    let words = text[start..end].split(|it: char| !it.is_alphanumeric());
    let words: Vec<Span> = words.filter(|it| !it.is_empty()).map(|it| Span::of(it, text)).collect();
    let runs = (1..=LONGEST_NAME).rev().flat_map(|length| words.windows(length));
    let mut spans: Vec<Span> =
        runs.map(|run| Span::new(run[0].start(), run[run.len() - 1].end())).collect();
    spans.retain(|span| span.touches(offset));
    if spans.is_empty() {
        return Vec::new();
    }
    keep_prose(snapshot, file, &mut spans);
    let mut named = catalog.entities_named(&Vec::from_iter(spans.iter().map(|span| &text[*span])));
    named.retain(|(_, target)| {
        *target != file && snapshot.mem(file).may_link_to(snapshot.mem(*target).id)
    });
    named.sort_by_key(|(index, target)| (*index, snapshot.path(*target)));
    let linked = named.into_iter().take(5).filter_map(|(index, target)| {
        Some((target, link_mention(snapshot, FileSpan { file, span: spans[index] }, target)?))
    });
    linked.collect()
}
