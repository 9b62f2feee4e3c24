//! The requests behind the VS Code extension's views.

use serde_json::json;

use crate::client::{Editor, each};

const BOAT: &str = "
//- boat.md
# Boat
## The Hull
//- mast.md
A boat has one: [[boat#the hull|x]] [[gone]]
## Relationships
- **PART_OF**: [[boat]]";

#[test]
fn backlinks_mentions_and_preview_links() {
    let mut editor = Editor::new(BOAT);
    let boat = json!({"uri": editor.uri("boat.md")});
    let groups = editor.request("wikic/backlinks", boat.clone())["groups"].take();
    assert_eq!(each(&groups, "/relationship"), ["PART_OF", "REFERENCES"]);
    let preview = editor.request("wikic/preview", json!({"uri": editor.uri("mast.md")}));
    assert!(preview["links"].to_string().contains("boat.md#the-hull"), "{preview}");
    let mentions = editor.request("wikic/mentions", boat);
    editor.apply(&mentions[0]["edit"]);
    assert!(editor.vault.read("mast.md").starts_with("A [[boat]] has"));
}

#[test]
fn a_new_entity_appears_under_its_type() {
    let mut editor = Editor::new("//- wikic.toml\nmems.m.schemas = ['default@1.0.0']");
    let types = editor.request("wikic/types", json!({}));
    assert_eq!(each(&types, "/creatable"), [true; 11]);
    let params = |title| json!({"root": types[0]["root"], "mem": "m", "type": "memo", "title": title, "limit": 9});
    assert!(editor.try_request("wikic/newEntity", params("?!"))["error"].is_object());
    let created = editor.request("wikic/newEntity", params("../Ship: it"));
    editor.apply(&created["edit"]);
    editor.open("ship-it.md");
    let listed = editor.request("wikic/entities", params(""));
    assert_eq!(
        listed,
        json!([{"title": "../Ship: it", "uri": created["uri"], "path": "ship-it.md", "type": "memo"}])
    );
}

#[test]
fn the_graph_has_stubs_and_is_clustered_when_large() {
    let stars = (0..300).map(|number| format!("\n//- n{number}.md\n[[n{}]]", number % 3));
    let mut editor = Editor::new(&format!("{BOAT}{}", String::from_iter(stars)));
    let around = editor.request("wikic/graph", json!({"uri": editor.uri("boat.md"), "depth": 2}));
    assert_eq!(each(&around["nodes"], "/label"), ["Boat", "mast", "gone"]);
    assert_eq!(each(&around["edges"], "/label"), ["REFERENCES", "PART_OF"]);
    let whole = editor.request("wikic/graph", json!({"uri": editor.uri("")}));
    assert_eq!(each(&whole["nodes"], "/cluster/size"), [100, 100, 100, 3]);
    let cluster = editor.request("wikic/graph", json!({"uri": editor.uri(""), "cluster": 3}));
    assert_eq!(each(&cluster["nodes"], "/id").len(), 3);
}

#[test]
fn the_status_names_each_agent_that_can_start_the_mcp_server() {
    let principals = |config: &str| {
        let status = Editor::new(&format!("//- wikic.toml\n{config}")).next_status();
        json!(each(&status["agents"], "/principal"))
    };
    let person = "principals.owner.kind = 'person'";
    assert_eq!(principals(""), json!([null]));
    assert_eq!(principals(person), json!([]));
    assert_eq!(principals(&format!("{person}\nprincipals.bot.kind = 'agent'")), json!(["bot"]));
}

#[test]
fn without_a_model_notes_like_this_one_share_its_words() {
    let mut editor = Editor::new(&format!("{BOAT}\n//- oven.md\nIt bakes."));
    let similar = editor.request("wikic/similar", json!({"uri": editor.uri("mast.md")}));
    assert_eq!(each(&similar, "/path"), ["boat.md"]);
}
