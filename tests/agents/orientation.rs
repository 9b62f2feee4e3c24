//! The tools `overview`, `schema` and `check`.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::Vault;
use crate::support::mcp::each;
use crate::{DEFAULT_SCHEMA, within};

/// Groups of notes in which each links to the first.
fn stars(count: usize, size: usize) -> Vault {
    let vault = Vault::new(DEFAULT_SCHEMA);
    for (star, ray) in (0..count).flat_map(|star| (0..size).map(move |ray| (star, ray))) {
        vault.write(&format!("n{star}-{ray}.md"), format!("# Note {star} {ray}\n[[n{star}-0]]"));
    }
    vault
}

fn keys(object: &Value) -> String {
    Vec::from_iter(object.as_object().unwrap().keys().map(String::as_str)).join(" ")
}

#[test]
fn the_overview_is_markdown_with_frontmatter() {
    let text = stars(2, 3).mcp(&[]).try_call("overview", json!({})).text;
    let [_, frontmatter, body] = Vec::from_iter(text.splitn(3, "---\n"))[..] else {
        panic!("{text}")
    };
    let mut frontmatter: Value = serde_yaml::from_str(frontmatter).unwrap();
    assert!(frontmatter["_budget_used"].take().as_u64().unwrap() as usize >= text.len() / 4);
    let expected = json!({
        "_overview_mode": "complete", "_budget_requested": 8000, "_budget_used": null, "_cluster_count": 2,
        "_entity_count": 6, "_modularity": 0.5, "_chunk": "1 of 1", "_total_chunks": 1,
    });
    assert_eq!(frontmatter, expected);
    let headings = Vec::from_iter(body.lines().filter(|line| line.starts_with("## ")));
    assert_eq!(headings, ["## Schemas", "## Mems", "## Communities"]);
    assert!(
        body.contains(
            "- Schema: default@1.0.0\n- Version: none\n- Entities: 6\n- By type: untyped 6"
        )
    );
    assert!(body.contains("### Cluster 2 (3 entities)\n- Note 1 0 (m--n1-0)\n"), "{body}");
}

#[test]
fn the_schemas_weights_decide_the_clusters() {
    let part_of = |whole| format!("## Relationships\n- **PART_OF**: [[{whole}]]\n");
    let notes = format!(
        "//- a.md\n[[b]]\n{}//- b.md\n{}//- c.md\n[[d]]\n//- d.md\n",
        part_of("c"),
        part_of("d")
    );
    let answer =
        Vault::new(&format!("{DEFAULT_SCHEMA}{notes}")).mcp(&[]).call("overview", json!({}));
    assert_eq!(each(&answer["communities"][0]["members"], "id"), ["m--a", "m--c"]);
}

#[test]
fn a_small_budget_reduces_the_overview_and_then_cuts_it_into_chunks() {
    let vault = stars(12, 8);
    let mut client = vault.mcp(&[]);
    let reduced = within(1100, client.try_call("overview", json!({"token_budget": 1100})));
    assert_eq!(
        (&reduced["_overview_mode"], &reduced["_total_chunks"]),
        (&json!("reduced"), &json!(1))
    );

    let total =
        client.call("overview", json!({"token_budget": 300}))["_total_chunks"].as_u64().unwrap();
    let mut sizes = Vec::new();
    for chunk in 1..=total {
        let arguments = json!({"token_budget": 300, "chunk": chunk});
        let part = within(300, client.try_call("overview", arguments.clone()));
        assert_eq!(part["_chunk"], format!("{chunk} of {total}"));
        assert_eq!(part, vault.mcp(&[]).call("overview", arguments), "the same in every process");
        sizes.extend(part["communities"].as_array().unwrap().iter().map(|it| it["size"].clone()));
    }
    assert!(total > 1);
    assert_eq!(sizes, [8; 12]);
    client.refused(
        "overview",
        json!({"token_budget": 300, "chunk": total + 1}),
        "INVALID_ARGUMENTS",
    );
    let details = client.refused("overview", json!({"token_budget": 10}), "INVALID_ARGUMENTS");
    client.call("overview", json!({"token_budget": details["minimum"]}));
}

