use std::io::{self, Write};
use std::process::ExitCode;

use clap_complete::Shell;
use clap_mangen::Man;

use crate::failure::Outcome;
use crate::output;

/// Print shell completions or the man page
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    file: File,
}

#[derive(clap::Subcommand)]
enum File {
    /// A script that completes commands and flags in this shell
    Completions { shell: Shell },
    /// One man page for all commands
    Man,
}

/// `wikic` is the definition of the whole command line.
pub fn run(mut wikic: clap::Command, args: Args) -> Outcome {
    // Write to memory first: `clap_complete` panics if its output is closed.
    let mut text = Vec::new();
    match args.file {
        File::Completions { shell } => {
            clap_complete::generate(shell, &mut wikic, "wikic", &mut text);
        }
        File::Man => write_man_page(&mut text, wikic)?,
    }
    output::to_stdout(|out| out.write_all(&text))?;
    Ok(ExitCode::SUCCESS)
}

fn write_man_page(out: &mut Vec<u8>, wikic: clap::Command) -> io::Result<()> {
    let mut wikic = wikic.disable_help_subcommand(true);
    wikic.build();
    let page = Man::new(wikic.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    writeln!(out, ".SH COMMANDS")?;
    wikic.get_subcommands().try_for_each(|command| write_command(out, command))
}

/// The library makes a page for each command. Here the sections of that page become one subsection.
fn write_command(out: &mut Vec<u8>, command: &clap::Command) -> io::Result<()> {
    let is_common = |arg: &clap::Arg| matches!(arg.get_id().as_str(), "help" | "directory");
    let page =
        Man::new(command.clone().mut_args(|it| if is_common(&it) { it.hide(true) } else { it }));
    writeln!(out, ".SS \"{}\"", command.get_bin_name().unwrap_or(command.get_name()))?;
    let mut sections = Vec::new();
    page.render_synopsis_section(&mut sections)?;
    page.render_description_section(&mut sections)?;
    page.render_options_section(&mut sections)?;
    for line in String::from_utf8_lossy(&sections).lines() {
        writeln!(out, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
    }
    command.get_subcommands().try_for_each(|command| write_command(out, command))
}
