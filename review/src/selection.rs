//! All that a filter matches, as one decision: no more than the person was shown.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use wikic_compiler::provenance::PERSON_PREFIX;
use wikic_compiler::text::counted;
use wikic_engine::refusal::{Code, Refusal};
use wikic_engine::review::ReviewView;
use wikic_workspace::changes::{Change, ChangeStatus, FileRecord};
use wikic_workspace::{ChangeId, ContentHash};

use crate::decisions::targets::subject_paths;
use crate::decisions::{Decision, Obstacle, Target, bulk, invalid};
use crate::filter::{Filter, is_decision};
use crate::item::Item;

#[derive(Clone, Copy, PartialEq)]
pub enum BulkAction {
    Confirm,
    /// Undoes what waits, and what applied at once.
    Reject,
    /// Also undoes what a person has confirmed.
    Revert,
    Defer {
        days: u16,
    },
    Dismiss,
    Reopen,
}

pub struct Selection {
    pub action: BulkAction,
    /// The oldest first.
    pub items: Vec<Item>,
    pub left_out: Vec<(Item, Obstacle)>,
    /// The scopes outside the filter's in which these changes have files too.
    pub scopes_outside: BTreeSet<String>,
    /// How many more match, but came after what was shown.
    pub arrived_since: usize,
    /// `ID@HASH`: given as `until`, it selects from these very changes again.
    pub until: Option<String>,
}

impl Selection {
    /// `until` names the newest change that was shown. With a hash, the decision also fails if the
    /// filter matches others up to there, as after a pull.
    pub fn of(
        view: &ReviewView<'_>,
        filter: &Filter,
        action: BulkAction,
        until: Option<&Target>,
    ) -> Result<Selection, Refusal> {
        if filter.is_empty() && action.is_undo() {
            let message = "without a filter, this would undo the whole history";
            return Err(invalid(message, "name a session, an author, a scope or a kind"));
        }
        if until.is_some_and(|it| ChangeId::parse(&it.name).is_none()) {
            let message = "`until` is not the id of a change";
            return Err(invalid(message, "take it from the list of these changes"));
        }
        let history = view.history().changes;
        let is_late = |change: &Change| until.is_some_and(|it| change.id.as_str() > &*it.name);
        let (late, shown): (Vec<_>, Vec<_>) =
            matching(view, &history, filter).partition(|it| is_late(it));
        let hash = hash_of_ids(&shown);
        if until.and_then(|it| it.hash.as_deref()).is_some_and(|it| it != hash.as_str()) {
            let message = "the filter matches other changes than were shown";
            return Err(Refusal::new(Code::HashMismatch, message)
                .with_remedy("list them again with the same filter, and then decide"));
        }

        let changes = Vec::from_iter(shown.iter().copied().filter(|it| action.applies_to(it)));
        let obstacles = if action == BulkAction::Confirm {
            // To confirm a note is to vouch for all of it, so also for what came since.
            let since = history.iter().filter(|it| is_late(it) && !it.was_held && !is_decision(it));
            let touched = FxHashSet::from_iter(since.flat_map(|it| subject_paths(view, it)));
            let has_changed =
                |it: &Change| subject_paths(view, it).iter().any(|path| touched.contains(path));
            bulk::obstacles(view, &changes, has_changed)
        } else if action == BulkAction::Dismiss {
            bulk::obstacles_to_dismissing(view, &changes)
        } else {
            let spares_people =
                action.is_undo() && filter.author.is_none() && filter.session.is_none();
            let obstacle = |it: &&Change| {
                if spares_people && !it.is_pending() && it.by.starts_with(PERSON_PREFIX) {
                    return Some(Obstacle::PersonsOwn);
                }
                lack_of_grant(view, it)
            };
            changes.iter().map(obstacle).collect()
        };
        let (mut items, mut left_out) = (Vec::new(), Vec::new());
        for (change, obstacle) in changes.into_iter().zip(obstacles) {
            match obstacle {
                Some(obstacle) => left_out.push((Item::of(view, change), obstacle)),
                None => items.push(Item::of(view, change)),
            }
        }
        left_out.sort_by_key(|(_, obstacle)| *obstacle);
        let scopes = items.iter().flat_map(|it| &it.places).map(|(_, scope)| scope);
        let outside = scopes.filter(|it| !filter.covers_scope(view, it));
        let scopes_outside = outside.map(|it| it.as_str().to_owned()).collect();
        Ok(Selection {
            scopes_outside,
            action,
            items,
            left_out,
            arrived_since: late.iter().filter(|it| action.applies_to(it)).count(),
            until: mark_of(&shown),
        })
    }

