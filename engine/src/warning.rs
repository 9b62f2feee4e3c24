//! What a write tells its caller without refusing.

use serde::Serialize;
use wikic_workspace::report::Finding;

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Warning {
    Finding(Finding),
    /// Something to know that no rule reports.
    Notice {
        rule: &'static str,
        message: String,
        help: &'static str,
    },
}

impl std::fmt::Display for Warning {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Warning::Finding(it) => {
                write!(formatter, "{}:{}: {}", it.path, it.start.line, it.message)
            }
            Warning::Notice { message, .. } => formatter.write_str(message),
        }
    }
}
