//! Schemas and types, for a person to read.

use std::io::{self, Write};
use std::sync::Arc;

use wikic_compiler::schema::{
    EntityType, Field, HouseRule, Relationship, Schema, SchemaSet, Traits,
};

use super::printable;

pub fn write_schema(out: &mut dyn Write, schema: &Schema) -> io::Result<()> {
    let title = format!("{} ({})", schema.reference, schema.relationship_mode.as_str());
    let prose = [&schema.description, &schema.when_to_use].into_iter();
    write_prose(out, &title, prose.chain(&schema.write_rules))?;
    let types = schema.types.iter().map(|it| (it.name.to_string(), it.description.clone()));
    write_table(out, "Types", types)?;
    write_rules_of(out, &schema.rules, None)?;
    write_table(out, "Relationships", schema.relationships.iter().map(|it| relationship_row(it)))
}

pub fn write_type(
    out: &mut dyn Write,
    schemas: &SchemaSet,
    entity_type: &EntityType,
) -> io::Result<()> {
    let EntityType { name, description, when_to_use, write_rules, .. } = entity_type;
    let title = format!("{name} ({})", entity_type.location.file.path);
    let facts = [
        listed("Paths: ", &entity_type.paths),
        entity_type.matches.as_ref().map(|it| format!("Match: {}", it.source())),
        listed("Traits: ", &trait_names(&entity_type.traits)),
    ];
    let prose = [description, when_to_use].into_iter().chain(write_rules);
    write_prose(out, &title, prose.chain(facts.iter().flatten()))?;
    let sections = entity_type.sections.iter().map(|section| {
        let facts = [when(section.required, "required")];
        (format!("## {}", section.heading), described(facts, section.guidance()))
    });
    write_table(out, "Sections", sections)?;
    write_table(out, "Fields", entity_type.fields.iter().flat_map(|it| field_rows("", it)))?;
    write_rules_of(out, schemas.house_rules(), Some(name))?;
    let relationships = schemas.authorable_relationships(Some(name));
    write_table(out, "Relationships", relationships.map(relationship_row))
}

fn write_rules_of(
    out: &mut dyn Write,
    rules: &[Arc<HouseRule>],
    of_type: Option<&str>,
) -> io::Result<()> {
    let rules = rules.iter().filter(|it| it.of_type.as_deref() == of_type);
    write_table(out, "Rules", rules.map(|it| (it.rule.name.into(), it.condition())))
}

/// Recurses as deep as the schema nests objects, which its reader limits.
fn field_rows(prefix: &str, field: &Field) -> Vec<(String, String)> {
    let conditions: Vec<String> = field
        .required_when
        .iter()
        .map(|it| format!("{} is {}", it.field, it.values.join(" or ")))
        .collect();
    let facts = [
        Some(if field.allowed.is_empty() { field.type_name() } else { field.allowed.join(" | ") }),
        when(field.is_list && !field.allowed.is_empty(), "list"),
        when(field.required, "required"),
        when(!conditions.is_empty(), format!("required when {}", conditions.join(" and "))),
        listed("default ", &field.default),
        field.pattern.as_ref().map(|it| format!("matches {}", it.text)),
        field.min.as_ref().map(|it| format!("min {}", it.text)),
        field.max.as_ref().map(|it| format!("max {}", it.text)),
        when(field.unique, "unique"),
        field.relationship.as_ref().map(|it| format!("makes {it}")),
    ];
    let name = format!("{prefix}{}", field.name);
    let nested: Vec<_> =
        field.fields.iter().flat_map(|it| field_rows(&format!("{name}."), it)).collect();
    [(name, described(facts, field.guidance()))].into_iter().chain(nested).collect()
}

fn relationship_row(relationship: &Relationship) -> (String, String) {
    let facts = [
        listed("from ", &relationship.from),
        listed("to ", &relationship.to),
        when(relationship.min > 0, format!("min {}", relationship.min)),
        relationship.max.map(|max| format!("max {max}")),
        when(relationship.acyclic, "acyclic"),
        relationship.role.map(|role| role.as_str().to_owned()),
        when(relationship.computed.is_some(), "computed"),
    ];
    (relationship.name.to_string(), described(facts, relationship.guidance()))
}

fn trait_names(traits: &Traits) -> Vec<String> {
    let flags = [
        ("named", traits.named),
        ("quoted", traits.quoted),
        ("binding", traits.binding),
        ("raw", traits.raw),
        ("one_per_scope", traits.one_per_scope),
        ("people_only", traits.people_only),
    ];
    let in_words = |hours: i64| {
        if hours % 24 == 0 { format!("{} days", hours / 24) } else { format!("{hours} hours") }
    };
    let settings = [
        traits.max_age.map(|age| format!("max_age {}", in_words(age.as_hours()))),
        traits.review.map(|mode| format!("review {}", mode.as_str())),
        when(traits.max_title != Traits::NONE.max_title, format!("max_title {}", traits.max_title)),
    ];
    let set = flags.into_iter().filter(|(_, is_set)| *is_set).map(|(name, _)| name.to_owned());
    set.chain(settings.into_iter().flatten()).collect()
}

fn listed(lead: &str, items: &[impl AsRef<str>]) -> Option<String> {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    when(!items.is_empty(), format!("{lead}{}", items.join(", ")))
}

fn when(applies: bool, fact: impl Into<String>) -> Option<String> {
    if applies { Some(fact.into()) } else { None }
}

fn described(facts: impl IntoIterator<Item = Option<String>>, guidance: Option<String>) -> String {
    let facts: Vec<String> = facts.into_iter().flatten().collect();
    let facts = when(!facts.is_empty(), format!("({})", facts.join("; ")));
    guidance.into_iter().chain(facts).collect::<Vec<_>>().join(" ")
}

fn write_prose<'a>(
    out: &mut dyn Write,
    title: &str,
    prose: impl Iterator<Item = &'a String>,
) -> io::Result<()> {
    writeln!(out, "{}", printable(title))?;
    prose.flat_map(|it| it.lines()).try_for_each(|line| writeln!(out, "  {}", printable(line)))
}

fn write_table(
    out: &mut dyn Write,
    title: &str,
    rows: impl Iterator<Item = (String, String)>,
) -> io::Result<()> {
    let rows = Vec::from_iter(rows);
    let Some(width) = rows.iter().map(|(name, _)| name.chars().count().min(40)).max() else {
        return Ok(());
    };
    writeln!(out, "\n{title}")?;
    for (name, about) in rows {
        let line = format!("  {name:<width$}  {}", about.replace('\n', " "));
        writeln!(out, "{}", printable(line.trim_end()))?;
    }
    Ok(())
}
