use serde_json::json;

use crate::support::mcp::each;
use crate::{agent_on, checkpoint, edge, memory, remember, with, workspace};

const ERROR: &str = "error[E0502]: cannot borrow `*self.rows` as mutable (import.rs:41)";

#[test]
fn work_carries_over_three_processes() {
    let vault = workspace("");
    let filed =
        |type_name, title, content: &str| with(memory(type_name, title, content), "scope", "app");

    let mut first = agent_on(&vault, 1);
    assert!(first.greeting["instructions"].as_str().unwrap().contains("Begin with `context`"));
    remember(
        &mut first,
        filed("problem", "The importer does not build", "It began with the batching."),
        &[],
    );
    let guess =
        remember(&mut first, filed("fix", "Cannot borrow rows as mutable: clone them", ERROR), &[]);
    first.call("checkpoint", checkpoint("Batching, half done", "app"));
    assert_eq!(first.close(), Some(0));

    let mut second = agent_on(&vault, 2);
    let context = second.call("context", json!({"scope": "app"}));
    assert_eq!(context["checkpoint"]["sections"]["pursuing"], "Retries, then logging.");
    let problem = context["open_problems"][0]["id"].as_str().unwrap();
    let content = format!(
        "Cloning lost the updates. Collecting the indexes first ends this:\n\n```\n{ERROR}\n```"
    );
    let edges = [edge("fix", "FIXES", problem), edge("fix", "REPLACES", &guess)];
    let fix = remember(&mut second, filed("fix", "Collect the indexes first", &content), &edges);
    second.call(
        "checkpoint",
        with(checkpoint("Batching done", "app"), "supersedes", context["checkpoint"]["id"].clone()),
    );
    assert_eq!(second.close(), Some(0));

    let mut third = agent_on(&vault, 3);
    let hits = third.call("search", json!({"text": ERROR}))["hits"].take();
    assert_eq!(each(&hits, "id")[..2], [&fix, &guess]);
    assert_eq!(hits[1]["superseded_by"], json!([fix]));
    let context = third.call("context", json!({"scope": "app"}));
    assert_eq!(
        (&context["checkpoint"]["title"], &context["open_problems"]),
        (&json!("Batching done"), &json!([]))
    );
    assert_eq!(vault.findings(&[]), [""; 0]);
}
