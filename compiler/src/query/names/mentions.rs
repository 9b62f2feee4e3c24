//! Where an expression names something that the workspace should have.

use compact_str::CompactString;
use rustc_hash::FxHashSet;

use super::Vocabulary;
use crate::query::values::tag_name;
use crate::query::{Call, Expression, Kind, Node, Operator, is_name_character, written_target};
use crate::schema::REFERENCES;
use crate::text::{Span, relationship_name};

pub(super) struct Mention<'a> {
    pub name: CompactString,
    pub role: Role,
    pub expression: &'a Expression,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Plain,
    /// A property where a text in quotes is more usual: `status == accepted`.
    BareOperand,
    /// `due-date`, which is a fault if a property does have that name. It comes before its halves.
    Subtraction,
}

impl Mention<'_> {
    pub fn overlaps(&self, other: &Mention) -> bool {
        std::ptr::eq(self.expression, other.expression) && self.span.overlaps(other.span)
    }
}

struct Finder<'a> {
    expression: &'a Expression,
    found: Vec<(Vocabulary, Mention<'a>)>,
    /// The places of what is compared with something, or looked for in it.
    operands: FxHashSet<Span>,
}

pub(super) fn of(expression: &Expression) -> Vec<(Vocabulary, Mention<'_>)> {
    let mut finder = Finder { expression, found: Vec::new(), operands: FxHashSet::default() };
    expression.root().descendants().for_each(|node| finder.visit(node));
    finder.found
}

impl Finder<'_> {
    fn visit(&mut self, node: &Node) {
        let written = &self.expression.source()[node.span];
        match &node.kind {
            Kind::Property { name, .. } => {
                if written.ends_with(name.as_str()) {
                    self.subtraction(Span::new(node.span.end() - name.len(), node.span.end()));
                }
                let is_bare = written == name && self.operands.contains(&node.span);
                let role = if is_bare { Role::BareOperand } else { Role::Plain };
                self.add(Vocabulary::Properties, name, role, node.span);
            }
            Kind::Variable(_) => self.subtraction(node.span),
            Kind::Binary { operator: Operator::Equal | Operator::NotEqual, left, right } => {
                self.operands.insert(right.span);
                self.comparison(left, right);
                self.comparison(right, left);
            }
            Kind::Call(call) => self.call(call, node.span),
            _ => {}
        }
    }

    /// `first` is the place of a name, which hyphens and more names may follow.
    fn subtraction(&mut self, first: Span) {
        let source = self.expression.source();
        if source[..first.start()].ends_with('-') || !source[first.end()..].starts_with('-') {
            return;
        }
        let mut words = source[first.start()..].split(|it| it != '-' && !is_name_character(it));
        let whole = words.next().unwrap_or_default().trim_end_matches('-');
        if whole.len() > first.range().len() {
            self.add(Vocabulary::Properties, whole, Role::Subtraction, Span::of(whole, source));
        }
    }

    fn comparison(&mut self, subject: &Node, value: &Node) {
        if is_file_field(subject, "type") {
            self.literal(Vocabulary::Types, value);
        } else if is_file_field(subject, "folder") {
            self.literal(Vocabulary::Folders, value);
        } else if is_tags(subject) {
            self.literal(Vocabulary::Tags, value);
        } else if let Kind::Property { name, .. } = &subject.kind
            && value.as_text().is_some_and(|it| it.starts_with(char::is_alphabetic))
        {
            self.literal(Vocabulary::ValuesOf(name.clone()), value);
        }
    }

    fn call(&mut self, call: &Call, span: Span) {
        let (vocabulary, arguments) = match (call.receiver.as_deref(), call.name.as_str()) {
            (None, "link") if self.operands.contains(&span) => (Some(Vocabulary::Links), 1),
            (None, "file") | (Some(_), "hasLink" | "linksTo") => (Some(Vocabulary::Links), 1),
            (Some(_), "related" | "incoming" | "reaches") => (Some(Vocabulary::Relationships), 1),
            (Some(_), "hasProperty") => (Some(Vocabulary::Properties), 1),
            (Some(_), "inFolder") => (Some(Vocabulary::Folders), 1),
            (Some(_), "hasTag") => (Some(Vocabulary::Tags), usize::MAX),
            (Some(list), "contains" | "containsAll" | "containsAny") => match is_tags(list) {
                true => (Some(Vocabulary::Tags), usize::MAX),
                // `["a", "b"].contains(status)`
                false if list.is_constant => return,
                false => (None, usize::MAX),
            },
            _ => return,
        };
        for argument in call.arguments.iter().take(arguments) {
            // `file(owner)` is meant as it is written.
            if vocabulary != Some(Vocabulary::Links) || matches!(argument.kind, Kind::Call(_)) {
                self.operands.insert(argument.span);
            }
            if let Some(vocabulary) = &vocabulary {
                self.literal(vocabulary.clone(), argument);
            }
        }
    }

    fn literal(&mut self, vocabulary: Vocabulary, node: &Node) {
        let Some(text) = node.as_text().filter(|it| !it.contains("://")) else { return };
        let name = match vocabulary {
            Vocabulary::Relationships => relationship_name(text),
            Vocabulary::Folders => text.trim_matches('/').into(),
            Vocabulary::Tags => tag_name(text).into(),
            Vocabulary::Links => written_target(text),
            _ => text.into(),
        };
        if !name.is_empty() && name != REFERENCES {
            self.add(vocabulary, &name, Role::Plain, node.span);
        }
    }

    fn add(&mut self, vocabulary: Vocabulary, name: &str, role: Role, span: Span) {
        let mention = Mention { name: name.into(), role, expression: self.expression, span };
        self.found.push((vocabulary, mention));
    }
}

fn is_file_field(node: &Node, field: &str) -> bool {
    matches!(&node.kind, Kind::Member { of, name, .. } if name == field && of.is_own_file())
}

fn is_tags(node: &Node) -> bool {
    is_file_field(node, "tags") || node.own_property() == Some("tags")
}
