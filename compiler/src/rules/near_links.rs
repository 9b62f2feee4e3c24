use super::{Diagnostic, FileContext, Rule, Severity};
use crate::paths;
use crate::syntax::ProblemKind;

pub(super) static UNDEFINED_REFERENCE: Rule = Rule {
    name: "undefined-reference",
    default: Some(Severity::Warning),
    summary: "A reference link or a footnote whose label has no definition.",
    explanation: "
Readers see the brackets and no link. `[label]` alone is never reported, and nor is `cells[0][1]`.
Where a build defines labels, list them in `links.ignore`, as `[api.*]`.",
    example: "
//- guide.md
Read the [manual][manaul].[^1]

[manual]: https://example.org/manual",
    check: Some(check_references),
};

pub(super) static INVALID_DESTINATION: Rule = Rule {
    name: "invalid-destination",
    default: Some(Severity::Warning),
    summary: "A Markdown link whose destination is empty, or holds a raw space.",
    explanation: "
With a space it is plain text, so nothing checks it and no rename changes it. With no destination it
opens the page that it stands in. A book's `SUMMARY.md` may list chapters that are still to be written.",
    example: "
//- trip.md
See the [sea map](sea map.md) and the [tides]().
//- sea map.md",
    check: Some(check_destinations),
};

fn check_references(file: &FileContext, found: &mut Vec<Diagnostic>) {
    let is_made_by_build = |finding: &Diagnostic| {
        let source = file.text[finding.span].trim_end_matches("[]");
        file.site.ignores(&source[source.rfind('[').unwrap_or_default()..])
    };
    let findings = file.problems(ProblemKind::UndefinedReference, &UNDEFINED_REFERENCE);
    found.extend(findings.filter(|it| !is_made_by_build(it)));
}

fn check_destinations(file: &FileContext, found: &mut Vec<Diagnostic>) {
    let is_draft =
        |it: &Diagnostic| it.fixes.is_empty() && paths::file_name(file.path) == "SUMMARY.md";
    let findings = file.problems(ProblemKind::InvalidDestination, &INVALID_DESTINATION);
    found.extend(findings.filter(|it| !is_draft(it)).map(Diagnostic::only_guessing));
}
