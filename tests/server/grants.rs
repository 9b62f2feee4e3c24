use serde_json::{Value, json};

use crate::support::mcp::each;
use crate::team;

#[test]
fn visibility_decides_who_reads() {
    let note =
        |name: &str| format!("//- wiki/hr/{name}.md\n---\nwikic: {{ visibility: {name} }}\n---\n");
    let vault = team(&["private", "project", "team", "org", "misspelt"].map(note).concat());
    let server = vault.serve(&[]);
    let read = |name: &str| {
        let ids = server.client(&vault.token(name)).ids();
        Vec::from_iter(ids.iter().filter_map(|id| id.strip_prefix("wiki--hr/"))).join(" ")
    };
    assert_eq!(["ana", "helper", "visitor"].map(read), ["org project team", "org team", "org"]);
}

#[test]
fn an_ungranted_scope_is_empty_and_a_caller_without_the_verb_is_told() {
    let vault = team("");
    let mut visitor = vault.mcp(&["--as", "visitor"]);
    assert!(each(&Value::from(visitor.tools()), "name").contains(&"create"));
    assert_eq!(visitor.call("search", json!({"scope": "wiki/open"}))["_total"], 0);
    visitor.refused("create", json!({"title": "A"}), "CHANNEL_NOT_ALLOWED");

    let mut mailbox = vault.mcp(&["--as", "mailbox"]);
    mailbox.refused("search", json!({}), "CHANNEL_NOT_ALLOWED");
    assert_eq!(mailbox.request("resources/list", json!({}))["result"]["resources"], json!([]));
    let bare = json!({"title": "A", "scope": "wiki/open", "entity_type": "concept"});
    mailbox.refused("create", bare, "MISSING_REQUIRED_SECTION");
}

#[test]
fn with_principals_listed_a_local_agent_has_to_be_one() {
    let vault = team("");
    for args in [&["mcp"][..], &["call", "overview"], &["mcp", "--as", "helpr"]] {
        let run = vault.run(args);
        assert!(run.code == 2 && run.stderr.contains("`helper`"), "{run:?}");
    }
    assert_eq!(vault.run(&["call", "--as", "visitor", "entity", r#"{"id": "kiln"}"#]).code, 1);
    assert_eq!(vault.run(&["show", "kiln"]).code, 0);
}

#[test]
fn writes_keep_to_scope_and_ceiling_and_are_credited() {
    let vault = team("//- wiki/open/wide.md\n---\nwikic: { visibility: team }\n---\n");
    let server = vault.serve(&[]);
    let [helper, bo, mailbox] =
        ["helper", "bo", "mailbox"].map(|it| server.client(&vault.token(it)));
    let before = vault.user_files();
    let edit = |id: &str| json!({"id": id, "expected_hash": helper.hash(id), "content": "x"});
    let note = |scope: &str, visibility: &str| json!({"title": "New", "scope": scope, "visibility": visibility});
    let edge = json!({"from": "wiki--guides/glazing", "type": "USES", "to": "kiln"});
    for (tool, arguments, outcome) in [
        ("create", note("wiki", "project"), "403 SCOPE_NOT_GRANTED"),
        ("create", note("wiki/opened", "private"), "403 SCOPE_NOT_GRANTED"),
        ("update", edit("wiki--guides/glazing"), "403 SCOPE_NOT_GRANTED"),
        ("relate", edge, "403 SCOPE_NOT_GRANTED"),
        ("create", note("wiki/open", "team"), "403 VISIBILITY_WIDENING"),
        ("update", edit("wiki--open/wide"), "403 VISIBILITY_WIDENING"),
    ] {
        assert_eq!(helper.post(tool, arguments.clone()).outcome(), outcome, "{arguments}");
    }
    assert_ne!(helper.post("create", note("wiki/open/../guides", "project")).status, 200);
    assert_eq!(vault.user_files(), before);

    helper.call("create", note("wiki/open/a", "project"));
    let held = bo.call("create", note("wiki/open/b", "org"));
    mailbox.call("create", note("wiki/open/c", "project"));
    let changes = bo.call("changes", json!({}));
    assert_eq!(each(&changes["changes"], "by"), ["process:mailbox", "human:bo", "helper/http"]);
    assert!(vault.read("wiki/open/a/new.md").contains("helper/http"));
    let visitor = server.client(&vault.token("visitor"));
    assert_eq!(visitor.ids(), [""; 0]);
    vault.run(&["review", "confirm", held["change_id"].as_str().unwrap()]);
    assert_eq!(visitor.ids(), ["wiki--open/b/new"]);
}

#[test]
fn a_link_to_something_hidden_has_only_the_finding_of_a_broken_one() {
    let vault = team(
        "//- wiki/open/plan.md\n[[payroll#Bonnus]] [[budget]]\n## Relationships\n- **PART_OF**: [[payroll]]\n\
         //- wiki/hr/payroll.md\n## Bonus\n## Relationships\n- **PART_OF**: [[plan]]\n\
         //- wiki/hr/budget.md\n//- wiki/law/budget.md\n",
    );
    let mut ana = vault.mcp(&["--as", "ana"]);
    let own = json!({"scope": "wiki/open"});
    let rules = ["unresolved-heading", "ambiguous-link", "relationship-cycle"];
    assert_eq!(each(&ana.call("check", own.clone())["diagnostics"], "rule"), rules);

    let mut helper = vault.mcp(&["--as", "helper"]);
    assert_eq!(each(&helper.call("check", own)["diagnostics"], "rule"), ["unresolved-link"; 3]);
    let edges = helper.call("entity", json!({"id": "plan"}))["relationships"].take();
    assert!(
        edges.as_array().is_some_and(|it| it.len() == 3 && it.iter().all(|it| it["stub"] == true))
    );
}

#[test]
fn a_rename_mends_links_that_the_caller_cannot_see() {
    let vault = team(
        "//- board/minutes.md\n[[wiki:kiln]]\n//- .wikic/private/ana/wiki/diary.md\n[[kiln]]\n",
    );
    let server = vault.serve(&[]);
    let helper = server.client(&vault.token("helper"));
    let id = "wiki--open/kiln";
    let rename =
        |title: &str| json!({"id": id, "new_title": title, "expected_hash": helper.hash(id)});
    assert_eq!(helper.call("rename", rename("Oven"))["referrers_updated"], 0);
    assert_eq!(vault.read("board/minutes.md").trim(), "[[wiki:oven]]");
    assert_eq!(vault.read(".wikic/private/ana/wiki/diary.md").trim(), "[[oven]]");
    assert_eq!(helper.call("changes", json!({}))["changes"][0]["entity_count"], 1);
    let shared = vault.files().into_iter().filter(|(path, _)| {
        path.starts_with(".wikic/")
            && !path.starts_with(".wikic/private/")
            && !path.starts_with(".wikic/local/")
            && path.ends_with(".json")
    });
    assert!(!String::from_utf8(shared.flat_map(|it| it.1).collect()).unwrap().contains("diary"));
}

#[test]
fn superseding_what_one_may_only_read_is_a_proposal() {
    let vault = team("//- wiki/guides/old.md\n---\ngenerated: { by: bot/1 }\n---\n# Old");
    let relations = json!([{"type": "SUPERSEDES", "to": "wiki--guides/old"}]);
    let mut helper = vault.mcp(&["--as", "helper"]);
    let made = helper
        .call("create", json!({"title": "New", "scope": "wiki/open", "relations": relations}));
    assert_eq!(made["reasons"], json!(["proposed-link"]));
    assert_eq!(helper.call("entity", json!({"id": "old"})).get("superseded_by"), None);
}
