//! The inbox in the editor: lenses, a listing, and the command that decides.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::{CodeLens, Command, Position, Range, Uri};
use wikic_compiler::syntax::parse;
use wikic_compiler::text::{excerpt, lines};
use wikic_engine::refusal::{Code, Refusal};
use wikic_engine::review::ReviewView;
use wikic_review::{Decision, DecisionOptions, Detail, Group, Item, Outcome, Presence, Target};
use wikic_workspace::changes::{Change, StoredChange};

use super::gist::Gist;
use crate::session::{Session, View};

/// The server runs this command, so it works in any editor.
pub(crate) const DECIDE_COMMAND: &str = "wikic.decide";
const MAX_LENSES: usize = 20;
const MAX_LISTED: usize = 1000;
/// Each costs reading a record, whenever the typing pauses.
const MAX_GISTS: usize = 200;

/// The one argument of `DECIDE_COMMAND`.
#[derive(Deserialize)]
pub(crate) struct DecideParams {
    /// The workspace, or a file in it.
    uri: Uri,
    verdict: String,
    /// Each as `ID@HASH`. With none, the entity at `uri`.
    #[serde(default)]
    targets: Vec<String>,
    /// The edited text, the visibility, or the entity to merge into.
    #[serde(default)]
    argument: String,
}

#[derive(Serialize)]
pub(crate) struct InboxItem {
    root: Uri,
    heading: &'static str,
    /// What tells it from other items with the same summary.
    gist: Option<String>,
    #[serde(flatten)]
    item: Item,
}

#[derive(Deserialize)]
pub(crate) struct ChangeParams {
    uri: Uri,
    id: String,
}

pub(crate) fn inbox(session: &Session, _: Value) -> Result<Vec<InboxItem>> {
    let mut listed = Vec::new();
    for view in session.views() {
        let Some(root) = view.uri("") else { continue };
        view.engine().review(|review| {
            let items = wikic_review::inbox(review).0;
            let mut counts = HashMap::<String, usize>::new();
            items.iter().for_each(|it| *counts.entry(it.summary.clone()).or_default() += 1);
            let mut gists_left = MAX_GISTS;
            for item in items.into_iter().take(MAX_LISTED - listed.len()) {
                let mut gist = None;
                if counts[&item.summary] > 1 && gists_left > 0 {
                    gists_left -= 1;
                    gist = Gist::of(review, &item.change_id, None).map(|it| it.words);
                }
                let heading = item.group.heading();
                let item = as_shown(&view, review, item);
                listed.push(InboxItem { root: root.clone(), heading, gist, item });
            }
        });
    }
    Ok(listed)
}

pub(crate) fn change(session: &Session, params: ChangeParams) -> Result<Detail> {
    let (view, _) = session.view(&params.uri).ok_or_else(not_in_workspace)?;
    view.engine()
        .review(|review| Detail::of(review, &params.id))
        .map_err(|it| Error::invalid_params(it.message))
}

/// The newest first, which is the order in which they can be reverted.
pub(crate) fn review_lenses(session: &Session, uri: &Uri) -> Vec<CodeLens> {
    let Some((view, path)) = session.view(uri) else { return Vec::new() };
    let items: Vec<(Item, Gist)> = view.engine().review(|review| {
        let described = |change: &Arc<Change>| {
            let gist = Gist::of(review, &change.id, Some(&path)).unwrap_or_default();
            (as_shown(&view, review, Item::of(review, change)), gist)
        };
        review.inbox_of(&path).iter().take(MAX_LENSES).map(described).collect()
    });
    let lenses = items.into_iter().flat_map(|(item, gist)| {
        let is_replaced = matches!(item.presence, Presence::Replaced { .. });
        let (state, undo, verdict) = match item.status.name() {
            "proposed" => ("Held", "Reject", "reject"),
            _ if item.presence == Presence::Gone => ("Lost", "Dismiss", "dismiss"),
            _ if is_replaced => ("Replaced", "", ""),
            _ => ("Unconfirmed", "Revert", "revert"),
        };
        let what = if item.group == Group::Links { "link" } else { "change" };
        let words = if gist.words.is_empty() { String::new() } else { format!(": {}", gist.words) };
        // VS Code reads `$(name)` as an icon.
        let title = format!("{state} {what} by {}{words}", excerpt(&item.by)).replace("$(", "$ (");
        let place = Position::new(gist.line as u32, 0);
        let show = if session.editor.has_extension { "wikic.showChange" } else { "" };
        let order = |verdict| {
            Some(vec![json!({"uri": uri, "verdict": verdict, "targets": [item.target()]})])
        };
        let mut commands = vec![Command::new(
            title,
            show.into(),
            Some(vec![json!({"uri": uri, "id": item.change_id})]),
        )];
        if item.presence != Presence::Gone && !is_replaced {
            commands.push(Command::new("Confirm".into(), DECIDE_COMMAND.into(), order("confirm")));
        }
        if !is_replaced {
            commands.push(Command::new(undo.into(), DECIDE_COMMAND.into(), order(verdict)));
        }
        let range = Range::new(place, place);
        commands.into_iter().map(move |it| CodeLens { range, command: Some(it), data: None })
    });
    lenses.collect()
}

