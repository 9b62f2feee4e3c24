//! The faults that show without a note: unknown names, and types that cannot go together.

use super::builtins::Parameter;
use super::{
    Builtin, Call, Dialect, Fault, Kind, Node, Operator, Variable, builtins, missing_member,
};
use crate::query::values::{Date, Duration, Mismatch, operate};
use crate::query::{Type, Value};
use crate::schema::suggest;
use crate::text::{Span, counted, excerpt};

pub(super) fn check(root: &Node, dialect: Dialect) -> Result<Type, Fault> {
    Checker { dialect }.type_of(root)
}

struct Checker {
    dialect: Dialect,
}

impl Checker {
    /// The parser bounds the depth of the tree.
    fn type_of(&self, node: &Node) -> Result<Type, Fault> {
        let all = |nodes: &mut dyn Iterator<Item = &Node>, result: Type| {
            for node in nodes {
                self.type_of(node)?;
            }
            Ok(result)
        };
        match &node.kind {
            Kind::Literal(value) => Ok(value.value_type()),
            Kind::List(items) => all(&mut items.iter(), Type::List),
            Kind::Object(entries) => all(&mut entries.iter().map(|it| &it.1), Type::Object),
            Kind::And(parts) | Kind::Or(parts) => all(&mut parts.iter(), Type::Boolean),
            Kind::Not(operand) => all(&mut [&**operand].into_iter(), Type::Boolean),
            Kind::Index { of, index } => all(&mut [&**of, &**index].into_iter(), Type::Any),
            Kind::Variable(variable) => self.variable(*variable, node.span),
            Kind::Property { of: Some(of), .. }
                if self.dialect == Dialect::Match && !of.is_own_file() =>
            {
                Err(beyond_the_note("properties", node.span))
            }
            Kind::Property { of, .. } => all(&mut of.as_deref().into_iter(), Type::Any),
            Kind::Formula(_) if matches!(self.dialect, Dialect::Rule | Dialect::Match) => {
                Err(Fault::new(
                    node.span,
                    "a schema has no formulas",
                    "write the expression in its place",
                ))
            }
            Kind::Formula(_) => Ok(Type::Any),
            Kind::Member { of, name, name_span } => self.member(of, name, *name_span),
            Kind::Call(call) => self.call(call),
            Kind::Negate(operand) => match self.type_of(operand)? {
                found @ (Type::Any | Type::Number | Type::Duration | Type::Null) => Ok(found),
                found => Err(Mismatch::expected("a number", found).at(operand.span)),
            },
            Kind::Binary { operator, left, right } => {
                self.binary(*operator, left, right, node.span)
            }
        }
    }

    fn variable(&self, variable: Variable, span: Span) -> Result<Type, Fault> {
        Ok(match (variable, self.dialect) {
            (Variable::File | Variable::This, _) => Type::File,
            (Variable::Note, _) => Type::Object,
            (Variable::Index, _) => Type::Number,
            (Variable::Value | Variable::Accumulator, _) => Type::Any,
            (Variable::Item, Dialect::Query(rows)) => rows.item().map_or(Type::Any, |it| it.1),
            (Variable::Item, _) => Type::List,
            (Variable::Formulas, _) => {
                let help = "write `formula.name`, or `note.formula` for a property of that name";
                return Err(Fault::new(span, "`formula` needs a name", help));
            }
        })
    }

    fn member(&self, of: &Node, name: &str, span: Span) -> Result<Type, Fault> {
        let receiver = self.type_of(of)?;
        let is_field =
            |it: &&Builtin| it.name == name && !it.is_function() && it.applies_to(receiver);
        match (receiver, builtins().iter().find(is_field)) {
            (Type::Any, Some(field)) if !field.is_allowed_in(Dialect::Rule) => {
                self.allow(field, span).map(|()| Type::Any)
            }
            // Any name may be a key.
            (Type::Any | Type::Object | Type::Null, _) => Ok(Type::Any),
            (_, Some(field)) => {
                self.allow(field, span)?;
                Ok(field.result)
            }
            (_, None) => Err(Mismatch::from(missing_member(receiver, name, false)).at(span)),
        }
    }

    fn call(&self, call: &Call) -> Result<Type, Fault> {
        let receiver = match &call.receiver {
            Some(node) => Some(self.type_of(node)?),
            None => None,
        };
        let fits = |it: &&Builtin| match receiver {
            Some(Type::Null) => it.receiver.is_some(),
            Some(receiver) => it.applies_to(receiver),
            None => it.receiver.is_none(),
        };
        let named = builtins().iter().filter(|it| it.name == call.name && it.is_function());
        let candidates = Vec::from_iter(named.filter(fits));
        let Some(function) = candidates.last() else {
            return Err(match receiver {
                Some(of) => Mismatch::from(missing_member(of, &call.name, true)).at(call.name_span),
                None => unknown_function(call),
            });
        };
        self.allow(function, call.name_span)?;
        self.arguments(function, call)?;
        let is_certain = candidates.iter().all(|it| it.result == function.result);
        Ok(if is_certain { function.result } else { Type::Any })
    }

