//! What the scan for credentials refuses and lets pass, and a person's way around it.

use serde_json::json;

use crate::support::Vault;
use crate::{agent, refused, update, update_refused};

/// Put together with its prefix in each test, so that no scanner takes this file for a leak.
const RANDOM: &str = "9fKq2LmZx7Rt4VbN8sWd3HyJ6cPa1EuG5oTi";

#[test]
fn placeholders_are_stored_and_credentials_are_not() {
    let vault = Vault::new("");
    let content = format!(
        "postgresql://user:password@host redis://:REDACTED@cache docker://alpine:3.19@sha256:{}\n\
        Authorization: Bearer YOUR_TOKEN_GOES_HERE_AND_NOWHERE_ELSE",
        "c5b1261d".repeat(8)
    );
    agent(&vault).call("create", json!({"title": "Setup", "content": content}));
    assert!(vault.read("setup.md").contains(&content));
    for content in [
        format!(r#"{{"Authorization": "Bearer {RANDOM}"}}"#),
        ["Authorization: Basic ", "YW5hOmh1bnRlcjI="].concat(),
        format!("jdbc:postgresql://db/loans?user=ana&password={}", &RANDOM[..9]),
    ] {
        refused(&vault, "create", json!({"title": "T", "content": content}), "SECRET_DETECTED");
    }
}

#[test]
fn a_credential_in_a_note_does_not_let_a_second_one_in() {
    let vault = Vault::new(&format!("//- a.md\n## Old\nghp_{RANDOM}\n## New\nghp_?"));
    let patch = json!({"new": {"old": "?", "new": RANDOM.replace('9', "8")}});
    update_refused(&vault, "vault--a", json!({"patch_sections": patch}), "SECRET_DETECTED");
    update(&vault, "vault--a", json!({"append_sections": {"old": "Revoked."}}));
}

fn with_mail(config: &str) -> Vault {
    Vault::new(&format!(
        "//- wikic.toml\nmems.m.schemas = ['memory@1.0.0']\n{config}\n//- key.txt\nUse ghp_{RANDOM} now."
    ))
}

fn stored(vault: &Vault) -> usize {
    let notes = vault.user_files().into_iter().filter(|(path, _)| path.ends_with(".md"));
    notes.filter(|(_, bytes)| String::from_utf8_lossy(bytes).contains(RANDOM)).count()
}

#[test]
fn a_person_can_import_what_the_scan_refuses() {
    let vault = with_mail("");
    let refused = vault.run(&["import", "key.txt"]);
    assert!(refused.code == 1 && refused.stderr.contains("--allow-secrets"), "{refused:?}");
    assert!(!refused.stderr.contains(RANDOM) && stored(&vault) == 0);
    assert!(vault.run(&["import", "--help"]).stdout.contains("--allow-secrets"));
    assert_eq!(vault.run(&["import", "key.txt", "--allow-secrets"]).code, 0);
    assert_eq!(stored(&vault), 1);
}

#[test]
fn such_an_import_can_be_held_and_confirmed() {
    let vault = with_mail("review.preset = 'curated'");
    assert_eq!(vault.run(&["import", "key.txt", "--allow-secrets"]).code, 0);
    assert_eq!(stored(&vault), 0);
    let inbox = vault.run(&["review", "list", "--json"]).json();
    let confirmed =
        vault.run(&["review", "confirm", inbox["changes"][0]["change_id"].as_str().unwrap()]);
    assert_eq!((confirmed.code, stored(&vault)), (0, 1), "{confirmed:?}");
}

#[test]
fn an_agent_cannot() {
    let vault = with_mail(
        "[principals.helper]\nkind = 'agent'\ngrants = [{ scope = 'm', can = ['read', 'write'] }]",
    );
    let run = vault.run(&["import", "key.txt", "--allow-secrets", "--as", "helper"]);
    assert!(run.code == 2 && run.stderr.contains("only a person"), "{run:?}");
    assert_eq!(stored(&vault), 0);
}
