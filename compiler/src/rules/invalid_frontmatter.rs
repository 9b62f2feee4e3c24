use super::{Rule, Severity};
use crate::syntax::ProblemKind;

pub(super) static INVALID_FRONTMATTER: Rule = Rule {
    name: "invalid-frontmatter",
    default: Some(Severity::Error),
    summary: "Frontmatter that is not valid YAML, is never closed, or does not start the file.",
    explanation: "
Other tools drop all of it. wikic keeps the keys that it can read, and the links. Where quotes
around a value mend the YAML, the finding has that fix. Frontmatter may be 1 MiB long, nest 64 deep,
and have aliases that expand to 1 MiB.",
    example: "
//- reading.md
---
source: Book: part two
---",
    check: Some(|file, found| {
        file.report_problems(ProblemKind::InvalidFrontmatter, &INVALID_FRONTMATTER, found)
    }),
};
