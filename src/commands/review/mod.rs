mod filtered;
mod interactive;
mod reviewer;
mod web;

use std::io::IsTerminal;
use std::path::PathBuf;

use filtered::{Changes, FilterArgs, Undone};
use jiff::SignedDuration;
use reviewer::{Reviewer, read_text};
use wikic_review::{BulkAction, Decision, DecisionOptions, Filter, Target};
use wikic_workspace::clock;

use super::Context;
use crate::failure::{Failure, Outcome};

/// Confirm or undo what agents wrote. With no command, go through the inbox one by one
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,

    /// Serve the review pages on this machine, and open them logged in
    #[arg(long, conflicts_with_all = ["interactive", "dry_run"])]
    web: bool,

    /// The port for --web; 0 takes a free one
    #[arg(long, value_name = "N", requires = "web")]
    port: Option<u16>,

    /// Ask about each change even if the input is not a terminal
    #[arg(short, long)]
    interactive: bool,

    /// Decide as this person of wikic.toml, within their grants
    #[arg(long = "as", value_name = "NAME", global = true)]
    principal: Option<String>,

    /// Why, for the history
    #[arg(long, value_name = "TEXT", global = true)]
    reason: Option<String>,

    /// Make every check and print the diff, but write nothing
    #[arg(long, global = true)]
    dry_run: bool,

    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List what waits
    List {
        /// List settled changes too, the newest first
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        filter: FilterArgs,
    },
    /// Show one change with its diff
    Show {
        change_id: String,
        /// Show all of the private source that it quotes instead, with the hash for --share-source
        #[arg(long)]
        source: bool,
    },
    /// Vouch for unconfirmed changes, and apply held ones
    ///
    /// With a filter, it leaves out those that are deferred or have a sign of risk.
    Confirm {
        #[command(flatten)]
        changes: Changes,
        /// Edit the text in $VISUAL or $EDITOR first
        #[arg(long, conflicts_with = "filter")]
        edit: bool,
        /// Confirm with the text of this file instead
        #[arg(long, value_name = "FILE", conflicts_with_all = ["edit", "filter"])]
        text: Option<PathBuf>,
        /// Share all of the private source that it quotes, and not only the quote. `show --source` gives the hash
        #[arg(long, value_name = "HASH", conflicts_with_all = ["edit", "text", "filter"])]
        share_source: Option<String>,
    },
    /// Drop held changes, and undo unconfirmed ones
    ///
    /// With a filter, it also undoes those that applied at once.
    Reject(Undone),
    /// Undo changes, and keep later edits
    ///
    /// With a filter, it drops or undoes all that match, also the confirmed ones.
    Revert(Undone),
    /// Take back the rejection or the revert of changes
    Reopen(Changes),
    /// Close changes that are no longer in their files
    Dismiss(Changes),
    /// Set changes aside for a while
    Defer {
        #[command(flatten)]
        changes: Changes,
        /// For how long; 0 brings them back
        #[arg(long, value_name = "N", default_value_t = Decision::DEFAULT_DEFERRAL_DAYS)]
        days: u16,
    },
    /// Hide entities from search, and keep their files
    Archive(Entities),
    /// Bring archived entities back
    Restore(Entities),
    /// Give the names and links of duplicates to another entity, and archive them
    Merge {
        #[command(flatten)]
        duplicates: Entities,
        /// The entity that stays
        #[arg(long, value_name = "ID")]
        into: Target,
    },
    /// Widen who may read entities
    Promote {
        #[command(flatten)]
        entities: Entities,
        #[arg(long, value_name = "VISIBILITY", value_parser = ["project", "team", "org"], default_value = "project")]
        to: String,
    },
    /// Delete old records of settled changes, which can then no longer be reverted
    Prune {
        #[arg(long, value_name = "DAYS", default_value_t = 180)]
        older_than: u16,
    },
    /// Delete one record for good, or every record that mentions a note
    Purge {
        /// A change's id, or a note's id or path, also of a note that is deleted
        #[arg(value_name = "CHANGE_ID|NOTE", required = true)]
        names: Vec<String>,
    },
}

