use super::{Diagnostic, FileContext, Rule, Severity};
use crate::resolve::{NameKey, Names, scope_slot, sole_type};
use crate::text::excerpt;

pub static ONE_PER_SCOPE: Rule = Rule {
    name: "one-per-scope",
    default: Some(Severity::Warning),
    summary: "A folder holds two active entities of a `one_per_scope` type, such as two checkpoints.",
    explanation: "
It comes from merging two branches that each filed one. Nothing is blocked: `context` gives the later
and names the other, and the next checkpoint there has to supersede both. To settle it now, archive
one of them. Archived and private entities do not count.",
    example: r#"
//- wikic.toml
mems.team.schemas = ["team.yaml"]
//- team.yaml
name: team
types:
  handover:
    paths: ["*.md"]
    traits: { one_per_scope: true }
//- monday.md
# Monday
//- tuesday.md
# Tuesday"#,
    check: Some(check),
};

fn check(file: &FileContext, found: &mut Vec<Diagnostic>) {
    let Some(name) = sole_type(file.document, file.entity_type) else { return };
    let holders = file.db.claims(&NameKey::Value(file.mem.id, scope_slot(name, file.path)));
    let Some(other) = holders.iter().find(|claim| *claim.path != *file.path) else { return };
    let message = format!("`{}` is an active `{name}` in this folder too", excerpt(&other.path));
    let help = "archive one of them, or file a new one that supersedes both";
    let diagnostic = Diagnostic::new(&ONE_PER_SCOPE, file.entity_span(), message, help);
    found.push(diagnostic.telling_of([other.file]));
}
