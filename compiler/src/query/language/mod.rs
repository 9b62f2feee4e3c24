//! From the text of an expression to a checked tree.

mod builtins;
mod check;
mod fault;
mod parser;
mod scanner;
mod tree;

use std::sync::Arc;

pub(crate) use builtins::{Builtin, builtins, missing_member};
pub use fault::{Fault, Problem};
pub(crate) use scanner::{is_bare_name, is_name_character};
pub(crate) use tree::{Call, Kind, Node, Operator, Variable};

use super::Type;
use crate::text::Span;

/// An expression that has been read and checked. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Expression {
    source: Arc<str>,
    root: Arc<Node>,
    /// The YAML scalar that holds it, if it comes from a file.
    written_at: Option<Span>,
}

/// Where an expression stands, which decides the names that it may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Query(Rows),
    /// A custom summary, which has `values`.
    Summary,
    /// A house rule, which must give the same verdict on every machine.
    Rule,
    /// A type's `match`, which sees one note and nothing else.
    Match,
}

/// What the rows of a query are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Rows {
    #[default]
    Notes,
    Files,
    Tasks,
    Links,
    Tags,
}

impl Rows {
    pub const NAMES: [&str; 5] = ["notes", "files", "tasks", "links", "tags"];

    /// The name and the type of the row, where it is not a file.
    pub(crate) fn item(self) -> Option<(&'static str, Type)> {
        match self {
            Rows::Notes | Rows::Files => None,
            Rows::Tasks => Some(("task", Type::TaskRow)),
            Rows::Links => Some(("link", Type::LinkRow)),
            Rows::Tags => Some(("tag", Type::TagRow)),
        }
    }
}

impl std::str::FromStr for Rows {
    type Err = String;

    fn from_str(name: &str) -> Result<Rows, String> {
        const ROWS: [Rows; 5] = [Rows::Notes, Rows::Files, Rows::Tasks, Rows::Links, Rows::Tags];
        match Rows::NAMES.iter().position(|it| it.eq_ignore_ascii_case(name.trim())) {
            Some(index) => Ok(ROWS[index]),
            None => Err(crate::schema::suggest(name, Rows::NAMES)),
        }
    }
}

impl Expression {
    pub fn parse(source: &str, dialect: Dialect) -> Result<Expression, Problem> {
        Expression::parse_at(source, dialect, None)
    }

    pub(crate) fn parse_at(
        source: &str,
        dialect: Dialect,
        written_at: Option<Span>,
    ) -> Result<Expression, Problem> {
        let checked = parser::parse(source, dialect).and_then(|root| {
            check::check(&root, dialect)?;
            Ok(root)
        });
        match checked {
            Ok(root) => Ok(Expression { source: source.into(), root: root.into(), written_at }),
            Err(fault) => Err(Problem { source: source.into(), written_at, fault }),
        }
    }

    /// A column of a base, such as `note.due date`: a prefix and a name, which needs no quotes.
    pub(crate) fn property_id(id: &str, written_at: Option<Span>) -> Result<Expression, Problem> {
        let kind = match id.split_once('.') {
            Some(("file", _)) => {
                return Expression::parse_at(id, Dialect::Query(Rows::Files), written_at);
            }
            Some(("formula", name)) => Kind::Formula(name.into()),
            Some(("note", name)) => Kind::Property { of: None, name: name.into() },
            _ => Kind::Property { of: None, name: id.into() },
        };
        let root = Node::new(Span::new(0, id.len()), kind);
        Ok(Expression { source: id.into(), root: root.into(), written_at })
    }

    /// The type of what a piece of source gives, as far as that is known without a note.
    pub(crate) fn type_of(source: &str, dialect: Dialect) -> Type {
        parser::parse(source, dialect)
            .and_then(|root| check::check(&root, dialect))
            .unwrap_or(Type::Any)
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub(crate) fn root(&self) -> &Node {
        &self.root
    }

    pub(crate) fn problem(&self, fault: Fault) -> Problem {
        Problem { source: self.source.clone(), written_at: self.written_at, fault }
    }
}
