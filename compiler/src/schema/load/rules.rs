//! Reading house rules, and the expressions in a schema.

use std::sync::Arc;

use super::format::WrittenRule;
use super::reader::{Reader, prose};
use super::yaml::{Entries, Keys, Located, Source};
use crate::query::{Dialect, Expression, Fault, Problem, dropped_negation, expression_in_yaml};
use crate::rules::{RULES, Rule, Severity};
use crate::schema::words::Level;
use crate::schema::{COMMON_KEYS, EntityType, HouseRule};
use crate::text::{Span, closest, excerpt, lines, one_line};

/// Each is added to `Reader::rules`. `of` is `None` for those at the top of a schema.
pub fn read_rules(
    reader: &mut Reader,
    entries: &Entries<Keys<WrittenRule>>,
    of: Option<&EntityType>,
) {
    for (Located { value: name, span }, written) in
        reader.named(entries, "rule", |it| it.trim().into())
    {
        let written = reader.known_keys(written, "a rule");
        let mut read =
            |source: &Source| {
                let expression = read_expression(reader, source, Dialect::Rule)?;
                Some(expression.and_then(|it| {
                    check_properties(it, of).map_err(|problem| report(reader, problem))
                }))
            };
        let (when, assert) = (read(&written.when).transpose(), read(&written.assert));
        let default = match reader.scalar(&written.severity).unwrap_or(Level::Error) {
            Level::Error => Some(Severity::Error),
            Level::Warn | Level::Warning => Some(Severity::Warning),
            Level::Hint => Some(Severity::Hint),
            Level::Off => None,
        };
        let shown = excerpt(&name);
        let is_word = |word: &str| {
            !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || it == '_')
        };
        if !name.split('-').all(is_word) {
            let help = "join letters and digits with single hyphens, as in `active-owner`";
            reader.fault(span, format!("`{shown}` cannot be the name of a rule"), help);
        } else if name == "warnings" || RULES.iter().any(|rule| rule.name == name) {
            reader.fault(
                span,
                format!("wikic has its own meaning for `{shown}`"),
                "choose another name",
            );
        } else if assert.is_none() {
            let help = "say what must hold, in single quotes: `assert: 'owner != null'`";
            reader.fault(span, format!("the rule `{shown}` has no `assert`"), help);
        } else if let (Ok(when), Some(Ok(assert))) = (when, assert) {
            let message = match one_line(&prose(&written.message)) {
                message if message.is_empty() => format!("this note breaks the rule `{shown}`"),
                message => message,
            };
            let rule = HouseRule {
                rule: Rule::of_schema(&name, default, &message),
                of_type: of.map(|it| it.name.clone()),
                help: written.help.as_deref().map(one_line),
                description: prose(&written.description),
                location: reader.location(span),
                reads_outside: false,
                when,
                assert,
            };
            let reads_outside =
                rule.nodes().any(|it| it.is_named(&["now", "today", "relative", "size"]));
            reader.rules.push(Arc::new(HouseRule { reads_outside, ..rule }));
        }
    }
}

/// `None` if the key is absent. A fault has been reported.
pub fn read_expression(
    reader: &mut Reader,
    source: &Source,
    dialect: Dialect,
) -> Option<Result<Expression, ()>> {
    let Located { value, span } = source.0.as_ref()?;
    let read = expression_in_yaml(&reader.file.text, *span, value, dialect);
    Some(read.map_err(|problem| report(reader, problem)))
}

/// `when: !done` would fail in the YAML reader, with a message that names neither place nor cause.
pub fn negation_read_as_tag(text: &str) -> Option<Problem> {
    lines(text).find_map(|line| {
        let (key, value) = line.trim().split_once(": ")?;
        let value = value.trim_start();
        let is_negation = value.starts_with('!') && !value.starts_with("!!str ");
        if is_negation && matches!(key, "when" | "assert" | "match") {
            return Some(dropped_negation(Span::of(value, text)));
        }
        None
    })
}

pub fn report(reader: &mut Reader, problem: Problem) {
    let span = problem.span_in(&reader.file.text).unwrap_or_default();
    reader.fault(span, problem.fault.message, problem.fault.help);
}

/// A misspelt field in `when` would turn the rule off without a word.
fn check_properties(
    expression: Expression,
    of: Option<&EntityType>,
) -> Result<Expression, Problem> {
    let Some(of) = of.filter(|it| !it.open_fields) else { return Ok(expression) };
    let known = || of.fields.iter().map(|it| it.name.as_str()).chain(COMMON_KEYS);
    let misspelt = expression.root().descendants().find_map(|node| {
        let name =
            node.own_property().filter(|name| known().all(|it| !it.eq_ignore_ascii_case(name)))?;
        let meant = closest(name, of.fields.iter().map(|it| it.name.as_str()))?;
        let message = format!("the type `{}` has no field `{}`", excerpt(&of.name), excerpt(name));
        Some(Fault::new(node.span, message, format!("did you mean `{}`?", excerpt(meant))))
    });
    match misspelt {
        Some(fault) => Err(expression.problem(fault)),
        None => Ok(expression),
    }
}
