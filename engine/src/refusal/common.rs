//! The refusals that many places give.

use wikic_compiler::text::{closest, excerpt};

use super::codes::Code;
use super::details::{Detail, Fault, MAX_FAULTS, Refusal};

impl Fault {
    pub fn new(argument: &str, problem: impl Into<String>) -> Fault {
        let argument = excerpt(if argument.is_empty() { "arguments" } else { argument }).into();
        Fault { argument, problem: problem.into(), allowed: Vec::new(), suggestion: None }
    }

    /// Lists what would be accepted instead of `given`, and picks out the likeliest.
    pub fn allowing<'a>(
        mut self,
        given: &str,
        allowed: impl IntoIterator<Item = &'a str>,
    ) -> Fault {
        const MAX_LISTED: usize = 200;
        let allowed = Vec::from_iter(allowed);
        self.suggestion = closest(given, allowed.iter().copied()).map(String::from);
        self.allowed = allowed.into_iter().take(MAX_LISTED).map(String::from).collect();
        self
    }
}

/// `INVALID_ARGUMENTS`, also for the faults that only the tool itself can see.
pub fn invalid_arguments(faults: impl IntoIterator<Item = Fault>) -> Refusal {
    const MAX_IN_MESSAGE: usize = 5;
    let faults = Vec::from_iter(faults);
    let sentence = |fault: &Fault| format!("`{}` {}", fault.argument, fault.problem);
    let mut sentences = Vec::from_iter(faults.iter().take(MAX_IN_MESSAGE).map(sentence));
    if faults.len() > MAX_IN_MESSAGE {
        sentences.push(format!("and {} more", faults.len() - MAX_IN_MESSAGE));
    }
    Refusal::new(Code::InvalidArguments, sentences.join("; "))
        .with_detail("fault_count", faults.len())
        .with(Detail::Faults(faults.into_iter().take(MAX_FAULTS).collect()))
}

/// `UNKNOWN_ENTITY_TYPE` for one or more names.
pub fn unknown_types(unknown: &[&str], allowed: Vec<&str>) -> Refusal {
    let names = unknown.join("`, `");
    let suggestions = unknown.iter().filter_map(|name| closest(name, allowed.iter().copied()));
    Refusal::new(Code::UnknownEntityType, format!("no type named `{}`", excerpt(&names)))
        .with_detail("unknown", Vec::from_iter(unknown.iter().map(|name| excerpt(name))))
        .with(Detail::Suggestions(suggestions.map(String::from).collect()))
        .with_detail("allowed", &allowed)
}

/// The same whatever the rule and the file, so that it tells of neither.
pub(crate) fn hidden_obstacle() -> Refusal {
    let message = "the write would add an error that involves a file which the caller may not read";
    Refusal::new(Code::ValidationFailed, message)
        .with_remedy("Ask a person with wider access to make this change.")
}
