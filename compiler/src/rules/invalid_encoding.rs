use super::{Diagnostic, FileContext, Rule, Severity};
use crate::Content;

pub(super) static INVALID_ENCODING: Rule = Rule {
    name: "invalid-encoding",
    default: Some(Severity::Error),
    summary: "A note that is binary, or neither UTF-8 nor UTF-16 with a byte order mark.",
    explanation: "
wikic never guesses an encoding, because a wrong guess would damage the text on the next write. The
note can still be linked to. Save it as UTF-8.",
    example: r"
//- recipe.md
Cr\xE8me",
    check: Some(check),
};

fn check(file: &FileContext, found: &mut Vec<Diagnostic>) {
    if let Content::Undecodable(error) = file.content {
        found.push(Diagnostic::new(&INVALID_ENCODING, error.span, &error.message, error.help));
    }
}
