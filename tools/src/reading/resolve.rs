//! `resolve`: from a name that someone said to the entities that it may mean.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_compiler::Scope;
use wikic_engine::hierarchy::{self, Candidate, Step};
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments, unknown_types};
use wikic_engine::view::{Entity, Reach, View};
use wikic_search::similarity::NameMatch;

use crate::breadcrumbs::{self, Advice, LOOK_BELOW, Next, READ};
use crate::budget;
use crate::tool::{Answer, ReadTool, Tool};

pub(crate) struct Resolve;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// The name, as it was given.
    #[schemars(length(max = 500))]
    q: String,
    /// Only entities of this type.
    #[serde(rename = "type")]
    type_name: Option<String>,
    /// Only those filed at, below or above this `mem/folder`.
    scope: Option<Scope>,
    /// Which of those `scope` covers.
    reach: Option<Reach>,
    /// The most candidates.
    #[serde(default = "budget::of::<8>")]
    #[schemars(range(min = 1, max = 25))]
    limit: usize,
}

#[derive(Serialize)]
pub(crate) struct Resolved {
    candidates: Vec<Candidate>,
    /// Whether `limit` left weaker candidates out.
    has_more: bool,
    /// Of the one entity that the name is sure to mean. Empty if there is no such one.
    path: Vec<Step>,
    next: Vec<Next>,
    untrusted: [&'static str; 2],
}

impl Answer for Resolved {}

impl Tool for Resolve {
    const NAME: &str = "resolve";
    const DESCRIPTION: &str = "Finds the named entities that a name may mean, each with its path. \
        Use an `exact` or `alias` match; about any other, ask the person. Call it before `create`.";
    type Arguments = Arguments;
    type Answer = Resolved;

    fn is_served(view: &View<'_>) -> bool {
        hierarchy::has_named_types(view)
    }
}

impl ReadTool for Resolve {
    fn run(view: &View<'_>, arguments: Arguments) -> Result<Resolved, Refusal> {
        if arguments.q.trim().is_empty() {
            return Err(invalid_arguments([Fault::new("q", "is empty")]));
        }
        let type_name = arguments.type_name.map(|name| named_type(view, &name)).transpose()?;
        let scope = view.scope(arguments.scope.as_ref(), arguments.reach);
        let is_wanted = |entity: &Entity<'_>| {
            type_name.is_none_or(|name| entity.type_name() == Some(name))
                && scope.as_ref().is_none_or(|scope| scope.covers(entity))
        };
        let found = hierarchy::namesakes(
            view,
            &arguments.q,
            NameMatch::Similar,
            arguments.limit + 1,
            is_wanted,
        );
        let sure = Vec::from_iter(found.iter().filter(|it| it.kind <= NameMatch::Alias));
        let advice: &[Advice] = match (&sure[..], &found[..]) {
            ([_], _) => &[READ, LOOK_BELOW],
            ([_, ..], _) => &[("graph", "Several have this name: ask the person which is meant.")],
            (_, [_, ..]) => &[
                ("graph", "Show the person these paths, and ask whether one is meant."),
                ("update", "If one is, teach the spelling with `aliases_add`."),
                ("create", "If none is, create it under its parent."),
            ],
            _ => &[
                ("create", "Nothing has this name: create it under its parent."),
                ("graph", "Find the place where it belongs."),
            ],
        };
        let shown = found.iter().take(arguments.limit);
        let only = sure.first().filter(|_| sure.len() == 1);
        Ok(Resolved {
            candidates: shown.map(|it| Candidate::of(view, it)).collect(),
            has_more: found.len() > arguments.limit,
            path: hierarchy::path_to(view, only.map(|it| it.entity)),
            next: breadcrumbs::next(view, advice),
            untrusted: ["candidates", "path"],
        })
    }
}

/// As its schema spells it.
fn named_type<'a>(view: &'a View<'_>, name: &str) -> Result<&'a str, Refusal> {
    let mut declared = view.mems().filter_map(|mem| mem.schemas.entity_type(name));
    declared.find(|it| it.traits.named).map(|it| it.name.as_str()).ok_or_else(|| {
        let named = view.mems().flat_map(|mem| mem.schemas.types()).filter(|it| it.traits.named);
        unknown_types(&[name], named.map(|it| it.name.as_str()).collect())
    })
}
