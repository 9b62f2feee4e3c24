use super::{Diagnostic, Rule, Severity};
use crate::syntax::ProblemKind;

pub(super) static DOUBLED_FRONTMATTER: Rule = Rule {
    name: "doubled-frontmatter",
    default: Some(Severity::Warning),
    summary: "A note that starts with two lines of `---` before its keys.",
    explanation: "
The frontmatter is then empty, and the keys are text: the note has no type, and no schema checks it.",
    example: "
//- plan.md
---
---
type: decision
---",
    check: Some(|file, found| {
        let findings = file.problems(ProblemKind::DoubledFrontmatter, &DOUBLED_FRONTMATTER);
        found.extend(findings.map(Diagnostic::only_guessing));
    }),
};
