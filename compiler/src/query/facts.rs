//! What can be asked about a file, and the answers that a note's own text gives.

use compact_str::CompactString;
use jiff::tz::TimeZone;
use rustc_hash::FxHashSet;

use super::values::{Date, Link};
use super::{File, Value};
use crate::paths;
use crate::schema::{EntityType, Field, FieldType, parse_number};
use crate::syntax::abridged::Part;
use crate::syntax::{self, Document, LinkPlace, Node, Quoting, Task};
use crate::text::{LineIndex, Span, fold};

/// Small enough that an edit changes few of a note's facts, and so wakes few rules.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fact {
    Property(CompactString),
    HasProperty(CompactString),
    Properties,
    Tags,
    Links,
    Embeds,
    Headings,
    Tasks,
    Title,
    Type,
    Id,
    Mem,
    Size,
    Modified,
    Created,
    Related(CompactString),
    /// By one relationship, or by any link.
    Incoming(Option<CompactString>),
    /// Whether the relationship leads to the file with this index. Null if the world does not know.
    Reaches(CompactString, u32),
    /// Whether a search for these words finds it.
    Matches(CompactString),
}

impl Fact {
    /// What `Note::read` needs for it, if that is less than the whole note.
    pub(super) fn part(&self) -> Option<Part<'_>> {
        match self {
            Fact::Property(name) | Fact::HasProperty(name) => Some(Part::Key(name)),
            Fact::Tags => Some(Part::Key("tags")),
            Fact::Type => Some(Part::Key("type")),
            Fact::Properties => Some(Part::Head),
            Fact::Links | Fact::Embeds => Some(Part::Links),
            _ => None,
        }
    }
}

pub(crate) struct Note<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub document: &'a Document,
    pub entity_type: Option<&'a EntityType>,
    pub zone: &'a TimeZone,
    /// Where the link with this index in the document leads.
    pub target: &'a dyn Fn(usize) -> Option<File>,
}

