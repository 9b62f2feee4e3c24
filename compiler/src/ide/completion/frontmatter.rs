//! Frontmatter keys, and their values.

use super::{Completion, CompletionKind, Completions, Cursor, links, structure};
use crate::edit::yaml_scalar;
use crate::provenance::{CREATED, GENERATED, MODIFIED, OWN, VERIFIED};
use crate::schema::{Field, FieldType};
use crate::syntax::double_quoted;
use crate::text::line_start;

/// Of the keys that every type allows, those that a person writes.
const WRITERS_KEYS: [(&str, &str); 4] = [
    ("type", "The entity's type in the schema."),
    ("title", "The title, where it differs from the first heading."),
    ("aliases", "Other names that links and search find it by."),
    ("tags", "Labels that group entities."),
];

/// Keys that wikic writes itself.
const STAMPS: [&str; 5] = [CREATED, MODIFIED, GENERATED, VERIFIED, OWN];
const MAX_USED_KEYS: usize = 2000;

pub(super) fn complete(cursor: &Cursor) -> Option<Completions> {
    if !cursor.before.contains(':') && !cursor.before.starts_with([' ', '-', '#']) {
        return Some(keys(cursor));
    }
    let (key, value) = key_and_value(cursor)?;
    let item = value.rsplit(['[', ',']).next().unwrap_or(value).trim_start();
    let typed = item.trim_start_matches(['"', '\'', '#']);
    let is_quoted = item.starts_with(['"', '\'']);
    let field = field_at(cursor);
    let (mut items, is_filtered) = match (key, field) {
        (_, Some(field)) if !field.allowed.is_empty() => (allowed_values(field, is_quoted), false),
        (_, Some(field)) if field.value_type == FieldType::Boolean => (
            ["true", "false"].map(|it| Completion::new(CompletionKind::Value, it, it)).into(),
            false,
        ),
        (_, Some(field)) if field.value_type == FieldType::Link => {
            (link_values(cursor, field, typed, is_quoted), true)
        }
        ("type", _) => (types(cursor), false),
        ("tags", _) => (structure::tags(cursor, typed).items, true),
        _ => return None,
    };
    if value.len() == typed.len()
        && cursor.before[..cursor.before.len() - typed.len()].ends_with(':')
    {
        items.iter_mut().for_each(|item| item.text.insert(0, ' '));
    }
    let span = cursor.span(typed, |character| !",]\"' ".contains(character));
    Some(Completions { span, items, is_filtered })
}

/// The field whose value the cursor is in.
pub(super) fn field_at<'a>(cursor: &Cursor<'a>) -> Option<&'a Field> {
    cursor.snapshot.type_definition(cursor.file)?.field(key_and_value(cursor)?.0)
}

/// The key of this line, or of the list that it is an item of, and the value up to the cursor.
fn key_and_value<'a>(cursor: &Cursor<'a>) -> Option<(&'a str, &'a str)> {
    let Some(item) = cursor.before.trim_start().strip_prefix("- ") else {
        return cursor.before.split_once(':');
    };
    let mut above = cursor.text[..line_start(cursor.text, cursor.offset)].lines().rev();
    let owner =
        above.find(|line| !line.trim().is_empty() && !line.trim_start().starts_with(['-', '#']))?;
    Some((owner.split_once(':')?.0, item))
}

fn keys(cursor: &Cursor) -> Completions {
    let fields = cursor.snapshot.type_definition(cursor.file).map_or(&[][..], |it| &it.fields);
    let has_colon = cursor.after.contains(':');
    let key = |name: &str| {
        let text = yaml_scalar(name) + if has_colon { "" } else { ": " };
        Completion { continues: !has_colon, ..Completion::new(CompletionKind::Key, name, text) }
    };
    let mut declared: Vec<&Field> = fields.iter().collect();
    declared.sort_by_key(|field| !field.required);
    let declared = declared.into_iter().map(|field| {
        let detail = field.type_name() + if field.required { ", required" } else { "" };
        key(&field.name).described(detail, field.guidance())
    });
    let common =
        WRITERS_KEYS.into_iter().filter(|(name, _)| fields.iter().all(|it| it.name != *name));
    let common = common.map(|(name, about)| key(name).described("", Some(about.into())));
    // A note that no schema describes gets the keys that other notes have.
    let is_free = cursor.snapshot.type_definition(cursor.file).is_none();
    let used = if is_free { Vec::from_iter(cursor.snapshot.property_names()) } else { Vec::new() };
    let is_other =
        |name: &&str| !STAMPS.contains(name) && WRITERS_KEYS.iter().all(|(it, _)| it != name);
    let used = used.into_iter().filter(is_other).take(MAX_USED_KEYS).map(key);

    // While this line is half typed the YAML is broken, so the other keys are read from the lines.
    let yaml = &cursor.text[..cursor.snapshot.document(cursor.file).body_start()];
    let others = yaml.lines().filter(|line| line.as_ptr() != cursor.before.as_ptr());
    let present: Vec<&str> = others.filter_map(|line| Some(line.split_once(':')?.0)).collect();
    let items =
        declared.chain(common).chain(used).filter(|item| !present.contains(&item.label.as_str()));
    Completions {
        span: cursor.span(cursor.before, |it| it != ':'),
        items: items.collect(),
        is_filtered: false,
    }
}

fn types(cursor: &Cursor) -> Vec<Completion> {
    let (snapshot, schemas) = (cursor.snapshot, cursor.schemas());
    let item = |name: &str| Completion::new(CompletionKind::Type, name, yaml_scalar(name));
    if !schemas.is_empty() {
        return schemas
            .types()
            .map(|it| item(&it.name).described("", Some(it.description.clone())))
            .collect();
    }
    let used = cursor.catalog.type_counts().into_iter().filter(|it| {
        it.mem == snapshot.mem(cursor.file).id
            && (it.count > 1 || it.name != snapshot.entity_type(cursor.file))
    });
    used.filter_map(|it| Some(item(it.name?).described(it.count.to_string(), None))).collect()
}

fn allowed_values(field: &Field, is_quoted: bool) -> Vec<Completion> {
    let items = field.allowed.iter().map(|value| {
        let text = if is_quoted { value.to_string() } else { yaml_scalar(value) };
        let detail = if field.default.contains(value) { "default" } else { "" };
        Completion::new(CompletionKind::Value, value, text).described(detail, field.guidance())
    });
    items.collect()
}

fn link_values(cursor: &Cursor, field: &Field, typed: &str, is_quoted: bool) -> Vec<Completion> {
    let relationship = field
        .relationship
        .as_ref()
        .and_then(|name| cursor.snapshot.relationship(cursor.file, name));
    let mut items = links::entities(cursor, typed, relationship, false, None);
    for item in &mut items {
        let link = format!("[[{}]]", item.text);
        item.text = if is_quoted { link } else { double_quoted(&link) };
    }
    items
}
