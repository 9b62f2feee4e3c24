use std::process::ExitCode;

use wikic_engine::access::{create_token, is_usable, revoke_tokens};
use wikic_workspace::state::Layout;
use wikic_workspace::tokens::list_tokens;

use super::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{self, printable};

/// Create, list and revoke the tokens of `wikic serve`
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print a new token. Only its hash is kept, so it is shown this once
    Create {
        /// A principal of wikic.toml. With none listed, `local` is you and any other name an agent
        name: String,
    },
    /// List each token's id, principal and time of creation
    List,
    /// End a token, also on a running server
    Revoke {
        /// A token's id, or a principal's name for all of its tokens
        #[arg(value_name = "ID|NAME")]
        which: String,
    },
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let layout = Layout::find(&context.root()?);
    match args.action {
        Action::Create { name } => {
            let (token, record) = create_token(&layout, &context.config()?, &name)?;
            output::to_stdout(|out| writeln!(out, "{token}"))?;
            eprintln!("created the token {} for {name}; it is not shown again", record.id);
        }
        Action::List => {
            // Tokens must be listed even with a faulty config, so that they can be revoked.
            let (records, config) = (list_tokens(&layout)?, context.config().ok());
            output::to_stdout(|out| {
                records.iter().try_for_each(|record| {
                    let is_unusable =
                        config.as_ref().is_some_and(|config| !is_usable(record, config));
                    let remark =
                        if is_unusable { "\tnot valid for the present principals" } else { "" };
                    let (id, principal) = (printable(&record.id), printable(&record.principal));
                    writeln!(out, "{id}\t{principal}\t{:.0}{remark}", record.created)
                })
            })?;
        }
        Action::Revoke { which } => {
            let revoked = revoke_tokens(&layout, which.trim())?;
            if revoked.is_empty() {
                // What was typed is not repeated, since it may be a token.
                let message = "no token has that id or principal";
                return Err(Failure::new(message, "`wikic token list` shows them"));
            }
            for record in revoked {
                let (id, principal) = (printable(&record.id), printable(&record.principal));
                eprintln!("revoked the token {id} of {principal}");
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}
