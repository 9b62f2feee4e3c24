use std::process::Command;

use serde_json::json;

use crate::support::mcp::each;
use crate::support::{Run, Vault};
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

#[test]
fn nothing_private_reaches_git_or_the_checks_of_ci() {
    let vault = Vault::new("//- wikic.toml\ngit.commit = true\n//- kiln.md\n");
    let git = |args: &str| {
        Run::of(Command::new("git").current_dir(&vault.root).args(args.split(' '))).stdout
    };
    for args in ["init", "config user.name a", "config user.email a@example.org"] {
        git(args);
    }
    let mut agent = vault.mcp(&[]);
    let note = json!({"title": "Doubts", "visibility": "private", "content": "[[kiln]]", "reason": "doubts"});
    let created = agent.call("create", note);
    assert_eq!(
        json!([created["id"], created["commit_sha"]]),
        json!(["vault--~local/doubts", null])
    );
    assert_eq!(created["warnings"], json!([]));
    assert_eq!(vault.run(&["rename", "kiln.md", "oven.md"]).code, 0);
    assert!(vault.read(".wikic/private/local/vault/doubts.md").contains("[[oven]]"));

    git("add --all");
    git("commit --message rest");
    let history = git("log --patch");
    assert!(history.contains("oven.md") && !history.to_lowercase().contains("doubts"), "{history}");
    vault.write(".wikic/private/local/vault/broken.md", "[[nothing]]");
    assert_eq!(vault.findings(&[]), Vec::<String>::new());
    assert!(!vault.run(&["graph"]).stdout.contains("doubts"));
    agent.eventually("check", json!({}), |it| {
        each(&it["diagnostics"], "rule") == ["unresolved-link"]
    });
}

#[test]
fn private_entities_from_before_the_principals_can_be_handed_over() {
    let vault = team("//- .wikic/private/bo/wiki/open/doubts.md\n# Other doubts\n");
    let config = vault.read("wikic.toml");
    vault.write("wikic.toml", config.split("[principals").next().unwrap());
    let private = |title: &str, content: &str| {
        let note = json!({"title": title, "scope": "wiki/open", "visibility": "private", "content": content, "reason": "Why"});
        vault.run(&["call", "create", &note.to_string()]).json()["change_id"].take()
    };
    let change = private("Doubts", "[[kiln]]");
    private("Plans", "[[wiki--~local/open/doubts]]");
    let renamed = vault.run(&["rename", "wiki/open/kiln.md", "wiki/open/oven.md"]);
    assert!(renamed.stderr.contains("hand-over bo NAME") && !renamed.stderr.contains("`local`"));

    vault.write("wikic.toml", &config);
    assert!(vault.run(&["check"]).stderr.contains("wikic state hand-over local NAME"));
    let before = vault.files();
    for (from, to, cause) in [
        ("local", "helper", "cannot own"),
        ("bo", "ana", "has left no"),
        ("local", "bo", "bo/wiki/open/doubts.md"),
    ] {
        let run = vault.run(&["state", "hand-over", from, to]);
        assert!(run.code == 2 && run.stderr.contains(cause), "{run:?}");
    }
    assert_eq!(vault.files(), before);

    let run = vault.run(&["state", "hand-over", "local", "ana"]);
    assert_eq!((&*run.stdout, &*run.stderr), ("handed 2 private entities over to ana\n", ""));
    assert!(!vault.path(".wikic/private/local").exists());
    assert_eq!(vault.run(&["check"]).stderr, "");
    let mut ana = vault.mcp(&["--as", "ana"]);
    let doubts =
        ana.call("entity", json!({"id": "wiki--~ana/open/doubts", "include": ["backlinks"]}));
    assert!(doubts.to_string().contains("wiki--~ana/open/plans"), "{doubts}");
    let changes = ana.call("changes", json!({}))["changes"].take();
    let created = changes.as_array().unwrap().iter().find(|it| it["change_id"] == change);
    assert_eq!(created.unwrap()["reason"], "Why");
    let rename = changes[0]["change_id"].as_str().unwrap();
    assert_eq!(vault.run(&["review", "revert", rename, "--as", "ana"]).code, 0);
    assert!(vault.read(".wikic/private/ana/wiki/open/doubts.md").contains("[[kiln]]"));
}
