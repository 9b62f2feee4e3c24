//! The grammar, which is that of JavaScript's expressions.

use compact_str::CompactString;

use super::scanner::Scanner;
use super::{Call, Dialect, Fault, Kind, Node, Operator, Variable};
use crate::query::{Value, limits};
use crate::text::{Span, excerpt};

/// From the loosest to the tightest. A sign comes before any that it starts with.
const LEVELS: [&[Operator]; 4] = [
    &[Operator::Equal, Operator::NotEqual],
    &[Operator::LessOrEqual, Operator::GreaterOrEqual, Operator::Less, Operator::Greater],
    &[Operator::Add, Operator::Subtract],
    &[Operator::Multiply, Operator::Divide, Operator::Remainder],
];

pub(super) fn parse(source: &str, dialect: Dialect) -> Result<Node, Fault> {
    if source.len() > limits::SOURCE_BYTES {
        let message = format!(
            "the expression is longer than the limit of {} KiB",
            limits::SOURCE_BYTES >> 10
        );
        return Err(Fault::new(Span::default(), message, "shorten it"));
    }
    let mut parser =
        Parser { scanner: Scanner::new(source), dialect, depth: 0, loops: 0, reductions: 0 };
    let root = parser.expression()?;
    if parser.scanner.rest().is_empty() {
        return Ok(root);
    }
    let help = match &root.kind {
        Kind::Property { name, .. } if name.eq_ignore_ascii_case("not") => "write `!` for `not`",
        _ if parser.scanner.rest().starts_with(',') => {
            "give each column, sort key or summary on its own, and join conditions with `&&`"
        }
        _ if parser.scanner.rest().starts_with([')', ']', '}']) => "nothing opens this bracket",
        _ => "put text in quotes, and write a property with a space as `note[\"due date\"]`",
    };
    Err(parser.scanner.unexpected("an operator", help))
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    dialect: Dialect,
    depth: usize,
    /// How many calls of `filter`, `map` or `reduce` are open, and how many of the last.
    loops: usize,
    reductions: usize,
}

type Parsed = Result<Node, Fault>;

