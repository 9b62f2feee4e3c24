use super::{Rule, Severity};

pub static UNUSED_SETTING: Rule = Rule {
    name: "unused-setting",
    default: Some(Severity::Warning),
    summary: "A pattern, override, policy or grant that matches nothing.",
    explanation: "
What it was written for has moved or is misspelt, so those notes are now checked, held or shared in
another way. It covers `exclude`, `include`, `unchecked`, the `paths` of overrides and of a schema's
types, and the scopes and types of policies and grants.",
    example: r#"
//- wikic.toml
overrides = [{ paths = ["adr/**"], rules = { orphan = "error" } }]"#,
    check: None,
};
