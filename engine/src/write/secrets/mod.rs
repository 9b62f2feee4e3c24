//! Credentials, which are never stored.
//!
//! A credential is known by its shape or by what stands before it, and its value must not be a
//! placeholder. So prose about passwords, examples and hashes pass.

mod shapes;
mod tables;
mod values;

#[cfg(test)]
mod tests;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use serde_json::Value;
use shapes::credentials_in;

use crate::plan::Plan;
use crate::refusal::{Code, Detail, FoundCredential, Refusal};

/// The kinds of credential in a text, each once.
fn kinds_in(text: &str) -> IndexSet<&'static str> {
    credentials_in(text).map(|credential| credential.kind).collect()
}

/// Looks at every key and string of a tool's arguments, before any of them can be echoed or logged.
/// The `old` of a patch is let through, or a credential could never be taken out.
pub fn check_arguments(arguments: &Value) -> Result<(), Refusal> {
    let mut found = Vec::new();
    let mut pending = vec![(String::from("arguments"), arguments)];
    while let Some((place, value)) = pending.pop() {
        let at = |kind| FoundCredential { place: place.clone(), kind };
        match value {
            Value::String(text) => found.extend(kinds_in(text).into_iter().map(at)),
            Value::Array(items) => pending
                .extend(items.iter().enumerate().map(|(n, it)| (format!("{place}[{n}]"), it))),
            Value::Object(entries) => {
                for (key, value) in entries {
                    let in_key = kinds_in(key);
                    let is_patch = ["arguments.patch_sections.", "arguments.edits["]
                        .iter()
                        .any(|it| place.starts_with(it));
                    if in_key.is_empty() && !(key == "old" && is_patch) {
                        pending.push((
                            format!("{place}.{}", wikic_compiler::text::excerpt(key)),
                            value,
                        ));
                    }
                    found.extend(in_key.into_iter().map(at));
                }
            }
            _ => {}
        }
    }
    refuse(found)
}

/// Catches what was put together from harmless pieces, or came from no tool. A credential that a
/// file already held does not block other edits of it.
pub(super) fn check_plan(plan: &Plan) -> Result<(), Refusal> {
    let mut found = Vec::new();
    // An import that was held has passed this check already, or a person has waived it.
    let is_waived = plan.allows_secrets
        || plan.amendments.iter().any(|(record, _)| record.change.action == "import");
    for file in plan.files.iter().filter(|file| file.before != file.after) {
        if is_waived && file.from.is_none() {
            continue;
        }
        let [before, after] = file.texts();
        let mut credentials = credentials_in(after).peekable();
        if credentials.peek().is_none() {
            continue;
        }
        let known = FxHashSet::from_iter(credentials_in(before));
        let new = credentials.filter(|it| !known.contains(it)).map(|it| it.kind);
        let kinds = IndexSet::<&str>::from_iter(new);
        found.extend(
            kinds.into_iter().map(|kind| FoundCredential { place: file.path().into(), kind }),
        );
    }
    refuse(found)
}

fn refuse(found: Vec<FoundCredential>) -> Result<(), Refusal> {
    let Some(first) = found.first() else { return Ok(()) };
    let message = format!("`{}` holds a credential: {}", first.place, first.kind);
    Err(Refusal::new(Code::SecretDetected, message).with(Detail::Credentials(found)))
}
