use serde_json::json;

use crate::support::Vault;
use crate::support::mcp::each;
use crate::{department, names, organisation};

#[test]
fn the_tree_goes_three_levels_down_and_counts_the_rest() {
    let vault = organisation("Nordlys\n Ports\n  Quays\n   Cranes\n    Hooks\n Fleet\nAcme");
    let mut agent = vault.mcp(&[]);
    let roots = agent.call("graph", json!({}));
    assert_eq!(each(&roots["children"], "name"), ["Acme", "Nordlys"]);
    assert_eq!(roots["children"][1]["children"], json!([]));
    assert_eq!(roots["children"][1]["hidden_children"], 2);

    let tree = agent.call("graph", json!({"id": "Nordlys", "view": "tree", "depth": 3}));
    assert_eq!(each(&tree["children"], "name"), ["Fleet", "Ports"]);
    let cranes = &tree["children"][1]["children"][0]["children"][0];
    assert_eq!((&cranes["name"], &cranes["hidden_children"]), (&json!("Cranes"), &json!(1)));
    agent.refused("graph", json!({"depth": 4}), "INVALID_ARGUMENTS");
    agent.refused("graph", json!({"view": "path"}), "INVALID_ARGUMENTS");
    let path = agent.call("graph", json!({"id": "hooks", "view": "path"}));
    assert_eq!(names(&path["path"]), "Nordlys > Ports > Quays > Cranes > Hooks");
}

#[test]
fn children_come_fifty_to_a_page_and_within_the_budget() {
    let depots: String = (100..220).map(|number| format!("\n Depot {number}")).collect();
    let vault = organisation(&format!("Nordlys{depots}"));
    let mut agent = vault.mcp(&[]);
    let mut listed = Vec::new();
    for (page, size) in [(1, 50), (2, 50), (3, 20)] {
        let answer = agent.call("graph", json!({"id": "nordlys", "page": page}));
        assert_eq!((&answer["pages"], &answer["hidden_children"]), (&json!(3), &json!(120 - size)));
        listed.extend(each(&answer["children"], "name").into_iter().map(|it| format!("\n {it}")));
    }
    assert_eq!(listed.concat(), depots);
    agent.refused("graph", json!({"id": "nordlys", "page": 4}), "INVALID_ARGUMENTS");
    for view in ["tree", "related"] {
        let small =
            agent.try_call("graph", json!({"id": "nordlys", "view": view, "token_budget": 500}));
        assert!(small.text.len() <= 2000 && small.structured["_omitted"].as_u64() > Some(30));
    }
}

#[test]
fn neighbours_are_grouped_by_relationship_and_direction() {
    let vault = organisation("Nordlys\n Ports\n  Quays\n  Cranes");
    vault.write("memo.md", "About [[ports]].");
    let answer = vault.mcp(&[]).call("graph", json!({"id": "ports", "view": "related"}));
    let groups = answer["related"].as_array().unwrap().iter();
    let groups = groups.map(|it| {
        format!("{} {} {:?}", it["direction"], it["rel_type"], each(&it["entities"], "name"))
    });
    assert_eq!(
        Vec::from_iter(groups.map(|it| it.replace('"', ""))),
        [
            "outgoing PART_OF [Nordlys]",
            "incoming PART_OF [Cranes, Quays]",
            "incoming REFERENCES [memo]"
        ]
    );
}

#[test]
fn the_tree_follows_a_parent_that_comes_and_goes() {
    let vault = organisation("Acme");
    vault.write("ports.md", department("Ports", Some("nordlys")));
    let mut agent = vault.mcp(&[]);
    assert_eq!(each(&agent.call("graph", json!({}))["children"], "name"), ["Acme", "Ports"]);
    let mut wait_for =
        |roots: &str| agent.eventually("graph", json!({}), |it| names(&it["children"]) == roots);
    vault.write("nordlys.md", department("Nordlys", None));
    wait_for("Acme > Nordlys");
    vault.write(
        "nordlys.md",
        "---\ntype: department\nwikic: { archived: { by: 'human:ana' } }\n---\n",
    );
    wait_for("Acme > Ports");
    vault.write("nordlys.md", department("Nordlys", Some("acme")));
    wait_for("Acme");
    std::fs::remove_file(vault.path("nordlys.md")).unwrap();
    wait_for("Acme > Ports");
}

#[test]
fn a_cycle_or_a_long_chain_made_by_hand_gives_a_bounded_answer() {
    let vault = Vault::new("//- wikic.toml\nmems.m.schemas = ['default@1.0.0']");
    let part_of = |parent: String| format!("## Relationships\n- **PART_OF**: [[{parent}]]\n");
    (0..200)
        .for_each(|it| vault.write(&format!("n{it}.md"), part_of(format!("n{}", (it + 1) % 200))));
    let mut agent = vault.mcp(&[]);
    let answer = agent.call("graph", json!({"id": "n0", "depth": 3}));
    assert_eq!((each(&answer["path"], "id").len(), &answer["path_omitted"]), (64, &json!(136)));
    assert_eq!(agent.call("move", json!({"id": "m--n0", "parent": null}))["subtree_size"], 200);
    assert_eq!(each(&agent.call("graph", json!({}))["children"], "id"), ["m--n0"]);
}
