use serde_json::json;

use crate::*;

#[test]
fn archiving_and_restoring_gives_the_same_bytes() {
    let vault = yard("", "");
    let (before, mut agent) = (vault.user_files(), agent(&vault));
    let mut hits = || agent.call("search", json!({"text": "tonnes"}))["_total"].take();
    refused(&vault, &["restore", "crane"], "INVALID_ARGUMENTS");
    refused(&vault, &["archive", "crane@0000000000000000"], "HASH_MISMATCH");
    decide(&vault, &["archive", "yard--crane", "--reason", "sold"]);
    assert_eq!(hits(), 0);
    decide(&vault, &["restore", "crane"]);
    assert_eq!((hits(), vault.user_files()), (json!(1), before));
}

#[test]
fn merging_moves_names_rows_and_links_and_can_be_reverted() {
    let vault = yard(
        "",
        "//- hoist.md\n---\naliases: [Lift]\n---\n# Hoist\n## Care\nOil it.\n## Relationships\n- **USES**: [[rope]] — weekly\n- **USES**: [[crane]]\n\
         //- rope.md\n# Rope\n\
         //- log/may.md\n[[hoist|the hoist]] [it](../hoist.md) [[hoist#Care]]\n## Relationships\n- **USES**: [[hoist]]\n- **USES**: [[crane]]\n",
    );
    let before = vault.user_files();
    refused(&vault, &["merge", "crane", "--into", "crane"], "INVALID_ARGUMENTS");
    let merged = decide(&vault, &["merge", "hoist", "--into", "crane"]);
    assert_eq!(
        vault.read("log/may.md"),
        "[[crane|the hoist]] [it](../crane.md) [[hoist#Care]]\n## Relationships\n- **USES**: [[crane]]\n"
    );
    let crane = vault.read("crane.md");
    assert!(
        crane.starts_with("---\naliases: [Hoist, Lift]\n---\n")
            && crane.ends_with("## Relationships\n- **USES**: [[rope]] — weekly\n"),
        "{crane}"
    );
    assert!(["successor: crane", "Oil it."].iter().all(|it| vault.read("hoist.md").contains(it)));
    assert_eq!(vault.run(&["check"]).code, 0);
    decide(&vault, &["revert", change_id(&merged)]);
    assert_eq!(vault.user_files(), before);
}

#[test]
fn promoting_shares_a_private_entity_and_only_ever_widens() {
    let vault = yard("", "");
    let mut agent = agent(&vault);
    let mut private = |title: &str, content: &str| {
        agent.call("create", json!({"title": title, "content": content, "visibility": "private"}))
    };
    private("Hunch", "It sways.");
    private("Doubt", "See [[hunch]].");
    let is_private = |path: &String| {
        path.starts_with(".wikic/private/") || path.starts_with(".wikic/local/cache/")
    };
    assert!(
        vault
            .files()
            .iter()
            .all(|(path, bytes)| is_private(path)
                || !String::from_utf8_lossy(bytes).contains("hunch"))
    );

    assert_eq!(review(&vault, &["promote", "yard--~local/doubt"]).code, 1);
    decide(&vault, &["promote", "yard--~local/hunch", "--to", "team"]);
    assert!(vault.read("hunch.md").contains("visibility: team"));
    refused(&vault, &["promote", "hunch", "--to", "project"], "INVALID_ARGUMENTS");
    assert_eq!(vault.run(&["check"]).code, 0);
}
