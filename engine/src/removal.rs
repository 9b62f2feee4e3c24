//! Deleting a note.

use serde::Serialize;
use wikic_compiler::provenance::SOURCE;
use wikic_compiler::rename;
use wikic_compiler::schema::ReviewMode;
use wikic_compiler::text::{LineIndex, excerpt};
use wikic_workspace::changes::{ChangeStatus, FORMER_LINKS};

use crate::plan::Plan;
use crate::refactoring::still_mentioned;
use crate::view::{Entity, View, records};
use crate::warning::Warning;

/// A link that leads to a note which goes.
#[derive(Serialize)]
pub struct BrokenLink {
    pub path: String,
    /// From 1.
    pub line: usize,
}

/// As a tool deletes: what is not the caller's own unconfirmed work is held for a person.
pub fn plan_for_tool(view: &View<'_>, plan: &mut Plan, entity: &Entity<'_>) -> Vec<BrokenLink> {
    // Sources and quotes back other notes, whoever stored them.
    let is_evidence = entity.traits().raw || entity.traits().quoted;
    if is_evidence || !is_own_work(view, entity) {
        plan.review.require(ReviewMode::Hold, "deletion");
    }
    let broken = plan_removal(view, plan, entity);
    keep_former_links(view, plan);
    broken
}

/// To be called once all removals are planned, so that an undo can give the links back.
pub(crate) fn keep_former_links(view: &View<'_>, plan: &mut Plan) {
    let removed = plan.files.iter().filter(|it| it.to.is_none());
    let removed = removed.filter_map(|it| view.snapshot.file(it.from.as_ref()?)).collect();
    let links = rename::incoming_links(&view.snapshot, &removed);
    plan.review.data.insert(FORMER_LINKS.into(), serde_json::json!(links));
}

/// Gives the links to it in the files that the caller may know of.
pub(crate) fn plan_removal(
    view: &View<'_>,
    plan: &mut Plan,
    entity: &Entity<'_>,
) -> Vec<BrokenLink> {
    plan.change(entity.path(), entity.content(), None, None);
    plan.summary = format!("Delete {}", entity.path());
    let (snapshot, mut broken) = (&view.snapshot, Vec::new());
    let mut quoting = Vec::new();
    let referrers = snapshot.possible_referrers(entity.file).into_iter();
    for file in referrers.filter(|it| *it != entity.file && view.may_know_of(*it)) {
        let lines = LineIndex::new(snapshot.text(file));
        let links = snapshot.links(file).filter(|(_, to)| to.file() == Some(entity.file));
        broken.extend(links.map(|(link, _)| BrokenLink {
            path: snapshot.path(file).to_string(),
            line: lines.line_of(link.span.start()) + 1,
        }));
        let source = snapshot.document(file).field(SOURCE).filter(|_| snapshot.traits(file).quoted);
        if snapshot.links(file).any(|(link, to)| {
            to.file() == Some(entity.file) && source.is_some_and(|it| it.span.covers(link.span))
        }) {
            quoting.push(&**snapshot.path(file));
        }
    }
    if !quoting.is_empty() {
        plan.notices.push(Warning::Notice {
            rule: "lost-source",
            message: format!(
                "without this source, nothing backs the quote in `{}`",
                excerpt(&quoting.join("`, `"))
            ),
            help: "keep the source, or delete what quotes it too",
        });
    }
    let settings = snapshot.settings().files().iter().filter(|_| !view.is_bound_by_grants());
    let places = settings.flat_map(|file| {
        file.lines_naming(entity.path()).into_iter().map(|line| (file.path.to_string(), line))
    });
    plan.notices.extend(still_mentioned(
        places,
        "these settings name the note, so a person has to change them",
    ));
    broken
}

/// Whether the records lead from the caller's creation of the note to its present text, with no
/// word of anyone else. The stamp alone would not show what a person has added by hand.
fn is_own_work(view: &View<'_>, entity: &Entity<'_>) -> bool {
    if entity.is_persons_work() {
        return false;
    }
    let credit = view.caller().credit();
    let (mut changes, _) = records::visible(view);
    records::retain_history_of(entity.path(), &mut changes);
    let (mut path, mut hash) = (entity.path(), entity.hash());
    for change in changes.iter().filter(|it| !it.was_held) {
        let Some(file) = change.files.iter().find(|it| it.to.as_deref() == Some(path)) else {
            return false;
        };
        let is_own = change.by.split('/').next() == credit.split('/').next()
            && matches!(change.status, ChangeStatus::Applied | ChangeStatus::Unconfirmed);
        if file.hash_after != hash || !(is_own || file.is_referrer) {
            return false;
        }
        let Some(from) = &file.from else { return true };
        (path, hash) = (from, file.hash_before.clone());
    }
    false
}
