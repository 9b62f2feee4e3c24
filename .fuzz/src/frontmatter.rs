//! Input: the YAML of a frontmatter block.

use serde_yaml::Value as Other;
use wikic_compiler::edit::field_value;
use wikic_compiler::syntax::{Document, Node, Quoting, Value};
use wikic_compiler::text::apply_edits;

use crate::spans::checked_parse;
use crate::{other_parser, parts};

pub fn check(input: &[u8]) {
    let Some([yaml]) = parts(input) else { return };
    let text = format!("---\n{yaml}\n---\nBody.\n");
    let document = checked_parse(&text);
    fixes_keep_what_was_readable(&text, &document);
    if let Some(other) = other_parser::frontmatter(&text) {
        assert_eq!(document.entries().len(), other.len(), "{other:?}");
        for (entry, (key, value)) in document.entries().iter().zip(&other) {
            assert_eq!(Some(entry.key.as_str()), key.as_str());
            assert_same(&entry.value, value);
        }
    }
}

fn fixes_keep_what_was_readable(text: &str, document: &Document) {
    let in_block = |offset: usize| offset < document.body_start();
    for problem in document.problems.iter().filter(|it| in_block(it.span.start())) {
        let fixed = apply_edits(text, &problem.fix).unwrap();
        let after = checked_parse(&fixed);
        assert_eq!(fixed[after.body_start()..], text[document.body_start()..]);
        assert!(problem.fix.is_empty() || !after.problems.contains(problem));
        if document.frontmatter.as_ref().is_some_and(|it| !it.is_partial) {
            let values = |document: &Document| {
                Vec::from_iter(document.entries().iter().map(|it| field_value(&it.value)))
            };
            assert_eq!(values(&after), values(document));
        }
    }
}

fn assert_same(ours: &Node, other: &Other) {
    match (&ours.value, other) {
        (_, Other::Tagged(_)) => {}
        (Value::Scalar(scalar), _) if scalar.quoting == Quoting::BareLink => {}
        (Value::Scalar(scalar), Other::String(text)) => assert_eq!(scalar.text, text),
        // Ours keeps the text of these, for the schema to judge.
        (Value::Scalar(_), Other::Null | Other::Bool(_) | Other::Number(_)) => {}
        (Value::List(ours), Other::Sequence(other)) => {
            assert_eq!(ours.len(), other.len());
            ours.iter().zip(other).for_each(|(ours, other)| assert_same(ours, other));
        }
        (Value::Map(ours), Other::Mapping(other)) => {
            assert_eq!(ours.len(), other.len());
            ours.iter().zip(other.values()).for_each(|(ours, it)| assert_same(&ours.value, it));
        }
        _ => panic!("we read {ours:?}, and libyaml reads {other:?}"),
    }
}
