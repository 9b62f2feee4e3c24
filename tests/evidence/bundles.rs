//! `search` with `bundles`, and the filing of a mail that leads to one.

use serde_json::{Value, json};

use crate::support::Vault;
use crate::support::mcp::each;
use crate::{AUTO, HANDBOOK, NOW, TERMS, agent, agent_at, import, mail, rule, with, written_rule};

fn heads(answer: &Value) -> Vec<&str> {
    answer["bundles"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["head"]["ref"].as_str().unwrap())
        .collect()
}

#[test]
fn a_bundle_has_the_rule_its_line_and_what_it_concerns() {
    let old = written_rule(
        "old",
        "generated: { by: bot/1, at: 2025-01-01T00:00:00Z }",
        "Cheques for invoices are posted monthly.",
    );
    let vault = Vault::new(
        &[AUTO, HANDBOOK, &old, "//- harbour.md\n//- quay.md\n//- dock.md\n//- pier.md\n"].concat(),
    );
    let source =
        import(&vault, "a.eml", mail("ana@acme.test", &format!("Says the auditor: {TERMS}")));
    let mut agent = agent(&vault);
    let more = json!({"supersedes": ["m--old"], "metadata": {"kind": "deadline", "valid_from": "2026-07-01"}, "relations": [{"type": "CONCERNS", "to": "m--harbour"}]});
    agent.call(
        "create",
        with(rule("Terms", "Invoices are paid within 30 days.", &source, TERMS), more),
    );
    for (from, to, confidence) in
        [("m--terms", "m--quay", 0.8), ("m--terms", "m--dock", 0.79), (&source, "m--pier", 0.9)]
    {
        agent.call("relate", json!({"from": from, "type": "CONCERNS", "to": to, "confidence": confidence, "reason": "named"}));
    }
    let mut search = |text: &str| agent.call("search", json!({"text": text, "bundles": true}));

    let answer = search("invoices");
    assert_eq!(heads(&answer), ["m--terms", "m--old"]);
    let [new, old] = [0, 1].map(|it| &answer["bundles"][it]);
    let keys = [
        "title",
        "kind",
        "scope",
        "quote",
        "date",
        "valid_from",
        "valid_until",
        "recheck",
        "coverage",
    ];
    assert_eq!(
        json!(keys.map(|key| &new["head"][key])),
        json!(["Terms", "deadline", "m", TERMS, NOW, "2026-07-01", null, false, 1.0])
    );
    assert_eq!(
        json!(["kind", "id", "timestamp", "link"].map(|key| &new["head"]["source"][key])),
        json!(["mail", source, "2026-07-01T08:00:00Z", null])
    );
    assert_eq!(new["line"], json!({"replaces": ["m--old"], "replaced_by": []}));
    assert_eq!(
        json!([old["head"]["status"], old["head"]["recheck"], old["line"]["replaced_by"]]),
        json!(["superseded", true, ["m--terms"]])
    );
    assert_eq!(
        new["groups"],
        json!([
            {"rel_type": "CONCERNS", "direction": "out", "count": 2, "refs": ["m--harbour", "m--quay"], "proposed_refs": ["m--quay"]},
            {"rel_type": "CONCERNS", "direction": "source", "count": 1, "refs": ["m--pier"], "proposed_refs": ["m--pier"]},
        ])
    );
    let described = Vec::from_iter(answer["related"].as_object().unwrap().keys());
    assert_eq!(
        described,
        [&source, "m--old", "m--harbour", "m--quay", "m--pier", "m--handbook", "m--terms"]
    );

    for (words, results) in [
        ("auditor", [0, 1, 0, 0]),
        ("quay", [0, 0, 1, 0]),
        ("pier", [0, 0, 1, 0]),
        ("cheques", [1, 0, 0, 1]),
        ("dock", [0; 4]),
    ] {
        let stages = search(words)["stages"].take();
        assert_eq!(each(&stages, "name"), ["rules", "sources", "links", "successors"]);
        assert_eq!(json!([0, 1, 2, 3].map(|it| &stages[it]["results"])), json!(results), "{words}");
    }
}

