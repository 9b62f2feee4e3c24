//! Merging frontmatter.

use serde_json::{Map, Value};
use wikic_compiler::edit::{field_value, set_field, unset_field};
use wikic_compiler::provenance::{MODIFIED, VERIFIED};
use wikic_compiler::syntax::{Document, parse};

use super::lines::{self, Direction};

/// Keys that wikic updates by itself. They never collide.
pub(super) const STAMPS: [&str; 2] = [MODIFIED, VERIFIED];

/// Applies the frontmatter edit from `base` to `wanted` to both `base` and `present`.
pub(super) fn apply_edit(base: String, wanted: &str, present: String) -> Option<(String, String)> {
    let texts = [base.as_str(), wanted, &present];
    let documents = texts.map(parse);
    let [base_head, wanted_head, head] =
        [0, 1, 2].map(|it| &texts[it][..documents[it].body_start()]);
    if base_head == wanted_head {
        return Some((base, present));
    }
    let body = &present[head.len()..];
    let base = [wanted_head, &base[base_head.len()..]].concat();
    if base_head == head {
        return Some((base, [wanted_head, body].concat()));
    }

    let [old, new, own] = documents.each_ref().map(values);
    let expected = merge_maps(&old, &new, &own, 1)?;
    // Try a line merge first, since that also restores comments and quoting.
    let by_line =
        lines::merge(base_head, wanted_head, head, Direction::Undo).map(|head| head + body);
    let is_right = |text: &String| {
        let document = parse(text);
        document.problems.len() <= documents[2].problems.len()
            && text[document.body_start()..] == *body
            && values(&document) == expected
    };
    if let Some(merged) = by_line.filter(is_right) {
        return Some((base, merged));
    }
    let mut merged = present.clone();
    for key in own.keys().chain(expected.keys()).filter(|key| own.get(*key) != expected.get(*key)) {
        merged = match expected.get(key) {
            Some(value) => set_field(&merged, key, value).ok()?,
            None => unset_field(&merged, key).ok()?,
        };
    }
    Some((base, merged))
}

/// `text` with the value that `source` has for a key, if both have the key.
pub(super) fn with_value_of(text: String, key: &str, source: &str) -> String {
    match parse(source).field(key).map(field_value) {
        Some(value) if parse(&text).field(key).is_some() => {
            set_field(&text, key, &value).unwrap_or(text)
        }
        _ => text,
    }
}

fn values(document: &Document) -> Map<String, Value> {
    document.entries().iter().map(|it| (it.key.to_string(), field_value(&it.value))).collect()
}

/// `depth` is how many more levels of mappings are merged by key.
fn merge_maps(
    base: &Map<String, Value>,
    wanted: &Map<String, Value>,
    present: &Map<String, Value>,
    depth: usize,
) -> Option<Map<String, Value>> {
    let mut merged = present.clone();
    for key in base.keys().chain(wanted.keys()) {
        let sides @ [old, new, own] = [base, wanted, present].map(|it| it.get(key));
        let value = match () {
            _ if old == new || own == new => continue,
            _ if own == old => new.cloned(),
            _ if sides.iter().flatten().all(|it| it.is_array()) => Some(merge_lists(sides)),
            _ if depth > 0 && sides.iter().flatten().all(|it| it.is_object()) => {
                let [old, new, own] =
                    sides.map(|it| it.and_then(Value::as_object).cloned().unwrap_or_default());
                Some(merge_maps(&old, &new, &own, depth - 1)?.into())
            }
            _ if STAMPS.contains(&key.as_str()) => continue,
            _ => return None,
        };
        match value {
            Some(value) => merged.insert(key.clone(), value),
            None => merged.shift_remove(key),
        };
    }
    Some(merged)
}

/// Merges lists as sets, which suits aliases and tags.
fn merge_lists(sides: [Option<&Value>; 3]) -> Value {
    let [base, wanted, present] =
        sides.map(|it| it.and_then(Value::as_array).map_or(&[][..], Vec::as_slice));
    let kept = present.iter().filter(|it| wanted.contains(it) || !base.contains(it));
    let added = wanted.iter().filter(|it| !base.contains(it) && !present.contains(it));
    kept.chain(added).cloned().collect()
}
