//! The compiler's rename as a plan of writes.

use rustc_hash::FxHashMap;
use wikic_compiler::rename::{self, Obstacle, Rename};
use wikic_compiler::text::apply_edits;
use wikic_workspace::Move;

use super::Plan;
use crate::refusal::{Code, Refusal, hidden_obstacle, merged};
use crate::view::View;

/// Notes whose links are only respelled get no new stamp.
pub fn plan_rename(view: &View<'_>, plan: &mut Plan, what: &Rename) -> Result<(), Refusal> {
    let snapshot = &view.snapshot;
    let renamed = rename::plan(snapshot, what).map_err(|error| refusal(view, &error.obstacles))?;
    let destinations: FxHashMap<_, _> =
        renamed.moved_files.iter().map(|(file, to)| (*file, to)).collect();
    for (file, to) in &renamed.moved_files {
        plan.change(snapshot.path(*file), snapshot.content(*file), Some(to), None);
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
    plan.moves.extend(renamed.moves.into_iter().map(|it| Move { from: it.from, to: it.to }));
    Ok(())
}

fn refusal(view: &View<'_>, obstacles: &[Obstacle]) -> Refusal {
    let (hidden, shown): (Vec<_>, Vec<_>) = obstacles.iter().partition(|obstacle| match obstacle {
        Obstacle::Unspellable { path, .. } | Obstacle::CircularHeading { path } => {
            !view.may_know_of_path(path)
        }
        _ => false,
    });
    let unshown = hidden.first().map(|_| hidden_obstacle());
    let of = |obstacle: &Obstacle| {
        let code = match obstacle {
            Obstacle::SourceMissing { .. } => Code::EntityNotFound,
            Obstacle::TargetExists { .. } => Code::EntityAlreadyExists,
            Obstacle::NoSuchPlace { .. } => Code::UnreadableFile,
            Obstacle::Unspellable { .. } | Obstacle::CircularHeading { .. } => {
                Code::ValidationFailed
            }
            _ => Code::InvalidPath,
        };
        Refusal::new(code, obstacle.to_string()).with_remedy(obstacle.help())
    };
    merged(shown.into_iter().map(of).collect())
        .or(unshown)
        .unwrap_or_else(|| Refusal::new(Code::InternalError, "a rename failed without a cause"))
}
