use compact_str::CompactString;
use indexmap::IndexSet;

use super::{Diagnostic, FileContext, Rule, Severity};
use crate::graph::{TypedLink, typed_links};
use crate::schema::{EdgeDescription, REFERENCES, Relationship, Role, one_of};
use crate::text::{Span, TextEdit, closest, excerpt, fold};
use crate::{FileId, db, paths};

pub static INVALID_RELATIONSHIP: Rule = Rule {
    name: "invalid-relationship",
    default: Some(Severity::Error),
    summary: "An edge that its schema does not allow, or a required one that is absent.",
    explanation: "
That covers an undeclared relationship in a strict schema, the wrong type at either end, too few or
too many targets, a description that is missing or not allowed, and a row for a relationship that is
computed. A target that does not exist yet has no type, so it is left to `unresolved-link`.",
    example: r#"
//- wikic.toml
mems.notes.schemas = ["dev@1.0.0"]
//- pin-the-version.md
---
type: fix
---
## Relationships
- **FIXES**: [[cargo]]
//- cargo.md
---
type: technology
---"#,
    check: Some(check),
};

fn check(file: &FileContext, found: &mut Vec<Diagnostic>) {
    if file.schemas.is_empty() {
        return;
    }
    let links = typed_links(file.document, file.entity_type);
    let mut limited: Vec<(&Relationship, usize)> = Vec::new();
    for typed in links.clone().filter(|it| it.relationship != REFERENCES) {
        let Some(relationship) = file.schemas.relationship(file.type_name(), typed.relationship)
        else {
            found.extend(undeclared(file, typed));
            continue;
        };
        found.extend(fault_of_edge(file, typed, relationship));
        if let Some(max) = most_targets(file, relationship)
            && limited.iter().all(|(known, _)| known.name != relationship.name)
        {
            limited.push((relationship, max));
        }
    }
    let targets_of = |relationship: &Relationship| {
        let mut seen = IndexSet::new();
        let named = links.clone().filter(|it| it.relationship == relationship.name);
        named.filter(|it| seen.insert(target_identity(file, *it))).collect::<Vec<_>>()
    };
    for (relationship, max) in limited {
        for typed in targets_of(relationship).into_iter().skip(max) {
            let message =
                format!("`{}` takes at most {}", excerpt(&relationship.name), targets(max));
            let span = file.document.links[typed.link].span;
            let finding = finding(span, message, "remove this one, or another", relationship);
            found.push(finding.about(subject(file, typed, "excess")));
        }
    }
    let Some(type_name) = file.type_name().filter(|_| file.has_all_keys()) else { return };
    for relationship in file.schemas.required_relationships(type_name) {
        let (name, count) = (excerpt(&relationship.name), targets_of(relationship).len());
        if count < relationship.min {
            let needed = targets(relationship.min);
            let message = format!(
                "this `{}` needs {needed} of `{name}`, and has {count}",
                excerpt(type_name)
            );
            let fields = file.entity_type.iter().flat_map(|it| &it.fields);
            let help = match fields
                .into_iter()
                .find(|it| it.relationship.as_ref() == Some(&relationship.name))
            {
                Some(field) => format!("add a link to `{}:`", excerpt(&field.name)),
                None => format!("add `- **{name}**: [[target]]` under `## Relationships`"),
            };
            found.push(
                finding(file.entity_span(), message, &help, relationship)
                    .about(relationship.name.clone()),
            );
        }
    }
}

fn undeclared(file: &FileContext, typed: TypedLink) -> Option<Diagnostic> {
    // The name in a link field is the schema's fault, and is reported there.
    if typed.row.is_none() || file.schemas.allows_undeclared_relationships(file.type_name()) {
        return None;
    }
    let name = excerpt(typed.relationship);
    let message = match file.type_name().and_then(|it| file.schemas.schema_of(it)) {
        Some(schema) => {
            format!("the schema `{}` has no relationship `{name}`", excerpt(&schema.name))
        }
        None => format!("no schema of `{}` has the relationship `{name}`", file.mem.name),
    };
    let finding = |help| {
        Diagnostic::new(&INVALID_RELATIONSHIP, typed.name_span, message, help)
            .about(subject(file, typed, "unknown"))
    };
    let allowed =
        file.schemas.authorable_relationships(file.type_name()).map(|it| it.name.as_str());
    Some(match closest(typed.relationship, allowed.clone()) {
        Some(meant) => finding(format!("did you mean `{meant}`?")).perhaps_fixed_by(
            format!("write `{meant}`"),
            [TextEdit::replace(typed.name_span, meant)],
        ),
        None if allowed.clone().next().is_none() => finding("declare it in the schema".to_owned()),
        None => finding(format!("use {}; `wikic schema show` describes them", one_of(allowed))),
    })
}