#[derive(clap::Args)]
struct Entities {
    /// Each as ID, or as ID@HASH to fail if its file has another `_hash`
    #[arg(value_name = "ID", required = true)]
    targets: Vec<Target>,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    context.config()?;
    let person = context.reader(args.principal.as_deref())?;
    if args.command.is_some() && (args.web || args.interactive) {
        let message = "`--web` and `--interactive` take no command";
        return Err(Failure::new(message, "leave one of them out"));
    }
    if args.web {
        return web::run(context, person, args.port);
    }
    let options = DecisionOptions { reason: args.reason.as_deref(), is_dry_run: args.dry_run };
    let engine = context.engine()?;
    let reviewer = Reviewer { engine: &engine, person, options, prints_json: args.json };
    let is_terminal = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    let decision = match args.command {
        None if args.interactive || (is_terminal && !args.json) => {
            return interactive::run(&reviewer);
        }
        None => return reviewer.list(false, &Filter::default()),
        Some(Command::List { all, filter }) => return reviewer.list(all, &filter.into()),
        Some(Command::Show { change_id, source }) => {
            let id = Target::from(&*change_id).name;
            return if source { reviewer.show_source(&id) } else { reviewer.show(&id) };
        }
        Some(Command::Confirm { changes, .. }) if changes.is_filter() => {
            return filtered::decide(&reviewer, changes, BulkAction::Confirm, false);
        }
        Some(Command::Reject(it)) if it.changes.is_filter() => {
            return filtered::decide(&reviewer, it.changes, BulkAction::Reject, it.skip_collisions);
        }
        Some(Command::Revert(it)) if it.changes.is_filter() => {
            return filtered::decide(&reviewer, it.changes, BulkAction::Revert, it.skip_collisions);
        }
        Some(Command::Reopen(changes)) if changes.is_filter() => {
            return filtered::decide(&reviewer, changes, BulkAction::Reopen, false);
        }
        Some(Command::Dismiss(changes)) if changes.is_filter() => {
            return filtered::decide(&reviewer, changes, BulkAction::Dismiss, false);
        }
        Some(Command::Defer { changes, days }) if changes.is_filter() => {
            return filtered::decide(&reviewer, changes, BulkAction::Defer { days }, false);
        }
        Some(Command::Confirm { changes, share_source: Some(source_hash), .. }) => {
            let several =
                |_| Failure::new("a source is shared for one change at a time", "name one");
            let [change] = changes.targets.try_into().map_err(several)?;
            Decision::ConfirmWithSource { change, source_hash }
        }
        Some(Command::Confirm { changes, edit: false, text: None, .. }) => {
            Decision::Confirm(changes.targets)
        }
        Some(Command::Confirm { changes, text, .. }) => {
            let several = |_| Failure::new("only one change can be edited at a time", "name one");
            let [change] = changes.targets.try_into().map_err(several)?;
            match text {
                Some(file) => Decision::ConfirmEdited {
                    change,
                    text: read_text(&context.directory.join(file))?,
                },
                None => return interactive::edit_and_confirm(&reviewer, change),
            }
        }
        Some(Command::Reject(it)) => Decision::Reject(it.changes.targets),
        Some(Command::Revert(it)) => Decision::Revert(it.changes.targets),
        Some(Command::Reopen(changes)) => Decision::Reopen(changes.targets),
        Some(Command::Dismiss(changes)) => Decision::Dismiss(changes.targets),
        Some(Command::Defer { changes, days }) => {
            Decision::Defer { changes: changes.targets, days }
        }
        Some(Command::Archive(entities)) => Decision::Archive(entities.targets),
        Some(Command::Restore(entities)) => Decision::Restore(entities.targets),
        Some(Command::Merge { duplicates, into }) => {
            Decision::Merge { duplicates: duplicates.targets, into }
        }
        Some(Command::Promote { entities, to }) => {
            Decision::parse("promote", entities.targets, &to)?
        }
        Some(Command::Purge { names }) => Decision::Purge(names),
        Some(Command::Prune { older_than }) => {
            let age = SignedDuration::from_hours(24 * i64::from(older_than));
            Decision::Prune { before: clock::now().checked_sub(age).unwrap_or_default() }
        }
    };
    reviewer.apply(&decision)
}
