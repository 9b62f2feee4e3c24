//! The pages of the manual that are written by hand.

use std::collections::BTreeSet;

use serde_json::Value;
use wikic_compiler::rules::RULES;

use crate::support::{Run, Vault};

#[test]
fn every_link_leads_somewhere() {
    let pages = ["README.md", "CHANGELOG.md", "docs"];
    let strictly = ["--deny", "warnings", "--deny", "non-portable-link"];
    let vault = Vault::new("");
    let mut check = vault.command(&["-C", env!("CARGO_MANIFEST_DIR"), "check"]);
    let run = Run::of(check.args(pages).args(strictly));
    assert!(run.code == 0 && run.stdout.contains("no findings"), "{run:?}");
}

#[test]
fn every_key_of_the_settings_is_in_the_reference() {
    assert_names_every_key(
        include_str!("../../json-schemas/wikic-toml.json"),
        &[
            include_str!("../../docs/reference/config.md"),
            include_str!("../../docs/reference/flavors.md"),
        ],
    );
}

#[test]
fn every_key_of_a_schema_is_in_the_reference() {
    assert_names_every_key(
        include_str!("../../json-schemas/schema-file.json"),
        &[
            include_str!("../../docs/reference/schema.md"),
            include_str!("../../docs/house-rules.md"),
        ],
    );
}

fn assert_names_every_key(json_schema: &str, pages: &[&str]) {
    let mut keys = BTreeSet::new();
    collect_keys(&serde_json::from_str(json_schema).unwrap(), &mut keys);
    assert!(keys.len() > 30, "{keys:?}");
    let code = pages.iter().flat_map(|page| page.split('`').skip(1).step_by(2));
    let words = code.flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '_'));
    let named = BTreeSet::from_iter(words);
    let is_rule = |key: &str| RULES.iter().any(|rule| rule.name == key);
    keys.retain(|key| !named.contains(key.as_str()) && !is_rule(key));
    assert!(keys.is_empty(), "the reference lacks {keys:?}");
}

fn collect_keys(schema: &Value, keys: &mut BTreeSet<String>) {
    let Some(schema) = schema.as_object() else { return };
    if let Some(Value::Object(properties)) = schema.get("properties") {
        keys.extend(properties.keys().cloned());
    }
    for part in schema.values() {
        collect_keys(part, keys);
    }
}
