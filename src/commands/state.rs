use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use wikic_compiler::text::{counted, excerpt};
use wikic_workspace::handover::{HandoverError, hand_over};
use wikic_workspace::owners::{former_owners, possible_owners};
use wikic_workspace::restore::{Restored, restore};
use wikic_workspace::state::Layout;

use super::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{self, printable};

/// Print the folder of local state, to back it up: private entities, history and tokens
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    /// Add the state in this folder, such as a backup, to the workspace's own
    #[arg(long, value_name = "FOLDER")]
    restore: Option<PathBuf>,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Give a principal the private entities of someone who is none any more
    HandOver {
        /// Their owner until now. It is `local` for those from before principals were listed
        from: String,
        /// A principal of wikic.toml. With none listed, `local`
        to: String,
    },
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let layout = Layout::find(&context.root()?);
    if let Some(folder) = args.restore {
        let restored = restore(&layout, &context.directory.join(folder))?;
        output::to_stdout(|out| write_restored(out, &restored))?;
        return Ok(ExitCode::SUCCESS);
    }
    if let Some(Action::HandOver { from, to }) = args.action {
        let line = give(context, &layout, &from, &to)?;
        output::to_stdout(|out| writeln!(out, "{}", printable(&line)))?;
        return Ok(ExitCode::SUCCESS);
    }
    layout.warn_of_stranded_state();
    let folder = layout.local().to_string_lossy();
    output::to_stdout(|out| writeln!(out, "{}", printable(&folder)))?;
    Ok(ExitCode::SUCCESS)
}

fn write_restored(out: &mut dyn Write, restored: &Restored) -> io::Result<()> {
    writeln!(out, "Restored {}.", counted(restored.file_count, "file"))?;
    if !restored.differing.is_empty() {
        writeln!(out, "These stay as they are. The other version lies beside each:")?;
    }
    let mut names = restored.differing.iter().map(|it| it.to_string_lossy());
    names.try_for_each(|name| writeln!(out, "  {}", printable(&name)))
}

fn give(context: &Context, layout: &Layout, from: &str, to: &str) -> Result<String, Failure> {
    let config = context.config()?;
    let (former, possible) = (former_owners(layout, &config), possible_owners(&config));
    if !former.iter().any(|it| it == from) {
        let message = format!("`{}` has left no private entities behind", excerpt(from));
        let help = match &former[..] {
            [] => "all private entities have an owner who can reach them".into(),
            names => format!("expected one of `{}`", names.join("`, `")),
        };
        return Err(Failure::new(message, help));
    }
    if !possible.contains(&to) {
        let message = format!("`{}` cannot own private entities", excerpt(to));
        return Err(Failure::new(message, format!("expected one of `{}`", possible.join("`, `"))));
    }
    match hand_over(layout.root(), from, to) {
        Ok(count) => Ok(format!("handed {} over to {to}", counted(count, "private entity"))),
        Err(HandoverError::Storage(error)) => Err(error.into()),
        Err(HandoverError::Obstacles(obstacles)) => Err(Failure::new(
            Vec::from_iter(obstacles.iter().take(5).map(|it| it.to_string())).join("; "),
            "nothing has moved; rename or mend that file under `private/` in the folder that `wikic state` prints",
        )),
    }
}
