//! The worked dialogue of the manual is what the binary really answers.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::mcp::McpClient;
use crate::{names, organisation};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/structure.md");
const MARK: &str =
    "<!-- Generated. To update: UPDATE_EXPECT=1 cargo test --test structure dialogue -->\n";

struct Dialogue {
    agent: McpClient,
    text: String,
}

impl Dialogue {
    fn say(&mut self, speaker: &str, words: &str) {
        let _ = writeln!(self.text, "\n{speaker}: {words}");
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let answer = self.agent.try_call(tool, arguments.clone()).structured;
        let candidate =
            |it: &Value| format!("{} ({})", names(&it["path"]), it["match"].as_str().unwrap());
        let outcome = match (tool, answer["code"].as_str()) {
            (_, Some(code)) => {
                format!("{code}: {}", candidate(&answer["details"]["candidates"][0]))
            }
            ("resolve", _) => answer["candidates"].get(0).map_or("no candidates".into(), candidate),
            _ => {
                let from = answer.get("previous_path").map(|it| format!("{}\n    => ", names(it)));
                let size = answer.get("subtree_size").map(|it| format!(", subtree_size {it}"));
                let status = answer["status"].as_str().unwrap();
                format!(
                    "{}{} ({status}{})",
                    from.unwrap_or_default(),
                    names(&answer["path"]),
                    size.unwrap_or_default()
                )
            }
        };
        let _ = writeln!(self.text, "  {tool} {arguments}\n    {outcome}");
        answer
    }

    fn create(&mut self, entity_type: &str, title: &str, parent: Option<&str>) {
        self.call("create", json!({"entity_type": entity_type, "title": title, "parent": parent}));
    }
}

#[test]
fn the_manual_shows_what_happens() {
    let vault = organisation("Ports\n Harbour West\n  Quay 4\n   Crane 12\n Harbour North");
    let mut talk = Dialogue { agent: vault.mcp(&[]), text: String::new() };
    talk.say("Person", "Add Harbour Wset to Ports.");
    talk.create("department", "Harbour Wset", Some("org--ports"));
    talk.say("Agent", "Ports has Harbour West already. Is that the one?");
    talk.say("Person", "Yes, my slip. But Quay 4 belongs to Harbour North now.");
    let before = vault.user_files();
    let moved = talk.call("move", json!({"id": "org--quay-4", "parent": "org--harbour-north"}));
    assert_ne!(vault.user_files(), before);

    talk.say("Person", "The handover is off. I will undo that myself.");
    let change_id = moved["change_id"].as_str().unwrap();
    let reverted = vault.run(&["review", "revert", change_id]).stdout;
    let _ = writeln!(
        talk.text,
        "  $ wikic review revert CHANGE_ID\n    {}",
        reverted.split_once(" (recorded as").unwrap().0
    );
    assert_eq!(vault.user_files(), before);
    talk.call("resolve", json!({"q": "crane 12"}));

    let page = std::fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n");
    let expected = format!("{}{MARK}\n```text{}```\n", page.split(MARK).next().unwrap(), talk.text);
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        return std::fs::write(PAGE, expected).unwrap();
    }
    assert_eq!(page, expected);
}