/// Decides on the files as they are saved, and the result is then merged into any unsaved text. A
/// refusal is shown as a message, and answered with `null`.
pub(crate) fn decide(session: &mut Session, order: DecideParams) -> Result<Option<Value>> {
    session.reread_open_files(|_| true);
    let (view, path) = session.view(&order.uri).ok_or_else(not_in_workspace)?;
    let root = view.workspace().root().to_owned();
    let mut targets = Vec::from_iter(order.targets.iter().map(|it| Target::from(&**it)));
    if targets.is_empty() {
        targets.extend(view.engine().review(|review| Target::of_entity(review, &path)));
    }
    Decision::parse(&order.verdict, targets.clone(), &order.argument)
        .map_err(|it| Error::invalid_params(it.message))?;
    let mut meant = targets.clone();
    if order.targets.is_empty() {
        let waiting = view.engine().review(|review| review.inbox_of(&path));
        meant.extend(waiting.iter().map(|it| Target::from(it.id.as_str())));
    }
    let seen = seen_in_buffers(&view, &meant, &order.verdict);
    drop(view);
    let seen = match seen {
        Ok(seen) => seen,
        Err(message) => {
            session.warn(&message);
            return Ok(None);
        }
    };

    let taken = session.on_saved_files(&root, |engine, person| {
        engine.review(person, |review| {
            for target in targets.iter_mut().filter(|it| seen.contains(&it.name)) {
                target.hash =
                    Some(Item::of(review, &review.stored(&target.name)?.change).hash.into());
            }
            if order.targets.is_empty() {
                targets = Vec::from_iter(Target::of_entity(review, &path));
            }
            Ok(())
        })?;
        let decision = Decision::parse(&order.verdict, targets, &order.argument)?;
        wikic_review::decide(engine, person, &decision, &DecisionOptions::default())
    });
    session.reread_open_files(|_| true);
    let taken = taken.ok_or_else(Error::internal_error)?;
    let answer = taken.as_ref().ok().map(|outcome| json!(outcome));
    report(session, taken);
    Ok(answer)
}

/// The changes that the person saw in open files as those are now. Their hashes cover unsaved text,
/// and so have to be taken again from the saved files. The error is a message.
fn seen_in_buffers(
    view: &View,
    targets: &[Target],
    verdict: &str,
) -> std::result::Result<Vec<String>, String> {
    let is_approving = ["confirm", "edit", "share"].contains(&verdict);
    let outdated = Vec::from_iter(view.outdated_buffers().map(|(path, _)| path));
    view.engine().review(|review| {
        let mut seen = Vec::new();
        for target in targets {
            let Ok(StoredChange { change, .. }) = review.stored(&target.name) else { continue };
            let paths = paths_of(review, &change);
            if (is_approving || verdict == "dismiss")
                && let Some(path) = paths.iter().find(|it| outdated.contains(it))
            {
                let done = if is_approving { "confirmed" } else { "dismissed" };
                return Err(format!(
                    "the editor does not show `{path}` as it is on disk, so nothing was {done}; \
                    reload it or compare the two first"
                ));
            }
            let item = Item::of(review, &change);
            if let Some(path) = paths.iter().find(|path| view.has_unsaved_text(path))
                && item.presence == Presence::Gone
                && (is_approving || verdict == "dismiss")
            {
                return Err(format!(
                    "that change is not in the unsaved text of `{path}`, so nothing was decided; \
                    save the note, and then dismiss the change"
                ));
            }
            // An edit brings the text that it vouches for.
            if is_approving
                && verdict != "edit"
                && let Some(path) = edited_under_review(view, review, &change)
            {
                return Err(format!(
                    "`{path}` has unsaved edits to the text that you would vouch for, so nothing \
                    was confirmed; save it first"
                ));
            }
            if paths.iter().any(|path| view.is_open(path))
                && target.hash.as_deref() == Some(&*item.hash)
            {
                seen.push(target.name.clone());
            }
        }
        Ok(seen)
    })
}

/// The note whose unsaved text has deleted or changed a line that confirming would vouch for. In a
/// generated note that is any line, since all of it may get the stamp.
fn edited_under_review(view: &View, review: &ReviewView<'_>, change: &Change) -> Option<String> {
    change.authored().find_map(|file| {
        let path = review.locate(&change.id, change.path_after(file)?);
        let (saved, dropped) = view.dropped_lines(&path)?;
        if dropped.is_empty() {
            return None;
        }
        let is_all_vouched_for = file.from.is_none() || parse(saved).provenance().is_generated();
        let is_dropped = |added: &str| {
            let added = added.trim_matches('…').trim();
            !added.is_empty() && dropped.iter().any(|line| line.contains(added))
        };
        let is_touched = is_all_vouched_for
            || file.changed_lines().is_none_or(|[_, added]| lines(&added).any(is_dropped));
        if is_touched { Some(path) } else { None }
    })
}

/// A change is not lost because an open note has yet to take it in.
fn as_shown(view: &View, review: &ReviewView<'_>, mut item: Item) -> Item {
    if item.presence == Presence::Gone
        && let Ok(stored) = review.stored(&item.change_id)
    {
        let paths = paths_of(review, &stored.change);
        if view.outdated_buffers().any(|(path, _)| paths.contains(&path)) {
            item.presence = Presence::Whole;
        }
    }
    item
}

/// Where the files that it wrote are now.
fn paths_of(review: &ReviewView<'_>, change: &Change) -> Vec<String> {
    let written = change.authored().filter_map(|it| change.path_after(it));
    written.map(|path| review.locate(&change.id, path)).collect()
}

fn report(session: &mut Session, taken: std::result::Result<Outcome, Refusal>) {
    match taken {
        Ok(outcome) => {
            outcome.receipt.warnings.iter().take(3).for_each(|it| session.warn(&it.to_string()));
        }
        Err(refusal) if refusal.code == Code::HashMismatch => {
            session.warn(&format!("{refusal}; look at it again, and then decide"));
        }
        Err(refusal) if refusal.remedy != refusal.code.remedy() => {
            session.warn(&format!("{refusal}; {}", refusal.remedy))
        }
        Err(refusal) => session.warn(&refusal.message),
    }
}

fn not_in_workspace() -> Error {
    Error::invalid_params("that is in no workspace")
}
