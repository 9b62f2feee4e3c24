use std::cell::RefCell;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::agent;
use crate::support::{Vault, seeded};

const YAML: &[&str] =
    &["a: 1 # one", "# comment", "b:\n  - 'x'\n  - y", "c: >\n  folded\n  text", "d: { e: [f] }"];
const PROSE: &[&str] =
    &["words é🧭", "", "- item", "```\n## code\n```", "<!-- aside -->", "### Sub", "> quote"];
const WORDS: &[&str] =
    &["word", "\n", "## ", "```", ": ", "\"", "é", "---", "- ", " #", "%%", "<!--"];

fn prose() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PROSE), 0..3).prop_map(|lines| lines.join("\n"))
}

/// A note as its head and its two sections, which is how the test knows where each part lies.
fn note() -> impl Strategy<Value = [String; 3]> {
    (prop::sample::subsequence(YAML, 1..5), prose(), prose(), prose(), any::<bool>()).prop_map(
        |(yaml, intro, one, two, is_crlf)| {
            let parts = [
                format!("\u{feff}---\n{}\n---\n# T\n{intro}\n", yaml.join("\n")),
                format!("## One\n{one}\n\n#### Deep\n"),
                format!("## Two\n{two}"),
            ];
            parts.map(|part| if is_crlf { part.replace('\n', "\r\n") } else { part })
        },
    )
}

#[test]
fn a_random_write_to_a_random_file_changes_only_its_target() {
    let vault = Vault::new("//- other.md\nuntouched");
    let agent = RefCell::new(agent(&vault));
    let words =
        prop::collection::vec(prop::sample::select(WORDS), 1..5).prop_map(|words| words.concat());
    let written = RefCell::new(0);
    let result = TestRunner::new(seeded(160)).run(
        &(note(), words, 0..6usize),
        |([head, one, two], words, kind)| {
            let (before, mut agent) = ([&*head, &one, &two].concat(), agent.borrow_mut());
            vault.write("a.md", &before);
            let old = agent.call("entity", json!({"id": "vault--a"}));
            let body = &before[before.find("# T").unwrap()..];
            let (mut arguments, target, (prefix, suffix)): (Value, _, (&str, &str)) = match kind {
                0 => (json!({"sections": {"one": words}}), "/sections/one", (&head, &two)),
                1 => (
                    json!({"append_sections": {"two": words}}),
                    "/sections/two",
                    (&before[..head.len() + one.len() + "## Two".len()], ""),
                ),
                2 => (
                    json!({"content": words}),
                    "/content",
                    (&head[..head.find("# T").unwrap()], &before[head.len()..]),
                ),
                3 => (json!({"append_sections": {"Deep": words}}), "/sections/one", (&before[..before.find("Deep").unwrap()], &two)),
4 => (
    json!({"edits": [{"old": "#### Deep", "new": format!("#### Deep\n\nedited {}", words.replace('\n', " ").replace(['%', '<'], ""))}]}),
    "/sections/one",
    (&before[..before.find("Deep").unwrap()], &before[before.find("Deep").unwrap() + 4..]),
),
_ => ( json!({"metadata": {"new": words}}),
                    "/metadata/new",
                    (&head[..head.rfind("---").unwrap()], body),
                ),
            };
            (arguments["id"], arguments["expected_hash"]) =
                (old["id"].clone(), old["_hash"].clone());
            let result = agent.try_call("update", arguments);
            let after = vault.read("a.md");
            if result.is_error {
                prop_assert_eq!(
                    (&result.structured["code"], after),
                    (&json!("INVALID_ARGUMENTS"), before)
                );
                return Ok(());
            }
            *written.borrow_mut() += 1;
            prop_assert!(after.starts_with(prefix) && after.ends_with(suffix), "{after:?}");
            let new = agent.call("entity", json!({"id": "vault--a"}));
            let [was, is] = [&old, &new].map(|it| it.pointer(target).and_then(Value::as_str).unwrap_or_default());
let added = if kind == 4 { "edited" } else { words.trim() };
prop_assert!(is.contains(added), "{is:?}");
if matches!(kind, 1 | 3 | 4) {
    let mut lines = is.lines();
    prop_assert!(was.lines().all(|line| lines.any(|it| it == line)), "{is:?}");
}
            for part in [
                "/title",
                "/content",
                "/sections/one",
                "/sections/two",
                "/metadata/a",
                "/metadata/b",
                "/metadata/c",
                "/metadata/d",
            ] {
                prop_assert!(
                    part == target || old.pointer(part) == new.pointer(part),
                    "{part} changed"
                );
            }
            Ok(())
        },
    );
    result.unwrap();
    assert!(*written.borrow() > 90 && vault.read("other.md") == "untouched");
}
