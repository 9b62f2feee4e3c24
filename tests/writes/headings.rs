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
