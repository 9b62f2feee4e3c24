//! Keys that name a heading of any level, in reads and writes.

use super::*;

const MEETING: &str = "# Log\n\n## Meeting\n### People\n- Kim\n### Topics\nCost. ^cost\n\n## Call\n### People\n- Lee\n";

fn vault() -> Vault {
    Vault::new(&format!("//- log.md\n{MEETING}"))
}

#[test]
fn a_read_names_a_heading_a_path_or_a_block() {
    let vault = vault();
    let mut agent = agent(&vault);
    for (id, expected) in [
        ("log#Meeting#People", json!({"Meeting#People": "- Kim"})),
        ("[[log#Call|it]]", json!({"call": "### People\n- Lee"})),
        ("vault--log#^cost", json!({"^cost": "Cost. ^cost"})),
    ] {
        assert_eq!(agent.call("entity", json!({"id": id}))["sections"], expected);
    }
    let raw = agent.call("entity", json!({"id": "log#Topics", "raw": true}));
    assert_eq!(json!([raw["text"], raw["lines"]]), json!(["### Topics\nCost. ^cost\n\n", [6, 8]]));
    agent.refused("entity", json!({"id": "log#People"}), "AMBIGUOUS_SECTION");
    agent.refused("entity", json!({"id": "log#Nobody"}), "UNKNOWN_SECTION");
}

#[test]
fn writes_land_under_their_headings() {
    let vault = vault();
    let answer = update(
        &vault,
        "vault--log",
        json!({
            "append_sections": {"Meeting#People": "- Ana", "Call#People": "- Bo", "Log": "Intro."},
            "patch_sections": {"Topics": {"old": "Cost", "new": "Price"}},
            "sections": {"Call#Result": "None."},
        }),
    );
    assert_eq!(answer["modified_sections"]["added"], json!(["Call#Result"]));
    assert_eq!(
        vault.read("log.md"),
        "# Log\nIntro.\n\n## Meeting\n### People\n- Kim\n- Ana\n### Topics\nPrice. ^cost\n\n## Call\n### People\n- Lee\n- Bo\n\n### Result\nNone.\n"
    );
}

#[test]
fn an_unknown_or_ambiguous_key_is_refused_with_the_candidates() {
    let vault = vault();
    let refused = |arguments, code| update_refused(&vault, "vault--log", arguments, code);
    let details = refused(json!({"append_sections": {"People": "x"}}), "AMBIGUOUS_SECTION");
    assert_eq!(details["candidates"], json!(["Meeting#People", "Call#People"]));
    for argument in ["append_sections", "sections"] {
        assert_eq!(
            refused(json!({argument: {"Topcis": "x"}}), "UNKNOWN_SECTION")["suggestion"],
            "Topics"
        );
    }
    refused(json!({"append_sections": {"Budget": "x"}}), "UNKNOWN_SECTION");
    refused(json!({"sections": {"Nowhere#People": "x"}}), "UNKNOWN_SECTION");
}

#[test]
fn a_board_keeps_its_settings_last() {
    let settings = "\n\n\n%% kanban:settings\n```\n{}\n```\n%%";
    let vault = Vault::new(&format!("//- board.md\n## Week 12\n\n- [ ] a{settings}"));
    update(&vault, "vault--board", json!({"append_sections": {"Week 12": "- [ ] b"}}));
    update(&vault, "vault--board", json!({"sections": {"Week 13": "- [ ] c", "Done": "- [x] d"}}));
    let lanes = "## Week 12\n\n- [ ] a\n- [ ] b\n\n## Week 13\n- [ ] c\n\n## Done\n- [x] d";
    assert_eq!(vault.read("board.md"), format!("{lanes}{settings}"));
}

#[test]
fn a_board_keeps_its_settings_through_a_replacement_and_a_relationship() {
    let settings = "\n\n%% kanban:settings\n```\n{}\n```\n%%";
    let vault = Vault::new(&format!("//- board.md\n## Done\n- a{settings}\n//- b.md"));
    for new in ["- b".to_owned(), format!("- c{settings}"), String::new(), "- d".into()] {
        update(&vault, "vault--board", json!({"sections": {"Done": new}}));
        assert_eq!(vault.read("board.md").matches("kanban").count(), 1, "{new}");
    }
    let mut row = json!({"from": "vault--board", "type": "USES", "to": "b"});
    agent(&vault).call("relate", row.clone());
    assert_eq!(
        vault.read("board.md"),
        format!("## Done\n- d\n\n## Relationships\n- **USES**: [[b]]{settings}")
    );
    row["remove"] = true.into();
    agent(&vault).call("relate", row);
    assert_eq!(vault.read("board.md"), format!("## Done\n- d{settings}"));
}

#[test]
fn a_write_that_would_lose_or_misplace_text_is_refused() {
    let vault = Vault::new(
        "//- a.md\n# C\nintro\n## ✅ Tasks\ndone\n### Sub\n# Two\nsecond\n## F\n```\nopen",
    );
    for (arguments, code) in [
        (json!({"sections": {"❌ Tasks": "x"}}), "UNKNOWN_SECTION"),
        (json!({"append_sections": {"C--": "x"}}), "UNKNOWN_SECTION"),
        (json!({"content": "intro 2"}), "INVALID_ARGUMENTS"),
        (json!({"append_sections": {"F": "x"}}), "INVALID_ARGUMENTS"),
    ] {
        update_refused(&vault, "vault--a", arguments, code);
    }
    let mut agent = agent(&vault);
    let both = json!({"sections": {"Tasks": "x"}, "append_sections": {"Sub": "y"}});
    let both = fresh(&mut agent, "vault--a", both);
    assert!(agent.try_call("update", both).text.contains("an earlier part of this call"));
    let answer = update(&vault, "vault--a", json!({"append_sections": {"Tasks": "x"}}));
    assert_eq!(answer["matched_headings"], json!({"Tasks": "✅ Tasks"}));
}

#[test]
fn a_block_keeps_its_id() {
    let vault = Vault::new("//- a.md\nold ^p\n\n- old ^i\n\n> old\n\n^q\n\nold ^k");
    let sections = json!({"^p": "new", "^i": "- new\n  - more", "^q": "> new", "^k": "new ^k"});
    update(&vault, "vault--a", json!({"sections": sections}));
    assert_eq!(vault.read("a.md"), "new ^p\n\n- new ^i\n  - more\n\n> new\n\n^q\n\nnew ^k");
}

#[test]
fn an_append_can_go_above_the_first_heading_or_to_the_end() {
    let rows = "\n\n## Relationships\n- **USES**: [[a]]";
    let vault = Vault::new(&format!("//- a.md\n## A\n### B\n- b{rows}"));
    update(&vault, "vault--a", json!({"append_sections": {"content": "- x", "end": "- y"}}));
    assert_eq!(vault.read("a.md"), format!("- x\n\n## A\n### B\n- b\n- y{rows}"));
}
