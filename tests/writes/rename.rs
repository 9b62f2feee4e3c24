use serde_json::json;

use crate::support::Vault;
use crate::{CONCEPTS, agent, fresh, refused};

#[track_caller]
fn check(before: &str, [old, new]: [&str; 2], after: &str) {
    let vault = Vault::new(before);
    let run = vault.run(&["rename", old, new]);
    assert_eq!(run.code, 0, "{run:?}");
    let texts = |vault: Vault| {
        Vec::from_iter(
            vault.user_files().into_iter().map(|(path, it)| (path, String::from_utf8(it).unwrap())),
        )
    };
    assert_eq!(texts(vault), texts(Vault::new(after)));
}

#[test]
fn the_command_changes_only_the_targets_of_links() {
    check(
        "//- a.md\n|t|\n|-|\n|[[oak\\|tree]]|\n//- oak.md",
        ["oak.md", "elm"],
        "//- a.md\n|t|\n|-|\n|[[elm\\|tree]]|\n//- elm.md",
    );
    check(
        "//- a.md\n[t](sea%20maps/Old%20Bay.md)\n//- sea maps/Old Bay.md",
        ["sea maps/Old Bay.md", "sea maps/New Bay.md"],
        "//- a.md\n[t](sea%20maps/New%20Bay.md)\n//- sea maps/New Bay.md",
    );
    check(
        "//- a.md\n[b](b.md)\n//- b.md\n![i](i.png)\n//- i.png",
        ["b", "x/"],
        "//- a.md\n[b](x/b.md)\n//- x/b.md\n![i](../i.png)\n//- i.png",
    );
    check(
        "//- a.md\n[[plan]]\n//- x/plan.md\n//- b.md",
        ["b.md", "plan.md"],
        "//- a.md\n[[x/plan]]\n//- x/plan.md\n//- plan.md",
    );
}

#[test]
fn a_folder_moves_with_all_that_is_in_it() {
    check(
        "//- a.md\n[[shed/saw]] [s](shed/saw.md)\n//- shed/saw.md\n//- shed/.hidden",
        ["shed/", "barn/"],
        "//- a.md\n[[barn/saw]] [s](barn/saw.md)\n//- barn/saw.md\n//- barn/.hidden",
    );
}

#[test]
fn a_change_of_case_keeps_one_entity_and_its_backlink() {
    let vault = Vault::new("//- a.md\n[[Moss]]\n//- Moss.md");
    assert_eq!(vault.run(&["rename", "Moss.md", "moss.md"]).code, 0);
    let graph = vault.run(&["graph"]).json();
    assert_eq!(
        (graph["nodes"].as_array().unwrap().len(), &graph["edges"][0]["to"]),
        (2, &json!("vault--moss"))
    );
}

#[test]
fn a_refused_or_dry_rename_changes_nothing() {
    let vault = Vault::new(
        "//- wikic.toml\nmems.m.schemas = ['s.yaml']\n//- s.yaml\nname: s\nversion: 1.0.0\n//- .gitignore\nout\n//- a.md\n[[b]]\n//- b.md\n//- c.md",
    );
    let before = vault.user_files();
    for (old, new) in [
        ("b.md", "c.md"),
        ("b.md", "C.md"),
        ("gone.md", "d.md"),
        ("b.md", "../b.md"),
        ("b.md", ".git/b.md"),
        ("b.md", "out/b.md"),
        ("b.md", "d#e.md"),
        ("wikic.toml", "w.toml"),
    ] {
        let run = vault.run(&["rename", old, new]);
        assert!(
            run.code == 2 && run.stderr.starts_with("error: ") && run.stderr.contains('`'),
            "{old} {new}: {run:?}"
        );
    }
    assert!(vault.run(&["rename", "b.md", "d.md", "--dry-run"]).stdout.contains("\n+[[d]]"));
    assert_eq!(vault.user_files(), before);
}

#[test]
fn the_tool_rewrites_every_referrer_in_one_change() {
    let vault = Vault::new(CONCEPTS);
    let mut agent = agent(&vault);
    let old = "my-graph--idempotency";
    let arguments = fresh(&mut agent, old, json!({"new_title": "Safe to repeat"}));
    // Written a moment before the call, so the watcher may not have told of it yet.
    vault.write("late.md", "[[idempotency]] [[gone]]");
    let answer = agent.call("rename", arguments.clone());
    assert_eq!(
        json!([answer["id"], answer["previous_id"], answer["referrers_updated"]]),
        json!(["my-graph--safe-to-repeat", old, 2])
    );
    assert_eq!(
        [vault.read("safe-to-repeat.md"), vault.read("late.md")],
        ["# Safe to repeat\n", "[[safe-to-repeat]] [[gone]]"]
    );
    assert!(vault.read("retry.md").contains("2026-01-01T00:00:00Z"));
    assert_eq!(agent.call("entity", json!({"id": answer["id"]}))["_hash"], answer["_hash"]);
    assert_eq!(agent.call("changes", json!({}))["changes"][0]["entity_count"], 3);

    assert_eq!(agent.refused("rename", arguments, "ENTITY_NOT_FOUND")["renamed_to"], answer["id"]);
    let taken = fresh(&mut agent, "my-graph--safe-to-repeat", json!({"new_title": "Retry"}));
    refused(&vault, "rename", taken, "ENTITY_ALREADY_EXISTS");
    refused(
        &vault,
        "rename",
        json!({"id": answer["id"], "new_title": "X", "expected_hash": "0"}),
        "HASH_MISMATCH",
    );
}
