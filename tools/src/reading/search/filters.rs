//! From `entity_type` and `filters` to conditions that the index can test.

use std::borrow::Cow;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::Value;
use wikic_compiler::provenance::{CREATED, MODIFIED};
use wikic_engine::approval::{self, ReviewStatus};
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments, unknown_types};
use wikic_engine::retrieval::{
    ARCHIVED_FIELD, SESSION_FIELD, modified_within, type_filter, wanted_bound,
};
use wikic_engine::view::{Entity, View};
use wikic_search::{Condition, Filter, Key, Matches, Query};

/// A value, a list of values, or a range. Its schema is written by hand to keep it short.
#[derive(Deserialize)]
pub(super) struct FilterValue(Value);

type Bound = fn(String) -> Condition;

const BOUNDS: [(&str, Bound); 4] = [
    ("gt", Condition::Above),
    ("gte", Condition::AtLeast),
    ("lt", Condition::Below),
    ("lte", Condition::AtMost),
];

impl JsonSchema for FilterValue {
    fn schema_name() -> Cow<'static, str> {
        "FilterValue".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let bound = |meaning| json_schema!({"description": meaning, "type": ["string", "number"]});
        json_schema!({
            "type": ["string", "number", "boolean", "array", "object"],
            "items": {"type": ["string", "number", "boolean"]},
            "maxItems": 256,
            "properties": {
                "gt": bound("Above this number, date or text."),
                "gte": bound("At least this."),
                "lt": bound("Below this."),
                "lte": bound("At most this."),
            },
        })
    }
}

/// The conditions that are not a matter of an entity's own text, and so not in the index.
#[derive(Default)]
pub(super) struct Unindexed {
    review: Option<Vec<ReviewStatus>>,
    modified: Option<FxHashSet<Key>>,
}

impl Unindexed {
    pub(super) fn is_empty(&self) -> bool {
        self.review.is_none() && self.modified.is_none()
    }

    pub(super) fn accepts(&self, view: &View<'_>, entity: &Entity<'_>) -> bool {
        let status = || approval::review(view, entity).status;
        self.modified.as_ref().is_none_or(|keys| keys.contains(&entity.key()))
            && self.review.as_ref().is_none_or(|wanted| wanted.contains(&status()))
    }
}

/// Adds to the query the conditions that the index can test, and returns the others.
pub(super) fn add_to(
    query: &mut Query,
    view: &View<'_>,
    entity_type: Option<&str>,
    filters: IndexMap<String, FilterValue>,
) -> Result<Unindexed, Refusal> {
    const MAX_FILTERS: usize = 64;
    if filters.len() > MAX_FILTERS {
        let problem = format!("must have at most {MAX_FILTERS} keys");
        return Err(invalid_arguments([Fault::new("filters", problem)]));
    }
    let one_of = |field: &str, values| Filter {
        field: field.into(),
        conditions: vec![Condition::OneOf(values)],
    };
    if let Some(name) = entity_type {
        let declared = view.mems().filter_map(|mem| mem.schemas.entity_type(name));
        let mut spellings = Vec::from_iter(declared.map(|it| it.name.to_string()));
        // Where no schema has the type, `type: "[[Books]]"` is the closest thing to one.
        let condition = if spellings.is_empty() { Condition::OneOf } else { Condition::Facet };
        spellings.push(name.into());
        query.filters.push(Filter { field: "type".into(), conditions: vec![condition(spellings)] });
    } else if !filters.contains_key("type") {
        query.excluded.push(type_filter(view, |it| it.traits.raw));
    }
    if !filters.contains_key(ARCHIVED_FIELD) {
        query.excluded.push(Filter { field: ARCHIVED_FIELD.into(), conditions: Vec::new() });
    }

    let mut unindexed = Unindexed::default();
    for (name, FilterValue(value)) in filters {
        let values = match &value {
            Value::Array(items) => items.iter().map(text_of).collect(),
            single => vec![text_of(single)],
        };
        let field = if name == "session" { SESSION_FIELD } else { &name };
        match (field, &value) {
            ("review", _) => unindexed.review = Some(review_states(&values)?),
            (_, Value::Object(range)) => {
                for (key, bound) in range {
                    if let Some(wanted) = wanted_bound(view, field, &text_of(bound)) {
                        let problem = format!("must be {wanted}, as the values of that field are");
                        return Err(invalid_arguments([Fault::new(
                            &format!("filters.{name}.{key}"),
                            problem,
                        )]));
                    }
                }
                let bound = |(key, bound): &(&str, Bound)| Some(bound(text_of(range.get(*key)?)));
                let conditions = BOUNDS.iter().filter_map(bound).collect();
                query.filters.push(Filter { field: field.into(), conditions });
            }
            ("tags", _) => {
                let tags = values.iter().map(|tag| tag.trim_start_matches('#').into());
                query.filters.push(one_of(field, tags.collect()));
            }
            _ => query.filters.push(one_of(field, values)),
        }
    }
    if let Some(index) = query.filters.iter().position(|it| it.field == MODIFIED) {
        unindexed.modified = Some(modified_within(view, &query.filters.remove(index)));
    }
    Ok(unindexed)
}

/// An empty answer would hide a misspelt type or field from the caller, so that is a refusal.
pub(super) fn explain_no_hits(
    view: &View<'_>,
    matches: &Matches<'_>,
    query: &Query,
    entity_type: Option<&str>,
) -> Result<(), Refusal> {
    let is_undeclared = |name: &&str| {
        view.mems().next().is_some()
            && view
                .mems()
                .all(|mem| mem.schemas.is_exhaustive() && mem.schemas.entity_type(name).is_none())
    };
    if let Some(name) = entity_type.filter(is_undeclared) {
        return Err(unknown_types(&[name], view.type_names()));
    }
    if query.filters.is_empty() {
        return Ok(());
    }
    let mut known = matches.known_fields();
    let types = view.mems().flat_map(|mem| mem.schemas.types());
    known.extend(types.flat_map(|it| &it.fields).map(|field| field.name.as_str()));
    known.extend(["type", "mem", "tags", "session", "review", SESSION_FIELD, ARCHIVED_FIELD]);
    known.extend([CREATED, MODIFIED]);
    let unknown = query.filters.iter().map(|filter| &filter.field);
    let faults =
        Vec::from_iter(unknown.filter(|name| !known.contains(name.as_str())).map(|name| {
            Fault::new(&format!("filters.{name}"), "is not a field of any entity")
                .allowing(name, known.iter().copied())
        }));
    if faults.is_empty() { Ok(()) } else { Err(invalid_arguments(faults)) }
}

fn review_states(names: &[String]) -> Result<Vec<ReviewStatus>, Refusal> {
    let state = |name: &String| {
        ReviewStatus::ALL.iter().copied().find(|status| status.name() == name).ok_or_else(|| {
            let allowed = ReviewStatus::ALL.iter().map(|status| status.name());
            let fault = Fault::new("filters.review", "is not a review state");
            invalid_arguments([fault.allowing(name, allowed)])
        })
    };
    names.iter().map(state).collect()
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