#[test]
fn the_overview_says_what_is_wrong_with_a_schema() {
    let vault = Vault::new("//- wikic.toml\n[mems.m]\npath='.'\nschemas=['gone.yaml']");
    let text = vault.mcp(&[]).try_call("overview", json!({})).text;
    assert!(
        text.contains("## Problems\n\n- wikic.toml:3: ") && text.contains("gone.yaml"),
        "{text}"
    );
}

#[test]
fn schema_describes_types_and_relationships() {
    let vault = Vault::new(DEFAULT_SCHEMA);
    let mut client = vault.mcp(&[]);
    let whole = client.call("schema", json!({"name": "default@1.0.0"}));
    assert_eq!(
        [&whole["ref"], &whole["origin"], &whole["relationship_mode"]],
        ["default@1.0.0", "builtin", "strict"]
    );
    assert_eq!(
        (&whole["alias_target_rel_type"], &whole["used_by"]),
        (&json!("REFERENCES"), &json!(["m"]))
    );
    assert!(["description", "when_to_use", "fingerprint"].iter().all(|key| whole[key].is_string()));
    assert_eq!(
        (each(&whole["types"], "name").len(), each(&whole["relationships"], "name").len()),
        (10, 37)
    );
    let expected = "name description when_to_use default_weight acyclic manual_authoring \
        per_edge_description allowed_sources allowed_targets";
    assert!(keys(&whole["relationships"][0]).starts_with(expected));
    assert_eq!(keys(&whole["types"][0]["sections"][0]), "key heading required write_rules");

    let brief = client.call("schema", json!({"types": ["concept"], "detail": "brief"}));
    let concept = &brief["types"][0];
    assert_eq!(keys(concept), "name sections fields propagating_relationships");
    assert_eq!(
        concept["sections"][0],
        json!({"key": "definition", "heading": "Definition", "required": true})
    );
    let maturity = json!({
        "name": "maturity", "type": "string", "required": true, "default": "emerging",
        "enum": ["emerging", "stable", "established"], "filterable": true,
    });
    assert_eq!(concept["fields"][0], maturity);
    assert!(!brief.to_string().contains("when_to_use"));

    let cut = within(1500, client.try_call("schema", json!({"token_budget": 1500})));
    assert_eq!(
        cut["_omitted"],
        json!({"types": 10 - each(&cut["types"], "name").len(), "relationships": 37})
    );
    assert_eq!(
        client.refused("schema", json!({"name": "defalt"}), "SCHEMA_NOT_FOUND")["suggestion"],
        "default"
    );
    let details =
        client.refused("schema", json!({"types": ["x", "memo", "y"]}), "UNKNOWN_ENTITY_TYPE");
    assert_eq!(details["unknown"], json!(["x", "y"]));
}

#[test]
fn schema_is_found_by_its_mem_or_by_a_type() {
    let vault = Vault::copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("example-workspace"));
    let mut client = vault.mcp(&[]);
    let lending = client.call("schema", json!({"name": "lending"}));
    assert_eq!([&lending["ref"], &lending["origin"]], ["mortgage@1.0.0", "workspace"]);
    assert!(lending["_omitted"].is_null());
    assert_eq!(client.call("schema", json!({"types": ["checkpoint"]}))["ref"], "memory@1.0.0");
    let none = Vault::new("").mcp(&[]).call("schema", json!({}));
    assert_eq!((&none["ref"], &none["relationship_mode"]), (&Value::Null, &json!("open")));
}

#[test]
fn check_gives_what_the_command_gives() {
    let vault = Vault::new(
        "//- wikic.toml\n\n//- a/one.md\n[[gone]] [[two#no]]\n//- b/two.md\n---\nk: [\n---\n[[onne]]",
    );
    let mut client = vault.mcp(&[]);
    let whole = client.call("check", json!({}));
    assert_eq!(whole, vault.run(&["check", "--format", "json"]).json());
    assert_eq!(
        client.call("check", json!({"scope": "vault/a"})),
        vault.run(&["check", "a", "--format", "json"]).json()
    );

    let first = within(200, client.try_call("check", json!({"token_budget": 200})));
    let shown = each(&first["diagnostics"], "rule").len();
    assert_eq!((&first["_omitted"], &first["summary"]), (&json!(4 - shown), &whole["summary"]));
    assert_eq!(
        client.call("check", json!({"offset": shown}))["diagnostics"][0],
        whole["diagnostics"][shown]
    );
}
