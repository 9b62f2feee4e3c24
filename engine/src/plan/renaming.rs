//! The compiler's rename as a plan of writes.

use rustc_hash::FxHashMap;
use wikic_compiler::rename::{self, Obstacle, Rename, SettingsEdits, SideEffect};
use wikic_compiler::text::apply_edits;
use wikic_workspace::changes::ADOPTED_LINKS;
use wikic_workspace::{Leftover, Move};

use super::Plan;
use crate::refusal::{Code, Refusal, hidden_obstacle, merged};
use crate::view::View;
use crate::warning::Warning;

const NO_LINKS: &str =
    "these are no links, so they were not changed; edit those that mean it, or tell a person";

/// Notes whose links are only respelled get no new stamp.
pub fn plan_rename(view: &View<'_>, plan: &mut Plan, what: &Rename) -> Result<(), Refusal> {
    let leftovers = plan_with_leftovers(view, plan, what)?;
    plan.notices.extend(mentions_warning(&leftovers, NO_LINKS));
    Ok(())
}

/// What a rename would say of these moves, for the files that `is_edited` does not cover.
pub(crate) fn warnings_of_moves(
    view: &View<'_>,
    moves: Vec<rename::Move>,
    is_edited: &dyn Fn(&str) -> bool,
) -> Vec<Warning> {
    if moves.is_empty() {
        return Vec::new();
    }
    let mut leftovers = Vec::new();
    if !view.is_bound_by_grants() {
        leftovers = view.workspace.leftovers(&rename::Plan { moves, ..rename::Plan::default() });
        leftovers.retain(|it| !is_edited(&it.path));
    }
    mentions_warning(&leftovers, NO_LINKS).into_iter().chain(unread_files(view)).collect()
}

pub(crate) fn mentions_warning(leftovers: &[Leftover], help: &'static str) -> Option<Warning> {
    Some(Warning::Notice { rule: "still-mentioned", message: Leftover::summary(leftovers)?, help })
}

/// Gives what still mentions the old name. A caller who is bound by grants gets none of that.
pub(crate) fn plan_with_leftovers(
    view: &View<'_>,
    plan: &mut Plan,
    what: &Rename,
) -> Result<Vec<Leftover>, Refusal> {
    let (workspace, snapshot) = (view.workspace, &view.snapshot);
    let mut renamed =
        rename::plan(snapshot, what).map_err(|error| refusal(view, &error.obstacles))?;
    if !renamed.moves.is_empty() {
        workspace.follow_in_inner_workspaces(what, &mut renamed).map_err(|error| {
            // Its paths start at the inner workspace, so no grant here can be held against them.
            if view.is_bound_by_grants() {
                hidden_obstacle()
            } else {
                refusal(view, &error.obstacles)
            }
        })?;
    }
    let mut leftovers = Vec::new();
    if !view.is_bound_by_grants() && !renamed.moves.is_empty() {
        workspace.follow_in_baselines(&mut renamed);
        leftovers = workspace.leftovers(&renamed);
    }
    let destinations: FxHashMap<_, _> =
        renamed.moved_files.iter().map(|(file, to)| (*file, to)).collect();
    for (file, to) in &renamed.moved_files {
        let from = snapshot.path(*file);
        plan.change(from, &workspace.content_to_rewrite(from), Some(to), None);
    }
    for edited in &renamed.edits {
        let (file, from) = (edited.file, snapshot.path(edited.file));
        let text = apply_edits(snapshot.text(file), &edited.edits)
            .ok_or_else(|| Refusal::new(Code::InternalError, "the edits of a rename overlap"))?;
        let is_retitled = matches!(what, Rename::Entity { file: subject, .. } if *subject == file);
        let text = if is_retitled { plan.stamped(text) } else { text };
        plan.change(
            from,
            snapshot.content(file),
            Some(destinations.get(&file).copied().unwrap_or(from)),
            Some(text),
        );
        if !is_retitled && !destinations.contains_key(&file) {
            plan.mark_referrer(from);
        }
    }
    for SettingsEdits { path, text, edits } in &renamed.settings {
        let before = workspace.content_to_rewrite(path);
        let Some(new) = apply_edits(text, edits).filter(|_| before.text() == Some(text)) else {
            return Err(Refusal::new(Code::RateLimited, format!("`{path}` is being edited"))
                .with_remedy("Try again."));
        };
        let to = renamed.follow(path);
        plan.change(path, &before, Some(&to), Some(new));
        if to == **path {
            plan.mark_referrer(path);
        }
    }
    if !renamed.moves.is_empty() {
        plan.notices.extend(unread_files(view));
    }
    for SideEffect { message, paths } in renamed.side_effects {
        if paths.iter().all(|path| view.may_know_of_path(path)) {
            let help = "if that is not meant, rename it back";
            plan.notices.push(Warning::Notice { rule: "side-effect", message, help });
        }
    }
    plan.review.data.insert(ADOPTED_LINKS.into(), serde_json::json!(renamed.adopted));
    plan.moves.extend(renamed.moves.into_iter().map(|it| Move { from: it.from, to: it.to }));
    Ok(leftovers)
}

fn unread_files(view: &View<'_>) -> Option<Warning> {
    let mut unread = view.snapshot.unread_files();
    unread.retain(|path| view.may_know_of_path(path));
    Some(Warning::Notice {
        rule: "unread-notes",
        message: rename::unread_warning(&unread)?,
        help: "`check` names the cause, and after that any link that is broken",
    })
}

pub(crate) fn refusal(view: &View<'_>, obstacles: &[Obstacle]) -> Refusal {
    let (hidden, shown): (Vec<_>, Vec<_>) =
        obstacles.iter().partition(|it| it.file().is_some_and(|path| !view.may_know_of_path(path)));
    let unshown = hidden.first().map(|_| hidden_obstacle());
    let of = |obstacle: &Obstacle| {
        let code = match obstacle {
            Obstacle::SourceMissing { .. } => Code::EntityNotFound,
            Obstacle::TargetExists { .. } => Code::EntityAlreadyExists,
            Obstacle::NoSuchPlace { .. } => Code::UnreadableFile,
            _ if obstacle.file().is_some() => Code::ValidationFailed,
            _ => Code::InvalidPath,
        };
        Refusal::new(code, obstacle.to_string()).with_remedy(obstacle.help())
    };
    merged(shown.into_iter().map(of).collect())
        .or(unshown)
        .unwrap_or_else(|| Refusal::new(Code::InternalError, "a rename failed without a cause"))
}
