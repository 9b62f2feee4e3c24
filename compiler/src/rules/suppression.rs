//! The rules about suppression comments. `suppress` reports them, once all other findings are known.

use super::{Rule, Severity};

pub(crate) static INVALID_SUPPRESSION: Rule = Rule {
    name: "invalid-suppression",
    default: Some(Severity::Warning),
    summary: "A `wikic-ignore` comment that is misspelt or names no rule.",
    explanation: "
It does not hide what its writer meant it to. Write `<!-- wikic-ignore RULE -->` on the line of the
finding or alone above it, or `<!-- wikic-ignore-file RULE -->` anywhere in the file. In frontmatter,
write the same after a `#`. Commas part several rules, and a reason may follow a colon.",
    example: "
//- plan.md
Ship on Monday. <!-- wikic-ignore unresolved-lnik -->",
    check: None,
};

pub(crate) static UNUSED_SUPPRESSION: Rule = Rule {
    name: "unused-suppression",
    default: Some(Severity::Warning),
    summary: "A `wikic-ignore` comment that hides nothing.",
    explanation: "
The fault has been mended or has moved, and the comment would hide the next one unseen. Remove it. A
comment for a rule that is turned off is not reported.",
    example: "
//- plan.md
See the [[budget]]. <!-- wikic-ignore unresolved-link -->
//- budget.md",
    check: None,
};
