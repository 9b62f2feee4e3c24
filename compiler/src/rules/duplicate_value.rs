use super::{Diagnostic, FileContext, Rule, Severity};
use crate::resolve::{NameKey, Names, unique_values};
use crate::text::excerpt;

pub static DUPLICATE_VALUE: Rule = Rule {
    name: "duplicate-value",
    default: Some(Severity::Error),
    summary: "Two entities of one type have the same value in a `unique` field.",
    explanation: "
It usually comes from copying a file, or from two branches that took the same next number. Each of
the files gets the finding. Values are compared within a mem, and letter case counts.",
    example: r#"
//- wikic.toml
mems.team.schemas = ["team.yaml"]
//- team.yaml
name: team
types:
  incident:
    paths: ["*.md"]
    fields:
      ticket: { unique: true }
//- outage.md
---
ticket: OPS-7
---
//- slow-login.md
---
ticket: OPS-7
---"#,
    check: Some(check),
};

fn check(file: &FileContext, found: &mut Vec<Diagnostic>) {
    let Some(entity_type) = file.entity_type else { return };
    for (field, node, key) in unique_values(file.document, entity_type) {
        let holders = file.db.claims(&NameKey::Value(file.mem.id, key.clone()));
        let Some(other) = holders.iter().find(|claim| *claim.path != *file.path) else { continue };
        let (name, value) = (excerpt(&field.name), excerpt(node.text().unwrap_or_default()));
        let message = format!("`{}` also has the `{name}` `{value}`", excerpt(&other.path));
        let help = field
            .guidance()
            .unwrap_or_else(|| format!("each `{name}` must be unique: change one of them"));
        found.push(
            Diagnostic::new(&DUPLICATE_VALUE, node.span, message, help)
                .about(key)
                .telling_of([other.file]),
        );
    }
}
