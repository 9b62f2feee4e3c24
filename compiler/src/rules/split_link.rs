use super::{Diagnostic, FileContext, Rule, Severity};
use crate::flavor::PageNames;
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
    check: Some(check),
};

fn check(file: &FileContext, found: &mut Vec<Diagnostic>) {
    // Some wikis take their links out of a page before they read its tables.
    let is_safe = file.site.page_names != PageNames::Hyphens;
    let findings = file.problems(ProblemKind::SplitLink, &SPLIT_LINK);
    found.extend(findings.map(|it| if is_safe { it } else { it.only_guessing() }));
}
