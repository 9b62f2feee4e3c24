//! A refusal, and what it tells beyond its message.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};
use wikic_compiler::text::counted;
use wikic_workspace::ChangeId;
use wikic_workspace::report::Finding;

use super::codes::Code;

/// Why a request was turned down. A refused request has written nothing.
#[derive(Debug, Clone, Serialize)]
pub struct Refusal {
    pub code: Code,
    /// What is wrong, in one short lower-case sentence.
    pub message: String,
    /// What the caller needs to get it right next time. It is written as one object.
    #[serde(serialize_with = "as_object")]
    pub details: Vec<Detail>,
    /// What to do about it.
    pub remedy: String,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Detail {
    Faults(Vec<Fault>),
    Diagnostics(Vec<Finding>),
    /// All faults of a write that has several.
    Refusals(Vec<Refusal>),
    /// The names that may have been meant.
    Suggestions(Vec<String>),
    RetryAfterMs(u64),
    #[serde(rename = "found")]
    Credentials(Vec<FoundCredential>),
    #[serde(untagged)]
    Collision(Box<Collision>),
    /// Keys that are only shown. What the program reads back has a variant of its own.
    #[serde(untagged)]
    Shown(Map<String, Value>),
}

/// One thing that is wrong with the arguments.
#[derive(Debug, Clone, Serialize)]
pub struct Fault {
    /// Where it is, such as `relations[2].type`.
    pub argument: String,
    pub problem: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allowed: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct FoundCredential {
    /// An argument or a file. Never the text itself.
    pub(crate) place: String,
    pub kind: &'static str,
}

/// For `EDITS_COLLIDE`: three versions of the lines in which they differ.
#[derive(Debug, Clone, Serialize)]
pub struct Collision {
    pub path: String,
    /// Where the excerpts begin, from 1.
    pub line: usize,
    pub before: String,
    pub after: String,
    pub present: String,
    /// The recorded changes of the file since, the newest first.
    pub later_changes: Vec<ChangeId>,
}

/// Declares a method that gives the list of one variant, or an empty one.
macro_rules! lists {
    ($($name:ident: $variant:ident($item:ty),)*) => {$(
        pub fn $name(&self) -> &[$item] {
            let mut details = self.details.iter();
            details.find_map(|it| if let Detail::$variant(list) = it { Some(&list[..]) } else { None }).unwrap_or_default()
        }
    )*};
}

impl Refusal {
    /// A refusal with no details and the code's usual remedy.
    pub fn new(code: Code, message: impl Into<String>) -> Refusal {
        Refusal { code, message: message.into(), details: Vec::new(), remedy: code.remedy().into() }
    }

    /// Takes the place of an earlier detail of its kind.
    pub fn with(mut self, detail: Detail) -> Refusal {
        let kind = std::mem::discriminant(&detail);
        match self.details.iter_mut().find(|it| std::mem::discriminant(*it) == kind) {
            Some(known) if !matches!(known, Detail::Shown(_)) => *known = detail,
            _ => self.details.push(detail),
        }
        self
    }

    /// Adds a key that is only shown.
    pub fn with_detail(self, key: &str, value: impl Serialize) -> Refusal {
        let value = serde_json::to_value(value).unwrap_or_default();
        self.with(Detail::Shown(Map::from_iter([(key.into(), value)])))
    }

    pub fn with_remedy(mut self, remedy: impl Into<String>) -> Refusal {
        self.remedy = remedy.into();
        self
    }

    lists! {
        faults: Faults(Fault),
        diagnostics: Diagnostics(Finding),
        refusals: Refusals(Refusal),
        suggestions: Suggestions(String),
        credentials: Credentials(FoundCredential),
    }

    pub fn retry_after_ms(&self) -> Option<u64> {
        self.details
            .iter()
            .find_map(|it| if let Detail::RetryAfterMs(it) = it { Some(*it) } else { None })
    }

    pub fn collision(&self) -> Option<&Collision> {
        self.details
            .iter()
            .find_map(|it| if let Detail::Collision(it) = it { Some(&**it) } else { None })
    }
}

impl Collision {
    pub fn versions(&self) -> [(&'static str, &str); 3] {
        [
            ("Before the change", &self.before),
            ("After the change", &self.after),
            ("Now", &self.present),
        ]
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}

/// One refusal for several faults. It has the code and details of the first that has a code of its
/// own, and lists them all under `refusals`.
pub fn merged(mut faults: Vec<Refusal>) -> Option<Refusal> {
    faults.sort_by_key(|fault| fault.code == Code::ValidationFailed);
    let mut first = faults.first()?.clone();
    let diagnostics = faults.iter().flat_map(Refusal::diagnostics).take(MAX_FAULTS);
    let diagnostics = Vec::from_iter(diagnostics.cloned());
    if !diagnostics.is_empty() {
        first = first.with(Detail::Diagnostics(diagnostics));
    }
    let count = faults.len();
    if count == 1 {
        return Some(first);
    }
    first.message += &format!("; and {}", counted(count - 1, "more fault"));
    faults.truncate(MAX_FAULTS);
    for fault in &mut faults {
        fault.details.retain(|it| !matches!(it, Detail::Diagnostics(_)));
    }
    Some(first.with_detail("refusal_count", count).with(Detail::Refusals(faults)))
}

/// The most that a refusal lists.
pub(crate) const MAX_FAULTS: usize = 100;

fn as_object<S: Serializer>(details: &[Detail], serializer: S) -> Result<S::Ok, S::Error> {
    let mut object = Map::new();
    for detail in details {
        if let Ok(Value::Object(keys)) = serde_json::to_value(detail) {
            object.extend(keys);
        }
    }
    // The list of foreign text is to be read before that text.
    if let Some((key, names)) = object.shift_remove_entry("untrusted") {
        object.shift_insert(0, key, names);
    }
    object.serialize(serializer)
}
