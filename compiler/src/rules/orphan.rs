use super::{Diagnostic, Rule, entity_span};
use crate::graph::{Edge, Node};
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
        found.push(finding(snapshot, file));
    }
}

/// Adds the finding that a file lacks only thanks to files that are not `known`.
pub(crate) fn check_among(
    snapshot: &Snapshot,
    file: FileId,
    known: &dyn Fn(FileId) -> bool,
    found: &mut Vec<Diagnostic>,
) {
    let config = snapshot.config();
    if !config.may_report(&ORPHAN)
        || !snapshot.is_entity(file)
        || snapshot.structure().is_orphan(file)
    {
        return;
    }
    let is_other = |other: FileId| other != file && known(other);
    let leads_to_other = |edge: &Edge| matches!(edge.to, Node::Entity(to) if is_other(to));
    let comes_from_other =
        |edge: &Edge| is_other(edge.from) && !config.unchecked.matches(snapshot.path(edge.from));
    if !snapshot.edges(file).iter().any(leads_to_other)
        && !snapshot.backlinks(&Node::Entity(file)).iter().any(comes_from_other)
    {
        found.push(finding(snapshot, file));
    }
}

fn finding(snapshot: &Snapshot, file: FileId) -> Diagnostic {
    let span = entity_span(snapshot.document(file), snapshot.text(file));
    let message = "no entity links to this one, and it links to none";
    Diagnostic::new(&ORPHAN, span, message, "link to it from a related entity")
}
