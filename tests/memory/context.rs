use serde_json::json;

use crate::support::mcp::each;
use crate::support::{Run, Vault};
use crate::{agent_on, checkpoint, edge, memory, remember, with, workspace};

fn rule(statement: &str, more: &str) -> String {
    format!("---\ntype: rule\n{more}---\n## Statement\n{statement}\n")
}

#[test]
fn gives_whole_items_in_a_fixed_order() {
    let vault = workspace("");
    for (path, more) in [
        ("top", ""),
        ("app/near", ""),
        ("app/import/here", ""),
        ("app/import/csv/below", ""),
        ("web/sibling", ""),
        ("app/expired", "valid_until: 2026-01-01\n"),
    ] {
        vault.write(&format!("{path}.md"), rule("Do so.", more));
    }
    let claim = "---\ntype: fact\ngenerated: { by: bot/1 }\n---\n## Statement\nI prefer tabs.\n";
    vault.write(".wikic/private/local/m/app/tabs.md", claim);
    vault.write(".wikic/private/other/m/app/spaces.md", claim);
    let filed =
        |type_name, title| with(memory(type_name, title, "Some text."), "scope", "app/import");
    let mut agent = agent_on(&vault, 1);
    agent.call("checkpoint", checkpoint("Stale", "app"));
    let [_, solved, outdated] = [("problem", "Open"), ("error", "Solved"), ("note", "Outdated")]
        .map(|(type_name, title)| remember(&mut agent, filed(type_name, title), &[]));
    remember(&mut agent_on(&vault, 2), filed("fix", "Mend"), &[edge("fix", "FIXES", &solved)]);
    let mut agent = agent_on(&vault, 10);
    remember(&mut agent, filed("note", "Newest"), &[edge("note", "SUPERSEDES", &outdated)]);
    agent.call("checkpoint", checkpoint("Latest", "app/import"));
    agent.call("checkpoint", checkpoint("Elsewhere", "web"));

    let result = agent_on(&vault, 20).try_call("context", json!({"scope": "app/import"}));
    let answer = &result.structured;
    assert_eq!(each(&answer["alerts"], "id"), ["m--app/stale"]);
    assert_eq!(
        answer["checkpoint"]["sections"]["established"],
        "- The parser works\n- Dates are UTC"
    );
    assert_eq!(answer["checkpoint"]["title"], "Latest");
    assert_eq!(each(&answer["rules"], "title"), ["here", "near", "top", "below"]);
    assert_eq!(each(&answer["provisional_facts"], "content"), ["I prefer tabs."]);
    assert_eq!(each(&answer["open_problems"], "title"), ["Open"]);
    assert_eq!(each(&answer["recent_notes"], "title"), ["Newest", "Mend"]);
    let keys = [
        "alerts:",
        "\ncheckpoint:",
        "\nrules:",
        "\nprovisional_facts:",
        "\nopen_problems:",
        "\nrecent_notes:",
    ];
    assert!(keys.map(|key| result.text.find(key).unwrap()).is_sorted());
}

#[test]
fn counts_what_does_not_fit_and_never_cuts_the_checkpoint() {
    let vault = workspace("");
    vault.write("long.md", rule(&"A very long rule. ".repeat(1000), ""));
    vault.write("short.md", rule("Be brief.", ""));
    let content = "One line.\nAnd a \"second\" one.";
    (0..300).for_each(|it| {
        vault.write(&format!("n{it}.md"), format!("---\ntype: note\n---\n{content}\n"))
    });
    let mut agent = agent_on(&vault, 1);
    let intent = "Every word of it counts. ".repeat(40);
    agent.call("checkpoint", with(checkpoint("Now", ""), "intent", intent.trim()));
    for (budget, arguments) in [(2000, json!({})), (700, json!({"token_budget": 700}))] {
        let result = agent.try_call("context", arguments);
        let answer = &result.structured;
        assert!(result.text.len().max(answer.to_string().len()) <= budget * 4);
        assert_eq!(
            (each(&answer["rules"], "title"), &answer["omitted"]["rules"]),
            (vec!["short"], &json!(1))
        );
        let notes = each(&answer["recent_notes"], "content");
        assert!(!notes.is_empty() && notes.iter().all(|it| *it == content));
        assert_eq!(answer["omitted"]["recent_notes"], 300 - notes.len());
    }
    let tiny = agent.call("context", json!({"token_budget": 10}));
    assert_eq!(
        (&tiny["checkpoint"]["sections"]["intent"], &tiny["_over_budget"]),
        (&json!(intent.trim()), &json!(true))
    );
}

#[test]
fn the_command_prints_the_same_for_a_start_up_hook() {
    let vault = workspace("");
    let mut agent = agent_on(&vault, 1);
    agent.call("checkpoint", checkpoint("Importer", "app"));
    let expected = agent.try_call("context", json!({"scope": "app"}));
    let run = |args: &[&str]| Run::of(vault.command(args).env("WIKIC_NOW", "2026-03-01T12:00:00Z"));
    assert_eq!(run(&["context", "app"]).stdout, expected.text);
    assert_eq!(run(&["context", "app", "--format", "json"]).json(), expected.structured);
    assert!(run(&["context", "web"]).stdout.contains("checkpoint: null"));
    let plain = Vault::new("//- a.md").run(&["context"]);
    assert!(plain.code == 2 && plain.stderr.contains("memory@1.0.0"));
}
