//! Runs the calls in docs/agents.md against the real server, and holds the page to the answers.
//! To update the page: `UPDATE_EXPECT=1 cargo test --test agents walkthrough`.

use std::path::Path;

use serde_json::Value;

use crate::support::Vault;
use crate::support::mcp::McpClient;

const FENCE: &str = "```";
const MAX_LINES: usize = 36;

#[test]
fn the_manual_shows_what_the_server_answers() {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
    let path = repository.join("docs/agents.md");
    let vault = Vault::copy_of(&repository.join("tests/agents/walkthrough"));
    let mut client =
        McpClient::connect(vault.command(&["mcp"]).env("WIKIC_NOW", "2026-03-14T09:30:00Z"));

    let mut pieces =
        Vec::from_iter(std::fs::read_to_string(&path).unwrap().split(FENCE).map(String::from));
    let (mut last_result, mut call_count) = (None, 0);
    for block in pieces.iter_mut().skip(1).step_by(2) {
        let (label, body) = block.split_once('\n').unwrap();
        match Vec::from_iter(label.split(' '))[..] {
            [_, "call"] => {
                let (tool, arguments) = body.split_once(' ').unwrap();
                last_result = Some(client.try_call(tool, serde_json::from_str(arguments).unwrap()));
                call_count += 1;
            }
            [_, "appended", "to", file] => vault.write(file, vault.read(file) + body),
            [_, kind @ ("answer" | "refusal")] => {
                let result = last_result.take().unwrap();
                assert_eq!(result.is_error, kind == "refusal", "{}", result.text);
                let text =
                    if result.is_error { refusal_text(result.structured) } else { result.text };
                *block = format!("{label}\n{}", shown(&text));
            }
            _ => {}
        }
    }
    assert!(call_count >= 4 && last_result.is_none());
    expect_test::expect_file![path].assert_eq(&pieces.join(FENCE));
}

/// Indented, and with the long lists in `details` cut after their second item.
fn refusal_text(mut refusal: Value) -> String {
    let details = refusal["details"].as_object_mut().unwrap().values_mut();
    for list in details.filter_map(Value::as_array_mut).filter(|list| list.len() > 3) {
        let more = list.split_off(2).len();
        list.push(format!("… and {more} more").into());
    }
    format!("{refusal:#}")
}

/// The first lines, without what differs from run to run.
fn shown(text: &str) -> String {
    let stable = |line: &str| match line.split_once("20260314-093000-") {
        Some((before_change_id, _)) => format!("{before_change_id}…"),
        None => line.into(),
    };
    let mut lines = Vec::from_iter(text.lines().map(stable));
    if lines.len() > MAX_LINES + 4 {
        lines.splice(MAX_LINES.., ["…".into()]);
    }
    lines.join("\n") + "\n"
}
