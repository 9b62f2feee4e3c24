//! Computing the value of an expression for one row.
//!
//! An operation on the wrong type gives null and leaves a fault, so that one odd note does not end
//! a query. Only a limit does.

mod doubts;
mod equality;
mod files;
mod globals;
mod lists;
mod scalars;

use compact_str::CompactString;
use jiff::ZonedDateTime;
use rustc_hash::{FxHashMap, FxHashSet};

use super::language::{Call, Variable, missing_member};
use super::values::{Date, Mismatch, operate};
use super::{
    Expression, Fact, Fault, File, Kind, Node, Operator, Problem, Type, Value, World, limits,
};
use crate::schema::suggest;
use crate::text::{Span, excerpt};

/// By name. A faulty one matters only to the views that use it.
pub(crate) type Formulas = indexmap::IndexMap<CompactString, Result<Expression, Problem>>;

/// What resolving a link counts as.
const BYTES_OF_A_LOOKUP: usize = 1024;

#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    pub file: Option<File>,
    /// The task, link or tag, or the `values` of a summary.
    pub item: Value,
}

impl Row {
    pub fn of(file: File) -> Row {
        Row { file: Some(file), item: Value::Null }
    }
}

pub(crate) struct Evaluator<'a> {
    world: &'a dyn World,
    now: &'a ZonedDateTime,
    formulas: Option<&'a Formulas>,
    this: Option<File>,
    row: Row,
    /// The expression that the spans of faults refer to.
    expression: Option<&'a Expression>,
    /// One for each `filter`, `map` or `reduce` that is running.
    loops: Vec<Loop>,
    /// For the present row, by index in `formulas`.
    formula_values: FxHashMap<usize, Value>,
    /// By the address of the node.
    constants: FxHashMap<usize, Value>,
    found_files: FxHashMap<CompactString, Option<File>>,
    depth: usize,
    /// Those of the present row.
    steps: u64,
    /// The first since `take_fault`.
    fault: Option<Problem>,
    /// The first since `take_doubt`.
    doubt: Option<Problem>,
    /// Whether a value might differ if the world had a file for a link that leads nowhere.
    pub has_met_missing_file: bool,
    /// The operations that have given a value, by `Problem::place`.
    sound: FxHashSet<(usize, Span)>,
    random_draws: u64,
}

struct Loop {
    value: Value,
    index: usize,
    accumulator: Option<Value>,
}

/// The error is a limit that was passed. It is boxed to keep the frames of the recursion small.
pub(crate) type Evaluated<T = Value> = Result<T, Box<Problem>>;

/// `None` if the receiver has no such member.
type Applied = Result<Option<Value>, Mismatch>;

