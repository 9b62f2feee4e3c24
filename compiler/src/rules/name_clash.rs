use super::{Diagnostic, FileContext, Rule, Severity};
use crate::resolve::{NameKey, Names};
use crate::text::{excerpt, fold};

pub(super) static NAME_CLASH: Rule = Rule {
    name: "name-clash",
    default: Some(Severity::Warning),
    summary: "Two notes whose paths differ only in letter case or Unicode form.",
    explanation: "
On macOS and Windows they can be one file, so a checkout there loses one of them. Rename one. Until
then each has an id of its own: beside `plan.md`, the id of `plan.MD` keeps its extension.",
    example: "
//- plan.md
# Plan
//- plan.MD
# Old plan",
    check: Some(check),
};

fn check(file: &FileContext, found: &mut Vec<Diagnostic>) {
    let twins = file.db.claims(&NameKey::Path(fold(file.path)));
    let Some(other) = twins.iter().find(|claim| *claim.path != *file.path) else { return };
    let message = format!(
        "`{}` has the same path, apart from letter case or Unicode form",
        excerpt(&other.path)
    );
    let help = "rename one of them with `wikic rename`";
    let diagnostic = Diagnostic::new(&NAME_CLASH, file.entity_span(), message, help);
    found.push(diagnostic.telling_of([other.file]));
}
