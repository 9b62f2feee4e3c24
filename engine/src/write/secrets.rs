//! Credentials, which are never stored.
//!
//! Only shapes that nothing else has are looked for, so prose about passwords and hashes passes.

use std::sync::LazyLock;

use regex::RegexSet;
use rustc_hash::FxHashSet;
use serde::Serialize;
use serde_json::Value;

use super::Plan;
use crate::refusal::{Code, Refusal};

const KINDS: &[(&str, &str)] = &[
    ("private key", r"-----BEGIN [A-Z ]{0,24}PRIVATE KEY( BLOCK)?-----"),
    ("AWS access key", r"\b(AKIA|ASIA)[0-9A-Z]{16}\b"),
    ("AWS secret key", r#"(?i:secret_?access_?key)["']?\s*[:=]\s*["']?[A-Za-z0-9/+]{40}"#),
    ("Azure account key", r"AccountKey=[A-Za-z0-9/+]{40}"),
    ("Google API key", r"\bAIza[0-9A-Za-z_-]{35}"),
    ("GitHub token", r"\b(gh[pousr]_[A-Za-z0-9]{30}|github_pat_[A-Za-z0-9_]{22})"),
    ("GitLab token", r"\bglpat-[A-Za-z0-9_-]{20}"),
    (
        "Slack token",
        r"\bxox[abeprs]-[0-9]{6}[A-Za-z0-9-]{6}|hooks\.slack\.com/services/T[A-Z0-9]+/B[A-Z0-9]+/[A-Za-z0-9]{20}",
    ),
    ("Stripe key", r"\b[sr]k_(live|test)_[A-Za-z0-9]{16}"),
    ("API key", r"\bsk-((ant|proj|svcacct|admin)-[A-Za-z0-9_-]{20}|[A-Za-z0-9]{20})"),
    (
        "package registry token",
        r"\b(npm_[A-Za-z0-9]{36}|pypi-Ag[A-Za-z0-9_-]{40}|hf_[A-Za-z0-9]{30})",
    ),
    ("wikic token", r"\bwikic_[A-Za-z0-9]{32}"),
    ("JSON web token", r"\beyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{16}"),
    ("bearer token", r"(?i:authorization:\s*bearer)\s+[A-Za-z0-9._~+/-]{32}"),
    // A placeholder such as `$PASSWORD`, `<password>` or `***` is no password.
    ("password in a URL", r"[a-z0-9]://[^\s:/@?#]*:[^\s/@$<{*\[][^\s/@]*@[A-Za-z0-9\[]"),
];

/// The kinds of credential in a text.
pub(crate) fn kinds_in(text: &str) -> Vec<&'static str> {
    static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
        // ASCII word boundaries keep the search fast on text in any script.
        let patterns = KINDS.iter().map(|(_, pattern)| pattern.replace(r"\b", r"(?-u:\b)"));
        RegexSet::new(patterns).expect("the patterns are valid")
    });
    PATTERNS.matches(text).into_iter().map(|index| KINDS[index].0).collect()
}

#[derive(Serialize)]
struct Found {
    /// An argument or a file. Never the text itself.
    place: String,
    kind: &'static str,
}

/// Looks at every key and string of a tool's arguments, before any of them can be echoed or logged.
/// The `old` of a patch is let through, or a credential could never be taken out.
pub(crate) fn check_arguments(arguments: &Value) -> Result<(), Refusal> {
    let mut found = Vec::new();
    let mut pending = vec![(String::from("arguments"), arguments)];
    while let Some((place, value)) = pending.pop() {
        let at = |kind| Found { place: place.clone(), kind };
        match value {
            Value::String(text) => found.extend(kinds_in(text).into_iter().map(at)),
            Value::Array(items) => pending
                .extend(items.iter().enumerate().map(|(n, it)| (format!("{place}[{n}]"), it))),
            Value::Object(entries) => {
                for (key, value) in entries {
                    let in_key = kinds_in(key);
                    if in_key.is_empty()
                        && !(key == "old" && place.starts_with("arguments.patch_sections."))
                    {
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

/// Catches what was put together from harmless pieces, or came from no tool. A kind of credential
/// that a file already held does not block other edits of it.
pub(super) fn check_plan(plan: &Plan) -> Result<(), Refusal> {
    let mut found = Vec::new();
    for file in plan.files.iter().filter(|file| file.before != file.after) {
        let [before, after] = file.texts();
        let known = FxHashSet::from_iter(kinds_in(before));
        let new = kinds_in(after).into_iter().filter(|kind| !known.contains(kind));
        found.extend(new.map(|kind| Found { place: file.path().into(), kind }));
    }
    refuse(found)
}

fn refuse(found: Vec<Found>) -> Result<(), Refusal> {
    let Some(first) = found.first() else { return Ok(()) };
    let message = format!("`{}` holds a credential: {}", first.place, first.kind);
    Err(Refusal::new(Code::SecretDetected, message).with_detail("found", found))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_credentials_by_their_shape() {
        // Put together here, so that no scanner takes this file for a leak.
        let filler = "A1b2".repeat(12);
        let secrets = [
            ["-----BEGIN OPENSSH ", "PRIVATE KEY-----"].concat(),
            ["key AKIA", "ABCDEFGHIJKLMNOP."].concat(),
            format!("ghp_{filler}"),
            format!("sk-ant-api03-{filler}"),
            format!("Authorization: Bearer {filler}"),
            ["postgres://ana:", "hunter2@db.example/x"].concat(),
        ];
        for secret in secrets {
            assert_eq!(kinds_in(&secret).len(), 1, "{secret}");
        }
    }

    #[test]
    fn prose_hashes_and_placeholders_are_not_credentials() {
        let text = "Rotate the password and the API token. See 9fceb02d0ae598e95dc970b74767f19372d61af8, \
            task-scheduling-with-a-very-long-name, sk-learn-is-a-library-for-models, ssh://git@host:22/x, \
            https://host:8080/a@b, postgres://ana:$PASSWORD@db and -----BEGIN PUBLIC KEY-----.";
        assert_eq!(kinds_in(text), [""; 0]);
    }
}