impl<'a> Evaluator<'a> {
    pub fn new(world: &'a dyn World, now: &'a ZonedDateTime) -> Evaluator<'a> {
        Evaluator {
            world,
            now,
            formulas: None,
            this: None,
            row: Row::default(),
            expression: None,
            loops: Vec::new(),
            formula_values: FxHashMap::default(),
            constants: FxHashMap::default(),
            found_files: FxHashMap::default(),
            depth: 0,
            steps: 0,
            fault: None,
            doubt: None,
            has_met_missing_file: false,
            sound: FxHashSet::default(),
            random_draws: 0,
        }
    }

    pub fn with_base(self, formulas: &'a Formulas, this: Option<File>) -> Evaluator<'a> {
        Evaluator { formulas: Some(formulas), this, ..self }
    }

    /// Returns the steps that the row before took.
    pub fn start_row(&mut self, row: Row) -> u64 {
        self.row = row;
        self.random_draws = 0;
        self.formula_values.clear();
        std::mem::take(&mut self.steps)
    }

    pub fn row(&self) -> &Row {
        &self.row
    }

    pub fn take_fault(&mut self) -> Option<Problem> {
        self.fault.take()
    }

    /// A comparison that has a result, though hardly the one that its writer meant.
    pub fn take_doubt(&mut self) -> Option<Problem> {
        self.doubt.take()
    }

    pub fn into_sound_places(self) -> FxHashSet<(usize, Span)> {
        self.sound
    }

    pub fn evaluate(&mut self, expression: &'a Expression) -> Evaluated {
        self.evaluate_part(expression, expression.root())
    }

    pub fn evaluate_part(&mut self, expression: &'a Expression, node: &'a Node) -> Evaluated {
        let (outer, loops) = (self.expression.replace(expression), self.loops.len());
        let value = self.value(node);
        self.expression = outer;
        self.loops.truncate(loops);
        value
    }

    fn value(&mut self, node: &'a Node) -> Evaluated {
        let address = std::ptr::from_ref(node) as usize;
        let known = match &node.kind {
            Kind::Literal(value) => Some(value),
            _ if node.is_constant => self.constants.get(&address),
            _ => None,
        };
        let value = match known.cloned() {
            Some(value) => value,
            None => {
                // The parser bounds each expression, so only a chain of formulas gets here.
                if self.depth > limits::NESTING {
                    let message =
                        format!("formulas are nested deeper than the limit of {}", limits::NESTING);
                    return Err(self
                        .problem(Fault::new(node.span, message, "use fewer formulas in a row"))
                        .into());
                }
                self.depth += 1;
                let value = self.compute(node);
                self.depth -= 1;
                let value = value?;
                if node.is_constant {
                    self.constants.insert(address, value.clone());
                }
                value
            }
        };
        // Text is copied, and all else is shared.
        let copied = value.as_str().map_or(0, str::len);
        match self
            .spend(limits::BYTES_PER_STEP + copied)
            .and_then(|()| check_size(value.bytes(), value.depth()))
        {
            Ok(()) => Ok(value),
            Err(limit) => self.settle(Err(limit), node.span),
        }
    }

    fn compute(&mut self, node: &'a Node) -> Evaluated {
        let result = match &node.kind {
            Kind::Literal(value) => Ok(value.clone()),
            Kind::List(items) => Ok(Value::list(self.values(items)?)),
            Kind::Object(entries) => return self.object(entries),
            Kind::Variable(variable) => self.variable(*variable),
            Kind::Formula(name) => return self.formula(name, node.span),
            Kind::Property { of: None, name } => match self.row.file.as_ref().map(|it| it.index) {
                Some(file) => self.read(file, Fact::Property(name.clone())),
                None => Ok(Value::Null),
            },
            Kind::Property { of: Some(of), name } => {
                let of = self.value(of)?;
                self.property(&of, name)
            }
            Kind::Member { of, name, name_span } => {
                let of = self.value(of)?;
                let member = self.member(&of, name);
                return self.settle(member, *name_span);
            }
            Kind::Index { of, index } => {
                let (of, index) = (self.value(of)?, self.value(index)?);
                self.index(&of, &index)
            }
            Kind::Call(call) => return self.call(call),
            Kind::Not(operand) => Ok(Value::Boolean(!self.value(operand)?.is_truthy())),
            Kind::Negate(operand) => {
                let operand = self.value(operand)?;
                self.binary(Operator::Multiply, &operand, &Value::Number(-1.0)).map_err(|cause| {
                    if cause.is_limit {
                        cause
                    } else {
                        Mismatch::expected("a number", operand.value_type())
                    }
                })
            }
            Kind::Binary { operator, left, right } => {
                let values = [self.value(left)?, self.value(right)?];
                self.examine(*operator, [left, right], &values, node.span)
                    .and_then(|()| self.binary(*operator, &values[0], &values[1]))
            }
            Kind::And(parts) => Ok(Value::Boolean(!self.any_is(false, parts)?)),
            Kind::Or(parts) => Ok(Value::Boolean(self.any_is(true, parts)?)),
        };
        self.settle(result, node.span)
    }

    fn values(&mut self, nodes: &'a [Node]) -> Evaluated<smallvec::SmallVec<[Value; 2]>> {
        nodes.iter().map(|node| self.value(node)).collect()
    }

    fn object(&mut self, entries: &'a [(CompactString, Node)]) -> Evaluated {
        let mut values = indexmap::IndexMap::new();
        for (key, node) in entries {
            values.insert(key.clone(), self.value(node)?);
        }
        Ok(Value::object(values))
    }

    fn any_is(&mut self, wanted: bool, parts: &'a [Node]) -> Evaluated<bool> {
        for part in parts {
            if self.value(part)?.is_truthy() == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn variable(&mut self, variable: Variable) -> Result<Value, Mismatch> {
        let found = match variable {
            Variable::File => self.row.file.clone().map(Value::File),
            Variable::This => self.this.clone().map(Value::File),
            Variable::Note => match self.row.file.as_ref().map(|it| it.index) {
                Some(file) => Some(self.read(file, Fact::Properties)?),
                None => None,
            },
            Variable::Item => Some(self.row.item.clone()),
            Variable::Value => self.loops.last().map(|it| it.value.clone()),
            Variable::Index => self.loops.last().map(|it| Value::count(it.index)),
            Variable::Accumulator => self.loops.iter().rev().find_map(|it| it.accumulator.clone()),
            Variable::Formulas => None,
        };
        Ok(found.unwrap_or_default())
    }

    fn formula(&mut self, name: &str, span: Span) -> Evaluated {
        let Some((index, _, formula)) = self.formulas.and_then(|all| all.get_full(name)) else {
            return self.settle(Err(unknown_formula(name, self.formulas)), span);
        };
        if let Some(value) = self.formula_values.get(&index) {
            return Ok(value.clone());
        }
        let value = match formula {
            Ok(expression) => self.evaluate(expression)?,
            Err(problem) => {
                self.fault.get_or_insert_with(|| problem.clone());
                Value::Null
            }
        };
        self.formula_values.insert(index, value.clone());
        Ok(value)
    }

    fn member(&mut self, of: &Value, name: &str) -> Result<Value, Mismatch> {
        let found = match of {
            Value::Null => Some(Value::Null),
            Value::Object(object) => {
                self.spend(object.items.len())?;
                Some(of.get(name).cloned().unwrap_or_default())
            }
            Value::List(list) if name == "length" => Some(Value::count(list.items.len())),
            _ if name == "length" => of.as_str().map(|text| Value::count(text.chars().count())),
            Value::Date(date) => date.field(name).map(|it| Value::Number(it.into())),
            Value::Duration(duration) => duration.field(name).map(Value::number),
            Value::File(_) | Value::Link(_) => self.file_field(of, name)?,
            _ => None,
        };
        found.ok_or_else(|| missing_member(of.value_type(), name, false).into())
    }

    fn index(&mut self, of: &Value, index: &Value) -> Result<Value, Mismatch> {
        match (of, index) {
            (Value::Null, _) | (_, Value::Null) => Ok(Value::Null),
            (Value::Object(_), _) | (_, Value::Text(_)) => self.member(of, &index.to_text()),
            (_, Value::Number(position)) if *position < 0.0 || position.fract() != 0.0 => {
                Ok(Value::Null)
            }
            (Value::Text(text), Value::Number(position)) => Ok(text
                .chars()
                .nth(*position as usize)
                .map_or(Value::Null, |it| Value::text(it.to_string()))),
            (_, Value::Number(position)) => {
                Ok(of.items().get(*position as usize).cloned().unwrap_or_default())
            }
            _ => Err(Mismatch::expected("a number", index.value_type())),
        }
    }

    fn binary(
        &mut self,
        operator: Operator,
        left: &Value,
        right: &Value,
    ) -> Result<Value, Mismatch> {
        match operator {
            Operator::Equal => Ok(Value::Boolean(self.equals(left, right)?)),
            Operator::NotEqual => Ok(Value::Boolean(!self.equals(left, right)?)),
            _ => {
                self.spend(left.bytes() + right.bytes())?;
                operate(operator, left, right, self.now.time_zone())
            }
        }
    }

    fn call(&mut self, call: &'a Call) -> Evaluated {
        let name = call.name.as_str();
        let receiver = match (&call.receiver, name, &call.arguments[..]) {
            (Some(receiver), ..) => Some(self.value(receiver)?),
            (None, "if", [condition, branches @ ..]) => {
                let branch = usize::from(!self.value(condition)?.is_truthy());
                return branches.get(branch).map_or(Ok(Value::Null), |it| self.value(it));
            }
            (None, ..) => None,
        };
        if let Some(list) = &receiver
            && matches!(name, "filter" | "map" | "reduce")
        {
            return self.run_loop(list, call);
        }
        let arguments = self.values(&call.arguments)?;
        let result = match &receiver {
            None => self.global(name, &arguments),
            Some(receiver) => self.method(receiver, call, &arguments),
        };
        let of = receiver.map_or(Type::Any, |it| it.value_type());
        let result = result.and_then(|it| it.ok_or_else(|| missing_member(of, name, true).into()));
        self.settle(result, call.name_span)
    }

    fn method(&mut self, receiver: &Value, call: &Call, arguments: &[Value]) -> Applied {
        let name = call.name.as_str();
        Ok(Some(match (name, receiver) {
            ("isEmpty", _) => Value::Boolean(receiver.is_empty()),
            ("isTruthy", _) => Value::Boolean(receiver.is_truthy()),
            ("isType", _) => {
                let wanted = Type::read(&argument(arguments, 0).to_text())?;
                let is_tag = wanted == Type::TagRow && matches!(receiver, Value::Tag(_));
                Value::Boolean(is_tag || wanted == Type::Any || wanted == receiver.value_type())
            }
            ("toString", _) => {
                self.spend(receiver.bytes())?;
                Value::text(receiver.to_text())
            }
            (_, Value::Null) => Value::Null,
            ("contains" | "containsAll" | "containsAny", _) => {
                return self.contains(receiver, name, arguments);
            }
            // `owner.asFile()`, where the owner is stored as a list, or as a plain name.
            ("asFile", Value::List(_) | Value::Text(_)) if receiver.is_empty() => Value::Null,
            ("asFile", Value::List(_) | Value::Text(_)) => {
                return self.global("file", std::slice::from_ref(receiver));
            }
            (_, Value::List(_) | Value::Object(_)) => {
                return self.collection_method(receiver, call, arguments);
            }
            (_, Value::File(_) | Value::Link(_)) => {
                match self.file_method(receiver, call, arguments)? {
                    Some(value) => value,
                    None => return self.scalar_method(receiver, name, arguments),
                }
            }
            _ => return self.scalar_method(receiver, name, arguments),
        }))
    }

    fn read(&mut self, file: u32, fact: Fact) -> Result<Value, Mismatch> {
        let value = self.world.read(file, fact);
        self.spend(value.bytes())?;
        Ok(value)
    }

    fn present(&self) -> Date {
        Date::of_instant(self.now.timestamp(), self.now.time_zone())
    }

    /// Counts the work of reading or making that much data.
    fn spend(&mut self, bytes: usize) -> Result<(), Mismatch> {
        self.steps += (bytes / limits::BYTES_PER_STEP) as u64;
        if self.steps <= limits::STEPS_PER_EVALUATION {
            return Ok(());
        }
        let message =
            format!("one row takes more than the limit of {} steps", limits::STEPS_PER_EVALUATION);
        Err(Mismatch::limit(message, "nest fewer loops, or go through shorter lists"))
    }

    fn settle(&mut self, result: Result<Value, Mismatch>, span: Span) -> Evaluated {
        match result {
            Ok(value) => {
                if let (false, Some(expression)) = (value.is_null(), self.expression) {
                    self.sound.insert((expression.source().as_ptr() as usize, span));
                }
                Ok(value)
            }
            Err(limit) if limit.is_limit => Err(self.problem(limit.at(span)).into()),
            Err(mismatch) => {
                self.leave_fault(mismatch, span);
                Ok(Value::Null)
            }
        }
    }

    fn leave_fault(&mut self, mismatch: Mismatch, span: Span) {
        // Wording a fault is far more work than a step.
        self.steps += 100;
        if self.fault.is_none() {
            self.fault = Some(self.problem(mismatch.at(span)));
        }
    }

    fn problem(&self, fault: Fault) -> Problem {
        match self.expression {
            Some(expression) => expression.problem(fault),
            None => Problem::without_expression(None, fault.message, fault.help),
        }
    }
}

/// An optional argument that is left out is null.
fn argument(arguments: &[Value], index: usize) -> &Value {
    arguments.get(index).unwrap_or(&Value::Null)
}

fn number_argument(arguments: &[Value], index: usize) -> Result<Option<f64>, Mismatch> {
    match argument(arguments, index) {
        Value::Null => Ok(None),
        value => value
            .as_number()
            .map(Some)
            .ok_or_else(|| Mismatch::expected("a number", value.value_type())),
    }
}

fn check_size(bytes: usize, depth: usize) -> Result<(), Mismatch> {
    let message = if bytes > limits::VALUE_BYTES {
        format!("this value is larger than the limit of {} MiB", limits::VALUE_BYTES >> 20)
    } else if depth > limits::NESTING {
        format!("this value is nested deeper than the limit of {}", limits::NESTING)
    } else {
        return Ok(());
    };
    Err(Mismatch::limit(message, "compute less"))
}

pub(super) fn unknown_formula(name: &str, formulas: Option<&Formulas>) -> Mismatch {
    let help = match formulas {
        Some(all) if !all.is_empty() => suggest(name, all.keys().map(CompactString::as_str)),
        _ => "formulas are declared under `formulas:` in a base".into(),
    };
    Mismatch::new(format!("there is no formula `{}`", excerpt(name)), help)
}
