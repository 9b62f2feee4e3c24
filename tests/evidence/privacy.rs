//! No read shows what is held, or what is provisional for another person.

use serde_json::json;

use crate::support::Vault;
use crate::{CONFIG, HANDBOOK, NOW, agent_at, rule, text, written_rule};

const PRINCIPALS: &str = "\
principals.ana = { kind = 'person', grants = [{ scope = 'm', can = ['read', 'write', 'review'] }] }
principals.bo = { kind = 'person', grants = [{ scope = 'm', can = ['read', 'write', 'review'] }] }
principals.anas = { kind = 'agent', acts_for = 'ana', grants = [{ scope = 'm', can = ['read', 'write'] }] }
principals.bos = { kind = 'agent', acts_for = 'bo', grants = [{ scope = 'm', can = ['read', 'write'] }] }
//- feed.md
---
type: skill
requirements: [{ key: giraffe }, { key: any, selector: { type: fact } }]
---
";

#[test]
fn no_read_tool_shows_held_content_or_anothers_provisional_content() {
    let vault = Vault::new(
        &[CONFIG, PRINCIPALS, HANDBOOK, &written_rule("open", "", "The giraffe is tall.")].concat(),
    );
    let mut anas = agent_at(&vault, NOW, &["--as", "anas"]);
    let own = anas.call(
        "ingest",
        json!({"content": "The giraffe eats privatemark daily.", "answers": "giraffe"}),
    );
    let quote = "The giraffe, as the handbook has it.";
    let held = anas
        .call("create", rule("Giraffe rule", "The giraffe needs heldmark.", "m--handbook", quote));
    let from_private = rule(
        "Giraffe privatemark",
        "It eats privatemark.",
        &text(&own["id"]),
        "giraffe eats privatemark daily",
    );
    let hidden = [
        own["claims"][0]["id"].clone(),
        own["id"].clone(),
        anas.call("create", from_private)["id"].take(),
        held["id"].clone(),
    ];
    let asked =
        anas.call("ask", json!({"question": "What does the giraffe eat?"}))["pending_validation"]
            .take();

    for (principal, markers) in [
        ("bos", &["heldmark", "privatemark"][..]),
        ("bo", &["heldmark", "privatemark"]),
        ("anas", &["heldmark"]),
    ] {
        let mut reader = agent_at(&vault, NOW, &["--as", principal]);
        let calls = [
            ("overview", json!({})),
            ("schema", json!({})),
            ("check", json!({})),
            ("changes", json!({})),
            ("changes", json!({"pending": true})),
            ("search", json!({})),
            ("search", json!({"text": "giraffe", "profile": "thorough"})),
            ("search", json!({"text": "giraffe", "entity_type": "source"})),
            ("search", json!({"text": "giraffe", "bundles": true, "detail": "full"})),
            (
                "entity",
                json!({"id": "m--handbook", "include": ["backlinks", "history", "provenance"]}),
            ),
            ("entity", json!({"id": "giraffe"})),
            ("ask", json!({"question": "What does the giraffe need or eat?"})),
            ("check_readiness", json!({"skill": "feed"})),
            ("context", json!({})),
            ("resolve", json!({"q": "giraffe"})),
            ("graph", json!({"id": "m--handbook", "view": "related"})),
        ];
        let readers =
            reader.tools().into_iter().filter(|it| it["annotations"]["readOnlyHint"] == true);
        readers.for_each(|tool| {
            assert!(
                calls.iter().any(|call| tool["name"] == call.0),
                "{} is not tried",
                tool["name"]
            )
        });
        let mut seen = String::new();
        for (tool, arguments) in calls {
            let result = reader.try_call(tool, arguments);
            let shown = format!("{}{}", result.text, result.structured).to_lowercase();
            assert!(markers.iter().all(|it| !shown.contains(it)), "{principal}, {tool}: {shown}");
            seen += &shown;
        }
        assert_eq!(seen.contains("privatemark"), principal == "anas");
        assert_eq!(
            reader.call("check_readiness", json!({"skill": "feed"}))["ready"],
            principal == "anas"
        );
        for id in &hidden[if principal == "anas" { 2 } else { 0 }..] {
            reader.refused("entity", json!({"id": id}), "ENTITY_NOT_FOUND");
        }
    }
    for other in ["bos", "ana"] {
        let answer = json!({"question_id": asked["question_id"], "verdict": "confirm"});
        agent_at(&vault, NOW, &["--as", other]).refused("respond", answer, "QUESTION_NOT_FOUND");
    }
}
