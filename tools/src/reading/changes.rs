//! `changes`: who wrote what, when and why.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_compiler::schema::parse_instant;
use wikic_engine::history::{self, ChangeSummary};
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments};
use wikic_engine::view::{View, records};
use wikic_workspace::changes::Damage;

use crate::budget;
use crate::tool::{Answer, ReadTool, Tool};

pub(crate) struct Changes;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// Only the changes of this entity, also under its earlier names.
    id: Option<String>,
    /// Only those of this session.
    session: Option<String>,
    /// Only those from this date or time on, or after this `change_id`.
    since: Option<String>,
    /// Only those that do, or do not, wait for a person.
    pending: Option<bool>,
    /// The most changes to give.
    #[serde(default = "budget::of::<20>")]
    #[schemars(range(max = 200))]
    limit: usize,
    /// How many to skip.
    #[serde(default)]
    offset: usize,
    /// The most tokens to return.
    #[serde(default = "budget::of::<8000>")]
    token_budget: usize,
}

#[derive(Serialize)]
pub(crate) struct ChangesAnswer {
    #[serde(rename = "_total")]
    total: usize,
    #[serde(rename = "_returned")]
    returned: usize,
    #[serde(rename = "_offset")]
    offset: usize,
    changes: Vec<ChangeSummary>,
    /// How many records could not be read, and the first few.
    #[serde(rename = "_unreadable", skip_serializing_if = "Option::is_none")]
    unreadable_count: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unreadable: Vec<Damage>,
}

impl Answer for ChangesAnswer {}

impl Tool for Changes {
    const NAME: &str = "changes";
    const DESCRIPTION: &str = "Lists the writes made through wikic, newest first: who, when, why and which entities. \
        Edits made by hand are not among them.";
    type Arguments = Arguments;
    type Answer = ChangesAnswer;
}

impl ReadTool for Changes {
    fn run(view: &View<'_>, arguments: Arguments) -> Result<ChangesAnswer, Refusal> {
        let (mut changes, damaged) = records::visible(view);
        if let Some(since) = arguments.since.as_deref().map(str::trim) {
            let instant = parse_instant(since);
            if instant.is_none() && !changes.iter().any(|change| change.id == since) {
                return Err(invalid_arguments([Fault::new(
                    "since",
                    "is neither a date such as 2026-01-31 nor a known `change_id`",
                )]));
            }
            changes.retain(|change| {
                instant.map_or(*change.id > *since, |instant| change.at >= instant)
            });
        }
        if let Some(name) = &arguments.id {
            let path = match view.find_entity(name) {
                Ok(entity) => entity.path().to_owned(),
                Err(refusal) => records::path_of_id(view, name)
                    .filter(|path| !history::of_path(view, path).is_empty())
                    .ok_or(refusal)?,
            };
            records::retain_history_of(&path, &mut changes);
        }
        changes.retain(|change| {
            arguments.session.as_ref().is_none_or(|session| change.session == *session)
                && arguments.pending.is_none_or(|wanted| change.is_pending() == wanted)
        });
        let page = changes.iter().skip(arguments.offset).take(arguments.limit);
        let page = Vec::from_iter(page.map(|change| history::summary(view, change)));
        budget::fit(arguments.token_budget, page.len(), |count| ChangesAnswer {
            total: changes.len(),
            returned: count,
            offset: arguments.offset,
            changes: page[..count].to_vec(),
            unreadable_count: Some(damaged.len()).filter(|count| *count > 0),
            unreadable: damaged.iter().take(3).cloned().collect(),
        })
    }
}
