use super::{Diagnostic, FileContext, Rule, Severity};
use crate::edit::yaml_scalar;
use crate::provenance::GENERATED;
use crate::provenance::OWN;
use crate::provenance::VERIFIED;
use crate::schema::{
    COMMON_KEYS, EntityType, Field, ValueFault, check_value, missing_fields, one_of,
};
use crate::syntax::{Entry, Node};
use crate::text::{TextEdit, closest, excerpt, line_ending, snake_case};

pub static MISSING_FIELD: Rule = Rule {
    name: "missing-field",
    default: Some(Severity::Error),
    summary: "A frontmatter field that the entity's type requires is absent or empty.",
    explanation: "
A field is required by `required`, or by `required_when` and the values of other fields. One with a
default is never missing.",
    example: r#"
//- wikic.toml
mems.team.schemas = ["team.yaml"]
//- team.yaml
name: team
types:
  incident:
    fields:
      state: { enum: [open, closed] }
      closed: { type: date, required_when: { state: closed } }
//- outage.md
---
type: incident
state: closed
---"#,
    check: Some(check_missing),
};

pub static INVALID_FIELD: Rule = Rule {
    name: "invalid-field",
    default: Some(Severity::Error),
    summary: "A frontmatter value that its field does not allow.",
    explanation: "
Filters and agents rely on one spelling. A value whose meaning is certain, such as an enum value in
another letter case or `14 March 2026`, has a fix. `03/04/2026` has none: a person must say which
number is the month.",
    example: r#"
//- wikic.toml
mems.notes.schemas = ["memory@1.0.0"]
//- kickoff.md
---
type: source
kind: Meeting
---"#,
    check: Some(check_values),
};

pub static UNKNOWN_FIELD: Rule = Rule {
    name: "unknown-field",
    default: Some(Severity::Warning),
    summary: "A frontmatter key that the entity's type does not declare.",
    explanation: "
It is often a misspelt one, whose value is then not checked. `title`, `aliases`, `tags` and the
provenance keys are valid on every type, and a type that sets `open_fields` takes any key.",
    example: r#"
//- wikic.toml
mems.notes.schemas = ["org@1.0.0"]
//- tidewater.md
---
type: organisation
alaises: [TW]
---"#,
    check: Some(check_unknown),
};

fn check_missing(file: &FileContext, found: &mut Vec<Diagnostic>) {
    let Some(entity_type) = file.entity_type.filter(|_| file.has_all_keys()) else { return };
    let entries = file.document.entries();
    for field in missing_in(file, entity_type) {
        let name = excerpt(&field.name);
        let condition = field.required_when.first().filter(|_| !field.required);
        let reason = condition.map_or(String::new(), |it| {
            format!(", which it needs when `{}` is {}", excerpt(&it.field), one_of(&it.values))
        });
        let message = format!("this `{}` has no `{name}`{reason}", excerpt(&entity_type.name));
        let expected = match &field.allowed[..] {
            [] => format!("give it a value of type {}", field.type_name()),
            allowed => format!("use {}", one_of(allowed)),
        };
        let finding =
            |span| Diagnostic::new(&MISSING_FIELD, span, message, with_guidance(expected, field));
        let blank = entries.iter().find(|entry| entry.key == field.name);
        let misspelt = entries
            .iter()
            .find(|it| respelling(file, entity_type, it) == Some(field.name.as_str()));
        let finding = match (blank, misspelt) {
            (Some(entry), _) => finding(entry.key_span),
            (None, Some(entry)) => misspelt_key(&MISSING_FIELD, entry, &field.name),
            (None, None) => {
                let cause = condition.and_then(|it| file.document.field(&it.field));
                finding(cause.map_or_else(|| file.entity_span(), |node| node.span))
                    .perhaps_fixed_by(format!("add `{name}:`"), new_key(file, &field.name))
            }
        };
        found.push(finding.about(field.name.clone()));
    }
}

fn missing_in<'t>(file: &FileContext, entity_type: &'t EntityType) -> Vec<&'t Field> {
    let is_same_target = |node: &Node, listed: &str| file.is_same_target(node, listed);
    missing_fields(&entity_type.fields, |key| file.document.field(key), &is_same_target)
}

fn new_key(file: &FileContext, key: &str) -> Option<TextEdit> {
    let (key, end) = (yaml_scalar(key), line_ending(file.text));
    let Some(frontmatter) = &file.document.frontmatter else {
        return Some(TextEdit::insert(0, format!("---{end}{key}: {end}---{end}")));
    };
    // A line of its own would not join indented keys, or keys in braces.
    let starts_line = |entry: &Entry| file.text[..entry.key_span.start()].ends_with(['\n', '\r']);
    (frontmatter.entries.iter().all(starts_line))
        .then(|| TextEdit::insert(frontmatter.yaml.end(), format!("{key}: {end}")))
}

