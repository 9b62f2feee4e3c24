use super::{Diagnostic, FileContext, Rule, Severity};
use crate::config::private_owner;
use crate::syntax::DeclaredVisibility;

pub(super) static UNCLEAR_VISIBILITY: Rule = Rule {
    name: "unclear-visibility",
    default: Some(Severity::Error),
    summary: "A note that is hidden from every principal, because its visibility cannot be read.",
    explanation: "
The `wikic` key is doubled, mistyped, misplaced or part of broken frontmatter, its `visibility` is none
of the four, or the file cannot be read. It may have been meant to hide the note, so the note counts as
`private` until it is mended. So does one with `visibility: private` and no `wikic` key around that. If
you mean something else by it, add `wikic: { visibility: project }`. Only where wikic.toml lists
principals is such a note hidden or reported.",
    example: r#"
//- wikic.toml
principals.kim.kind = "person"
//- salaries.md
---
wikic: { visibility: [private] }
---"#,
    check: Some(check),
};

fn check(file: &FileContext, found: &mut Vec<Diagnostic>) {
    let DeclaredVisibility::Unclear(span) = file.document.visibility else { return };
    if file.config.principals.is_empty() || private_owner(file.path).is_some() {
        return;
    }
    let message = "this note's visibility cannot be read, so it is hidden from every principal";
    let help = match file.content.text() {
        Some(_) => {
            "write `wikic: { visibility: NAME }` once, in valid frontmatter, with `private`, \
             `project`, `team` or `org`"
        }
        None => "make the file readable as text",
    };
    found.push(Diagnostic::new(&UNCLEAR_VISIBILITY, span, message, help));
}