    pub fn decision(&self, skips_collisions: bool) -> Decision {
        let changes = self.items.iter().map(|it| Target::from(&*it.target())).collect();
        match self.action {
            BulkAction::Confirm => Decision::ConfirmInBulk(changes),
            BulkAction::Reject | BulkAction::Revert => {
                Decision::UndoInBulk { changes, skips_collisions }
            }
            BulkAction::Defer { days } => Decision::Defer { changes, days },
            BulkAction::Dismiss => Decision::Dismiss(changes),
            BulkAction::Reopen => Decision::ReopenInBulk(changes),
        }
    }

    /// Such as `12 held, 208 unconfirmed, 80 applied at once`.
    pub fn breakdown(&self) -> String {
        let states = [
            (ChangeStatus::Proposed, "held"),
            (ChangeStatus::Unconfirmed, "unconfirmed"),
            (ChangeStatus::Applied, "applied at once"),
            (ChangeStatus::Confirmed, "confirmed"),
            (ChangeStatus::Rejected, "rejected"),
            (ChangeStatus::Reverted, "reverted"),
        ];
        let counts = states.map(|(status, words)| {
            (self.items.iter().filter(|it| it.status == status).count(), words)
        });
        let parts =
            counts.iter().filter(|it| it.0 > 0).map(|(count, words)| format!("{count} {words}"));
        Vec::from_iter(parts).join(", ")
    }

    /// Such as `2 notes (and links in 5 more)`.
    pub fn reach(&self) -> String {
        let notes =
            FxHashSet::from_iter(self.items.iter().flat_map(|it| &it.places).map(|it| &it.0));
        let referrers = FxHashSet::from_iter(self.items.iter().flat_map(|it| &it.referrers));
        match referrers.difference(&notes).count() {
            0 => counted(notes.len(), "note"),
            more => format!("{} (and links in {more} more)", counted(notes.len(), "note")),
        }
    }

    /// A change is listed under each scope in which it has a file.
    pub fn by_scope(&self) -> BTreeMap<&str, Vec<&Item>> {
        let mut scopes = BTreeMap::<_, Vec<_>>::new();
        for item in &self.items {
            for scope in BTreeSet::from_iter(item.places.iter().map(|(_, scope)| scope.as_str())) {
                scopes.entry(scope).or_default().push(item);
            }
        }
        scopes.values_mut().for_each(|items| items.sort_by(|a, b| a.path.cmp(&b.path)));
        scopes
    }
}

impl BulkAction {
    pub fn verb(self) -> &'static str {
        match self {
            BulkAction::Confirm => "Confirm",
            BulkAction::Reject | BulkAction::Revert => "Undo",
            BulkAction::Defer { .. } => "Defer",
            BulkAction::Dismiss => "Dismiss",
            BulkAction::Reopen => "Reopen",
        }
    }

    pub fn is_undo(self) -> bool {
        matches!(self, BulkAction::Reject | BulkAction::Revert)
    }

    fn applies_to(self, change: &Change) -> bool {
        match self {
            BulkAction::Confirm | BulkAction::Defer { .. } | BulkAction::Dismiss => {
                change.is_pending()
            }
            BulkAction::Reject => change.is_pending() || change.status == ChangeStatus::Applied,
            BulkAction::Revert => change.is_pending() || change.is_in_force(),
            BulkAction::Reopen => !change.is_pending() && !change.is_in_force(),
        }
    }
}

/// What a list tells of the changes that its filter matches, beyond those that it shows.
pub struct Matches {
    /// As `Selection::until`.
    pub until: Option<String>,
    pub applied_at_once: usize,
}

impl Matches {
    pub fn of(view: &ReviewView<'_>, filter: &Filter) -> Matches {
        let history = view.history().changes;
        let changes = Vec::from_iter(matching(view, &history, filter));
        Matches {
            until: mark_of(&changes),
            applied_at_once: changes.iter().filter(|it| it.status == ChangeStatus::Applied).count(),
        }
    }
}

/// The oldest first. Decisions are left out: undoing a rejection would bring its changes back.
pub(crate) fn matching<'h>(
    view: &ReviewView<'_>,
    history: &'h [Arc<Change>],
    filter: &Filter,
) -> impl Iterator<Item = &'h Change> {
    history.iter().rev().map(|it| &**it).filter(|it| !is_decision(it) && filter.matches(view, it))
}

fn mark_of(changes: &[&Change]) -> Option<String> {
    changes.last().map(|newest| format!("{}@{}", newest.id, hash_of_ids(changes)))
}

fn hash_of_ids(changes: &[&Change]) -> ContentHash {
    ContentHash::of_bytes(String::from_iter(changes.iter().map(|it| it.id.as_str())).as_bytes())
}

/// Undoing a move also takes a grant for the place that the note came from.
fn lack_of_grant(view: &ReviewView<'_>, change: &Change) -> Option<Obstacle> {
    let mut paths = change.authored().flat_map(FileRecord::paths);
    if view.may_decide(change) && paths.all(|path| view.require_review(path).is_ok()) {
        return None;
    }
    Some(Obstacle::NotPermitted)
}