    fn arguments(&self, function: &Builtin, call: &Call) -> Result<(), Fault> {
        let parameters: &[Parameter] = function.parameters.as_deref().unwrap_or_default();
        let (given, least) =
            (call.arguments.len(), parameters.iter().filter(|it| !it.is_optional).count());
        let is_open = parameters.iter().any(|it| it.is_repeated);
        if given < least || (given > parameters.len() && !is_open) {
            let message =
                format!("`{}` does not take {}", function.name, counted(given, "argument"));
            return Err(Fault::new(
                call.name_span,
                message,
                format!("it is `{}`", function.signature),
            ));
        }
        for (index, argument) in call.arguments.iter().enumerate() {
            let (expected, found) =
                (parameters[index.min(parameters.len() - 1)].value_type, self.type_of(argument)?);
            let is_wrong = match (expected, found) {
                (_, Type::Any | Type::Null) => false,
                (Type::Number, _) => !matches!(found, Type::Number | Type::Duration),
                (Type::File, _) => matches!(found, Type::Number | Type::Boolean | Type::Pattern),
                (Type::Text, _) => matches!(found, Type::Pattern | Type::Object),
                _ => false,
            };
            if is_wrong {
                let fault = Mismatch::expected(&expected.with_article(), found).at(argument.span);
                return Err(Fault { help: format!("it is `{}`", function.signature), ..fault });
            }
        }
        let Some(first) = call.arguments.first() else { return Ok(()) };
        let read = match (function.receiver, function.name, first.as_text()) {
            (None, "date", Some(text)) => Date::read(text, &jiff::tz::TimeZone::UTC).map(drop),
            (None, "duration", Some(text)) => Duration::read(text).map(drop),
            (_, "isType", Some(name)) => Type::read(name).map(drop),
            _ => Ok(()),
        };
        read.map_err(|mismatch| mismatch.at(first.span))
    }

    fn allow(&self, builtin: &Builtin, span: Span) -> Result<(), Fault> {
        if builtin.is_allowed_in(self.dialect) {
            return Ok(());
        }
        if builtin.is_allowed_in(Dialect::Rule) {
            return Err(beyond_the_note(builtin.name, span));
        }
        let help = "CI and every checkout must get one verdict: use what the notes say";
        Err(Fault::new(span, format!("a schema cannot use `{}`", builtin.name), help))
    }

    /// Tries the operator on a sample of each type, so that its rules stand in one place.
    fn binary(
        &self,
        operator: Operator,
        left: &Node,
        right: &Node,
        span: Span,
    ) -> Result<Type, Fault> {
        let sample = |node: &Node| {
            Ok(match (&node.kind, self.type_of(node)?) {
                (Kind::Literal(value), _) => Some(value.clone()),
                (_, Type::Number) => Some(Value::Number(1.0)),
                (_, Type::Date) => Some(Value::Date(Date::day(
                    jiff::civil::date(2000, 1, 1),
                    &jiff::tz::TimeZone::UTC,
                ))),
                _ => None,
            })
        };
        let (left, right) = (sample(left)?, sample(right)?);
        match (operator, left, right) {
            (Operator::Equal | Operator::NotEqual, ..) => Ok(Type::Boolean),
            (_, Some(left), Some(right)) => {
                let result = operate(operator, &left, &right, &jiff::tz::TimeZone::UTC);
                match result.map_err(|mismatch| mismatch.at(span))? {
                    Value::Null => Ok(Type::Any),
                    value => Ok(value.value_type()),
                }
            }
            _ => Ok(Type::Any),
        }
    }
}

fn beyond_the_note(name: &str, span: Span) -> Fault {
    let help = "it sees only the note's own path, properties, tags and links; a rule can see more";
    Fault::new(span, format!("`match` cannot use `{name}`"), help)
}

/// The first versions of Bases had only global functions, such as `empty(x)`.
fn unknown_function(call: &Call) -> Fault {
    let name = match call.name.as_str() {
        "empty" | "notEmpty" => "isEmpty",
        "taggedWith" => "hasTag",
        name => name,
    };
    let method = builtins().iter().find(|it| it.name == name && it.receiver.is_some());
    let help = match method {
        _ if name == "not" => "write `!` before the condition".into(),
        Some(Builtin { receiver: Some(Type::File), .. }) => format!("write `file.{name}(…)`"),
        Some(method) if method.is_function() => {
            format!("write it after its value: `value.{name}(…)`")
        }
        Some(_) => format!("write it after its value: `value.{name}`"),
        None => {
            suggest(name, builtins().iter().filter(|it| it.receiver.is_none()).map(|it| it.name))
        }
    };
    Fault::new(call.name_span, format!("there is no function `{}`", excerpt(&call.name)), help)
}
