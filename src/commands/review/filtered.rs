//! Deciding on all that a filter matches.

use std::io::IsTerminal;
use std::process::ExitCode;

use wikic_engine::refusal::{Code, Refusal};
use wikic_review::{BulkAction, Filter, Kind, Selection, Target};

use super::reviewer::Reviewer;
use crate::failure::{Failure, Outcome};
use crate::output;

#[derive(clap::Args)]
#[group(id = "filter", multiple = true)]
pub(super) struct FilterArgs {
    /// The changes of this session
    #[arg(long)]
    session: Option<String>,
    /// The changes by this agent or person
    #[arg(long, value_name = "NAME")]
    author: Option<String>,
    /// The changes in this `<mem>` or `<mem>/<folder>`, or below
    #[arg(long)]
    scope: Option<String>,
    /// The changes of this kind: create, edit, rename, delete, link, structure, held, risky, deferred, gone or decision
    #[arg(long)]
    kind: Option<Kind>,
}

/// Some changes, by their ids or by a filter.
#[derive(clap::Args)]
pub(super) struct Changes {
    /// Each as ID, or as ID@HASH to fail if its content has moved since it was shown
    #[arg(value_name = "CHANGE_ID", required_unless_present = "filter", conflicts_with = "filter")]
    pub targets: Vec<Target>,
    #[command(flatten)]
    filter: FilterArgs,
    /// With a filter: only what `list` showed when it printed this, and nothing that came since
    #[arg(long, value_name = "MARK", conflicts_with = "targets")]
    until: Option<Target>,
    /// With a filter: take all that matches now, without asking
    #[arg(short, long, conflicts_with = "targets")]
    yes: bool,
}

#[derive(clap::Args)]
pub(super) struct Undone {
    #[command(flatten)]
    pub changes: Changes,
    /// With a filter: keep the changes that later edits collide with, and undo the rest
    #[arg(long, conflicts_with = "targets")]
    pub skip_collisions: bool,
}

impl From<FilterArgs> for Filter {
    fn from(FilterArgs { session, author, scope, kind }: FilterArgs) -> Filter {
        Filter { session, author, scope, kind }
    }
}

impl Changes {
    pub fn is_filter(&self) -> bool {
        self.targets.is_empty()
    }
}

pub(super) fn decide(
    reviewer: &Reviewer,
    changes: Changes,
    action: BulkAction,
    skips_collisions: bool,
) -> Outcome {
    let (filter, until) = (Filter::from(changes.filter), changes.until.as_ref());
    let Reviewer { engine, person, options, prints_json } = reviewer;
    let selection = match engine.review(person, |view| Selection::of(view, &filter, action, until))
    {
        Ok(selection) => selection,
        Err(refusal) => return reviewer.refuse(refusal),
    };
    if !prints_json {
        output::to_stdout(|out| output::review::write_selection(out, &selection))?;
    }
    if selection.items.is_empty() {
        let message = "the filter matches no change that can be decided in this way";
        return reviewer.refuse(
            Refusal::new(Code::ChangeNotFound, message)
                .with_remedy("`wikic review list --all` shows what it matches"),
        );
    }
    if until.is_none() && !changes.yes && !options.is_dry_run {
        if !prints_json {
            reviewer.warn_of(&selection.decision(skips_collisions))?;
        }
        if *prints_json || !std::io::stdin().is_terminal() || !std::io::stdout().is_terminal() {
            return reviewer.refuse(not_shown(&selection));
        }
        if !asks_to_go_on()? {
            output::note("nothing has been changed");
            return Ok(ExitCode::FAILURE);
        }
    }
    reviewer.apply_selection(&selection, skips_collisions)
}

fn not_shown(selection: &Selection) -> Refusal {
    let until = selection.until.as_deref().unwrap_or_default();
    let count = output::counted(selection.items.len(), "change");
    Refusal::new(
        Code::InvalidArguments,
        format!("the filter matches {count}, and nothing was decided yet"),
    )
    .with_detail("until", until)
    .with_remedy(format!(
        "add `--until {until}` for just these, or `--yes` for all that match by then"
    ))
}

fn asks_to_go_on() -> Result<bool, Failure> {
    output::to_stdout(|out| write!(out, "Go on? [y/N] "))?;
    let mut line = String::new();
    std::io::stdin().read_line(&mut line)?;
    Ok(["y", "yes"].contains(&line.trim().to_lowercase().as_str()))
}
