//! The frontmatter keys that a caller sets and unsets.

use serde_json::Value;
use wikic_compiler::edit;
use wikic_compiler::provenance::{GENERATED, OWN, VERIFIED};
use wikic_compiler::syntax::{self, is_type_name};
use wikic_engine::field_shapes::FieldShapes;
use wikic_engine::naming;

use super::Draft;

/// Keys that say who wrote an entity and who vouches for it, and so are not a caller's to set.
const PROTECTED_KEYS: [&str; 4] = ["type", GENERATED, VERIFIED, OWN];
const DEEPEST_VALUE: usize = 32;

pub(crate) struct FieldChange<'c> {
    pub(crate) argument: String,
    pub(crate) key: &'c str,
    /// `None` unsets it.
    pub(crate) value: Option<&'c Value>,
}

impl Draft<'_> {
    /// Gives the keys whose text changed.
    pub(crate) fn set_metadata<'c>(
        &mut self,
        changes: impl IntoIterator<Item = FieldChange<'c>>,
    ) -> Vec<String> {
        let changes = Vec::from_iter(changes);
        let shapes = FieldShapes::new(self.view, &self.path, &self.text, self.entity_type);
        let decoded = Vec::from_iter(changes.iter().map(|it| shapes.decoded(it.key, it.value?)));
        drop(shapes);
        let mut allowed = Vec::new();
        for (change, decoded) in changes.into_iter().zip(&decoded) {
            let change = FieldChange { value: decoded.as_ref().or(change.value), ..change };
            match problem_of(&change, &self.text) {
                Some(problem) => self.fault(&change.argument, problem),
                None => allowed.push((change.value.map(|it| self.with_ordinary_links(it)), change)),
            }
        }
        let has_changed = self.apply_all(
            &allowed,
            |draft, changes| {
                let changes = changes.iter().map(|(value, change)| (change.key, value.as_ref()));
                draft.accept(edit::change_fields(&draft.text, &Vec::from_iter(changes)))
            },
            |draft, (value, FieldChange { argument, key, .. })| match value {
                Some(value) => draft.apply(argument, edit::set_field(&draft.text, key, value)),
                None => draft.apply(argument, edit::unset_field(&draft.text, key)),
            },
        );
        let changed = allowed.iter().zip(has_changed).filter(|(_, has_changed)| *has_changed);
        changed.map(|((_, change), _)| change.key.into()).collect()
    }

    fn with_ordinary_links(&self, value: &Value) -> Value {
        match value {
            Value::String(text) if text.contains("[[") => {
                naming::with_ordinary_links(self.view, &self.path, text).into()
            }
            Value::Array(items) => items.iter().map(|it| self.with_ordinary_links(it)).collect(),
            Value::Object(entries) => entries
                .iter()
                .map(|(key, it)| (key.clone(), self.with_ordinary_links(it)))
                .collect(),
            other => other.clone(),
        }
    }
}

fn problem_of(FieldChange { key, value, .. }: &FieldChange, text: &str) -> Option<&'static str> {
    // A link or a list gives no type, so it may stand wherever it takes none away.
    let is_data = *key == "type"
        && value.is_none_or(|it| it.is_array() || it.as_str().is_some_and(|it| !is_type_name(it)))
        && syntax::parse(text).declared_type().is_none();
    match value {
        _ if !is_data && PROTECTED_KEYS.iter().any(|it| it.eq_ignore_ascii_case(key.trim())) => {
            Some("is set by wikic or by people, never through `metadata`")
        }
        _ if key.trim().is_empty() || *key == "<<" => Some("needs a key"),
        Some(value) if is_deeper_than(value, DEEPEST_VALUE) => Some("is nested too deeply"),
        _ => None,
    }
}

fn is_deeper_than(value: &Value, depth: usize) -> bool {
    match value {
        Value::Array(items) => depth == 0 || items.iter().any(|it| is_deeper_than(it, depth - 1)),
        Value::Object(entries) => {
            depth == 0 || entries.values().any(|it| is_deeper_than(it, depth - 1))
        }
        _ => false,
    }
}
