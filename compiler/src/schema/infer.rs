//! Drafting a schema that the notes of a mem already obey.

use std::collections::{BTreeMap, BTreeSet};

use compact_str::CompactString;
use indexmap::IndexMap;

use super::classify::{Class, Classifier};
use super::values::check_type;
use super::{COMMON_KEYS, FieldType, REFERENCES, is_blank};
use crate::config::Mem;
use crate::edit::yaml_scalar;
use crate::syntax::{Node, Value};
use crate::text::{counted, snake_case};
use crate::{FileId, Snapshot};

/// Fewer notes than this say nothing about what all of a type must have.
const FEWEST_FOR_A_RULE: usize = 3;
const MAX_ENUM_VALUES: usize = 8;

/// The text of a schema file. Notes are grouped by their `type:`, those without one by a property
/// such as `categories` if one sorts them well, and else by their top folder. The rest stay plain.
pub fn infer_schema(snapshot: &Snapshot, mem: &Mem, name: &str) -> String {
    let mut groups: BTreeMap<CompactString, Group> = BTreeMap::new();
    let mut relationships = BTreeSet::new();
    let is_wanted = |file: &FileId| {
        snapshot.mem(*file).id == mem.id
            && !snapshot.config().unchecked.matches(snapshot.path(*file))
    };
    let files = Vec::from_iter(snapshot.entities().filter(is_wanted));
    let top_folder =
        |file: FileId| mem.relative(snapshot.path(file)).split_once('/').map(|it| it.0);
    let untyped = files.iter().filter(|file| snapshot.document(**file).declared_type().is_none());
    let untyped = Vec::from_iter(untyped.map(|file| (snapshot.document(*file), top_folder(*file))));
    let classifier = Classifier::best(&untyped);
    let classes = |document| classifier.iter().flat_map(move |it| it.classes(document));
    // `paths` comes before `match`, so it would take every note of such a folder.
    let mixed = BTreeSet::from_iter(
        untyped.iter().filter(|it| classes(it.0).next().is_some()).map(|it| it.1),
    );
    // A note's first kind says the most, so a kind that notes name after another yields to it.
    let mut times_second: BTreeMap<CompactString, usize> = BTreeMap::new();
    for class in untyped.iter().flat_map(|it| classes(it.0).skip(1)) {
        *times_second.entry(class.type_name).or_default() += 1;
    }
    let rank = |name: &CompactString| (times_second.get(name).copied(), name.clone());
    for file in files {
        let document = snapshot.document(file);
        relationships
            .extend(document.rows.iter().map(|row| &row.name).filter(|it| *it != REFERENCES));
        let (declared, mut folder) = (document.declared_type(), None);
        let type_name = match (declared, classes(document).min_by_key(|it| rank(&it.type_name))) {
            (Some(name), _) => snake_case(name),
            // The first type that matches counts, and they are written in this order.
            (None, Some(class)) => {
                for Class { type_name, value, condition } in classes(document) {
                    groups
                        .entry(type_name)
                        .or_default()
                        .conditions
                        .entry(value)
                        .or_insert(condition);
                }
                class.type_name
            }
            (None, None) => {
                folder = top_folder(file).filter(|it| !mixed.contains(&Some(it)));
                snake_case(folder.unwrap_or_default())
            }
        };
        if !type_name.is_empty() {
            let group = groups.entry(type_name).or_default();
            group.files.push(file);
            group.folders.extend(folder);
        }
    }
    groups.retain(|_, group| !group.files.is_empty());
    // A folder of bare prose, or the index pages among typed notes, gives nothing to check.
    groups.retain(|_, group| {
        group.folders.is_empty()
            || group.files.iter().any(|it| !snapshot.document(*it).entries().is_empty())
    });
    let mut text = format!(
        "# Drafted from the notes as they are. Tighten what should be a rule, and describe each type.\n\
         name: {}\nversion: 0.1.0\nrelationship_mode: strict\n",
        yaml_scalar(&name.replace('@', "-"))
    );
    text += "\ntypes:\n";
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_cached_key(|it| rank(&it.0));
    for (name, group) in &groups {
        let count = group.files.len();
        text += &format!("  {}: # {}\n", yaml_scalar(name), counted(count, "note"));
        if !group.folders.is_empty() {
            let globs = group
                .folders
                .iter()
                .map(|it| format!("{}/**", globset::escape(it).replace('\\', "\\\\")));
            text += &format!("    paths: {}\n", flow_list(globs));
        }
        if !group.conditions.is_empty() {
            let condition =
                Vec::from_iter(group.conditions.values().map(String::as_str)).join(" || ");
            text += &format!("    match: '{}'\n", condition.replace('\'', "''"));
        }
        text += &sections(snapshot, &group.files);
        text += &fields(snapshot, &group.files);
    }
    text += "\nrelationships:\n";
    text.extend(relationships.iter().map(|name| format!("  {}: {{}}\n", yaml_scalar(name))));
    text
}