impl Parser<'_> {
    fn node(&self, start: usize, kind: Kind) -> Parsed {
        let node = Node::new(Span::new(start, self.scanner.end), kind);
        if node.depth > limits::NESTING { Err(too_deep(node.span)) } else { Ok(node) }
    }

    fn expression(&mut self) -> Parsed {
        self.chain("||", Kind::Or, |parser| parser.chain("&&", Kind::And, |it| it.binary(0)))
    }

    fn chain(
        &mut self,
        sign: &str,
        kind: fn(Vec<Node>) -> Kind,
        part: fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let start = self.scanner.start();
        let mut parts = vec![part(self)?];
        while self.scanner.eat(sign) {
            parts.push(part(self)?);
        }
        if parts.len() == 1 { Ok(parts.remove(0)) } else { self.node(start, kind(parts)) }
    }

    /// The operators from `loosest` on, by precedence climbing.
    fn binary(&mut self, loosest: usize) -> Parsed {
        let start = self.scanner.start();
        let mut left = self.unary()?;
        while let Some((level, operator)) = self.operator(loosest) {
            let right = self.binary(level + 1)?.into();
            left = self.node(start, Kind::Binary { operator, left: left.into(), right })?;
        }
        Ok(left)
    }

    fn operator(&mut self, loosest: usize) -> Option<(usize, Operator)> {
        LEVELS.iter().enumerate().skip(loosest).find_map(|(level, operators)| {
            Some((level, *operators.iter().find(|it| self.scanner.eat(it.sign()))?))
        })
    }

    fn unary(&mut self) -> Parsed {
        let start = self.scanner.start();
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(too_deep(Span::empty(start)));
        }
        let node = if self.scanner.eat("!") {
            let operand = self.unary()?;
            self.node(start, Kind::Not(operand.into()))
        } else if self.scanner.eat("-") {
            let operand = self.unary()?;
            self.node(start, Kind::Negate(operand.into()))
        } else {
            self.postfix()
        };
        self.depth -= 1;
        node
    }

    fn postfix(&mut self) -> Parsed {
        let start = self.scanner.start();
        let mut node = self.primary()?;
        loop {
            let kind = if self.scanner.eat(".") {
                let Some((name, span)) = self.scanner.name() else {
                    return Err(self
                        .scanner
                        .unexpected("a name", "name a field or function after the dot"));
                };
                if self.scanner.eat("(") {
                    self.call(Some(node), name, span)?
                } else {
                    member(node, name, span)
                }
            } else if self.scanner.eat("[") {
                let index = self.expression()?;
                self.close("]")?;
                match index.as_text() {
                    Some(name) => member(node, name, index.span),
                    None => Kind::Index { of: node.into(), index: index.into() },
                }
            } else {
                return Ok(node);
            };
            node = self.node(start, kind)?;
        }
    }

    fn primary(&mut self) -> Parsed {
        let start = self.scanner.start();
        if self.scanner.eat("(") {
            let inner = self.expression()?;
            self.close(")")?;
            return Ok(inner);
        }
        let kind = if let Some(literal) = self.literal()? {
            Kind::Literal(literal)
        } else if self.scanner.eat("[") {
            Kind::List(self.separated("]", |parser, _| parser.expression())?)
        } else if self.scanner.eat("{") {
            Kind::Object(self.separated("}", |parser, _| parser.entry())?)
        } else if let Some((name, span)) = self.scanner.name() {
            if self.scanner.eat("(") { self.call(None, name, span)? } else { self.named(name) }
        } else {
            return Err(self
                .scanner
                .unexpected("a value", "write a property, a number or a text in quotes"));
        };
        self.node(start, kind)
    }

    fn literal(&mut self) -> Result<Option<Value>, Fault> {
        let rest = self.scanner.rest();
        if let Some(target) = self.bare_link() {
            let help = format!("write `link(\"{}\")`", excerpt(target));
            return Err(self.scanner.fault(
                target.len() + 4,
                "a link is not written in brackets here",
                help,
            ));
        }
        Ok(Some(match rest.as_bytes() {
            [quote @ (b'"' | b'\''), ..] => Value::text(self.scanner.text(char::from(*quote))?),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => Value::Number(self.scanner.number()?),
            [b'/', ..] => Value::Pattern(self.scanner.pattern()?.into()),
            _ => return Ok(None),
        }))
    }

    /// `[[Books]]` would be a list in a list, and silently equal nothing.
    fn bare_link(&self) -> Option<&str> {
        let inside = self.scanner.rest().strip_prefix("[[")?;
        let (target, after) = inside.split_at(inside.find(['[', ']', '"', '\'', '(', ','])?);
        let is_link =
            after.starts_with("]]") && target.starts_with(char::is_alphabetic) && self.loops == 0;
        if is_link && !matches!(target, "true" | "false" | "null") { Some(target) } else { None }
    }

    /// In a schema, `this` is the row's note. As in a query, `this.status` is a property of it.
    fn own_note(&mut self) -> Variable {
        let mut ahead = self.scanner.clone();
        let member = if ahead.eat(".") { ahead.name() } else { None };
        let Some((name, _)) = member else {
            return if self.scanner.rest().starts_with('[') {
                Variable::Note
            } else {
                Variable::File
            };
        };
        if ahead.rest().starts_with('(') {
            return Variable::File;
        }
        if matches!(name, "file" | "note") {
            self.scanner = ahead;
        }
        if name == "file" { Variable::File } else { Variable::Note }
    }

    fn named(&mut self, name: &str) -> Kind {
        let item = match self.dialect {
            Dialect::Query(rows) => rows.item().map(|(name, _)| name),
            Dialect::Summary => Some("values"),
            Dialect::Rule | Dialect::Match => None,
        };
        Kind::Variable(match name {
            "true" | "false" => return Kind::Literal(Value::Boolean(name == "true")),
            "null" => return Kind::Literal(Value::Null),
            "file" => Variable::File,
            "note" => Variable::Note,
            "formula" => Variable::Formulas,
            "this" if matches!(self.dialect, Dialect::Rule | Dialect::Match) => self.own_note(),
            "this" => Variable::This,
            "value" if self.loops > 0 => Variable::Value,
            "index" if self.loops > 0 => Variable::Index,
            "acc" if self.reductions > 0 => Variable::Accumulator,
            _ if item == Some(name) => Variable::Item,
            _ => return Kind::Property { of: None, name: name.into() },
        })
    }

    fn call(&mut self, receiver: Option<Node>, name: &str, name_span: Span) -> Result<Kind, Fault> {
        let is_loop = receiver.is_some() && matches!(name, "filter" | "map" | "reduce");
        let arguments = self.separated(")", |parser, index| {
            let outer = (parser.loops, parser.reductions);
            if is_loop && index == 0 {
                parser.loops += 1;
                parser.reductions += usize::from(name == "reduce");
            }
            let argument = parser.expression();
            (parser.loops, parser.reductions) = outer;
            argument
        })?;
        Ok(Kind::Call(Call {
            receiver: receiver.map(Box::new),
            name: name.into(),
            name_span,
            arguments,
        }))
    }

    fn entry(&mut self) -> Result<(CompactString, Node), Fault> {
        const HELP: &str = "write an object as `{\"key\": value}`";
        let key = match self.scanner.rest().chars().next() {
            Some(quote @ ('"' | '\'')) => self.scanner.text(quote)?.into(),
            _ => {
                self.scanner.name().ok_or_else(|| self.scanner.unexpected("a key", HELP))?.0.into()
            }
        };
        if !self.scanner.eat(":") {
            return Err(self.scanner.unexpected("`:`", HELP));
        }
        Ok((key, self.expression()?))
    }

    fn separated<T>(
        &mut self,
        closer: &str,
        item: impl Fn(&mut Self, usize) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        let mut items = Vec::new();
        while !self.scanner.eat(closer) {
            items.push(item(self, items.len())?);
            if !self.scanner.eat(",") {
                self.close(closer)?;
                break;
            }
        }
        Ok(items)
    }

    fn close(&mut self, closer: &str) -> Result<(), Fault> {
        if self.scanner.eat(closer) {
            return Ok(());
        }
        Err(self
            .scanner
            .unexpected(&format!("`{closer}`"), &format!("close the bracket with `{closer}`")))
    }
}

/// All the ways to name a property become one node, which reads that property and no other.
fn member(of: Node, name: &str, name_span: Span) -> Kind {
    let property = |of| Kind::Property { of, name: name.into() };
    match of.kind {
        Kind::Variable(Variable::Note) => property(None),
        Kind::Variable(Variable::Formulas) => Kind::Formula(name.into()),
        Kind::Variable(Variable::This) if name == "note" => {
            Kind::Member { of: of.into(), name: "properties".into(), name_span }
        }
        Kind::Variable(Variable::This) if name != "file" => property(Some(of.into())),
        Kind::Member { of: file, name: field, .. } if field == "properties" => property(Some(file)),
        _ => Kind::Member { of: of.into(), name: name.into(), name_span },
    }
}

fn too_deep(span: Span) -> Fault {
    let message = format!("the expression is nested deeper than the limit of {}", limits::NESTING);
    Fault::new(span, message, "simplify it")
}
