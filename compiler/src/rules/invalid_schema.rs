use super::{Rule, Severity};

pub static INVALID_SCHEMA: Rule = Rule {
    name: "invalid-schema",
    default: Some(Severity::Error),
    summary: "A fault in a schema file, or a schema that cannot be found.",
    explanation: "
What is understood of the schema still applies, but the rest checks nothing. So this rule cannot be
turned off, and it is reported whichever files you ask about.",
    example: r#"
//- wikic.toml
mems.team.schemas = ["team.yaml"]
//- team.yaml
name: team
types:
  incident:
    fields:
      closed: { type: data }"#,
    check: None,
};
