//! The schema language: what a team's entities look like.
//!
//! [`load_schemas`] turns a mem's list of references into one immutable [`SchemaSet`].
//! `check_value` tests a value against a [`Field`]. Neither knows about Markdown;
//! [`skeleton`] and [`infer_schema`] lead from a schema to notes and back.

mod builtin;
mod classify;
mod definitions;
mod infer;
mod load;
mod memories;
mod set;
mod skeleton;
mod values;
mod words;

#[cfg(test)]
mod tests;

pub use builtin::builtin_references;
pub use definitions::{
    Bound, Computed, Condition, EntityType, Field, HouseRule, Location, Pattern, Relationship,
    Schema, SchemaFile, Section, Traits,
};
pub use infer::infer_schema;
pub use load::{FaultPlace, SchemaFault, load_schemas, schema_file_json_schema};
pub(crate) use load::{is_path, title_case};
pub use memories::{has_memory_types, is_free_text, is_memory_type};
pub use set::SchemaSet;
pub(crate) use set::path_glob;
pub use skeleton::skeleton;
pub(crate) use skeleton::{TO_DO, section_skeleton, untitled_skeleton};
pub use values::{ValueFault, check_scalar, is_link_to, parse_duration, parse_instant};
pub(crate) use values::{check_value, is_blank, is_link, iso_pieces, missing_fields, parse_number};
pub use words::{
    EdgeDescription, FieldType, ManualAuthoring, Origin, RelationshipMode, ReviewMode, Role,
};

use crate::provenance;

/// The relationship of body links, which every schema has.
pub const REFERENCES: &str = "REFERENCES";

/// The field in which a `quoted` entity keeps the words of its source.
pub const QUOTE_FIELD: &str = "quote";

/// Frontmatter keys that are valid on every type.
pub(crate) const COMMON_KEYS: [&str; 11] = [
    "type",
    "title",
    "aliases",
    "tags",
    provenance::CREATED,
    provenance::MODIFIED,
    provenance::GENERATED,
    provenance::VERIFIED,
    provenance::SOURCES,
    provenance::STALE_AFTER,
    provenance::OWN,
];

/// Names for a message: `` `a`, `b` or `c` ``. A long list is cut short, and says so.
pub(crate) fn one_of<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    const MAX_SHOWN: usize = 12;
    let mut names = names.into_iter();
    let quote = |name: T| format!("`{}`", crate::text::excerpt(name.as_ref()));
    let mut shown: Vec<String> = names.by_ref().take(MAX_SHOWN).map(quote).collect();
    let last = match names.count() {
        0 => shown.pop().unwrap_or_default(),
        rest => format!("{rest} more"),
    };
    if shown.is_empty() { last } else { format!("{} or {last}", shown.join(", ")) }
}

/// A help line for a name that is none of `known`: the likely one, or else all of them.
pub fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str> + Clone) -> String {
    match crate::text::closest(name, known.clone()) {
        Some(likely) => format!("did you mean `{}`?", crate::text::excerpt(likely)),
        None if known.clone().into_iter().next().is_none() => "none is declared".to_owned(),
        None => format!("use {}", one_of(known)),
    }
}

/// In draft 7, which every editor reads. A default of null is only Rust's way to say "absent".
pub(crate) fn json_schema_of<T: schemars::JsonSchema>() -> serde_json::Value {
    let drop_null_default =
        schemars::transform::RecursiveTransform(|schema: &mut schemars::Schema| {
            if schema.get("default").is_some_and(serde_json::Value::is_null) {
                schema.remove("default");
            }
        });
    let settings = schemars::generate::SchemaSettings::draft07().with_transform(drop_null_default);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}
