use super::{Diagnostic, FileContext, Rule, Severity};
use crate::Content;
use crate::text::Span;

pub static UNREADABLE_FILE: Rule = Rule {
    name: "unreadable-file",
    default: Some(Severity::Error),
    summary: "A note or folder that cannot be read, or a note larger than 16 MiB.",
    explanation: "
Nothing in it was checked. A note that cannot be read can still be linked to.",
    example: "
//- locked.md (permission denied)",
    check: Some(check),
};

fn check(file: &FileContext, found: &mut Vec<Diagnostic>) {
    if let Content::Unreadable(cause) = file.content {
        let message = format!("cannot read this file: {cause}");
        let help = "mend the cause, or add the file to `exclude` in wikic.toml";
        found.push(Diagnostic::new(&UNREADABLE_FILE, Span::default(), message, help));
    }
}
