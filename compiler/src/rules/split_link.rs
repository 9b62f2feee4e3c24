use super::{Rule, Severity};
use crate::syntax::ProblemKind;

pub(super) static SPLIT_LINK: Rule = Rule {
    name: "split-link",
    default: Some(Severity::Warning),
    summary: "A wiki-link in a table whose pipe is not escaped.",
    explanation: "
The pipe ends the cell, so readers see two halves of a link. The fix writes it as `\\|`.",
    example: "
//- trees.md
| Tree | Height |
|---|---|
| [[oak|Oak]] | 30 m |
//- oak.md",
    check: Some(|file, found| file.report_problems(ProblemKind::SplitLink, &SPLIT_LINK, found)),
};
