//! The properties and relationships that a query names and no note has. Without a word of them, a
//! typo would look like a true answer with no rows.

use std::collections::BTreeSet;

use compact_str::CompactString;
use indexmap::IndexMap;

use super::Warning;
use super::worker::Shared;
use crate::graph::{REFERENCES, typed_links};
use crate::query::{Call, Expression, Fault, Kind, Rows, Type, builtins, is_bare_name};
use crate::schema::one_of;
use crate::text::{Span, closest, excerpt, relationship_name};
use crate::{FileId, Snapshot};

type Wanted<'a> = IndexMap<CompactString, (&'a Expression, Span)>;

pub(super) fn unknown(snapshot: &Snapshot, shared: &Shared) -> Vec<Warning> {
    let (mut properties, mut relationships) = (Wanted::new(), Wanted::new());
    for (expression, node) in shared.query.nodes() {
        match &node.kind {
            Kind::Property { name, .. } => {
                _ = properties.entry(name.clone()).or_insert((expression, node.span))
            }
            Kind::Call(Call { name, arguments, .. })
                if matches!(&**name, "related" | "incoming" | "reaches") =>
            {
                if let Some(name) =
                    arguments[0].as_text().map(relationship_name).filter(|it| it != REFERENCES)
                {
                    relationships.entry(name).or_insert((expression, arguments[0].span));
                }
            }
            _ => {}
        }
    }
    let notes = || snapshot.entities().filter(|file| (shared.visible)(snapshot, *file));
    let keys = |file: FileId| {
        let fields = snapshot.type_definition(file).into_iter().flat_map(|it| &it.fields);
        let defaults = fields.filter(|it| !it.default.is_empty()).map(|it| it.name.as_str());
        snapshot.document(file).entries().iter().map(|it| it.key.as_str()).chain(defaults)
    };
    let names = |file| {
        typed_links(snapshot.document(file), snapshot.type_definition(file))
            .map(|it| it.relationship)
    };

    let mut warnings = Vec::new();
    let mut warn = |(expression, span): (&Expression, Span), message, help| {
        warnings.push(Warning {
            problem: expression.problem(Fault::new(span, message, help)),
            rows: None,
        });
    };
    let known = strike_out(&mut properties, notes().flat_map(keys));
    for (name, place) in properties {
        let help = property_help(&name, &known, shared.query.rows);
        warn(place, format!("no note has a property `{}`", excerpt(&name)), help);
    }
    let known = strike_out(&mut relationships, notes().flat_map(names));
    for (name, place) in relationships {
        let help = match closest(&name, known.iter().copied()) {
            Some(meant) => format!("did you mean `{}`?", excerpt(meant)),
            None => format!("use {}", one_of(known.iter().copied().chain([REFERENCES]))),
        };
        warn(place, format!("no note has a relationship `{}`", excerpt(&name)), help);
    }
    warnings
}

/// Takes the names that occur out of `wanted`, and stops when none is left, which is mostly at
/// once. Returns the names that it saw.
pub(crate) fn strike_out<'a, Name: AsRef<str>, Place>(
    wanted: &mut IndexMap<Name, Place>,
    mut occurring: impl Iterator<Item = &'a str>,
) -> BTreeSet<&'a str> {
    let mut seen = BTreeSet::new();
    while !wanted.is_empty()
        && let Some(name) = occurring.next()
    {
        if seen.insert(name) {
            wanted.retain(|it, _| !it.as_ref().eq_ignore_ascii_case(name));
        }
    }
    seen
}

fn property_help(name: &str, known: &BTreeSet<&str>, rows: Rows) -> String {
    let has_field = |of: Type| {
        builtins().iter().any(|it| it.receiver == Some(of) && it.name == name && !it.is_function())
    };
    if let Some((item, _)) = rows.item().filter(|it| has_field(it.1)) {
        return format!("did you mean `{item}.{name}`?");
    }
    if has_field(Type::File) && name != "tags" {
        return format!("did you mean `file.{name}`?");
    }
    if matches!(name, "task" | "link") {
        return format!("`{name}` is for a query from `{name}s`");
    }
    // `monthly-uses` is a subtraction.
    let longer = || known.iter().copied().find(|it| it.split(['-', ' ']).any(|word| word == name));
    match closest(name, known.iter().copied()).or_else(longer) {
        Some(meant) if is_bare_name(meant) => {
            format!("did you mean `{}`?", excerpt(meant))
        }
        Some(meant) => format!("did you mean `note[\"{}\"]`?", excerpt(meant)),
        None if known.is_empty() => "if it is text, put it in quotes".into(),
        None => format!("use {}, or put text in quotes", one_of(known)),
    }
}
