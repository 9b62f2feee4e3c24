//! `context`: what a new conversation should know first.

use std::iter::zip;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_compiler::config::Origin;
use wikic_compiler::text::excerpt;
use wikic_compiler::{EntityId, Scope};
use wikic_engine::approval::{self, ReviewStatus};
use wikic_engine::evidence::{self, Adopted};
use wikic_engine::memory::{self, CheckpointSummary, Kind};
use wikic_engine::refusal::Refusal;
use wikic_engine::view::{Entity, Node, Reach, View};
use wikic_workspace::clock;

use crate::budget;
use crate::tool::{Answer, ReadTool, Tool};

pub(crate) struct Context;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// The `mem/folder` that you will work in. By default, everything.
    scope: Option<Scope>,
    /// Which of at, below and above `scope` it covers.
    reach: Option<Reach>,
    /// The most tokens, though the checkpoint is never cut.
    #[serde(default = "budget::of::<2000>")]
    token_budget: usize,
}

#[derive(Clone, Serialize)]
pub(crate) struct Briefing {
    /// The overdue checkpoints.
    alerts: Vec<CheckpointSummary>,
    checkpoint: Option<Checkpoint>,
    #[serde(flatten)]
    items: Lists<Vec<Item>>,
    other_checkpoints: Vec<CheckpointSummary>,
    /// How many of each did not fit.
    omitted: Omitted,
    #[serde(skip_serializing_if = "Option::is_none")]
    advice: Option<String>,
    /// Set if the alerts and the checkpoint alone take more than the budget.
    #[serde(rename = "_over_budget", skip_serializing_if = "std::ops::Not::not")]
    is_over_budget: bool,
}

impl Answer for Briefing {}

#[derive(Clone, Default, Serialize)]
struct Lists<T> {
    rules: T,
    provisional_facts: T,
    open_problems: T,
    recent_notes: T,
}

#[derive(Clone, Serialize)]
struct Omitted {
    #[serde(skip_serializing_if = "is_zero")]
    alerts: usize,
    #[serde(flatten)]
    items: Lists<usize>,
    other_checkpoints: usize,
}

#[derive(Clone, Serialize)]
struct Checkpoint {
    #[serde(flatten)]
    head: Head,
    #[serde(skip_serializing_if = "String::is_empty")]
    content: String,
    sections: indexmap::IndexMap<String, String>,
}

#[derive(Clone, Serialize)]
struct Item {
    #[serde(flatten)]
    head: Head,
    content: String,
}

#[derive(Clone, Serialize)]
struct Head {
    id: EntityId,
    title: String,
    #[serde(rename = "type")]
    type_name: Option<String>,
    scope: Scope,
    date: Option<Timestamp>,
    origin: Origin,
    status: ReviewStatus,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    contested: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    adopted: Option<Adopted>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untrusted: Vec<&'static str>,
}

const KINDS: [Kind; 4] = [Kind::Rule, Kind::Provisional, Kind::Problem, Kind::Note];
const MAX_ALERTS: usize = 10;
const MAX_OTHER_CHECKPOINTS: usize = 5;
/// No item takes fewer, which bounds how many are worth looking at.
const SMALLEST_ITEM_TOKENS: usize = 30;
/// After so many items of a kind that were too long, the rest is not tried.
const MAX_MISFITS: usize = 8;

impl Tool for Context {
    const NAME: &str = "context";
    const DESCRIPTION: &str = "Call it first. Gives overdue alerts, the latest checkpoint, the \
        rules that apply, open problems and recent notes, each whole.";
    type Arguments = Arguments;
    type Answer = Briefing;

    fn is_served(view: &View<'_>) -> bool {
        memory::keeps_memories(view)
    }
}

