use serde_json::json;

use crate::support::Vault;
use crate::support::mcp::each;
use crate::{names, new, organisation, resolved, with};

#[test]
fn a_new_entity_is_usable_at_once_and_unconfirmed() {
    let vault = organisation("");
    let mut agent = vault.mcp(&[]);
    let root = agent.call("create", new("Nordlys", None));
    let child = agent.call("create", new("Ports", root["id"].as_str()));
    assert_eq!(
        child["path"],
        json!([
            {"id": "org--nordlys", "name": "Nordlys", "type": "department"},
            {"id": "org--ports", "name": "Ports", "type": "department"},
        ])
    );
    assert_eq!((&child["status"], &child["pending"]), (&json!("unconfirmed"), &json!(true)));
    assert!(vault.read("ports.md").ends_with("## Relationships\n- **PART_OF**: [[nordlys]]\n"));
    assert_eq!(resolved(&mut agent, "ports"), ["Ports: exact"]);
    assert_eq!(vault.findings(&[]), [""; 0]);
    agent.refused("create", new("Fleet", Some("org--nowhere")), "ENTITY_NOT_FOUND");
}

#[test]
fn a_near_duplicate_is_refused_unless_forced_with_a_reason() {
    let vault = organisation("Nordlys\n Harbour West\n West\n Depot 12");
    let (mut agent, before) = (vault.mcp(&[]), vault.user_files());
    let typo = new("Harbour Wset", Some("org--nordlys"));
    let details = agent.refused("create", typo.clone(), "DUPLICATE_CANDIDATE");
    assert_eq!(each(&details["candidates"], "match"), ["typo"]);
    assert_eq!(names(&details["candidates"][0]["path"]), "Nordlys > Harbour West");
    agent.refused("create", with(typo.clone(), json!({"force": true})), "REASON_MISSING");
    let force = json!({"force": true, "reason": "The person says that it is another."});
    let twin = with(new("harbour-west", Some("org--nordlys")), force.clone());
    assert_eq!(agent.refused("create", twin, "DUPLICATE_CANDIDATE")["can_force"], false);
    assert_eq!(vault.user_files(), before);

    agent.call("create", with(typo, force.clone()));
    let namesake = agent.call("create", with(new("West", Some("org--depot-12")), force));
    assert_eq!(namesake["id"], "org--west-2");
    for distinct in ["Westgate", "Depot 13", "Best"] {
        agent.call("create", new(distinct, Some("org--nordlys")));
    }
    let child = agent.call("create", new("Cranes", Some("org--west-2")));
    assert_eq!(names(&child["path"]), "Nordlys > Depot 12 > West > Cranes");
}

#[test]
fn no_other_tool_makes_a_twin_or_a_second_parent() {
    let vault = organisation("Nordlys\n Ports\n Fleet");
    let mut agent = vault.mcp(&[]);
    let hash = agent.call("entity", json!({"id": "fleet"}))["_hash"].take();
    let fleet = json!({"id": "org--fleet", "expected_hash": hash});
    agent.refused(
        "rename",
        with(fleet.clone(), json!({"new_title": "ports"})),
        "DUPLICATE_CANDIDATE",
    );
    agent.refused(
        "update",
        with(fleet, json!({"metadata": {"title": "Ports"}})),
        "DUPLICATE_CANDIDATE",
    );
    let second = json!({"from": "org--fleet", "type": "PART_OF", "to": "org--ports"});
    agent.refused("relate", second, "INVALID_ARGUMENTS");
}

#[test]
fn an_alias_needs_no_hash_and_counts_at_once() {
    let vault = organisation("Human Resources\nSales");
    let mut agent = vault.mcp(&[]);
    let teach = json!({"id": "org--human-resources", "aliases_add": ["People: Ops"], "reason": "They say so."});
    let answer = agent.call("update", teach.clone());
    assert_eq!(
        (&answer["status"], &answer["aliases_added"]),
        (&json!("unconfirmed"), &json!(["People: Ops"]))
    );
    assert_eq!(resolved(&mut agent, "people ops"), ["Human Resources: alias"]);
    agent.refused("create", new("People Ops", None), "DUPLICATE_CANDIDATE");
    assert_eq!(agent.call("update", teach.clone())["change_id"], json!(null));

    agent.call("update", with(teach.clone(), json!({"aliases_add": ["Staff"]})));
    let entity = agent.call("entity", json!({"id": "org--human-resources"}));
    assert_eq!(entity["metadata"]["aliases"], json!(["People: Ops", "Staff"]));
    agent.refused("update", with(teach.clone(), json!({"content": "More."})), "INVALID_ARGUMENTS");
    agent.refused(
        "update",
        with(teach.clone(), json!({"aliases_add": ["a\nb", ""]})),
        "INVALID_ARGUMENTS",
    );
    agent.refused("update", with(teach, json!({"aliases_add": ["sales"]})), "DUPLICATE_CANDIDATE");
}

