//! The settings of a schema that take one word from a fixed list.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An enum whose variants are written as words in a schema file.
pub(super) trait Word: Copy + 'static {
    const ALL: &[(&str, Self)];
}

macro_rules! words {
    ($(#[$about:meta])* $name:ident { $($(#[$meta:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, JsonSchema)]
        pub enum $name {
            $($(#[$meta])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            #[allow(dead_code, reason = "not every such enum is shown to anyone")]
            pub fn as_str(self) -> &'static str {
                match self {
                    $($name::$variant => $word,)+
                }
            }
        }

        impl Word for $name {
            const ALL: &[(&str, Self)] = &[$(($word, $name::$variant),)+];
        }
    };
}

words! {
    /// Where a schema is written.
    Origin {
        Builtin = "builtin",
        Workspace = "workspace",
    }
}

words! {
    /// Whether an edge may use a relationship that the schema does not declare.
    RelationshipMode {
        /// Only declared relationships.
        Strict = "strict",
        /// Any name.
        Open = "open",
    }
}

words! {
    /// The kind of value that a field holds.
    FieldType {
        /// Any single value, kept as it is written.
        String = "string",
        Number = "number",
        Integer = "integer",
        /// `true` or `false`.
        Boolean = "boolean",
        /// A day, such as 2026-03-14.
        Date = "date",
        /// A day and a time, such as 2026-03-14T09:30:00Z.
        Datetime = "datetime",
        /// An address with a scheme, such as https://example.com.
        Url = "url",
        /// A wiki-link or Markdown link.
        Link = "link",
        /// A mapping, whose keys `fields` may describe.
        Object = "object",
        /// Not checked.
        Any = "any",
    }
}

words! {
    /// What an edge means to the engine.
    Role {
        /// The target is the source's parent.
        Hierarchy = "hierarchy",
        /// The source replaces the target.
        Supersedes = "supersedes",
        /// Both ends are contested.
        Contradicts = "contradicts",
        /// The source is evidence for the target.
        Supports = "supports",
        /// The two ends are not duplicates, however alike they look.
        Distinct = "distinct",
        /// The target is a problem, and the source puts an end to it.
        Resolves = "resolves",
    }
}

words! {
    /// Whether a writer may add the edge as a Relationships row.
    ManualAuthoring {
        Allow = "allow",
        Forbidden = "forbidden",
    }
}

words! {
    /// Whether a Relationships row has text after its link.
    EdgeDescription {
        Forbidden = "forbidden",
        Optional = "optional",
        Required = "required",
    }
}

words! {
    /// What happens to an agent's write. Later variants are stricter.
    ReviewMode {
        /// It applies.
        Auto = "auto",
        /// It applies as unconfirmed, and waits in the inbox.
        Notify = "notify",
        /// It applies only once a person confirms it.
        Hold = "hold",
    }
}

words! {
    /// Where the edges of a computed relationship come from.
    Computation {
        /// From the link fields that name the relationship.
        LinkFields = "link_fields",
        /// Between entities whose text is nearly the same.
        SimilarText = "similar_text",
        /// Between entities that agree in every key under `compare`.
        EqualValues = "equal_values",
    }
}

impl FieldType {
    /// Whether its values are written without quotes in YAML and JSON.
    pub fn is_literal(self) -> bool {
        matches!(self, FieldType::Number | FieldType::Integer | FieldType::Boolean)
    }
}

words! {
    /// How a rule's findings are reported.
    Level {
        Error = "error",
        Warn = "warn",
        Warning = "warning",
        Hint = "hint",
        Off = "off",
    }
}
