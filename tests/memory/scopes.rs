//! Scopes as agents spell them.

use serde_json::json;

use crate::support::mcp::each;
use crate::{agent_on, checkpoint, memory, remember, with, workspace};

#[test]
fn case_and_spaces_make_no_other_scope() {
    let vault = workspace("");
    let mut agent = agent_on(&vault, 1);
    agent.call("checkpoint", checkpoint("First", "m/my-app/API"));
    let spellings = ["M/My App/api", " m / my-app / Api / ", "my  app\\API"];
    for (number, scope) in spellings.into_iter().enumerate() {
        let note = with(memory("note", &format!("N{number}"), "Text."), "scope", scope);
        assert_eq!(remember(&mut agent, note, &[]), format!("m--my-app/API/n{number}"));
        let second = with(checkpoint("Second", scope), "domain", "m/my-app/api");
        agent.refused("checkpoint", second, "CHECKPOINT_EXISTS");
        let context = agent.call("context", json!({"scope": scope, "reach": "here"}));
        assert_eq!(context["checkpoint"]["title"], "First");
        assert_eq!(each(&context["recent_notes"], "id").len(), number + 1);
    }
    let below = with(memory("note", "Below", "Text."), "scope", "MY APP/New Part");
    assert_eq!(remember(&mut agent, below, &[]), "m--my-app/New Part/below");
    let found = agent.call("search", json!({"scope": "my-app/new-part", "reach": "down"}));
    assert_eq!(each(&found["hits"], "title"), ["Below"]);
}

#[test]
fn a_hidden_folder_lends_no_spelling_and_a_granted_one_does() {
    let vault = workspace(
        "[principals.bot]
kind = 'agent'
grants = [{ scope = 'm/pay-roll', can = ['read', 'write'] }, { scope = 'm/my-app', can = ['read', 'write'] }]
//- pay roll/secret.md
//- my-app/known.md
",
    );
    let mut agent = crate::principal_on(&vault, 1, &["--as", "bot"]);
    for (scope, id) in [("pay-roll", "m--pay-roll/n"), ("My App", "m--my-app/n")] {
        assert_eq!(
            remember(&mut agent, with(memory("note", "N", "Text."), "scope", scope), &[]),
            id
        );
    }
    assert_eq!(agent.call("search", json!({"scope": "pay roll"}))["_total"], 1);
}
