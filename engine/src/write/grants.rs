//! The grant step of a write.

use rustc_hash::FxHashSet;
use wikic_compiler::FileId;
use wikic_compiler::config::{PRIVATE_FOLDER, Verb, private_owner};
use wikic_compiler::provenance::SOURCE;
use wikic_compiler::resolve::Resolution;
use wikic_compiler::text::excerpt;
use wikic_workspace::FileChange;

use crate::access::Filing;
use crate::plan::Plan;
use crate::refusal::{Code, Refusal};
use crate::view::View;

/// The grant step of every write. A link that is only respelled to follow a rename needs no
/// grant: otherwise it would break, or the refusal would give its file away.
pub(crate) fn check(view: &View<'_>, plan: &Plan, verb: Verb) -> Result<(), Refusal> {
    for file in plan.authored() {
        let [before, after] = [&file.before, &file.after].map(|it| plan.document(it));
        for (path, document) in [(&file.from, &before), (&file.to, &after)] {
            let Some(path) = path else { continue };
            // A path outside the mems is refused by the next step.
            let Some(mem) = view.snapshot.config().mem_of(path) else { continue };
            view.access.check_change(verb, &Filing::of(mem, path, Some(&**document)))?;
        }
        // A held claim's private source is shared by the decision that applies the claim.
        let stays = |it: &FileId| {
            let path = &**view.snapshot.path(*it);
            plan.moves.iter().all(|moved| moved.from != path)
                && plan.review.data.get(SOURCE).is_none_or(|source| source != path)
        };
        if let Some(private) = newly_named_private(view, plan, file, stays) {
            let id = view.snapshot.id(private);
            let message = format!("a shared file cannot name the private `{}`", excerpt(&id));
            return Err(Refusal::new(Code::VisibilityWidening, message)
                .with_detail("id", id)
                .with_remedy("Link from the private entity to the shared one instead."));
        }
    }
    Ok(())
}

fn newly_named_private(
    view: &View<'_>,
    plan: &Plan,
    file: &FileChange,
    stays_private: impl Fn(&FileId) -> bool,
) -> Option<FileId> {
    let path = file.to.as_deref().filter(|path| private_owner(path).is_none())?;
    view.snapshot.files_under(PRIVATE_FOLDER).next()?;
    let known = known_targets(plan, file)?;
    let after = plan.document(&file.after);
    let mut targets = after.links.iter().map(|link| link.target.as_str());
    targets.find_map(|target| {
        let is_loose = view.snapshot.resolve_from_path(path, target) == Resolution::Unresolved;
        view.own_private(target)
            .filter(|it| is_loose && !known.contains(target) && stays_private(it))
    })
}

/// The link targets that a file had before. `None` if it moves, which respells them and adds none.
fn known_targets(plan: &Plan, file: &FileChange) -> Option<FxHashSet<String>> {
    let targets =
        || plan.document(&file.before).links.iter().map(|it| it.target.to_string()).collect();
    (file.from.is_none() || file.from == file.to).then(targets)
}
