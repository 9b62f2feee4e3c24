use super::{Rule, Severity};

pub static UNUSED_SETTING: Rule = Rule {
    name: "unused-setting",
    default: Some(Severity::Warning),
    summary: "A pattern, override, policy, grant or condition that matches nothing.",
    explanation: "
What it was written for has moved or is misspelt, so those notes are now checked, held or shared in
another way. It covers `exclude`, `include`, `unchecked`, the `paths` of overrides and of a schema's
types, the scopes and types of policies and grants, and a site's folder of notes, such as `docs_dir`.
In a house rule or a `match`, it covers a
property, value, type, relationship, folder, tag or link that nothing has and that is like one that
exists, and text without its quotes. If such a property is meant, declare it as a field.",
    example: r#"
//- wikic.toml
overrides = [{ paths = ["adr/**"], rules = { orphan = "error" } }]"#,
    check: None,
};