#[test]
fn a_link_with_a_confidence_is_marked_proposed() {
    let vault = organisation("Claims\nFleet");
    let mut agent = vault.mcp(&[]);
    let link = json!({"from": "org--claims", "type": "CONCERNS", "to": "org--fleet", "reason": "It names a ship."});
    agent.call("relate", with(link.clone(), json!({"confidence": 0.5})));
    let answer = agent.call("relate", with(link.clone(), json!({"confidence": 0.7})));
    assert_eq!((&answer["proposed"], &answer["pending"]), (&json!(true), &json!(true)));
    let row =
        "## Relationships\n- **CONCERNS**: [[fleet]] <!-- wikic: proposed, confidence 0.7 -->\n";
    assert!(vault.read("claims.md").ends_with(row));
    assert_eq!(agent.call("relate", link.clone())["proposed"], true);
    let edge = agent.call("entity", json!({"id": "claims"}))["relationships"][0].take();
    assert_eq!((&edge["proposed"], &edge["confidence"]), (&json!(true), &json!(0.7)));
    agent.refused("relate", with(link, json!({"confidence": 1.5})), "INVALID_ARGUMENTS");
}

#[test]
fn every_answer_about_a_named_entity_has_its_path_and_next_steps() {
    let vault = organisation("Nordlys\n Ports");
    let mut agent = vault.mcp(&["--tool-prefix", "w_"]);
    let offered = json!(agent.tools());
    let hash = agent.call("w_entity", json!({"id": "ports"}))["_hash"].take();
    let ports = json!({"id": "org--ports"});
    let calls = [
        ("w_entity", ports.clone(), "Ports"),
        ("w_resolve", json!({"q": "ports"}), "Ports"),
        ("w_graph", ports.clone(), "Ports"),
        ("w_graph", with(ports.clone(), json!({"view": "related"})), "Ports"),
        ("w_create", with(new("Fleet", Some("org--nordlys")), json!({"dry_run": true})), "Fleet"),
        (
            "w_rename",
            with(
                ports.clone(),
                json!({"expected_hash": hash, "new_title": "Docks", "dry_run": true}),
            ),
            "Docks",
        ),
        ("w_update", with(ports, json!({"aliases_add": ["Quays"]})), "Ports"),
        (
            "w_relate",
            json!({"from": "org--ports", "type": "MENTIONS", "to": "org--nordlys"}),
            "Ports",
        ),
    ];
    for (tool, arguments, name) in calls {
        let result = agent.try_call(tool, arguments);
        let answer = &result.structured;
        assert_eq!(names(&answer["path"]), format!("Nordlys > {name}"), "{}", result.text);
        let next = each(&answer["next"], "tool");
        assert!((1..=3).contains(&next.len()) && each(&answer["next"], "why").len() == next.len());
        assert!(next.iter().all(|tool| each(&offered, "name").contains(tool)));
        assert!(answer["untrusted"].as_array().unwrap().contains(&json!("path")));
        assert!(result.text.contains("path:\n  ```untrusted\n"), "{}", result.text);
    }
    let hit = agent.call("w_search", json!({"text": "quays"}))["hits"][0].take();
    assert_eq!(names(&hit["path"]), "Nordlys > Ports");
}

#[test]
fn a_users_own_named_type_behaves_alike() {
    let vault = Vault::new(
        "//- wikic.toml
mems.m.schemas = ['places.yaml']
//- places.yaml
name: places
types:
  place:
    traits: { named: true, max_depth: 2 }
    fields: { within: { type: link, relationship: INSIDE } }
relationships:
  INSIDE: { role: hierarchy }
//- norway.md
---
type: place
---
//- sweden.md
---
type: place
---
//- bergen.md
---
type: place
within: \"[[sweden]]\" # wrong
---
",
    );
    let mut agent = vault.mcp(&[]);
    agent.refused(
        "create",
        json!({"entity_type": "place", "title": "Bregen"}),
        "DUPLICATE_CANDIDATE",
    );
    let deep = json!({"entity_type": "place", "title": "Bryggen", "parent": "m--bergen"});
    assert_eq!(agent.refused("create", deep, "DEPTH_LIMIT")["max_depth"], 2);
    agent.call("move", json!({"id": "m--bergen", "parent": "m--norway"}));
    assert_eq!(vault.read("bergen.md"), "---\ntype: place\nwithin: \"[[norway]]\" # wrong\n---\n");
}
