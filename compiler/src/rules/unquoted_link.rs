use super::{Rule, Severity};
use crate::syntax::ProblemKind;

pub(super) static UNQUOTED_LINK: Rule = Rule {
    name: "unquoted-link",
    default: Some(Severity::Hint),
    summary: "A wiki-link in frontmatter without quotes around it.",
    explanation: "
To YAML, `[[kim]]` is a list inside a list. wikic counts the link, but other tools do not. The fix adds
the quotes.",
    example: "
//- task.md
---
owner: [[kim]]
---
//- kim.md",
    check: Some(|file, found| file.report_problems(ProblemKind::UnquotedLink, &UNQUOTED_LINK, found)),
};
