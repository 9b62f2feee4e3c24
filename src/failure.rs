//! Why a command could not run, which is exit code 2.

use std::io::{self, Write};
use std::process::ExitCode;

use wikic_engine::refusal::Refusal;
use wikic_workspace::report::FileReport;
use wikic_workspace::{LocateError, StorageError};

use crate::output::{self, ERROR, printable};

/// A command's exit code: 0, or 1 if it ran and the answer is no.
pub type Outcome = Result<ExitCode, Failure>;

pub enum Failure {
    Message {
        message: String,
        help: Option<String>,
    },
    /// The findings in a config that cannot be used, with paths as they are to be shown.
    Setup(Vec<FileReport>),
    Output(io::Error),
}

impl Failure {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Failure {
        Failure::Message { message: message.into(), help: Some(help.into()) }
    }

    pub fn report(self) -> ExitCode {
        let mut stderr = anstream::stderr();
        // A failure to write to stderr cannot be reported anywhere.
        let _ = match self {
            Failure::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Failure::Output(error) => {
                writeln!(stderr, "{ERROR}error{ERROR:#}: cannot write the output: {error}")
            }
            Failure::Setup(files) => output::human::write_findings(&mut stderr, &files),
            Failure::Message { message, help } => {
                let help =
                    help.map(|help| format!("\n  help: {}", printable(&help))).unwrap_or_default();
                writeln!(stderr, "{ERROR}error{ERROR:#}: {}{help}", printable(&message))
            }
        };
        ExitCode::from(2)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::Output(error)
    }
}

impl From<LocateError> for Failure {
    fn from(error: LocateError) -> Failure {
        Failure::Message { message: error.to_string(), help: None }
    }
}

impl From<StorageError> for Failure {
    fn from(error: StorageError) -> Failure {
        Refusal::from(error).into()
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Failure {
        // The default remedies are written for agents, and refer to details that are not printed
        // here.
        let in_arguments = refusal.faults().first().and_then(|it| it.suggestion.as_ref());
        let meant = refusal.suggestions().first().or(in_arguments);
        let help = match meant.map(|meant| format!("did you mean `{meant}`?")) {
            None if refusal.remedy != refusal.code.remedy() => Some(refusal.remedy),
            None => refusal.diagnostics().first().map(|it| it.help.clone()),
            help => help,
        };
        // For an agent, a finding's help is part of the message.
        let repeated =
            help.as_ref().and_then(|it| refusal.message.strip_suffix(it)?.strip_suffix("; "));
        Failure::Message { message: repeated.unwrap_or(&refusal.message).into(), help }
    }
}
