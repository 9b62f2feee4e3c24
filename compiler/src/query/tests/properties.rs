use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::fixture::seeded;

const SHOWN: &str = "
//- this.md
---
n: 3
to: ['[[a]]', '[[hidden]]']
---
## Relationships
- **NEEDS**: [[hidden]]
//- a.md
---
n: é
to: '[[this]]'
day: 2026-01-31
---
- [ ] one #x
## Relationships
- **NEEDS**: [[b]]
//- b.md
---
n: [1, 0.5]
to: '[[hidden#Top]]'
day: 9999-12-31
---
[[a]] #x/y
//- c.png";

const HIDDEN: &str = "
//- hidden.md
---
n: 7
m: 1
to: '[[a]]'
---
# Top
- [ ] two #z [[b]]
## Relationships
- **NEEDS**: [[a]]";

const LEAVES: &[&str] = &[
    "n",
    "m",
    "to",
    "day",
    "file",
    "this",
    "note",
    "null",
    "true",
    "0",
    "-1",
    "2.5",
    "1e308",
    "''",
    "'é'",
    "'1M'",
    "'hidden'",
    "'NEEDS'",
    "'x'",
    "/(.)|$/g",
    "now()",
    "link('a')",
    "link('hidden')",
    "file.links",
    "file.backlinks",
    "value",
    "acc",
];
const SIGNS: &[&str] = &["+", "-", "*", "/", "%", "==", "!=", "<", ">=", "&&", "||"];

/// Well formed, with any types in any place.
fn expression() -> impl Strategy<Value = String> {
    select(LEAVES).prop_map(String::from).prop_recursive(4, 16, 3, |inner| {
        let call = (0..builtins().len(), [inner.clone(), inner.clone(), inner.clone(), inner.clone()]);
        prop_oneof![
            2 => (inner.clone(), select(SIGNS), inner.clone()).prop_map(|(a, sign, b)| format!("({a} {sign} {b})")),
            1 => (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("[ {a}, {b}]")),
            1 => (inner.clone(), inner).prop_map(|(a, b)| format!("({a})[ {b}]")),
            6 => call.prop_map(|(index, [of, arguments @ ..])| {
                let Builtin { receiver, name, parameters, .. } = &builtins()[index];
                // `if` hides the type from the checker, so that the evaluator meets every pair.
                let of = receiver.map(|_| format!("if(true, {of}).")).unwrap_or_default();
                let arguments = parameters.as_ref().map(|it| format!("({})", arguments[..it.len()].join(", ")));
                format!("{of}{name}{}", arguments.unwrap_or_default())
            }),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_text_parses_or_has_a_fault_within_it(source in r#"([-+*/!=<>&|.,:()\[\]{}"'\\ é0-9e]|file|note|if|map|“|\n){0,24}"#) {
        if let Err(problem) = Expression::parse(&source, Dialect::Query(Rows::Notes)) {
            prop_assert!(source.get(problem.fault.span.range()).is_some());
            prop_assert!(!problem.fault.help.is_empty());
            let (line, span) = problem.surroundings();
            prop_assert!(line.get(span.range()).is_some());
        }
    }

    #[test]
    fn a_hidden_note_is_like_no_note(source in expression(), from in select(&["notes", "files", "tasks", "links"][..])) {
        let [with, without] = [SHOWN.to_owned() + HIDDEN, SHOWN.into()].map(|it| Fixture::parse(&it).project());
        let question = format!("from {from}\nselect {source}\nsort {source}\ngroup {source}\nsummary {source} Unique");
        prop_assert_eq!(ask(&with.snapshot(), &question), ask(&without.snapshot(), &question));
    }

    #[test]
    fn a_filter_and_its_negation_share_out_the_rows(source in expression()) {
        let project = Fixture::parse(SHOWN).project();
        let total = |filter: String| Ok::<_, Problem>(answer(&project.snapshot(), &query_of(&filter)?, Page::default())?.total);
        if let Ok(passing) = total(format!("where {source}")) {
            prop_assert_eq!(total(format!("where !({source})")), Ok(3 - passing));
        }
    }

    #[test]
    fn pages_add_up_to_the_whole(source in expression()) {
        let project = Fixture::parse(SHOWN).project();
        let Ok(query) = query_of(&format!("from files\nselect file.path\nsort {source} desc")) else { return Ok(()) };
        let paths = |page| {
            let rows = answer(&project.snapshot(), &query, page).map(|it| it.rows).unwrap_or_default();
            Vec::from_iter(rows.iter().map(|row| row[0].to_json()))
        };
        let paged = (0..4).flat_map(|offset| paths(Page { offset, limit: Some(1) }));
        prop_assert_eq!(Vec::from_iter(paged), paths(Page::default()));
    }
}
