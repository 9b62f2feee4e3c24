use super::{Diagnostic, FileContext, Rule, Severity};
use crate::paths;
use crate::syntax::ProblemKind;

pub static MALFORMED_FILE: Rule = Rule {
    name: "malformed-file",
    default: Some(Severity::Error),
    summary: "A canvas or another tool's settings file that cannot be parsed.",
    explanation: "
Nothing in it is checked, and no rename changes it. Of a settings file, the part before the fault
holds, and the links that depend on a site's settings are not reported until it is mended.",
    example: r#"
//- board.canvas
{"nodes": [{"type": "file", "file": "plan.md"},]}"#,
    check: Some(check),
};

fn check(file: &FileContext, found: &mut Vec<Diagnostic>) {
    // `invalid-base` reports the same fault of a base.
    if !paths::is_base(file.path) {
        file.report_problems(ProblemKind::MalformedFile, &MALFORMED_FILE, found);
    }
}