#[test]
fn bundles_past_the_cap_are_counted() {
    let rules: String = (0..9)
        .map(|it| written_rule(&format!("s{}/r{it}", it % 3), "", "Doors are locked."))
        .collect();
    let vault = Vault::new(&[AUTO, HANDBOOK, &rules].concat());
    let mut agent = agent_at(&vault, NOW, &[]);
    let mut search =
        |more| agent.call("search", with(json!({"text": "doors", "bundles": true}), more));
    assert_eq!(search(json!({"limit": 2}))["truncated"], json!({"omitted": 7}));
    let tight = search(json!({"token_budget": 600, "detail": "full"}));
    assert!(tight.to_string().len() <= 2400 && !heads(&tight).is_empty());
    assert_eq!(tight["truncated"]["omitted"], 9 - heads(&tight).len());
    let scoped = search(json!({"scope": "s1"}));
    assert_eq!(
        (heads(&scoped), &scoped["truncated"]),
        (vec!["m--s1/r1", "m--s1/r4", "m--s1/r7"], &Value::Null)
    );
}

#[test]
fn related_to_follows_the_links_of_a_rule_and_of_its_mail() {
    let other = written_rule("other", "", "Doors are locked.");
    let vault = Vault::new(
        &[AUTO, HANDBOOK, &other, "//- quay.md\n//- dock.md\n//- pier.md\n//- yard.md\n"].concat(),
    );
    let source = import(&vault, "a.eml", mail("ana@acme.test", TERMS));
    let mut agent = agent(&vault);
    let adopted =
        agent.call("create", rule("Terms", "Invoices are paid within 30 days.", &source, TERMS));
    assert_eq!(adopted["adoption"], "auto");
    assert!(adopted["approval_url"].as_str().unwrap().ends_with("/review/entities/m--terms"));
    for (from, to, confidence) in
        [("m--terms", "m--quay", 0.9), ("m--terms", "m--dock", 0.3), (&source, "m--pier", 0.9)]
    {
        agent.call(
            "relate",
            json!({"from": from, "type": "CONCERNS", "to": to, "confidence": confidence}),
        );
    }
    for (centre, is_related) in
        [("quay", true), ("pier", true), (&source, true), ("dock", false), ("yard", false)]
    {
        for text in ["", "invoices doors"] {
            let answer =
                agent.call("search", json!({"bundles": true, "related_to": centre, "text": text}));
            assert_eq!(
                heads(&answer),
                Vec::from_iter(is_related.then_some("m--terms")),
                "{centre}"
            );
        }
    }
}

#[test]
fn an_agents_link_from_a_mail_is_a_proposal_and_a_mail_supersedes_nothing() {
    let vault = Vault::new(&[AUTO, "//- quay.md\n//- pier.md\n"].concat());
    let [old, new] = ["Pay in 30 days.", "Pay in 60 days."]
        .map(|it| import(&vault, "a.eml", mail("ana@acme.test", it)));
    let mut agent = agent(&vault);
    let before = vault.user_files();
    let superseding = json!({"from": new, "type": "SUPERSEDES", "to": old});
    agent.refused("relate", superseding.clone(), "INVALID_TYPE_TRIPLE");
    let memories = json!([{"title": "N", "content": "Text."}]);
    agent.refused(
        "remember",
        json!({"memories": memories, "edges": [superseding]}),
        "INVALID_TYPE_TRIPLE",
    );
    assert_eq!(vault.user_files(), before);

    let link = |to: &str| json!({"from": new, "type": "CONCERNS", "to": to});
    let proposed = agent.call("relate", link("m--quay"));
    assert!(proposed["proposed"] == true && proposed["approval_url"].is_string(), "{proposed}");
    let by_person = agent_at(&vault, NOW, &["--as", "local"]).call("relate", link("m--pier"));
    assert_eq!(by_person["proposed"], Value::Null);
    assert_eq!(vault.run(&["review", "confirm", proposed["change_id"].as_str().unwrap()]).code, 0);
    let edges = agent.call("entity", json!({"id": new}))["relationships"].take();
    assert!(
        each(&edges, "to") == ["m--quay", "m--pier"] && !edges.to_string().contains("proposed")
    );
}
