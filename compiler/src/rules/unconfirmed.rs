use super::{Diagnostic, Rule, entity_span};
use crate::text::excerpt;
use crate::{FileId, Snapshot};

pub static UNCONFIRMED: Rule = Rule {
    name: "unconfirmed",
    default: None,
    summary: "An entity with an agent's change that no person has confirmed.",
    explanation: "
`wikic check --deny unconfirmed` makes a pull request the gate: it fails until each change that has
been applied is confirmed or reverted with `wikic review`. A held change is not reported, since it has
changed no entity. An inbox file that cannot be read is, and so is one whose entity was moved by
hand. Comments cannot suppress this rule.",
    example: "
//- harbour-west.md
# Harbour West
//- .wikic/inbox/20260702-211314-000000-3fa9c1.json
(the record of the change that created it)",
    check: None,
};

/// The finding for one waiting change. The inbox is on disk, so only the engine knows of those.
pub fn unconfirmed(snapshot: &Snapshot, file: FileId, change_id: &str, by: &str) -> Diagnostic {
    let span = entity_span(snapshot.document(file), snapshot.text(file));
    let message = format!("a change by `{}` waits for a person", excerpt(by));
    let help = format!("see it with `wikic review show {change_id}`, then confirm or revert it");
    Diagnostic::new(&UNCONFIRMED, span, message, help).about(change_id)
}
