//! The review step: whether a write applies, applies as unconfirmed, or is held.

use serde_json::{Map, Value};
use wikic_compiler::config::{Visibility, private_owner};
use wikic_compiler::paths;
use wikic_compiler::schema::{EntityType, ReviewMode, Traits};
use wikic_compiler::syntax::{self, Document};

use super::{FileChange, Plan, Request};
use crate::changes::{ChangeKind, ChangeStatus};
use crate::view::View;

/// What a planner tells the review step, and what it has kept on the record.
#[derive(Default)]
pub(crate) struct Routing {
    pub kind: ChangeKind,
    /// Such as a batch id or a quote.
    pub data: Map<String, Value>,
    /// Whether the policy does not apply. What is required still does.
    pub is_exempt: bool,
    /// Files the record with this person's private ones, even if its files are shared.
    pub owner: Option<String>,
    /// Why the write waits.
    pub(crate) reasons: Vec<String>,
    least: Option<ReviewMode>,
}

impl Routing {
    /// Makes the mode at least this strict, whatever the policy says.
    pub fn require(&mut self, mode: ReviewMode, reason: &str) {
        self.least = self.least.max(Some(mode));
        if !self.reasons.iter().any(|known| known == reason) {
            self.reasons.push(reason.into());
        }
    }
}

/// Completes the plan's routing, and gives the status with which it is recorded.
pub(super) fn route(view: &View<'_>, request: &Request, plan: &mut Plan) -> ChangeStatus {
    let (mode, reason) = view.mode_and_reason(plan);
    if mode > plan.review.least.unwrap_or(ReviewMode::Auto) && !request.is_direct {
        plan.review.require(mode, reason);
    }
    let is_named = |file: &FileChange| {
        view.type_at(file.path(), &last_document(file)).is_some_and(|it| it.traits.named)
    };
    if plan.review.kind == ChangeKind::Content
        && !request.is_direct
        && plan.authored().any(is_named)
    {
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

impl View<'_> {
    /// The mode for a new entity at a workspace path.
    pub(crate) fn mode_for(&self, path: &str, entity_type: Option<&EntityType>) -> ReviewMode {
        let name = entity_type.map(|it| it.name.as_str());
        self.policy_at(path, name).unwrap_or_else(|| mode_of_type(entity_type))
    }

    /// The mode that the plan would get as it stands.
    pub(crate) fn mode_of(&self, plan: &Plan) -> ReviewMode {
        self.mode_and_reason(plan).0.max(plan.review.least.unwrap_or(ReviewMode::Auto))
    }

    fn mode_and_reason(&self, plan: &Plan) -> (ReviewMode, &'static str) {
        let files = plan.files.iter().filter(|file| !file.is_void() && !plan.review.is_exempt);
        let modes = files.map(|file| match self.mode_of_file(file) {
            // A link that only follows a rename is no reason to hold that rename.
            (ReviewMode::Hold, reason) if file.is_referrer => (ReviewMode::Notify, reason),
            found => found,
        });
        match modes.max_by_key(|(mode, _)| *mode) {
            // A person needs no notice of their own work.
            Some((ReviewMode::Notify, _)) if self.caller().is_person() => (ReviewMode::Auto, ""),
            found => found.unwrap_or((ReviewMode::Auto, "")),
        }
    }

    fn mode_of_file(&self, file: &FileChange) -> (ReviewMode, &'static str) {
        let (path, document) = (file.path(), last_document(file));
        let entity_type = self.type_at(path, &document);
        let name = entity_type.map(|it| it.name.as_str()).or(document.declared_type());
        if let Some(mode) = self.policy_at(path, name) {
            return (mode, "policy");
        }
        let visibility = document.field("wikic").and_then(|it| it.get("visibility")?.text());
        if visibility.is_some_and(|it| it.trim().eq_ignore_ascii_case(Visibility::Org.name())) {
            return (ReviewMode::Hold, "org-visibility");
        }
        let is_persons =
            file.from.is_some() && crate::view::is_persons_work(&syntax::parse(file.texts()[0]));
        match mode_of_type(entity_type) {
            ReviewMode::Auto if is_persons => (ReviewMode::Notify, "persons-work"),
            mode => (mode, "type"),
        }
    }

    /// Nobody but its owner is concerned by a private file.
    fn policy_at(&self, path: &str, entity_type: Option<&str>) -> Option<ReviewMode> {
        if private_owner(path).is_some() {
            return Some(ReviewMode::Auto);
        }
        let config = self.unfiltered().config();
        let mem = config.mem_of(path)?;
        config.review.mode(mem.id, paths::folder_of(mem.relative(path)), entity_type)
    }

    fn type_at(&self, path: &str, document: &Document) -> Option<&EntityType> {
        self.unfiltered().settings().type_of(path, document.declared_type())
    }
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

fn last_document(file: &FileChange) -> Document {
    syntax::parse(file.texts()[usize::from(file.to.is_some())])
}
