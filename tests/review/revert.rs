use proptest::prelude::*;
use serde_json::json;

use crate::support::mcp::each;
use crate::support::seeded;
use crate::*;

#[test]
fn a_revert_keeps_later_edits_and_is_a_change_that_can_be_reverted() {
    let vault = yard("", "");
    let mut agent = agent(&vault);
    let edit = update(&mut agent, "yard--crane", json!({"sections": {"load": "Nine tonnes."}}));
    rename(&vault, "crane.md", "hoist.md");
    vault.write("hoist.md", vault.read("hoist.md").replace("Three", "Four").replace('\n', "\r\n"));
    let edited = vault.read("hoist.md");
    let reverted = decide(&vault, &["revert", change_id(&edit)]);
    assert_eq!(vault.read("hoist.md"), edited.replace("Nine", "Two"));
    assert_eq!(
        each(&agent.call("changes", json!({}))["changes"], "status"),
        ["applied", "applied", "reverted"]
    );
    decide(&vault, &["revert", change_id(&reverted)]);
    assert_eq!(vault.read("hoist.md"), edited);
}

#[test]
fn a_collision_writes_nothing_and_shows_the_three_versions() {
    let vault = yard("", "");
    let (before, mut agent) = (vault.user_files(), agent(&vault));
    let [first, second] = ["Nine.", "Ten."]
        .map(|text| update(&mut agent, "yard--crane", json!({"sections": {"load": text}})));
    let details =
        refused(&vault, &["revert", change_id(&first)], "EDITS_COLLIDE")["details"].take();
    for (key, text) in [("before", "Two tonnes."), ("after", "Nine."), ("present", "Ten.")] {
        assert_eq!(details[key], format!("\n## Load\n{text}\n\n## Crew"));
        assert!(review(&vault, &["revert", change_id(&first)]).stdout.contains(text));
    }
    assert_eq!(details["later_changes"], json!([second["change_id"]]));
    decide(&vault, &["revert", change_id(&first), change_id(&second)]);
    assert_eq!(vault.user_files(), before);
}

#[test]
fn undoing_a_creation_lists_the_links_that_it_breaks_and_never_takes_a_persons_text() {
    let vault = yard("", "");
    let site = create(&mut agent(&vault), "site", "Quay");
    decide(&vault, &["confirm", change_id(&site)]);
    let confirmed = vault.read("quay.md");
    vault.write("quay.md", confirmed.clone() + "Mine.\n");
    refused(&vault, &["revert", change_id(&site)], "EDITS_COLLIDE");

    vault.write("quay.md", confirmed);
    vault.write("map.md", "[[quay]]");
    let warnings = decide(&vault, &["revert", change_id(&site)])["warnings"].take();
    assert_eq!(
        (each(&warnings, "rule"), each(&warnings, "path")),
        (vec!["unresolved-link"], vec!["map.md"])
    );
    assert!(!vault.path("quay.md").exists());
}

#[test]
fn a_revert_that_would_add_another_error_is_refused() {
    let vault =
        yard("", "//- a.md\n# A\n\n## Relationships\n- **PART_OF**: [[b]]\n//- b.md\n# B\n");
    let mut agent = agent(&vault);
    let removal = agent.call(
        "relate",
        json!({"from": "yard--a", "type": "PART_OF", "to": "yard--b", "remove": true}),
    );
    agent.call("relate", json!({"from": "yard--b", "type": "PART_OF", "to": "yard--a"}));
    refused(&vault, &["revert", change_id(&removal)], "CYCLE");
}

#[test]
fn a_note_too_long_to_record_whole_is_reverted_while_it_is_unchanged() {
    let vault = yard(
        "",
        &format!("//- long.md\n## Head\nold\n## Rest\n{}", "Some more words.\n".repeat(70_000)),
    );
    let before = vault.user_files();
    let edit =
        update(&mut agent(&vault), "yard--long", json!({"sections": {"head": "new\nlines"}}));
    decide(&vault, &["revert", change_id(&edit)]);
    assert!(vault.user_files() == before);
}

/// A kind of write, two entities by their place, and some words.
type Step = (u8, usize, usize, String);

