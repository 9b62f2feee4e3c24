use super::{Diagnostic, FileContext, Rule, Severity};
use crate::query::{Base, base_texts};

pub static INVALID_BASE: Rule = Rule {
    name: "invalid-base",
    default: Some(Severity::Warning),
    summary: "A fault in a `.base` file or a `base` code block.",
    explanation: "
A view with a faulty filter does not run, and a faulty formula leaves its column empty. This finds
broken syntax, unknown functions and formulas, types that cannot go together, and formulas that use
themselves. A function that an Obsidian plugin adds is unknown here.",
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
        found.extend(problems.into_iter().map(|problem| {
            let span = problem.span_in(&text).unwrap_or(part);
            Diagnostic::new(&INVALID_BASE, span, &problem.fault.message, problem.fault.help)
                .about(problem.fault.message)
        }));
    }
}
