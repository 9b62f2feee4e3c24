use super::{Diagnostic, FileContext, Rule, Severity};
use crate::schema::{one_of, suggest};
use crate::text::{closest, excerpt, snake_case};

pub static UNKNOWN_TYPE: Rule = Rule {
    name: "unknown-type",
    default: Some(Severity::Error),
    summary: "A `type:` that none of the mem's schemas declares.",
    explanation: "
Nothing else about the file can be checked against a schema. A mem with no schema accepts every type.",
    example: r#"
//- wikic.toml
mems.notes.schemas = ["default@1.0.0"]
//- retry.md
---
type: consept
---"#,
    check: Some(check_unknown),
};

pub static MISSING_TYPE: Rule = Rule {
    name: "missing-type",
    default: Some(Severity::Error),
    summary: "A file with no type, in a mem that sets `require_type`.",
    explanation: "
A file gets its type from its `type:` key, or from the `paths` of a type. Without one it is a plain
note, which has no required sections or fields.",
    example: r#"
//- wikic.toml
mems.notes = { schemas = ["default@1.0.0"], require_type = true }
//- retry.md
# Retry"#,
    check: Some(check_missing),
};

fn check_unknown(file: &FileContext, found: &mut Vec<Diagnostic>) {
    if file.entity_type.is_some() || !file.schemas.is_exhaustive() {
        return;
    }
    let (Some(name), Some(node)) = (file.document.declared_type(), file.document.field("type"))
    else {
        return;
    };
    let known = file.schemas.types().map(|it| it.name.as_str());
    let message = format!("no schema of `{}` has the type `{}`", file.mem.name, excerpt(name));
    let folded = snake_case(name);
    let finding =
        Diagnostic::new(&UNKNOWN_TYPE, node.span, message, suggest(&folded, known.clone()));
    let finding = match closest(&folded, known) {
        Some(meant) => {
            finding.perhaps_fixed_by(format!("write `{meant}`"), file.rewrite(node, meant, false))
        }
        None => finding,
    };
    found.push(finding.about(folded));
}

fn check_missing(file: &FileContext, found: &mut Vec<Diagnostic>) {
    let has_type = file.entity_type.is_some() || file.document.declared_type().is_some();
    let may_have_type_by_path = !file.mem.schemas.is_empty() && !file.schemas.is_exhaustive();
    if !file.mem.require_type || has_type || may_have_type_by_path || !file.has_all_keys() {
        return;
    }
    let written = file.document.entries().iter().find(|it| it.key.eq_ignore_ascii_case("type"));
    let help = match written {
        Some(entry) if entry.key != "type" => "the key is `type`, in lower case".to_owned(),
        Some(_) => "the value of `type` must be one name".to_owned(),
        None if file.schemas.is_empty() => "add `type:` to the frontmatter".to_owned(),
        None => format!("add `type:` with {}", one_of(file.schemas.types().map(|it| &it.name))),
    };
    let span = written.map_or_else(|| file.entity_span(), |entry| entry.key_span);
    let message = format!("this file has no type, and the mem `{}` requires one", file.mem.name);
    found.push(Diagnostic::new(&MISSING_TYPE, span, message, help));
}
