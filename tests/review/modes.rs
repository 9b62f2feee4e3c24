use serde_json::json;

use crate::support::mcp::each;
use crate::*;

#[test]
fn a_write_applies_waits_or_is_held_by_its_type() {
    let vault = yard("", "");
    let mut agent = agent(&vault);
    let [log, site, order] = [("log", "Monday"), ("site", "Quay"), ("order", "Wear boots")]
        .map(|(name, title)| create(&mut agent, name, title));
    assert!(log["pending"].is_null() && log["status"].is_null());
    assert_eq!((&site["status"], &site["pending"]), (&json!("unconfirmed"), &json!(true)));
    assert_eq!((&order["status"], &order["_hash"]), (&json!("proposed"), &Value::Null));
    assert_eq!(
        order["approval_url"],
        format!("http://127.0.0.1:7717/review/changes/{}", change_id(&order))
    );
    assert_eq!(order["approval_command"], "wikic review --web");

    assert_eq!(inbox(&vault), ["Create wear-boots.md", "Create quay.md"]);
    assert_eq!(
        ["monday", "quay", "crane"].map(|id| status(&mut agent, id)),
        ["auto", "unconfirmed", "confirmed"]
    );
    assert_eq!(
        agent.call("entity", json!({"id": "quay"}))["review"]["approval_url"],
        site["approval_url"]
    );
    let unconfirmed = agent.call("search", json!({"filters": {"review": "unconfirmed"}}));
    assert_eq!(each(&unconfirmed["hits"], "id"), ["yard--quay"]);
    let pending = agent.call("changes", json!({"pending": true}));
    assert_eq!(each(&pending["changes"], "status"), ["proposed", "unconfirmed"]);
}

#[test]
fn what_is_held_exists_only_in_its_inbox_file_and_keeps_its_name() {
    let vault = yard("", "");
    let before = vault.user_files();
    create(&mut agent(&vault), "order", "Wear boots");
    assert_eq!(vault.user_files(), before);
    let mut other = agent(&vault);
    other.refused("entity", json!({"id": "yard--wear-boots"}), "ENTITY_NOT_FOUND");
    assert_eq!(other.call("search", json!({"text": "boots"}))["_total"], 0);
    assert!(!other.call("changes", json!({})).to_string().contains("boots"));
    assert_eq!(create(&mut other, "log", "Wear boots")["id"], "yard--wear-boots-2");
}

#[test]
fn a_persons_work_and_the_widest_visibility_raise_the_mode() {
    let vault = yard("", "");
    let mut agent = agent(&vault);
    let edit = update(&mut agent, "yard--crane", json!({"sections": {"load": "Three tonnes."}}));
    assert_eq!(
        (&edit["status"], &edit["reasons"]),
        (&json!("unconfirmed"), &json!(["persons-work"]))
    );
    create(&mut agent, "log", "Monday");
    assert!(update(&mut agent, "yard--monday", json!({"content": "Rain."}))["status"].is_null());
    let wide = agent.call("create", json!({"title": "News", "visibility": "org"}));
    assert_eq!(
        (&wide["status"], &wide["reasons"]),
        (&json!("proposed"), &json!(["org-visibility"]))
    );
    let dry =
        agent.call("create", json!({"title": "Later", "entity_type": "order", "dry_run": true}));
    assert_eq!((&dry["status"], inbox(&vault).len()), (&json!("proposed"), 2));
}

