use super::{Diagnostic, FileContext, Rule, Severity};
use crate::config::{may_refer_to, private_owner};
use crate::query::names::{self, Likeness, Vocabulary, Words};
use crate::query::{Base, Problem, Rows, base_texts};
use crate::text::Span;
use crate::{FileId, Snapshot};

pub static INVALID_BASE: Rule = Rule {
    name: "invalid-base",
    default: Some(Severity::Warning),
    summary: "A fault in a `.base` file or a `base` code block.",
    explanation: "
A view with a faulty filter does not run, and a faulty formula leaves its column empty. This finds
broken syntax, unknown functions and formulas, types that cannot go together, formulas that use
themselves, and a property that no note has and that is a slip away from one that notes do have. A
function that an Obsidian plugin adds is unknown here.",
    example: "
//- shows.md
~~~base
filters: not(empty(last))
~~~",
    check: Some(check),
};

fn check(file: &FileContext, found: &mut Vec<Diagnostic>) {
    let (text, parts) =
        base_texts(file.path, file.content.text().map_or("", |it| it), file.document);
    for part in parts {
        let problems = match Base::read(&text, part) {
            Ok(base) => base.problems().to_vec(),
            Err(problem) => vec![problem],
        };
        found.extend(problems.into_iter().map(|problem| finding(problem, &text, part)));
    }
}

/// The misspelt properties. They depend on the keys of all notes, or of those that are `known`.
pub(crate) fn check_properties(
    snapshot: &Snapshot,
    file: FileId,
    known: Option<&dyn Fn(FileId) -> bool>,
    found: &mut Vec<Diagnostic>,
) {
    if !snapshot.summary(file).has_base {
        return;
    }
    let (path, text) = (snapshot.path(file), snapshot.content(file).text().map_or("", |it| it));
    let (text, parts) = base_texts(path, text, snapshot.document(file));
    let has_say = |other: &FileId| {
        may_refer_to(path, snapshot.path(*other)) && known.is_none_or(|it| it(*other))
    };
    let keys = |vocabulary: &Vocabulary| -> Option<Words> {
        if *vocabulary != Vocabulary::Properties {
            return None;
        }
        let written: Words = match known.is_none() && private_owner(path).is_none() {
            true => Box::new(snapshot.property_names()),
            false => vocabulary.in_files(snapshot, snapshot.files().filter(has_say)),
        };
        Some(Box::new(
            written.chain(vocabulary.in_schemas(snapshot.schemas(snapshot.mem(file).id))),
        ))
    };
    for part in parts {
        let Ok(base) = Base::read(&text, part) else { continue };
        let expressions = Vec::from_iter(base.expressions());
        let unknown = names::unknown(&expressions, Rows::Files, &keys, &|_| true).into_iter();
        let slips = unknown.filter(|it| it.likeness == Likeness::Slip);
        found.extend(slips.map(|it| finding(it.problem, &text, part)));
    }
}

fn finding(problem: Problem, text: &str, part: Span) -> Diagnostic {
    let span = problem.span_in(text).unwrap_or(part);
    Diagnostic::new(&INVALID_BASE, span, &problem.fault.message, problem.fault.help)
        .about(problem.fault.message)
}