/// Gives the change that applied it, unless the write was refused or changed nothing.
fn write(vault: &Vault, agent: &mut McpClient, (kind, one, other, words): &Step) -> Option<String> {
    let hits = agent.call("search", json!({"limit": 50}))["hits"].take();
    let ids = each(&hits, "id");
    let (id, to) = (ids[one.checked_rem(ids.len())?], ids[other % ids.len()]);
    let (tool, mut arguments) = match kind {
        0 => (
            "create",
            json!({"title": words, "entity_type": (["log", "site"][one % 2]), "content": format!("[[{to}]]")}),
        ),
        1 => ("update", json!({"sections": {"load": words}})),
        2 => ("update", json!({"append_sections": {"crew": words}, "metadata": {"tags": [words]}})),
        3 => ("update", json!({"content": words, "metadata_unset": ["mine"]})),
        4 | 5 => ("relate", json!({"from": id, "type": "USES", "to": to, "remove": *kind == 5})),
        6 => ("rename", json!({"new_title": words})),
        7 => ("update", json!({"aliases_add": [words]})),
        8 => ("relate", json!({"from": id, "type": "USES", "to": to, "confidence": 0.5})),
        9 => ("move", json!({"id": id, "parent": to})),
        10 => ("update", json!({"edits": [{"old": "a", "new": words, "all": true}]})),
        11 => ("rename", json!({"folder": (["/", "shed"][other % 2])})),
        12 => ("delete", json!({})),
        13 => ("refactor", json!({"action": "rename-heading", "old": "Load", "new": words})),
        14 => {
            ("refactor", json!({"action": "set", "field": "mine", "value": words, "where": "true"}))
        }
        15 => ("refactor", json!({"action": "rename-field", "old": "mine", "new": words})),
        _ => ("archive", json!({})),
    };
    if !matches!(tool, "create" | "relate" | "move" | "refactor") {
        arguments["id"] = id.into();
        arguments["expected_hash"] = agent.call("entity", json!({"id": id}))["_hash"].take();
    }
    let answer = agent.try_call(tool, arguments).structured;
    let id = answer["change_id"].as_str()?;
    if answer["status"] != "proposed" {
        return Some(id.into());
    }
    Some(change_id(&decide(vault, &["confirm", id])).into())
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn writes_reverted_in_reverse_order_restore_every_byte(
        steps in prop::collection::vec((0..17u8, 0..9usize, 0..9usize, "[a-cé日][a-c :#]{0,6}"), 4..14),
        is_bulk: bool,
    ) {
        let vault = yard("", "");
        vault.write("windows.md", "\u{feff}---\r\nmine: 007 # kept\r\nlast_modified: 2020-01-01\r\n---\r\n## Load\r\n[[crane]] \t");
        let wide = "\u{feff}# Wide\r[it](windows.md)\r\r## Relationships\r* **USES**: [[crane]]";
        vault.write("wide.md", Vec::from_iter(wide.encode_utf16().flat_map(u16::to_le_bytes)));
        let (start, mut agent) = (vault.user_files(), agent(&vault));
        let mut done = Vec::new();
        for step in &steps {
            let before = vault.user_files();
            done.extend(write(&vault, &mut agent, step).map(|id| (id, before)));
        }
        prop_assume!(done.len() >= 2);
        if is_bulk {
            decide(&vault, &Vec::from_iter(["revert"].into_iter().chain(done.iter().map(|it| &*it.0))));
            done.clear();
        }
        for (id, before) in done.into_iter().rev() {
            decide(&vault, &["revert", &id]);
            prop_assert_eq!(vault.user_files(), before);
        }
        prop_assert_eq!(vault.user_files(), start);
        // Reverting a confirmation has its deletion wait again.
        prop_assert!(inbox(&vault).iter().all(|it| it.starts_with("Delete")));
    }
}

#[test]
fn a_revert_with_nothing_to_undo_is_refused() {
    let vault = yard("", "");
    let edit = update(&mut agent(&vault), "yard--crane", json!({"sections": {"load": "Nine."}}));
    let [_, reopening, _] =
        ["reject", "reopen", "reject"].map(|verb| decide(&vault, &[verb, change_id(&edit)]));
    refused(&vault, &["revert", change_id(&reopening)], "INVALID_ARGUMENTS");
}
