use super::Value;
use crate::query::Fault;
use crate::schema::suggest;
use crate::text::{Span, excerpt};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    /// Not known before the expression runs.
    Any,
    Boolean,
    Number,
    Duration,
    Date,
    Text,
    Link,
    File,
    List,
    Object,
    Pattern,
    Html,
    Icon,
    Image,
    Null,
    // Objects whose keys the checker knows.
    TaskRow,
    LinkRow,
    TagRow,
}

const NAMES: [(Type, &str); 18] = [
    (Type::Text, "string"),
    (Type::Number, "number"),
    (Type::Boolean, "boolean"),
    (Type::Date, "date"),
    (Type::Duration, "duration"),
    (Type::List, "list"),
    (Type::Object, "object"),
    (Type::Link, "link"),
    (Type::File, "file"),
    (Type::Pattern, "regexp"),
    (Type::Null, "null"),
    (Type::Html, "html"),
    (Type::Icon, "icon"),
    (Type::Image, "image"),
    (Type::Any, "any"),
    (Type::TaskRow, "task"),
    (Type::LinkRow, "row of links"),
    (Type::TagRow, "tag"),
];

impl Type {
    /// Those that a property can have.
    pub(crate) const OF_VALUES: [Type; 7] =
        [Type::Text, Type::Number, Type::Boolean, Type::Date, Type::List, Type::Object, Type::Link];

    pub fn name(self) -> &'static str {
        NAMES.iter().find(|it| it.0 == self).map_or("", |it| it.1)
    }

    pub(crate) fn named(name: &str) -> Option<Type> {
        NAMES.iter().find(|it| it.1.eq_ignore_ascii_case(name)).map(|it| it.0)
    }

    pub(crate) fn read(name: &str) -> Result<Type, Mismatch> {
        Type::named(name).ok_or_else(|| {
            let help = suggest(name, NAMES.iter().map(|it| it.1));
            Mismatch::new(format!("there is no type `{}`", excerpt(name)), help)
        })
    }

    pub(crate) fn with_article(self) -> String {
        match self {
            Type::Null | Type::Html => self.name().into(),
            Type::Object | Type::Icon | Type::Image => format!("an {}", self.name()),
            _ => format!("a {}", self.name()),
        }
    }
}

impl Value {
    /// For a message about a value of the wrong type.
    pub(crate) fn described(&self) -> String {
        match self {
            Value::Text(text) => format!("the string `{}`", excerpt(text)),
            _ => self.value_type().with_article(),
        }
    }

    pub fn value_type(&self) -> Type {
        match self {
            Value::Null => Type::Null,
            Value::Boolean(_) => Type::Boolean,
            Value::Number(_) => Type::Number,
            Value::Text(_) | Value::Tag(_) => Type::Text,
            Value::Date(_) => Type::Date,
            Value::Duration(_) => Type::Duration,
            Value::List(_) => Type::List,
            Value::Object(_) => Type::Object,
            Value::Link(_) => Type::Link,
            Value::File(_) => Type::File,
            Value::Pattern(_) => Type::Pattern,
            Value::Markup(markup, _) => *markup,
        }
    }
}

/// Why an operation has no result. The caller knows the place.
#[derive(Debug)]
pub(crate) struct Mismatch {
    message: String,
    help: String,
    /// A limit ends the query. Any other fault makes one value null.
    pub is_limit: bool,
}

impl Mismatch {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Mismatch {
        Mismatch { message: message.into(), help: help.into(), is_limit: false }
    }

    pub fn limit(message: impl Into<String>, help: impl Into<String>) -> Mismatch {
        Mismatch { is_limit: true, ..Mismatch::new(message, help) }
    }

    pub fn expected(expected: &str, found: Type) -> Mismatch {
        let message = format!("expected {expected}, found {}", found.with_article());
        Mismatch::new(message, "convert it with `number()`, `date()`, `link()` or `toString()`")
    }

    pub fn at(self, span: Span) -> Fault {
        Fault { span, message: self.message, help: self.help }
    }
}

impl From<(String, String)> for Mismatch {
    fn from((message, help): (String, String)) -> Mismatch {
        Mismatch::new(message, help)
    }
}
