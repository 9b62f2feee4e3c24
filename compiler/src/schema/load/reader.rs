//! Turning the scalars of one schema file into values, and collecting what is wrong with them.

use std::sync::Arc;

use compact_str::CompactString;
use jiff::SignedDuration;

use super::yaml::{Entries, Keys, Located, Scalar, Values};
use super::{FaultPlace, SchemaFault};
use crate::schema::words::Word;
use crate::schema::{HouseRule, Location, SchemaFile, parse_duration, suggest};
use crate::text::{Span, excerpt};

pub struct Reader<'a> {
    pub file: &'a Arc<SchemaFile>,
    pub faults: &'a mut Vec<SchemaFault>,
    /// Names that can be checked only once every schema of the mem is read.
    pub mentions: Vec<Mention>,
    pub rules: Vec<Arc<HouseRule>>,
}

pub struct Mention {
    pub kind: MentionKind,
    pub name: CompactString,
    pub location: Location,
}

pub enum MentionKind {
    Type,
    /// In `propagating_relationships`.
    Relationship {
        of_type: CompactString,
    },
    /// In a link field, which makes an edge from that type.
    FieldRelationship {
        of_type: CompactString,
    },
    /// In `compare`, for entities of these types.
    Field {
        of_types: Vec<CompactString>,
    },
}

impl Reader<'_> {
    pub fn location(&self, span: Span) -> Location {
        Location { file: self.file.clone(), span }
    }

    pub fn fault(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        let place = FaultPlace::File(self.location(span));
        self.faults.push(SchemaFault { place, message: message.into(), help: help.into() });
    }

    pub fn mention(&mut self, kind: MentionKind, name: CompactString, span: Span) -> CompactString {
        self.mentions.push(Mention { kind, name: name.clone(), location: self.location(span) });
        name
    }

    /// `place` completes "unknown key in …".
    pub fn known_keys<'k, T>(&mut self, keys: &'k Keys<T>, place: &str) -> &'k T {
        for key in &keys.unknown.found {
            let message = format!("unknown key `{}` in {place}", excerpt(&key.value));
            self.fault(key.span, message, suggest(&key.value, keys.unknown.known.iter().copied()));
        }
        &keys.value
    }

    /// The entries with their folded names, without those whose name is empty or taken.
    pub fn named<'e, T>(
        &mut self,
        entries: &'e Entries<T>,
        noun: &str,
        fold: fn(&str) -> CompactString,
    ) -> Vec<(Located<CompactString>, &'e T)> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut named = Vec::new();
        for (key, value) in &entries.0 {
            let (name, span) = (fold(&key.value), key.span);
            if name.is_empty() {
                self.fault(span, format!("this {noun} has no name"), "use letters or digits");
            } else if !seen.insert(name.clone()) {
                let message = format!("the {noun} `{}` is declared twice", excerpt(&name));
                self.fault(
                    span,
                    message,
                    "names that differ only in case or separators are one name",
                );
            } else {
                named.push((Located { value: name, span }, value));
            }
        }
        named
    }

    pub fn scalar<T: FromScalar>(&mut self, scalar: &Option<Scalar<T>>) -> Option<T> {
        let Located { value, span } = &scalar.as_ref()?.0;
        T::from_scalar(value.trim())
            .map_err(|help| {
                self.fault(*span, format!("`{}` is not valid here", excerpt(value)), help)
            })
            .ok()
    }

    pub fn flag(&mut self, scalar: &Option<Scalar<bool>>) -> bool {
        self.scalar(scalar).unwrap_or(false)
    }

    pub fn items(&self, values: &Values) -> Vec<Located<String>> {
        values.items(&self.file.text)
    }

    pub fn texts(&self, values: &Values) -> Vec<String> {
        self.items(values).into_iter().map(|item| item.value.trim().to_owned()).collect()
    }
}

pub fn prose(text: &Option<String>) -> String {
    text.as_deref().unwrap_or_default().trim().to_owned()
}

pub trait FromScalar: Sized {
    /// The error is a help line.
    fn from_scalar(text: &str) -> Result<Self, String>;
}

impl<T: Word> FromScalar for T {
    fn from_scalar(text: &str) -> Result<T, String> {
        let found = T::ALL.iter().find(|(word, _)| *word == text).map(|(_, value)| *value);
        found.ok_or_else(|| suggest(text, T::ALL.iter().map(|(word, _)| *word)))
    }
}

impl FromScalar for bool {
    fn from_scalar(text: &str) -> Result<bool, String> {
        text.to_ascii_lowercase().parse().map_err(|_| "write `true` or `false`".to_owned())
    }
}

impl FromScalar for usize {
    fn from_scalar(text: &str) -> Result<usize, String> {
        text.parse().map_err(|_| "write a whole number, 0 or more".to_owned())
    }
}

/// The only fractions in a schema are weights.
impl FromScalar for f64 {
    fn from_scalar(text: &str) -> Result<f64, String> {
        let weight = text.parse().ok().filter(|weight| (0.0..=1e6).contains(weight));
        weight.ok_or_else(|| "write a number from 0 to 1000000, such as `1.5`".to_owned())
    }
}

impl FromScalar for SignedDuration {
    fn from_scalar(text: &str) -> Result<SignedDuration, String> {
        parse_duration(text)
            .ok_or_else(|| "write hours, days or weeks, such as `14 days`".to_owned())
    }
}
