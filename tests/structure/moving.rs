use serde_json::json;

use crate::{department, names, organisation};

const OUTLINE: &str = "Nordlys\n Ports\n  Quays\n   Cranes\n Fleet";

#[test]
fn one_line_of_one_file_changes() {
    let vault = organisation(OUTLINE);
    let text = "---\r\ntype: department\r\n---\r\n# Quays\r\n\r\n## Relationships\r\n\
        * **PART_OF**: [[ports|the ports]] <!-- mine -->\r\n* **MENTIONS**: [[ports]]\r\n";
    vault.write("quays.md", text);
    let (mut agent, mut expected) = (vault.mcp(&[]), vault.user_files());
    let arguments = json!({"id": "org--quays", "parent": "org--fleet", "reason": "A new chart."});
    let answer = agent.call("move", arguments.clone());
    assert_eq!(names(&answer["previous_path"]), "Nordlys > Ports > Quays");
    assert_eq!(names(&answer["path"]), "Nordlys > Fleet > Quays");
    assert_eq!((&answer["subtree_size"], &answer["status"]), (&json!(2), &json!("unconfirmed")));
    expected.insert("quays.md".into(), text.replace("ports|the ports", "fleet").into());
    assert_eq!(vault.user_files(), expected);
    assert_eq!(
        names(&agent.call("entity", json!({"id": "cranes"}))["path"]),
        "Nordlys > Fleet > Quays > Cranes"
    );
    assert_eq!(agent.call("move", arguments)["change_id"], json!(null));
}

#[test]
fn null_makes_a_root_and_silence_does_not() {
    let vault = organisation(OUTLINE);
    let (mut agent, before) = (vault.mcp(&[]), vault.user_files());
    agent.refused("move", json!({"id": "org--ports"}), "INVALID_ARGUMENTS");
    assert_eq!(
        names(&agent.call("move", json!({"id": "org--ports", "parent": ""}))["path"]),
        "Ports"
    );
    assert_eq!(names(&agent.call("graph", json!({}))["children"]), "Nordlys > Ports");
    agent.call("move", json!({"id": "org--ports", "parent": "org--nordlys"}));
    assert_eq!(vault.user_files(), before);
}

#[test]
fn below_itself_or_beside_its_twin_is_refused() {
    let vault = organisation(OUTLINE);
    vault.write("quays-2.md", department("Quays", Some("fleet")));
    let mut agent = vault.mcp(&[]);
    let details =
        agent.refused("move", json!({"id": "org--ports", "parent": "org--cranes"}), "CYCLE");
    assert_eq!(names(&details["paths"][0]), "Nordlys > Ports");
    assert_eq!(names(&details["paths"][1]), "Nordlys > Ports > Quays > Cranes");
    agent.refused("move", json!({"id": "org--ports", "parent": "org--ports"}), "CYCLE");
    agent.refused(
        "move",
        json!({"id": "org--quays", "parent": "org--fleet"}),
        "DUPLICATE_CANDIDATE",
    );
}

#[test]
fn the_depth_limit_counts_the_subtree() {
    let chain: String =
        (1..=15).map(|level| format!("{}Level {level}\n", " ".repeat(level - 1))).collect();
    let vault = organisation(&format!("{chain}Ports\n Quays"));
    let mut agent = vault.mcp(&[]);
    let details = agent.refused(
        "move",
        json!({"id": "org--ports", "parent": "org--level-15"}),
        "DEPTH_LIMIT",
    );
    assert_eq!((&details["depth"], &details["max_depth"]), (&json!(17), &json!(16)));
    agent.refused(
        "relate",
        json!({"from": "org--ports", "type": "PART_OF", "to": "org--level-15"}),
        "DEPTH_LIMIT",
    );
    agent.call("move", json!({"id": "org--ports", "parent": "org--level-14"}));
}
