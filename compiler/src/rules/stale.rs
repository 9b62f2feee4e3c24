use super::{Diagnostic, Rule, Severity};
use crate::provenance::STALE_AFTER;
use crate::schema::parse_instant;
use crate::text::excerpt;
use crate::{FileId, Snapshot};

pub static STALE: Rule = Rule {
    name: "stale",
    default: Some(Severity::Warning),
    summary: "An entity whose `stale_after` has passed.",
    explanation: "
Its writer asked for another look by then. `stale_after` is a date, or a date and time, and works on
any note; a date alone means the start of that day in UTC. Archived entities are not reported. To check
as of another day, set the environment variable `WIKIC_NOW` to it.",
    example: "
//- prices.md
---
stale_after: 2020-01-01
---",
    check: None,
};

pub(super) fn check(snapshot: &Snapshot, file: FileId, found: &mut Vec<Diagnostic>) {
    if !snapshot.summary(file).has_stale_after {
        return;
    }
    let document = snapshot.head(file);
    let Some(node) = document.field(STALE_AFTER) else { return };
    let Some(text) = node.text().map(str::trim) else { return };
    let Some(limit) = parse_instant(text) else {
        // Only a value with a digit was meant as a date. Any other is the writer's own data.
        if text.contains(|c: char| c.is_ascii_digit()) {
            let message = format!(
                "`{}` is not read as a date, so this entity never goes stale",
                excerpt(text)
            );
            found.push(
                Diagnostic::new(&STALE, node.span, message, "write it as `2026-01-31`").about(text),
            );
        }
        return;
    };
    if !document.is_archived() && snapshot.now() >= limit {
        let message = format!("this entity has been due for another look since {text}");
        let help = "check that it still holds, then set a later `stale_after`";
        found.push(Diagnostic::new(&STALE, node.span, message, help));
    }
}
