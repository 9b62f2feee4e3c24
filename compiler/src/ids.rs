//! Strings with a meaning of their own, so that one cannot be passed for another.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Lets a newtype around a `String` be read, printed and looked up as text.
#[macro_export]
macro_rules! reads_as_text {
    ($name:ident) => {
        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl PartialEq<&str> for $name {
            fn eq(&self, other: &&str) -> bool {
                self.0 == *other
            }
        }

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl std::borrow::Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(formatter)
            }
        }

        impl From<$name> for String {
            fn from(text: $name) -> String {
                text.0
            }
        }
    };
}

/// `<mem>--<name>`, of a note or a stub. What a caller types is looked up, and never taken for one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityId(String);

reads_as_text!(EntityId);

impl EntityId {
    pub fn new(mem: &str, name: &str) -> EntityId {
        EntityId(format!("{mem}--{name}"))
    }

    pub(crate) fn with_suffix(self, suffix: &str) -> EntityId {
        EntityId(self.0 + suffix)
    }
}

// Where entities are filed: `<mem>/<folder>`. A doc comment would end up in every tool's schema.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
#[schemars(inline)]
pub struct Scope(String);

reads_as_text!(Scope);

impl Scope {
    pub fn new(mem: &str, folder: &str) -> Scope {
        Scope(crate::paths::join(mem, folder))
    }

    /// With either kind of slash, without spaces around them, and without the empty ones and `.`.
    pub fn segments(&self) -> impl Iterator<Item = &str> {
        self.0.split(['/', '\\']).map(str::trim).filter(|it| !matches!(*it, "" | "."))
    }
}

impl From<&str> for Scope {
    fn from(written: &str) -> Scope {
        Scope(written.into())
    }
}
