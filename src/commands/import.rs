use std::path::PathBuf;
use std::process::ExitCode;

use jiff::Timestamp;
use serde::Serialize;
use wikic_compiler::Scope;
use wikic_compiler::schema::parse_instant;
use wikic_engine::access::Caller;
use wikic_engine::import::{ImportOptions, ImportStatus, Imported};

use super::Context;
use crate::failure::{Failure, Outcome};
use crate::output::json::write_value;
use crate::output::{self, answers, counted, printable};
use crate::progress_bar::with_progress_bar;

/// Store mail, transcripts and documents as sources; exit 1 if a file was skipped
///
/// Each file, or mail of a mailbox, is one change. A mail's plain part is stored, followed by the
/// text of its HTML if that has much more. Text that a style hides is kept. A byte that is not valid
/// in the declared character set is replaced, with a note.
///
/// In a transcript, the speaker is the cue's voice, or a name in its identifier.
#[derive(clap::Args)]
pub struct Args {
    /// Files that end in .eml, .mbox, .vtt, .md or .txt
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Where to file them; needed when several mems can hold sources
    #[arg(long, value_name = "MEM/FOLDER")]
    scope: Option<Scope>,

    /// Act as this principal of wikic.toml
    #[arg(long = "as", value_name = "NAME")]
    principal: Option<String>,

    /// The id of the one file in the system that it came from
    #[arg(long, value_name = "ID")]
    external_id: Option<String>,

    /// When it was written or took place, unless it says so itself
    #[arg(long, value_name = "TIME", value_parser = instant)]
    timestamp: Option<Timestamp>,

    /// Where the original can be opened
    #[arg(long, value_name = "URL")]
    link: Option<String>,

    /// Who it is from, unless it says so itself
    #[arg(long, value_name = "NAME")]
    sender: Option<String>,

    /// Import files that seem to hold a credential too; refused for an agent
    #[arg(long)]
    allow_secrets: bool,

    /// Say what would be imported, and write nothing
    #[arg(long)]
    dry_run: bool,

    #[arg(long, value_enum, default_value_t)]
    format: answers::Format,
}

#[derive(Serialize)]
struct FileOutcome {
    file: String,
    sources: Vec<Imported>,
    /// Why it was skipped. For a mailbox, one line for each mail that was.
    error: Option<String>,
    #[serde(skip)]
    causes: Vec<String>,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let Args { files, dry_run, format, .. } = args;
    if args.external_id.is_some() && files.len() > 1 {
        let help = "import the files one at a time";
        return Err(Failure::new("`--external-id` names one file", help));
    }
    let named = context.agent(args.principal.as_deref())?;
    let caller = if args.principal.is_some() { named } else { Caller::local_feeder() };
    let options = ImportOptions {
        scope: args.scope,
        external_id: args.external_id,
        timestamp: args.timestamp,
        link: args.link,
        sender: args.sender,
        is_dry_run: dry_run,
        allows_secrets: args.allow_secrets,
    };
    let paths = Vec::from_iter(files.iter().map(|file| context.directory.join(file)));
    let engine = context.engine()?;
    let results = with_progress_bar(|progress| {
        wikic_import::import(&engine, &caller, &paths, &options, progress)
    })?;
    for (file, result) in files.iter().zip(&results) {
        result.losses.iter().for_each(|it| output::note(&format!("in `{}`: {it}", file.display())));
    }
    let outcomes = Vec::from_iter(files.iter().zip(results).map(|(file, result)| FileOutcome {
        file: file.display().to_string(),
        error: if result.errors.is_empty() { None } else { Some(result.errors.join("\n")) },
        causes: result.errors,
        sources: result.sources,
    }));
    let skipped =
        outcomes.iter().flat_map(|it| it.causes.iter().map(move |cause| (&it.file, cause)));
    let skipped = Vec::from_iter(skipped);
    skipped.iter().for_each(|(file, cause)| output::note(&format!("skipped `{file}`: {cause}")));

    output::to_stdout(|out| {
        if format == answers::Format::Json {
            return write_value(out, &serde_json::json!({"files": outcomes}));
        }
        let sources = || outcomes.iter().flat_map(|it| &it.sources);
        let count = |status| sources().filter(|it| it.status == status).count();
        for source in sources().filter(|it| it.status != ImportStatus::Unchanged) {
            let note = if source.not_stored.is_some() {
                " (not text: only its name, size and hash are kept)"
            } else {
                ""
            };
            writeln!(out, "{}  {}{note}", printable(&source.id), printable(&source.title))?;
        }
        let verb = if dry_run { "would import" } else { "imported" };
        write!(out, "{verb} {}", counted(count(ImportStatus::Imported), "source"))?;
        let others = [
            (count(ImportStatus::Held), "held for review"),
            (count(ImportStatus::Unchanged), "already there"),
            (skipped.len(), "skipped"),
        ];
        others
            .iter()
            .filter(|it| it.0 > 0)
            .try_for_each(|(count, what)| write!(out, ", {count} {what}"))?;
        writeln!(out)
    })?;
    Ok(if skipped.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn instant(text: &str) -> Result<Timestamp, &'static str> {
    parse_instant(text).ok_or("expected a date or time, such as 2026-03-04T09:30:00Z")
}
