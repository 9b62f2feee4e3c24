use super::{Rule, Severity};

pub static INVALID_CONFIG: Rule = Rule {
    name: "invalid-config",
    default: Some(Severity::Error),
    summary: "A fault in `wikic.toml`.",
    explanation: "
A mistyped key would otherwise change what is checked without a word. `wikic check` stops with exit
code 2. This rule cannot be turned off.",
    example: r#"
//- wikic.toml
exclud = ["drafts/**"]"#,
    check: None,
};