#[test]
fn the_nearest_scope_wins_and_curated_holds_every_shared_write() {
    let policy = "[review]\npreset = 'curated'\nurl = 'https://wiki.example.org/'\npolicy = [
        { scope = 'yard/open/desk', mode = 'notify' },
        { scope = 'yard/open', type = 'Site', mode = 'hold' },
        { scope = 'yard/open', mode = 'auto' },
    ]";
    let vault = yard(policy, "");
    let mut agent = agent(&vault);
    let cases = [
        ("yard", "log", json!("proposed")),
        ("yard/opening", "log", json!("proposed")),
        ("yard/open/a", "order", Value::Null),
        ("yard/open", "site", json!("proposed")),
        ("yard/open/desk/b", "site", json!("unconfirmed")),
    ];
    for (scope, name, expected) in cases {
        let answer = agent.call(
            "create",
            json!({"title": format!("In {scope}"), "scope": scope, "entity_type": name}),
        );
        assert_eq!(answer["status"], expected, "{scope}");
    }
    assert!(
        agent.call("create", json!({"title": "Mine", "visibility": "private"}))["status"].is_null()
    );
    let held = update(&mut agent, "yard--crane", json!({"content": "Blue."}));
    assert!(
        held["approval_url"]
            .as_str()
            .unwrap()
            .starts_with("https://wiki.example.org/review/changes/2")
    );
    assert!(held["approval_command"].is_null() && !vault.read("crane.md").contains("Blue"));
    rename(&vault, "crane.md", "hoist.md");
    decide(&vault, &["confirm", change_id(&held)]);
    assert!(vault.read("hoist.md").contains("Blue"));
}

#[test]
fn a_mistake_in_the_policy_is_a_finding_with_its_place() {
    for (config, finding) in [
        ("review.policy = [{ scope = 'yrad', mode = 'hold' }]", "wikic.toml:2:28 invalid-config"),
        ("review.policy = [{ mode = 'held' }]", "wikic.toml:2:27 invalid-config"),
        ("review.url = 'wiki.example.org'", "wikic.toml:2:14 invalid-config"),
    ] {
        let run = yard(config, "").run(&["check"]);
        let (place, _) = finding.split_once(' ').unwrap();
        assert!(run.code != 0 && (run.stdout + &run.stderr).contains(place), "{config}");
    }
}

#[test]
fn an_agent_archives_only_what_no_person_stands_behind() {
    let vault = yard("", "");
    let mut agent = agent(&vault);
    create(&mut agent, "log", "Monday");
    let site = create(&mut agent, "site", "Quay");
    agent.refused("archive", json!({"id": "yard--monday", "expected_hash": "0"}), "HASH_MISMATCH");
    let archive = json!({"id": "yard--monday", "reason": "over: done"});
    assert_eq!(agent.call("archive", archive.clone())["effect"], "archived");
    assert!(vault.read("monday.md").contains(
        r#"archived: { by: test-agent/1.0, at: 2026-07-02T21:13:14Z, reason: "over: done" }"#
    ));
    assert_eq!(agent.call("search", json!({"text": "monday"}))["_total"], 0);
    assert_eq!(agent.call("archive", archive)["change_id"], Value::Null);

    agent.refused("archive", json!({"id": "yard--quay"}), "PERSON_REQUIRED");
    decide(&vault, &["confirm", change_id(&site)]);
    agent.refused("archive", json!({"id": "yard--quay"}), "PERSON_REQUIRED");
    let details = agent.refused("archive", json!({"id": "yard--crane"}), "PERSON_REQUIRED");
    assert_eq!(details["approval_url"], "http://127.0.0.1:7717/review/entities/yard--crane");
}

#[test]
fn denying_unconfirmed_fails_the_check_until_a_person_has_decided() {
    let vault = yard("", "");
    let mut agent = agent(&vault);
    let site = create(&mut agent, "site", "Quay");
    create(&mut agent, "order", "Wear boots");
    rename(&vault, "quay.md", "pier.md");
    assert_eq!(vault.run(&["check"]).code, 0);
    let findings = vault.findings(&["--deny", "unconfirmed"]);
    assert!(
        matches!(&findings[..], [only] if only.starts_with("pier.md:") && only.ends_with(" unconfirmed")),
        "{findings:?}"
    );
    assert_eq!(vault.run(&["check", "--deny", "unconfirmed"]).code, 1);
    decide(&vault, &["confirm", change_id(&site)]);
    assert_eq!(vault.run(&["check", "--deny", "unconfirmed"]).code, 0);
}
