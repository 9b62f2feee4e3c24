use super::{Rule, Severity};
use crate::syntax::ProblemKind;

pub(super) static MERGE_CONFLICT: Rule = Rule {
    name: "merge-conflict",
    default: Some(Severity::Error),
    summary: "Conflict markers that a merge left behind.",
    explanation: "
The file holds two versions of the same text. Markers that start inside a code block are taken for an
example and not reported.",
    example: "
//- plan.md
<<<<<<< HEAD\nShip on Monday.\n=======\nShip on Friday.\n>>>>>>> later",
    check: Some(|file, found| file.report_problems(ProblemKind::MergeConflict, &MERGE_CONFLICT, found)),
};
