//! `check`: the findings of `wikic check`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_compiler::Scope;
use wikic_engine::findings;
use wikic_engine::refusal::Refusal;
use wikic_engine::view::{Reach, View};
use wikic_workspace::report::{Finding, Summary};

use crate::budget;
use crate::tool::{Answer, ReadTool, Tool};

pub(crate) struct Check;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// Only at, below or above this `mem/folder`.
    scope: Option<Scope>,
    /// Which of those `scope` covers. By default `both`.
    reach: Option<Reach>,
    /// How many diagnostics to skip.
    #[serde(default)]
    offset: usize,
    /// The most tokens to return.
    #[serde(default = "budget::of::<8000>")]
    token_budget: usize,
}

impl Tool for Check {
    const NAME: &str = "check";
    const DESCRIPTION: &str = "Lists what is wrong in the files, exactly as CI and the editor \
        report it: broken links, schema violations and more, each with its place and a help line.";
    type Arguments = Arguments;
    type Answer = Findings;
}

impl ReadTool for Check {
    fn run(view: &View<'_>, arguments: Arguments) -> Result<Findings, Refusal> {
        let scope = view.scope(arguments.scope.as_ref(), arguments.reach);
        let (findings, summary) = findings::check(view, scope.as_ref());
        let rest = findings.get(arguments.offset..).unwrap_or_default();
        let shown = |(finding, is_foreign): &(Finding, bool)| Shown {
            finding: finding.clone(),
            untrusted: if *is_foreign { &["message", "help", "fixes"] } else { &[] },
        };
        budget::fit(arguments.token_budget, rest.len(), |count| Findings {
            summary,
            omitted: Some(rest.len() - count).filter(|omitted| *omitted > 0),
            diagnostics: rest[..count].iter().map(shown).collect(),
        })
    }
}

#[derive(Serialize)]
pub(crate) struct Findings {
    summary: Summary,
    /// How many more there are after these.
    #[serde(rename = "_omitted", skip_serializing_if = "Option::is_none")]
    omitted: Option<usize>,
    diagnostics: Vec<Shown>,
}

impl Answer for Findings {}

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    finding: Finding,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    untrusted: &'static [&'static str],
}