impl Note<'_> {
    /// Null for a fact that needs other files.
    pub fn read(&self, fact: &Fact) -> Value {
        let document = self.document;
        match fact {
            Fact::Property(name) => self.property(name),
            Fact::HasProperty(name) => Value::Boolean(entry_named(document, name).is_some()),
            Fact::Properties => {
                let written =
                    document.entries().iter().map(|it| (it.key.clone(), self.of_entry(it)));
                let fields = self.entity_type.iter().flat_map(|it| &it.fields);
                let absent = fields
                    .filter(|it| !it.default.is_empty() && document.field(&it.name).is_none());
                Value::object(
                    written.chain(absent.map(|it| (it.name.clone(), self.default_of(it)))),
                )
            }
            Fact::Tags => distinct_tags("#", document.tags(self.text)),
            Fact::Links => Value::list(self.links().map(|(index, _)| self.link(index))),
            Fact::Embeds => Value::list(
                self.links().filter(|it| it.1.is_embed).map(|(index, _)| self.link(index)),
            ),
            Fact::Headings => {
                Value::list(document.headings.iter().map(|it| Value::Text(it.text.clone())))
            }
            Fact::Tasks => Value::list(self.tasks()),
            Fact::Title => Value::text(
                document
                    .title()
                    .unwrap_or(paths::without_note_extension(paths::file_name(self.path))),
            ),
            Fact::Type => {
                let name = self.entity_type.map(|it| it.name.as_str()).or(document.declared_type());
                name.map_or(Value::Null, Value::text)
            }
            _ => Value::Null,
        }
    }

    /// The links that lead out of the note, each with its index in the document.
    pub fn links(&self) -> impl Iterator<Item = (usize, &syntax::Link)> {
        self.document.links.iter().enumerate().filter(|(_, link)| is_outgoing(link))
    }

    pub fn link(&self, index: usize) -> Value {
        let link = &self.document.links[index];
        let label = &self.text[link.label_span];
        let link = Link {
            target: link.target.clone(),
            fragment: link.fragment.as_ref().map(|it| it.text.clone()),
            label: if label.is_empty() { None } else { Some(label.into()) },
            file: (self.target)(index),
        };
        Value::Link(link.into())
    }

    pub fn tasks(&self) -> Vec<Value> {
        let (mut lines, headings) = (None, &self.document.headings);
        let row = |task: Task| {
            let line =
                lines.get_or_insert_with(|| LineIndex::new(self.text)).line_of(task.span.start());
            let above = headings
                [..headings.partition_point(|it| it.span.start() < task.span.start())]
                .last();
            Value::object([
                ("text", Value::text(task.text)),
                ("done", Value::Boolean(matches!(task.status, "x" | "X" | "-"))),
                ("status", Value::text(task.status)),
                ("line", Value::count(line + 1)),
                ("heading", above.map_or(Value::Null, |it| Value::Text(it.text.clone()))),
            ])
        };
        self.document.tasks(self.text).map(row).collect()
    }

    fn property(&self, name: &str) -> Value {
        match (entry_named(self.document, name), self.entity_type) {
            (Some(entry), _) => self.of_entry(entry),
            (None, Some(of)) => of.field(name).map_or(Value::Null, |field| self.default_of(field)),
            (None, None) => Value::Null,
        }
    }

    fn of_entry(&self, entry: &syntax::Entry) -> Value {
        let field = self.entity_type.and_then(|it| it.field(&entry.key));
        match field {
            Some(field) if entry.value.is_null() => self.default_of(field),
            _ if entry.key == "tags" && !entry.value.is_null() => {
                let tags = self.document.tags(self.text);
                distinct_tags(
                    "",
                    tags.take_while(|(_, span)| span.start() < self.document.body_start()),
                )
            }
            _ => self.of_field(&entry.value, field),
        }
    }

    fn default_of(&self, field: &Field) -> Value {
        let mut values = field.default.iter().map(|text| match field.value_type {
            FieldType::Link => Value::Link(Link::read(text).into()),
            value_type => self.scalar(text, value_type, true),
        });
        if field.is_list && values.len() > 0 {
            Value::list(values)
        } else {
            values.next().unwrap_or_default()
        }
    }

    fn of_field(&self, node: &Node, field: Option<&Field>) -> Value {
        if field.is_some_and(|it| it.is_list) {
            return Value::list(node.items().iter().map(|item| self.of_node(item, field)));
        }
        self.of_node(node, field)
    }

    /// The YAML reader bounds the recursion.
    pub fn of_node(&self, node: &Node, field: Option<&Field>) -> Value {
        match &node.value {
            syntax::Value::Scalar(_) if node.is_null() => Value::Null,
            syntax::Value::Scalar(scalar) => match self.sole_link(node.span, scalar.text.trim()) {
                Some(index) => self.link(index),
                None => {
                    let value_type = field.map_or(FieldType::Any, |it| it.value_type);
                    self.scalar(&scalar.text, value_type, scalar.quoting == Quoting::Plain)
                }
            },
            syntax::Value::List(items) => Value::list(
                items.iter().filter(|it| !it.is_null()).map(|it| self.of_node(it, field)),
            ),
            syntax::Value::Map(entries) => Value::object(entries.iter().map(|entry| {
                let nested = field.and_then(|it| it.fields.iter().find(|it| it.name == entry.key));
                (entry.key.clone(), self.of_field(&entry.value, nested))
            })),
        }
    }

    /// The index of the link that is the whole of a value.
    fn sole_link(&self, span: Span, value: &str) -> Option<usize> {
        let inner = value.strip_prefix('!').unwrap_or(value).strip_prefix('[')?;
        let is_wiki = inner.starts_with('[') && inner.find("]]") == inner.len().checked_sub(2);
        let is_markdown = inner.ends_with(')') && inner.matches("](").count() == 1;
        if !is_wiki && !is_markdown {
            return None;
        }
        let links = &self.document.links;
        if self.text[span].starts_with('*') {
            // The links of an alias are found where its anchor stands.
            return links.iter().position(|link| &self.text[link.span] == value);
        }
        let index = links.partition_point(|link| link.span.start() < span.start());
        if span.covers(links.get(index)?.span) { Some(index) } else { None }
    }

    /// A value that is not of its field's type stays text. `check` reports it.
    fn scalar(&self, text: &str, value_type: FieldType, is_plain: bool) -> Value {
        const LARGEST_EXACT: f64 = (1u64 << 53) as f64;
        let date = || Date::parse(text, self.zone).map(Value::Date);
        let boolean = || match text.trim() {
            "true" | "True" | "TRUE" => Some(Value::Boolean(true)),
            "false" | "False" | "FALSE" => Some(Value::Boolean(false)),
            _ => None,
        };
        let typed = match value_type {
            FieldType::String | FieldType::Url | FieldType::Link => None,
            FieldType::Number | FieldType::Integer => parse_number(text.trim()).map(Value::number),
            FieldType::Boolean => boolean(),
            FieldType::Date | FieldType::Datetime => date(),
            FieldType::Any | FieldType::Object if !is_plain => date(),
            FieldType::Any | FieldType::Object => match parse_number(text) {
                // A long id would lose its last digits.
                Some(number) if number.abs() <= LARGEST_EXACT => Some(Value::number(number)),
                _ => boolean().or_else(date),
            },
        };
        typed.unwrap_or_else(|| Value::text(text))
    }
}

pub(crate) fn is_outgoing(link: &syntax::Link) -> bool {
    link.place != LinkPlace::Comment && !link.target.is_empty()
}

/// As in Obsidian, a key in another letter case will do.
pub(crate) fn entry_named<'a>(document: &'a Document, name: &str) -> Option<&'a syntax::Entry> {
    let entries = || document.entries().iter();
    entries()
        .find(|it| it.key == name)
        .or_else(|| entries().find(|it| it.key.eq_ignore_ascii_case(name)))
}

fn distinct_tags<'a>(sign: &str, tags: impl Iterator<Item = (&'a str, Span)>) -> Value {
    let mut seen = FxHashSet::default();
    let distinct = tags.filter(|(name, _)| seen.insert(fold(name)));
    Value::list(distinct.map(|(name, _)| Value::Tag(CompactString::new(sign) + name)))
}
