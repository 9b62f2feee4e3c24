//! The frontmatter that says who made a note, who vouches for it, and what wikic keeps with it.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::edit;
use crate::schema::parse_instant;
use crate::syntax::{Document, Node};

pub const CREATED: &str = "created_date";
pub const MODIFIED: &str = "last_modified";
pub const GENERATED: &str = "generated";
pub const VERIFIED: &str = "verified";
pub const SOURCES: &str = "sources";
pub const STALE_AFTER: &str = "stale_after";
/// Holds a mapping with the four keys below.
pub const OWN: &str = "wikic";
pub const ALSO: &str = "also";
pub const ARCHIVED: &str = "archived";
pub const SESSION: &str = "session";
pub const VISIBILITY: &str = "visibility";

/// The fields of a quoted note. A held claim's record has them too.
pub const SOURCE: &str = "source";
pub const AT: &str = "at";
pub const KEY: &str = "key";
pub const SIGNALS: &str = "signals";
pub const VALID_FROM: &str = "valid_from";
pub const VALID_UNTIL: &str = "valid_until";

pub const PERSON_PREFIX: &str = "human:";
pub const FEEDER_PREFIX: &str = "process:";

#[derive(Clone, Copy)]
pub struct Provenance<'a>(&'a Document);

/// `{by, at}`: the value of `generated`, or an item of `verified`.
#[derive(Clone, Copy)]
pub struct Stamp<'a>(&'a Node);

/// The value of `wikic.archived`.
#[derive(Serialize)]
pub struct ArchiveStamp<'a> {
    pub by: &'a str,
    pub at: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'a str>,
    /// The link target of what takes its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub successor: Option<&'a str>,
}

impl Document {
    pub fn provenance(&self) -> Provenance<'_> {
        Provenance(self)
    }
}

impl<'a> Provenance<'a> {
    pub fn generated(self) -> Option<Stamp<'a>> {
        self.0.field(GENERATED).map(Stamp)
    }

    pub fn stamps(self, key: &str) -> impl Iterator<Item = Stamp<'a>> + use<'a> {
        self.0.field(key).into_iter().flat_map(Node::items).map(Stamp)
    }

    /// Whether a program made the note. One that a person made gets no stamps.
    pub fn is_generated(self) -> bool {
        self.generated().and_then(Stamp::by).is_some_and(|by| !by.starts_with(PERSON_PREFIX))
    }

    pub fn is_from_agent(self) -> bool {
        let is_fed = |by: &str| by.starts_with(FEEDER_PREFIX);
        self.is_generated() && !self.generated().and_then(Stamp::by).is_some_and(is_fed)
    }

    /// Whether a person wrote or confirmed it.
    pub fn is_persons_work(self) -> bool {
        let mut confirmers = self.stamps(VERIFIED).filter_map(Stamp::by);
        !self.is_generated() || confirmers.any(|by| by.starts_with(PERSON_PREFIX))
    }

    pub fn time(self, key: &str) -> Option<Timestamp> {
        parse_instant(self.0.field(key)?.text()?)
    }

    /// A value under `wikic`.
    pub fn own(self, key: &str) -> Option<&'a Node> {
        self.0.field(OWN)?.get(key)
    }

    /// All under `wikic`, with one key set or taken out. `None` if it holds other data than a mapping.
    pub fn own_with(self, key: &str, value: Option<Value>) -> Option<Value> {
        let mut own = match self.0.field(OWN).map(edit::field_value) {
            Some(Value::Object(own)) => own,
            None | Some(Value::Null) => Map::new(),
            Some(_) => return None,
        };
        match value {
            Some(value) => own.insert(key.into(), value),
            None => own.shift_remove(key),
        };
        Some(own.into())
    }
}

impl<'a> Stamp<'a> {
    pub fn by(self) -> Option<&'a str> {
        self.0.get("by")?.text()
    }

    pub fn at(self) -> Option<Timestamp> {
        parse_instant(self.0.get("at")?.text()?)
    }
}

pub fn credit_for_person(name: &str) -> String {
    format!("{PERSON_PREFIX}{name}")
}