fn check_values(file: &FileContext, found: &mut Vec<Diagnostic>) {
    let Some(entity_type) = file.entity_type else { return };
    for entry in file.document.entries() {
        let Some(field) = entity_type.field(&entry.key) else { continue };
        let faults =
            check_value(field, &entry.value, &|node, listed| file.is_same_target(node, listed))
                .into_iter();
        found.extend(faults.map(|(node, fault)| invalid_value(file, field, node, fault)));
    }
}

fn invalid_value(file: &FileContext, field: &Field, node: &Node, fault: ValueFault) -> Diagnostic {
    // With the value in it, one bad value put in place of another counts as a new finding.
    let subject = format!("{}={}", field.name, node.text().unwrap_or(&fault.message));
    let help = with_guidance(fault.help, field);
    let mut finding =
        Diagnostic::new(&INVALID_FIELD, node.span, fault.message, help).about(subject);
    let title = |value: &str| format!("write `{}`", excerpt(value));
    if let Some(value) = &fault.correction {
        finding = finding.fixed_by(title(value), file.rewrite(node, value, fault.is_literal));
    }
    for value in &fault.candidates {
        finding =
            finding.perhaps_fixed_by(title(value), file.rewrite(node, value, fault.is_literal));
    }
    finding
}

fn check_unknown(file: &FileContext, found: &mut Vec<Diagnostic>) {
    if file.entity_type.is_none() {
        // `Type: decision` would otherwise pass as a plain note, with nothing checked.
        let names_type = |entry: &&Entry| {
            entry.value.text().is_some_and(|it| file.schemas.entity_type(it).is_some())
        };
        let entries = file
            .document
            .entries()
            .iter()
            .filter(|it| it.key != "type" && it.key.eq_ignore_ascii_case("type"));
        let entry = entries.filter(|_| !file.mem.require_type).find(names_type);
        found.extend(
            entry.map(|entry| misspelt_key(&UNKNOWN_FIELD, entry, "type").about(entry.key.clone())),
        );
    }
    let Some(entity_type) = file.entity_type.filter(|it| !it.open_fields) else { return };
    let known = known_keys(entity_type);
    let mut unused = None;
    for entry in file.document.entries().iter().filter(|it| known.clone().all(|key| key != it.key))
    {
        let (type_name, key) = (excerpt(&entity_type.name), excerpt(&entry.key));
        let message = format!("the type `{type_name}` has no field `{key}`");
        let finding = |help| Diagnostic::new(&UNKNOWN_FIELD, entry.key_span, message, help);
        let is_missing =
            |name: &str| missing_in(file, entity_type).iter().any(|it| it.name == name);
        let unused = unused.get_or_insert_with(|| {
            Vec::from_iter(known.clone().filter(|key| file.document.field(key).is_none()))
        });
        let unused = unused.iter().copied();
        let finding = match (respelling(file, entity_type, entry), closest(&entry.key, unused)) {
            (Some(proper), _) if is_missing(proper) => continue,
            (Some(proper), _) => misspelt_key(&UNKNOWN_FIELD, entry, proper),
            (None, Some(meant)) => finding(format!("did you mean `{}`?", excerpt(meant)))
                .perhaps_fixed_by(
                    format!("write `{}`", excerpt(meant)),
                    [TextEdit::replace(entry.key_span, yaml_scalar(meant))],
                ),
            (None, None) => finding("remove it, or declare it in the schema".to_owned()),
        };
        found.push(finding.about(entry.key.clone()));
    }
}

fn known_keys(entity_type: &EntityType) -> impl Iterator<Item = &str> + Clone {
    entity_type.fields.iter().map(|field| field.name.as_str()).chain(COMMON_KEYS)
}

/// The known key that this one is apart from letter case and separators, if no other key is too.
fn respelling<'t>(
    file: &FileContext,
    entity_type: &'t EntityType,
    entry: &Entry,
) -> Option<&'t str> {
    if known_keys(entity_type).any(|key| key == entry.key) {
        return None;
    }
    let folded = snake_case(&entry.key);
    let is_alike = |key: &&str| !folded.is_empty() && snake_case(key) == folded;
    let proper = known_keys(entity_type).find(is_alike)?;
    let written = file.document.entries().iter().map(|entry| entry.key.as_str());
    written.filter(is_alike).nth(1).is_none().then_some(proper)
}

fn misspelt_key(rule: &'static Rule, entry: &Entry, proper: &str) -> Diagnostic {
    let (written, shown) = (excerpt(&entry.key), excerpt(proper));
    let message = format!("the key `{written}` should be `{shown}`: keys are compared exactly");
    let (title, edit) =
        (format!("write `{shown}`"), [TextEdit::replace(entry.key_span, yaml_scalar(proper))]);
    let finding = Diagnostic::new(rule, entry.key_span, message, &title);
    // These keys change what the file is, or what links reach it.
    match matches!(proper, "type" | "title" | "aliases" | OWN | GENERATED | VERIFIED) {
        true => finding.perhaps_fixed_by(title, edit),
        false => finding.fixed_by(title, edit),
    }
}

fn with_guidance(help: String, field: &Field) -> String {
    let Some(guidance) = field.guidance() else { return help };
    format!("{help} (`{}`: {guidance})", excerpt(&field.name))
}
