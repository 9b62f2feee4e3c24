use serde_json::json;

use crate::support::Vault;
use crate::{CONFIG, team};

const REFUSED: &str = "401 UNAUTHENTICATED";

#[test]
fn nothing_is_served_without_a_valid_token() {
    let vault = team("");
    let server = vault.serve(&[]);
    assert_eq!(server.client("wikic_0").post("overview", json!({})).outcome(), REFUSED);
    let token = vault.token("ana");
    let valid = server.client(&token).authorization;
    let faulty = [
        "X-Other: 1".into(),
        "Authorization: Bearer".into(),
        "Authorization: Bearer é".into(),
        format!("Authorization: {token}"),
        format!("Authorization: Basic {token}"),
        format!("{valid}0"),
        format!("{valid}\r\n{valid}"),
    ];
    for header in &faulty {
        for target in ["POST /api/overview", "POST /api/nothing", "POST /mcp", "GET /mcp"] {
            let response = server.send(target, &[header], "");
            assert_eq!(response.outcome(), REFUSED, "{target} {header}");
            assert!(response.headers["www-authenticate"].starts_with("Bearer"));
        }
    }
    assert_eq!(
        server.send("POST /api/overview", &[&valid.replace("Bearer", "bearer")], "").status,
        200
    );
}

#[test]
fn a_token_is_shown_once_and_ends_when_it_is_revoked() {
    let vault = team("");
    let server = vault.serve(&[]);
    let tokens = ["ana", "ana", "bo"].map(|name| vault.token(name));
    let statuses =
        || tokens.each_ref().map(|it| server.client(it).post("schema", json!({})).status);
    assert_eq!(statuses(), [200; 3]);

    let listed = vault.run(&["token", "list"]).stdout;
    let stored = String::from_utf8_lossy(&Vec::from_iter(vault.files().into_values().flatten()))
        .into_owned();
    for secret in tokens.iter().map(|token| &token["wikic_".len()..]) {
        assert!(secret.len() == 64 && !listed.contains(secret) && !stored.contains(secret));
    }
    assert_eq!(vault.run(&["token", "revoke", listed.split('\t').next().unwrap()]).code, 0);
    assert_eq!(statuses(), [401, 200, 200]);
    assert_eq!(vault.run(&["token", "revoke", "ana"]).code, 0);
    assert_eq!(statuses(), [401, 401, 200]);
    assert_eq!(vault.run(&["token", "revoke", "ana"]).code, 2);

    let typo = vault.run(&["token", "create", "helpr"]);
    assert!(
        typo.code == 2 && typo.stdout.is_empty() && typo.stderr.contains("`helper`"),
        "{typo:?}"
    );
}

#[test]
fn an_edit_of_the_config_holds_from_the_next_request() {
    let vault = team("");
    let server = vault.serve(&[]);
    let helper = server.client(&vault.token("helper"));
    let outcome = |config: &str| {
        vault.write("wikic.toml", config);
        helper.post("entity", json!({"id": "wiki--guides/glazing"})).outcome()
    };
    assert_eq!(outcome(CONFIG), "200");
    assert_eq!(outcome(&CONFIG.replace("wiki/guides", "wiki/other")), "404 ENTITY_NOT_FOUND");
    assert_eq!(outcome(&CONFIG.replace("principals.helper", "principals.other")), REFUSED);
    // An editor empties a file for a moment when it saves.
    assert_eq!(outcome(""), REFUSED);
    assert_eq!(
        outcome(&CONFIG.replace(r#"["read"]"#, r#"["review"]"#)),
        "503 WORKSPACE_UNAVAILABLE"
    );
    assert_eq!(server.send("GET /health", &[], "").status, 503);
    let start = vault.run(&["serve", "--port", "0"]);
    assert!(start.code == 2 && start.stderr.contains("only a person can `review`"), "{start:?}");
    assert_eq!(outcome(CONFIG), "200");
}

#[test]
fn with_no_principals_a_token_is_the_local_persons_or_their_agents() {
    let vault = Vault::new("//- a.md");
    let server = vault.serve(&[]);
    let [person, agent] = ["local", "scout"].map(|name| server.client(&vault.token(name)));
    person.call("create", json!({"title": "One"}));
    agent.call("create", json!({"title": "Two"}));
    let changes = agent.call("changes", json!({}));
    assert_eq!(crate::support::mcp::each(&changes["changes"], "by"), ["scout/http", "human:local"]);

    vault.write("wikic.toml", "principals.scout.kind = 'agent'");
    assert_eq!(agent.post("overview", json!({})).outcome(), REFUSED);
    assert!(vault.run(&["token", "list"]).stdout.contains("not valid"));
}

#[test]
fn a_token_file_that_cannot_be_read_admits_nobody_and_is_kept() {
    let vault = team("");
    let server = vault.serve(&[]);
    let ana = server.client(&vault.token("ana"));
    let newer = vault.read(".wikic/local/tokens").replace("\"format\": 1", "\"format\": 2");
    for (text, cause) in [(newer.as_str(), "format 2"), ("{", "damaged at line 1")] {
        vault.write(".wikic/local/tokens", text);
        assert_eq!(ana.post("overview", json!({})).outcome(), "503 WORKSPACE_UNAVAILABLE");
        let run = vault.run(&["token", "create", "ana"]);
        assert!(run.code == 2 && run.stderr.contains(cause), "{run:?}");
        assert_eq!(vault.read(".wikic/local/tokens"), text);
    }
}
