use serde_json::json;

use crate::team;

const ID: &str = "wiki--~bo/open/doubts";

#[test]
fn a_private_entity_is_its_owners_alone() {
    let vault = team("");
    let server = vault.serve(&[]);
    let [helper, bo, ana] = ["helper", "bo", "ana"].map(|name| server.client(&vault.token(name)));
    let note = json!({"title": "Doubts", "scope": "wiki/open", "visibility": "private", "content": "[[kiln]]"});
    assert_eq!(helper.call("create", note)["id"], ID);
    assert!(vault.path(".wikic/private/bo/wiki/open/doubts.md").exists());

    assert_eq!(bo.hash(ID), helper.hash("doubts"));
    assert_eq!(ana.post("entity", json!({"id": ID})).outcome(), "404 ENTITY_NOT_FOUND");
    let tells = |tool: &str, arguments: serde_json::Value| {
        [&bo, &ana].map(|it| it.call(tool, arguments.clone()).to_string().contains(ID))
    };
    assert_eq!(tells("entity", json!({"id": "kiln", "include": ["backlinks"]})), [true, false]);
    assert_eq!(tells("search", json!({"text": "doubts", "scope": "wiki/open"})), [true, false]);
    assert_eq!(tells("changes", json!({})), [true, false]);

    let rename = json!({"id": ID, "new_title": "Worries", "expected_hash": bo.hash(ID)});
    assert_eq!(bo.call("rename", rename)["id"], "wiki--~bo/open/worries");
    assert_eq!(
        bo.post("entity", json!({"id": ID})).body["details"]["renamed_to"],
        "wiki--~bo/open/worries"
    );
    assert!(!ana.post("entity", json!({"id": ID})).body.to_string().contains("worries"));
}

#[test]
fn no_shared_file_comes_to_name_a_private_entity() {
    let vault = team("//- .wikic/private/bo/wiki/open/doubts.md\n# Doubts\n");
    let mut bo = vault.mcp(&["--as", "bo"]);
    let before = vault.user_files();
    for content in [format!("[[{ID}]]"), "[[doubts]]".into()] {
        let note = json!({"title": "Open", "scope": "wiki/open", "content": content});
        bo.refused("create", note, "VISIBILITY_WIDENING");
    }
    bo.refused(
        "relate",
        json!({"from": "wiki--open/kiln", "type": "USES", "to": ID}),
        "VISIBILITY_WIDENING",
    );
    bo.call("relate", json!({"from": ID, "type": "USES", "to": "wiki--open/kiln"}));
    assert_eq!(vault.user_files(), before);
}
