use super::{Diagnostic, Rule, entity_span};
use crate::{FileId, Snapshot};

pub static ORPHAN: Rule = Rule {
    name: "orphan",
    default: None,
    summary: "An entity with no link to or from any other.",
    explanation: "
Only a search will find it. Links to missing notes, and links from unchecked files, do not count.",
    example: r#"
//- wikic.toml
rules.orphan = "warn"
//- index.md
Start with [[retry]].
//- retry.md
//- forgotten.md
# Forgotten"#,
    check: None,
};

pub(super) fn check(snapshot: &Snapshot, file: FileId, found: &mut Vec<Diagnostic>) {
    if snapshot.config().may_report(&ORPHAN) && snapshot.structure().is_orphan(file) {
        let span = entity_span(snapshot.document(file), snapshot.text(file));
        let message = "no entity links to this one, and it links to none";
        found.push(Diagnostic::new(&ORPHAN, span, message, "link to it from a related entity"));
    }
}
