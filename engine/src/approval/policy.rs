//! Whether a write applies, applies as unconfirmed, or is held.

use wikic_compiler::config::{Visibility, private_owner};
use wikic_compiler::provenance::VISIBILITY;
use wikic_compiler::schema::{EntityType, ReviewMode, Traits};
use wikic_compiler::{Content, paths};
use wikic_workspace::FileChange;
use wikic_workspace::changes::{ChangeKind, ChangeStatus};

use crate::plan::Plan;
use crate::view::View;

/// Completes the plan's routing, and gives the status with which it is recorded. No policy
/// holds up a person's own command.
pub(crate) fn route(view: &View<'_>, plan: &mut Plan, is_persons: bool) -> ChangeStatus {
    let (mode, reason) = mode_and_reason(view, plan);
    if mode > plan.review.least.unwrap_or(ReviewMode::Auto) && !is_persons {
        plan.review.require(mode, reason);
    }
    let is_named = |file: &FileChange| {
        let last = if file.to.is_some() { &file.after } else { &file.before };
        type_of(view, plan, file.path(), last).is_some_and(|it| it.traits.named)
    };
    if plan.review.kind == ChangeKind::Content && !is_persons && plan.authored().any(is_named) {
        plan.review.kind = ChangeKind::Structure;
    }
    let paths = plan.authored().flat_map(|file| file.from.iter().chain(&file.to));
    let owner = paths.into_iter().find_map(|path| private_owner(path)).map(String::from);
    plan.review.owner = plan.review.owner.take().or(owner);
    match plan.review.least {
        Some(ReviewMode::Hold) => ChangeStatus::Proposed,
        Some(ReviewMode::Notify) => ChangeStatus::Unconfirmed,
        _ => ChangeStatus::Applied,
    }
}

/// The mode for a new entity at a workspace path.
pub fn mode_for(view: &View<'_>, path: &str, entity_type: Option<&EntityType>) -> ReviewMode {
    let name = entity_type.map(|it| it.name.as_str());
    policy_at(view, path, name).unwrap_or_else(|| mode_of_type(entity_type))
}

/// The mode that the plan would get as it stands.
pub fn mode_of(view: &View<'_>, plan: &Plan) -> ReviewMode {
    mode_and_reason(view, plan).0.max(plan.review.least.unwrap_or(ReviewMode::Auto))
}

fn mode_and_reason(view: &View<'_>, plan: &Plan) -> (ReviewMode, &'static str) {
    let files = plan.files.iter().filter(|file| !file.is_void() && !plan.review.is_exempt);
    let modes = files.map(|file| match mode_of_file(view, plan, file) {
        // A link that only follows a rename is no reason to hold that rename.
        (ReviewMode::Hold, reason) if file.is_referrer => (ReviewMode::Notify, reason),
        found => found,
    });
    match modes.max_by_key(|(mode, _)| *mode) {
        // A person needs no notice of their own work.
        Some((ReviewMode::Notify, _)) if view.caller().is_person() => (ReviewMode::Auto, ""),
        found => found.unwrap_or((ReviewMode::Auto, "")),
    }
}

fn mode_of_file(view: &View<'_>, plan: &Plan, file: &FileChange) -> (ReviewMode, &'static str) {
    let sides = [(&file.from, &file.before), (&file.to, &file.after)];
    // An edit or a move can take away the type or the scope that asks for a review.
    let modes = sides
        .into_iter()
        .filter_map(|(path, text)| Some(mode_of_text(view, plan, file, path.as_deref()?, text)));
    modes.max_by_key(|(mode, _)| *mode).unwrap_or((ReviewMode::Auto, ""))
}

fn mode_of_text(
    view: &View<'_>,
    plan: &Plan,
    file: &FileChange,
    path: &str,
    text: &Content,
) -> (ReviewMode, &'static str) {
    let document = plan.document(text);
    let entity_type = type_of(view, plan, path, text);
    let name = entity_type.map(|it| it.name.as_str()).or(document.declared_type());
    if let Some(mode) = policy_at(view, path, name) {
        return (mode, "policy");
    }
    let visibility = document.provenance().own(VISIBILITY).and_then(|it| it.text());
    if visibility.is_some_and(|it| it.trim().eq_ignore_ascii_case(Visibility::Org.name())) {
        return (ReviewMode::Hold, "org-visibility");
    }
    let is_persons =
        file.from.is_some() && plan.document(&file.before).provenance().is_persons_work();
    match mode_of_type(entity_type) {
        ReviewMode::Auto if plan.review.captures_persons_link => {
            (ReviewMode::Notify, "captured-link")
        }
        ReviewMode::Auto if is_persons => (ReviewMode::Notify, "persons-work"),
        mode => (mode, "type"),
    }
}

fn type_of<'v>(
    view: &'v View<'_>,
    plan: &Plan,
    path: &str,
    text: &Content,
) -> Option<&'v EntityType> {
    view.snapshot.settings().type_of_note(
        path,
        &plan.document(text),
        text.text().map_or("", |it| it),
    )
}

/// A private file affects only its owner, so it never waits.
fn policy_at(view: &View<'_>, path: &str, entity_type: Option<&str>) -> Option<ReviewMode> {
    if private_owner(path).is_some() {
        return Some(ReviewMode::Auto);
    }
    let config = view.snapshot.config();
    let mem = config.mem_of(path)?;
    config.review.mode(mem.id, paths::folder_of(mem.relative(path)), entity_type)
}

fn mode_of_type(entity_type: Option<&EntityType>) -> ReviewMode {
    let traits = entity_type.map_or(&Traits::NONE, |it| &it.traits);
    match traits.review {
        Some(mode) => mode,
        None if traits.quoted => ReviewMode::Hold,
        None if traits.named => ReviewMode::Notify,
        None => ReviewMode::Auto,
    }
}