impl ReadTool for Context {
    fn run(view: &View<'_>, arguments: Arguments) -> Result<Briefing, Refusal> {
        let (now, budget) = (clock::now(), arguments.token_budget);
        let scope = view.scope(arguments.scope.as_ref(), arguments.reach);
        let (checkpoints, _) = memory::current(view, Kind::Checkpoint, scope.as_ref(), usize::MAX);
        let is_overdue = |it: &&Entity<'_>| memory::due_date(view, it).is_some_and(|due| now > due);
        let overdue = Vec::from_iter(checkpoints.iter().filter(is_overdue));
        let others = Vec::from_iter(checkpoints.iter().skip(1).filter(|it| !is_overdue(it)));
        let summary = |it: &&Entity<'_>| memory::checkpoint_summary(view, it, now);
        let by_kind = KINDS.map(|kind| match kind {
            Kind::Rule | Kind::Provisional => {
                let (mut found, _) = memory::current(view, kind, scope.as_ref(), usize::MAX);
                found.retain(|it| it.is_in_force(now));
                let total = found.len();
                (found, total)
            }
            _ => memory::current(
                view,
                kind,
                scope.as_ref(),
                budget / SMALLEST_ITEM_TOKENS + MAX_MISFITS,
            ),
        });
        let mut briefing = Briefing {
            alerts: overdue.iter().take(MAX_ALERTS).map(summary).collect(),
            checkpoint: checkpoints.first().map(|it| Checkpoint::of(view, it)),
            items: Lists::default(),
            other_checkpoints: Vec::new(),
            omitted: Omitted {
                alerts: overdue.len().saturating_sub(MAX_ALERTS),
                items: Lists::default(),
                other_checkpoints: others.len(),
            },
            advice: overdue.iter().any(|it| memory::is_blocked_by(view, it, now)).then(|| {
                let [checkpoint, archive] =
                    ["checkpoint", "archive"].map(|it| view.caller().tool_name(it));
                format!(
                    "Writes at and below an overdue checkpoint are refused. Supersede it with \
                     `{checkpoint}`, or `{archive}` it if the work is over."
                )
            }),
            is_over_budget: false,
        };
        zip(briefing.omitted.items.each(), &by_kind).for_each(|(count, found)| *count = found.1);

        briefing.is_over_budget = budget::cost(&briefing) > budget;
        let room = &mut budget.saturating_sub(budget::cost_of_frame(&briefing));
        let lists = zip(briefing.items.each(), briefing.omitted.items.each());
        for (kind, ((list, omitted), (entities, _))) in zip(KINDS, zip(lists, &by_kind)) {
            // Where other work stands matters more than old notes, which could fill any budget.
            if kind == Kind::Note {
                let summaries = others.iter().take(MAX_OTHER_CHECKPOINTS).map(summary);
                briefing.other_checkpoints = fitting(summaries, room);
                briefing.omitted.other_checkpoints -= briefing.other_checkpoints.len();
            }
            *list = fitting(entities.iter().map(|it| Item::of(view, it)), room);
            *omitted -= list.len();
        }
        Ok(briefing)
    }
}

/// An item is whole or absent, and one that is too long does not keep out those after it.
fn fitting<T: Serialize>(items: impl Iterator<Item = T>, room: &mut usize) -> Vec<T> {
    #[derive(Serialize)]
    struct InList<'a, T> {
        list: [&'a T; 1],
    }
    impl<T: Serialize> Answer for InList<'_, T> {}

    let (mut kept, mut misfits) = (Vec::new(), 0);
    for item in items {
        if *room < SMALLEST_ITEM_TOKENS || misfits == MAX_MISFITS {
            break;
        }
        match room.checked_sub(budget::cost_of_part(&InList { list: [&item] })) {
            Some(left) => {
                *room = left;
                kept.push(item);
            }
            None => misfits += 1,
        }
    }
    kept
}

impl<T> Lists<T> {
    /// In the order of `KINDS`.
    fn each(&mut self) -> [&mut T; 4] {
        [
            &mut self.rules,
            &mut self.provisional_facts,
            &mut self.open_problems,
            &mut self.recent_notes,
        ]
    }
}

impl Checkpoint {
    fn of(view: &View<'_>, entity: &Entity<'_>) -> Checkpoint {
        let parts = entity.parts();
        let sections = parts.sections.into_iter().map(|(key, part)| (key, part.text.into()));
        let mut head = Head::of(view, entity);
        head.untrusted.extend(entity.has_foreign_text().then_some("sections"));
        Checkpoint { head, content: parts.content.into(), sections: sections.collect() }
    }
}

impl Item {
    fn of(view: &View<'_>, entity: &Entity<'_>) -> Item {
        let parts = entity.parts();
        let needs_headings = parts.sections.len() > 1 || !parts.content.is_empty();
        let sections = parts.sections.values().map(|part| match needs_headings {
            true => format!("## {}\n{}", part.heading, part.text),
            false => part.text.to_string(),
        });
        let content = Some(parts.content.to_string()).filter(|it| !it.is_empty());
        let content = Vec::from_iter(content.into_iter().chain(sections)).join("\n\n");
        Item { head: Head::of(view, entity), content }
    }
}

impl Head {
    fn of(view: &View<'_>, entity: &Entity<'_>) -> Head {
        let status = approval::review(view, entity).status;
        // Until a person has vouched for it, a quoted statement is still the source's.
        let is_foreign = entity.has_foreign_text()
            || (entity.traits().quoted && status != ReviewStatus::Confirmed);
        Head {
            id: entity.id(),
            title: Node::Entity(*entity).short_title(),
            type_name: entity.type_name().map(|it| excerpt(it).into()),
            scope: entity.scope(),
            date: entity.written_at(),
            origin: entity.origin(),
            status,
            contested: !memory::supersession(view, entity).contested_by.is_empty(),
            adopted: evidence::adopted(view, entity),
            untrusted: if is_foreign { vec!["title", "content"] } else { Vec::new() },
        }
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