#[derive(Default)]
struct Group<'a> {
    files: Vec<FileId>,
    folders: BTreeSet<&'a str>,
    /// By `Class::value`.
    conditions: BTreeMap<CompactString, String>,
}

/// Declares the headings that at least half of the notes have.
fn sections(snapshot: &Snapshot, files: &[FileId]) -> String {
    #[derive(Default)]
    struct Uses<'a> {
        spellings: BTreeSet<&'a str>,
        notes: usize,
        filled: usize,
        is_repeated: bool,
    }
    let mut by_key: IndexMap<CompactString, Uses> = IndexMap::new();
    for file in files {
        let text = snapshot.text(*file);
        let mut seen = BTreeSet::new();
        for section in snapshot.document(*file).sections(text) {
            let key = snake_case(&section.heading.text);
            let uses = by_key.entry(key.clone()).or_default();
            uses.spellings.insert(&section.heading.text);
            uses.is_repeated |= !seen.insert(key);
            uses.notes += 1;
            uses.filled += usize::from(!text[section.body].trim().is_empty());
        }
    }
    by_key.shift_remove("relationships");
    let headings = by_key.len();
    by_key.retain(|key, uses| {
        let is_plain =
            uses.spellings.iter().all(|it| !it.starts_with('#') && !it.contains(char::is_control));
        let is_regular = uses.spellings.len() == 1 && !uses.is_repeated;
        !key.is_empty()
            && is_plain
            && is_regular
            && uses.notes >= 2
            && 2 * uses.notes >= files.len()
    });
    if by_key.is_empty() {
        return String::new();
    }
    let mut text =
        String::from(if by_key.len() < headings { "    open_sections: true\n" } else { "" });
    text += "    sections:\n";
    for (key, uses) in &by_key {
        let mut settings: Vec<String> =
            uses.spellings.iter().map(|it| format!("heading: {}", yaml_scalar(it))).collect();
        settings.extend(required(uses.filled, files));
        text += &flow_entry(key, &settings);
    }
    text
}

fn fields(snapshot: &Snapshot, files: &[FileId]) -> String {
    let mut by_key: IndexMap<&str, Vec<&Node>> = IndexMap::new();
    for entry in files.iter().flat_map(|file| snapshot.document(*file).entries()) {
        let values = by_key.entry(&entry.key).or_default();
        values.extend(Some(&entry.value).filter(|value| !is_blank(value)));
    }
    by_key.retain(|key, _| !COMMON_KEYS.contains(key) && !key.is_empty() && key.trim() == *key);
    let mut text = String::from(if by_key.is_empty() { "" } else { "    fields:\n" });
    for (key, values) in &by_key {
        let mut settings = value_settings(values);
        settings.extend(required(values.len(), files));
        text += &flow_entry(key, &settings);
    }
    text
}

/// The narrowest type that all the values have.
fn value_settings(values: &[&Node]) -> Vec<String> {
    use FieldType::{Any, Boolean, Date, Datetime, Integer, Link, Number, Object, Url};
    let items: Vec<&Node> =
        values.iter().flat_map(|it| it.items()).filter(|it| !is_blank(it)).collect();
    let texts: Vec<&str> = items.iter().filter_map(|item| item.text()).collect();
    // Postcodes and phone numbers look like numbers.
    let is_code = |text: &&str| {
        text.starts_with('+')
            || (text.len() > 1 && text.starts_with('0') && !text.starts_with("0."))
    };
    let fits = |value_type: &FieldType| {
        !(matches!(value_type, Integer | Number) && texts.iter().any(is_code))
            && texts.iter().all(|text| check_type(*value_type, text.trim()).is_ok())
            && (*value_type != Url || texts.iter().all(|text| text.contains("://")))
    };
    let value_type = match items.len() {
        0 => Any,
        _ if items.iter().all(|item| matches!(item.value, Value::Map(_))) => Object,
        count if texts.len() < count => Any,
        _ => [Boolean, Integer, Number, Date, Datetime, Link, Url]
            .into_iter()
            .find(fits)
            .unwrap_or(FieldType::String),
    };
    let distinct: BTreeSet<&str> = texts.iter().copied().collect();
    let is_label = |text: &&str| {
        text.len() <= 24 && text.chars().all(|c| c.is_alphanumeric() || " _-".contains(c))
    };
    let is_enum = value_type == FieldType::String
        && (2..=MAX_ENUM_VALUES).contains(&distinct.len())
        && texts.len() >= FEWEST_FOR_A_RULE * distinct.len()
        && distinct.iter().all(is_label);
    let mut settings = vec![match is_enum {
        true => format!("enum: {}", flow_list(distinct)),
        false => format!("type: {}", value_type.as_str()),
    }];
    if value_type != Any && values.iter().any(|value| matches!(value.value, Value::List(_))) {
        settings.push("list: true".to_owned());
    }
    settings
}

