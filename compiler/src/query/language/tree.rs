use compact_str::CompactString;

use crate::query::Value;
use crate::text::Span;

#[derive(Debug)]
pub(crate) struct Node {
    pub span: Span,
    pub kind: Kind,
    /// Whether it has one value for all rows, which is then computed once.
    pub is_constant: bool,
    pub depth: usize,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Literal(Value),
    List(Vec<Node>),
    Object(Vec<(CompactString, Node)>),
    Variable(Variable),
    /// `name`, `note.name`, `this.name` or `of.properties.name`. Without `of`, it is the row's.
    Property {
        of: Option<Box<Node>>,
        name: CompactString,
    },
    Formula(CompactString),
    Member {
        of: Box<Node>,
        name: CompactString,
        name_span: Span,
    },
    Index {
        of: Box<Node>,
        index: Box<Node>,
    },
    Call(Call),
    Not(Box<Node>),
    Negate(Box<Node>),
    Binary {
        operator: Operator,
        left: Box<Node>,
        right: Box<Node>,
    },
    /// Flat, so that a long chain does not count as deep.
    And(Vec<Node>),
    Or(Vec<Node>),
}

#[derive(Debug)]
pub(crate) struct Call {
    pub receiver: Option<Box<Node>>,
    pub name: CompactString,
    pub name_span: Span,
    pub arguments: Vec<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Variable {
    File,
    Note,
    This,
    /// The bare word `formula`, which only a name can follow.
    Formulas,
    /// `task`, `link` or `tag` in a query of those, and `values` in a summary.
    Item,
    Value,
    Index,
    Accumulator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Operator {
    pub fn sign(self) -> &'static str {
        match self {
            Operator::Add => "+",
            Operator::Subtract => "-",
            Operator::Multiply => "*",
            Operator::Divide => "/",
            Operator::Remainder => "%",
            Operator::Equal => "==",
            Operator::NotEqual => "!=",
            Operator::Less => "<",
            Operator::LessOrEqual => "<=",
            Operator::Greater => ">",
            Operator::GreaterOrEqual => ">=",
        }
    }
}

impl Node {
    pub fn new(span: Span, kind: Kind) -> Node {
        let is_constant = match &kind {
            Kind::Variable(variable) => *variable == Variable::This,
            Kind::Property { of: None, .. } | Kind::Formula(_) => false,
            Kind::Call(call) => call.name != "random",
            _ => true,
        };
        let children = kind.children();
        let is_constant = is_constant && children.iter().all(|child| child.is_constant);
        let depth = 1 + children.iter().map(|child| child.depth).max().unwrap_or(0);
        Node { span, kind, is_constant, depth }
    }

    /// This node and all below it, in source order, each before its children.
    pub fn descendants(&self) -> impl Iterator<Item = &Node> {
        let mut open = vec![self];
        std::iter::from_fn(move || {
            let node = open.pop()?;
            open.extend(node.kind.children().into_iter().rev());
            Some(node)
        })
    }

    /// The conditions that all have to hold.
    pub fn conjuncts(&self) -> Vec<&Node> {
        match &self.kind {
            Kind::And(parts) => parts.iter().flat_map(Node::conjuncts).collect(),
            _ => vec![self],
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Literal(Value::Text(text)) => Some(text),
            _ => None,
        }
    }

    pub fn is_variable(&self, variable: Variable) -> bool {
        matches!(self.kind, Kind::Variable(it) if it == variable)
    }

    /// The name of the property of the row's own note that this node reads.
    pub fn own_property(&self) -> Option<&str> {
        match &self.kind {
            Kind::Property { of, name } if of.as_ref().is_none_or(|it| it.is_own_file()) => {
                Some(name)
            }
            _ => None,
        }
    }

    pub fn is_own_file(&self) -> bool {
        self.is_variable(Variable::File)
    }

    pub fn needs_link_index(&self) -> bool {
        self.is_named(&["backlinks", "incoming", "reaches"])
    }

    /// Whether it calls a function or reads a field with one of these names.
    pub fn is_named(&self, names: &[&str]) -> bool {
        match &self.kind {
            Kind::Call(Call { name, .. }) | Kind::Member { name, .. } => names.contains(&&**name),
            _ => false,
        }
    }
}

impl Kind {
    fn children(&self) -> Vec<&Node> {
        match self {
            Kind::Literal(_) | Kind::Variable(_) | Kind::Formula(_) => Vec::new(),
            Kind::List(items) | Kind::And(items) | Kind::Or(items) => items.iter().collect(),
            Kind::Object(entries) => entries.iter().map(|(_, value)| value).collect(),
            Kind::Property { of, .. } => Vec::from_iter(of.as_deref()),
            Kind::Member { of, .. } | Kind::Not(of) | Kind::Negate(of) => vec![of],
            Kind::Index { of: left, index: right } | Kind::Binary { left, right, .. } => {
                vec![left, right]
            }
            Kind::Call(call) => {
                call.receiver.as_deref().into_iter().chain(&call.arguments).collect()
            }
        }
    }
}
