use std::io::{self, Write};
use std::process::ExitCode;

use serde_json::json;
use wikic_tools::reading::ask::{Ask, AskAnswer, Reason};

use super::Context;
use crate::failure::Outcome;
use crate::output::json::write_value;
use crate::output::{self, answers, counted, printable};

/// Cite the passages that have a question's words; exit 1 if they are not enough
#[derive(clap::Args)]
pub struct Args {
    /// The question; it needs no quotes
    #[arg(required = true)]
    question: Vec<String>,

    /// Only what is filed in this mem or folder, below it or above it
    #[arg(long, value_name = "MEM/FOLDER")]
    scope: Option<String>,

    /// Read as this principal of wikic.toml, within their grants
    #[arg(long = "as", value_name = "NAME")]
    principal: Option<String>,

    #[arg(long, value_enum, default_value_t)]
    format: answers::Format,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let mut caller = context.reader(args.principal.as_deref())?;
    // Do not store an unanswered question: the command line only reads.
    caller.is_read_only = true;
    let arguments = json!({"question": args.question.join(" "), "scope": args.scope});
    let answer = wikic_tools::read::<Ask>(context.engine()?.for_tools(&caller), arguments)?;
    answers::note_meaning(answer.semantic.as_ref());
    output::to_stdout(|out| match args.format {
        answers::Format::Json => write_value(out, &answer),
        answers::Format::Human => write_finding(out, &answer),
    })?;
    Ok(if answer.abstained { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn write_finding(out: &mut dyn Write, finding: &AskAnswer) -> io::Result<()> {
    answers::write_corrections(out, &finding.corrections)?;
    let is_uncovered = matches!(finding.reason, Reason::LowCoverage | Reason::NoCoverage);
    if is_uncovered && !finding.passages.is_empty() {
        writeln!(out, "Leads, which may not answer the question:\n")?;
    }
    for passage in &finding.passages {
        passage.text.lines().try_for_each(|line| writeln!(out, "> {}", printable(line)))?;
        let day = passage.date.map(|it| it.strftime("%F").to_string());
        let source = passage.source.as_ref().map(|source| format!("from {source}"));
        let facts = [
            Some(&*passage.id),
            Some(&passage.section),
            day.as_deref(),
            Some(passage.review.into()),
            source.as_deref(),
        ];
        let facts = Vec::from_iter(facts.into_iter().flatten()).join(", ");
        writeln!(out, "  {}\n", printable(&facts))?;
    }
    let verdict = match finding.reason {
        Reason::Answered => "",
        Reason::Conflict => "no answer: the passages conflict; ",
        Reason::Recheck => "no answer: the passage is due for a recheck; ",
        Reason::LowCoverage => "no answer: no passage has all that the question is about; ",
        Reason::NoCoverage => "no answer: no passage has the words of the question; ",
    };
    write!(out, "{verdict}coverage {:.2}", finding.coverage)?;
    if !finding.missing_terms.is_empty() {
        write!(out, "; not found: {}", printable(&finding.missing_terms.join(", ")))?;
    }
    if finding.awaiting_review > 0 {
        write!(out, "; {} awaiting review", counted(finding.awaiting_review, "change"))?;
    }
    writeln!(out)
}
