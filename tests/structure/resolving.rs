use serde_json::json;

use crate::support::Vault;
use crate::support::mcp::each;
use crate::{department, names, new, organisation, resolved};

const PORTS: &str =
    "Nordlys\n Harbour West\n Human Resources\n Depot 12\n Westgate\n Café Zürich\n Sales";

#[test]
fn says_how_each_candidate_matches() {
    let vault = organisation(PORTS);
    vault.write("it.md", "---\ntype: department\naliases: [Helpdesk]\n---\n# IT");
    vault.write("plain.md", "# Harbour West");
    let mut agent = vault.mcp(&[]);
    for (name, expected) in [
        ("harbour-west!", "Harbour West: exact"),
        ("CAFE ZURICH", "Café Zürich: exact"),
        ("Cafe\u{301} Zu\u{308}rich", "Café Zürich: exact"),
        ("help desk", "IT: alias"),
        ("Harbour Wset", "Harbour West: typo"),
        ("Harbor West", "Harbour West: typo"),
        ("Slaes", "Sales: typo"),
        ("Depto 12", "Depot 12: typo"),
        ("West Harbour", "Harbour West: tokens"),
        ("Resources", "Human Resources: tokens"),
        ("H.R.", "Human Resources: initials"),
        ("Information Technology", "IT: initials"),
        ("Depot 13", "Depot 12: similar"),
        ("Humane Resource", "Human Resources: similar"),
    ] {
        assert_eq!(resolved(&mut agent, name), [expected], "for {name}");
    }
    assert_eq!(resolved(&mut agent, "AT"), [""; 0]);
    assert_eq!(resolved(&mut agent, "?!"), [""; 0]);

    let answer = agent.call("resolve", json!({"q": "West"}));
    assert_eq!(each(&answer["candidates"], "id"), ["org--harbour-west", "org--westgate"]);
    assert_eq!(names(&answer["candidates"][0]["path"]), "Nordlys > Harbour West");
    assert!(answer["candidates"][0]["score"].as_f64() > answer["candidates"][1]["score"].as_f64());
    assert_eq!(agent.call("resolve", json!({"q": "West", "limit": 1}))["has_more"], true);
}

#[test]
fn narrows_by_type_and_scope() {
    let vault = organisation("Atlas");
    vault.write("north/atlas.md", "---\ntype: project\n---\n# Atlas");
    vault.write("south/atlas.md", "---\ntype: project\n---\n# Atlas");
    let mut agent = vault.mcp(&[]);
    let answer = agent.call("resolve", json!({"q": "atlas", "type": "Project", "scope": "south"}));
    assert_eq!(each(&answer["candidates"], "id"), ["org--south/atlas"]);
    let details =
        agent.refused("resolve", json!({"q": "a", "type": "projcet"}), "UNKNOWN_ENTITY_TYPE");
    assert!(details["allowed"].as_array().unwrap().contains(&json!("project")));
    agent.refused("resolve", json!({"q": " "}), "INVALID_ARGUMENTS");
}

#[test]
fn follows_hand_edits_and_other_processes() {
    let vault = organisation(PORTS);
    let mut agent = vault.mcp(&[]);
    assert_eq!(resolved(&mut agent, "Sales"), ["Sales: exact"]);
    vault.mcp(&[]).call("create", new("Legal", None));
    assert_eq!(resolved(&mut agent, "Legal"), ["Legal: exact"]);

    vault.write("sales.md", department("Commerce", None));
    std::fs::remove_file(vault.path("westgate.md")).unwrap();
    agent.eventually("resolve", json!({"q": "Commerce"}), |it| {
        it["candidates"][0]["match"] == "exact"
    });
    agent.eventually("resolve", json!({"q": "Westgate"}), |it| it["candidates"] == json!([]));
    assert_eq!(resolved(&mut agent, "Sales"), [""; 0]);
}

#[test]
fn is_offered_only_with_named_types() {
    let tools = json!(Vault::new("//- a.md").mcp(&[]).tools());
    assert!(each(&tools, "name").iter().all(|name| !["resolve", "move"].contains(name)));
}

#[test]
fn shows_nothing_that_the_caller_may_not_read() {
    let vault = Vault::new(
        "//- wikic.toml
mems.org.schemas = ['org@1.0.0']
principals.ana.kind = 'person'
principals.bot = { kind = 'agent', acts_for = 'ana', grants = [{ scope = 'org/open', can = ['read', 'write'] }] }",
    );
    vault.write("closed/merger.md", department("Merger", None));
    vault.write("open/legal.md", department("Legal", Some("merger")));
    vault.write("closed/layoffs.md", department("Layoffs", Some("legal")));
    let mut agent = vault.mcp(&["--as", "bot"]);
    assert_eq!(resolved(&mut agent, "Merger"), [""; 0]);
    assert_eq!(names(&agent.call("resolve", json!({"q": "Legal"}))["path"]), "Legal");
    assert_eq!(
        agent.call("graph", json!({"depth": 3}))["children"],
        json!([{"id": "org--open/legal", "name": "Legal", "type": "department", "children": [], "hidden_children": 0}])
    );
    let twin = json!({"entity_type": "case", "title": "Layoffs", "scope": "open", "parent": "org--open/legal"});
    agent.call("create", twin);
}
