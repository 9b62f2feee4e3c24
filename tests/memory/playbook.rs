use serde_json::json;
use wikic_engine::refusal::Code;

use crate::support::Vault;
use crate::{agent_on, workspace};

#[test]
fn the_prompt_and_the_command_give_one_text_with_every_code() {
    let vault = workspace("");
    let response = agent_on(&vault, 1).request("prompts/get", json!({"name": "playbook"}));
    let text = vault.run(&["playbook"]).stdout;
    assert_eq!(response["result"]["messages"][0]["content"]["text"], text);
    assert!(Code::ALL.iter().all(|code| text.contains(&format!("- `{code}`: {}", code.remedy()))));
    for words in [
        "## When not to write",
        "`context`",
        "- `FIXES` (from fix; to error or problem",
        "  - `intent`: ",
    ] {
        assert!(text.contains(words), "no {words} in {text}");
    }
    assert!(vault.run(&["playbook", "--tool-prefix", "w_"]).stdout.contains("`w_remember`"));
}

#[test]
fn it_follows_the_schemas_and_names_no_tool_that_is_not_served() {
    let schema = "name: lab\ntypes:\n  trial: { write_rules: \"Give the seed.\\n# Always\" }";
    let vault = Vault::new(&format!(
        "//- wikic.toml\nmems.m.schemas = ['lab.yaml']\n//- lab.yaml\n{schema}"
    ));
    let text = vault.run(&["playbook"]).stdout;
    assert!(text.contains("- `trial`: Give the seed. # Always\n"), "{text}");
    assert!(!text.contains("`remember`") && !text.contains("FIXES"));
}