fn fault_of_edge(
    file: &FileContext,
    typed: TypedLink,
    relationship: &Relationship,
) -> Option<Diagnostic> {
    let fault = |kind, span, message: String, help: &str| {
        Some(finding(span, message, help, relationship).about(subject(file, typed, kind)))
    };
    let name = || excerpt(&relationship.name);
    let link = &file.document.links[typed.link];
    if typed.row.is_some() && !relationship.is_authorable() {
        let cause = if relationship.computed.is_some() {
            "it is computed"
        } else {
            "its schema forbids that"
        };
        let message = format!("`{}` cannot be written as a row: {cause}", name());
        return fault("row", typed.name_span, message, "remove the row");
    }
    if !relationship.allows_source(file.type_name()) && !has_unknown_type(file, file.id) {
        let (allowed, actual) = (one_of(&relationship.from), described(file, file.id));
        let message = format!("`{}` starts at {allowed}, but this file {actual}", name());
        return fault("source", typed.name_span, message, "choose another relationship");
    }
    if let Some(target) =
        file.resolutions[typed.link].file().filter(|_| !relationship.to.is_empty())
        && !relationship.allows_target(db::type_name(file.db, target.input))
        && !has_unknown_type(file, target)
    {
        let (allowed, actual) = (one_of(&relationship.to), described(file, target));
        let message =
            format!("`{}` ends at {allowed}, but `{}` {actual}", name(), excerpt(&link.target));
        return fault("target", link.span, message, "choose another target or relationship");
    }
    let description = typed.row?.description;
    match (relationship.per_edge_description, description.is_empty()) {
        (EdgeDescription::Required, true) => {
            let message = format!("`{}` needs a description", name());
            fault("description", link.span, message, "add ` — ` and a few words after the link")
        }
        (EdgeDescription::Forbidden, false) => {
            let message = format!("`{}` takes no description", name());
            fault("description", description, message, "move this text into a section")
        }
        _ => None,
    }
}

/// An entity of a `named` type has one parent, whatever the relationship says.
fn most_targets(file: &FileContext, relationship: &Relationship) -> Option<usize> {
    let is_named = file.entity_type.is_some_and(|it| it.traits.named);
    let one_parent = (is_named && relationship.role == Some(Role::Hierarchy)).then_some(1);
    relationship.max.into_iter().chain(one_parent).min()
}

/// Such a file has a finding of its own, which one on each of its edges would only repeat.
fn has_unknown_type(file: &FileContext, entity: FileId) -> bool {
    let schemas = file.db.shared().settings.schemas(file.mem_of(entity).id);
    let declared = db::exports(file.db, entity.input).declared_type.as_deref();
    !schemas.is_empty() && declared.is_some_and(|name| schemas.entity_type(name).is_none())
}

fn described(file: &FileContext, entity: FileId) -> String {
    match db::type_name(file.db, entity.input) {
        Some(name) => format!("has the type `{}`", excerpt(name)),
        None if paths::is_note(file.path_of(entity)) => "has no type".to_owned(),
        None => "is not a note".to_owned(),
    }
}

fn target_identity(file: &FileContext, typed: TypedLink) -> Result<FileId, CompactString> {
    let target = &file.document.links[typed.link].target;
    file.resolutions[typed.link].file().ok_or_else(|| fold(paths::without_note_extension(target)))
}

fn subject(file: &FileContext, typed: TypedLink, kind: &str) -> String {
    format!("{} {kind} {}", typed.relationship, fold(&file.document.links[typed.link].target))
}

fn finding(span: Span, message: String, help: &str, relationship: &Relationship) -> Diagnostic {
    let guidance =
        relationship.guidance().map(|it| format!(" (`{}`: {it})", excerpt(&relationship.name)));
    Diagnostic::new(
        &INVALID_RELATIONSHIP,
        span,
        message,
        format!("{help}{}", guidance.unwrap_or_default()),
    )
}

fn targets(count: usize) -> String {
    if count == 1 { "one target".to_owned() } else { format!("{count} targets") }
}