fn required(count: usize, files: &[FileId]) -> Option<String> {
    (count == files.len() && count >= FEWEST_FOR_A_RULE).then(|| "required: true".to_owned())
}

fn flow_entry(key: &str, settings: &[String]) -> String {
    format!("      {}: {{ {} }}\n", yaml_scalar(key), settings.join(", "))
}

fn flow_list<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    format!(
        "[{}]",
        items.into_iter().map(|it| yaml_scalar(it.as_ref())).collect::<Vec<_>>().join(", ")
    )
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn a_property_that_tells_kinds_of_notes_apart_becomes_match() {
        let notes = "//- refs/dune.md\n---\nshelf: ['[[Books]]']\npages: 412\nisbn: 1\n---
//- refs/emma.md\n---\nshelf: '[[Shelves/books|read]]'\npages: 300\nisbn: 2\n---
//- refs/alien.md\n---\nshelf: ['[[Films]]']\nminutes: 117\nstudio: Fox\n---
//- refs/heat.md\n---\nshelf: ['[[Films]]']\nminutes: 170\nstudio: WB\n---
//- refs/kim.md\n---\nshelf: [\"[[Kim's people]]\"]\nborn: 1990-01-02\nphone: x\n---
//- refs/loose.md\n---\nodd: 1\n---
//- Shelves/Books.md";
        let project = Fixture::parse(notes).project();
        let schema = infer_schema(&project.snapshot(), &project.snapshot().config().mems()[0], "v");
        let conditions =
            Vec::from_iter(schema.lines().filter_map(|it| it.trim().strip_prefix("match: ")));
        expect![[r#"
            'list(shelf).contains(link("Books"))'
            'list(shelf).contains(link("Films"))'
            'list(shelf).contains(link("Kim''s people"))'"#]]
        .assert_eq(&conditions.join("\n"));

        let fixture = format!(
            "//- wikic.toml\nmems.m.schemas = ['s.yaml']\nrules.unresolved-link = 'off'\nrules.non-portable-link = 'off'\n//- s.yaml\n{schema}\n{notes}"
        );
        let project = Fixture::parse(&fixture).project();
        let snapshot = project.snapshot();
        let types = Vec::from_iter(
            snapshot.entities().map(|file| snapshot.entity_type(file).unwrap_or("-")),
        );
        assert_eq!(types, ["-", "films", "books", "books", "films", "kim_s_people", "-"]);
        assert_eq!(
            Vec::from_iter(snapshot.entities().flat_map(|file| snapshot.diagnostics(file))),
            []
        );
    }

    #[test]
    fn the_notes_pass_under_their_own_draft() {
        let book = |n: usize| {
            let status = ["read", "no"][n % 2];
            format!(
                "//- Books [old]/{n}.md\n---\nstatus: {status}\nby: ['[[kim]]']\nzip: 0{n}\nyear: 199{n}\n\"a: b\":\n---\n## Why read it?\nx\n## Part {n}\n"
            )
        };
        let notes = (0..6).map(book).collect::<String>()
            + "//- kim.md\n---\ntype: TeamMember\nborn: 1990-01-02\nhome: { city: Oslo }\n---\n## Relationships\n- **Wrote**: [[0]]\n//- prose/a.md\ntext";
        let project = Fixture::parse(&notes).project();
        let snapshot = project.snapshot();
        let schema = infer_schema(&snapshot, &snapshot.config().mems()[0], "vault");
        expect![[r##"
            # Drafted from the notes as they are. Tighten what should be a rule, and describe each type.
            name: vault
            version: 0.1.0
            relationship_mode: strict

            types:
              books_old: # 6 notes
                paths: ["Books [[]old[]]/**"]
                open_sections: true
                sections:
                  why_read_it: { heading: "Why read it?", required: true }
                fields:
                  status: { enum: ["no", read], required: true }
                  by: { type: link, list: true, required: true }
                  zip: { type: string, required: true }
                  year: { type: integer, required: true }
                  "a: b": { type: any }
              team_member: # 1 note
                fields:
                  born: { type: date }
                  home: { type: object }

            relationships:
              WROTE: {}
        "##]].assert_eq(&schema);

        let fixture =
            format!("//- wikic.toml\nmems.m.schemas = ['s.yaml']\n//- s.yaml\n{schema}\n{notes}");
        let project = Fixture::parse(&fixture).project();
        let snapshot = project.snapshot();
        assert_eq!(snapshot.settings().schema_findings(), []);
        assert_eq!(
            snapshot.entity_type(snapshot.file("Books [old]/0.md").unwrap()),
            Some("books_old")
        );
        assert_eq!(
            snapshot.entities().flat_map(|file| snapshot.diagnostics(file)).collect::<Vec<_>>(),
            []
        );
    }
}
