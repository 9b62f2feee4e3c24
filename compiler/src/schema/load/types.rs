//! Reading a type, with its sections and traits.

use compact_str::CompactString;

use super::fields::read_fields;
use super::format::{WrittenSection, WrittenTraits, WrittenType};
use super::reader::{MentionKind, Reader, prose};
use super::rules::{read_expression, read_rules};
use super::yaml::{Entries, Keys, Located};
use crate::query::Dialect;
use crate::schema::set::path_glob;
use crate::schema::{EntityType, Section, Traits};
use crate::text::{capitalised, excerpt, relationship_name, snake_case};

pub fn read_type(
    reader: &mut Reader,
    name: Located<CompactString>,
    written: &Keys<WrittenType>,
) -> EntityType {
    let first_fault = reader.faults.len();
    reader.known_keys(written, "a type");
    let traits = super::yaml::read_yaml::<Keys<WrittenTraits>>("{}").map(|it| it.unknown.known);
    for (key, fault) in written.unknown.found.iter().zip(&mut reader.faults[first_fault..]) {
        if traits.as_ref().is_ok_and(|traits| traits.contains(&key.value.as_str())) {
            fault.help = "this is a trait: put it under `traits:`".to_owned();
        }
    }
    let written = &written.value;
    let (traits, matches) = (
        read_traits(reader, &written.traits),
        read_expression(reader, &written.matches, Dialect::Match),
    );
    let mut matches = matches.and_then(Result::ok);
    if (traits.raw || traits.quoted) && matches.take().is_some() {
        let help = "its text is read in another way, so `type:` or `paths` has to say it first";
        reader.fault(name.span, "a `raw` or `quoted` type cannot have `match`", help);
    }
    let sections = read_sections(reader, &written.sections);
    let propagating = reader.items(&written.propagating_relationships).into_iter().map(|item| {
        let kind = MentionKind::Relationship { of_type: name.value.clone() };
        reader.mention(kind, relationship_name(&item.value), item.span)
    });
    let has_only_expressions =
        written.fields.0.is_empty() && (matches.is_some() || !written.rules.0.is_empty());
    let entity_type = EntityType {
        propagating_relationships: propagating.collect(),
        description: prose(&written.description),
        when_to_use: prose(&written.when_to_use),
        write_rules: reader.texts(&written.write_rules),
        paths: read_paths(reader, written),
        fields: read_fields(reader, &written.fields, Some(&name.value)),
        open_sections: reader.scalar(&written.open_sections).unwrap_or(sections.is_empty()),
        open_fields: reader.scalar(&written.open_fields).unwrap_or(has_only_expressions),
        title_weight: reader.scalar(&written.title_weight).unwrap_or(100.0) as f32,
        traits,
        matches,
        location: reader.location(name.span),
        name: name.value,
        sections,
    };
    read_rules(reader, &written.rules, Some(&entity_type));
    entity_type
}

fn read_paths(reader: &mut Reader, written: &WrittenType) -> Vec<String> {
    let mut paths = Vec::new();
    for Located { value, span } in reader.items(&written.paths) {
        let shown = excerpt(&value).into_owned();
        // Only Markdown files have a type, so a bare folder name would silently match nothing.
        let matches_no_file = !value.ends_with(['*', '/', '?', '}', ']'])
            && !value.rsplit('/').next().is_some_and(|name| name.contains('.'));
        match path_glob(&value) {
            Err(error) => {
                let message = format!("`{shown}` is not a valid glob: {}", error.kind());
                reader.fault(span, message, "write a pattern such as `decisions/**`");
            }
            Ok(_) if matches_no_file => {
                let help = format!("write `{shown}/**` for the files in that folder");
                reader.fault(span, format!("`{shown}` cannot match a Markdown file"), help);
            }
            Ok(_) => paths.push(value),
        }
    }
    paths
}

fn read_sections(reader: &mut Reader, entries: &Entries<Keys<WrittenSection>>) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    for (key, written) in reader.named(entries, "section", snake_case) {
        let written = reader.known_keys(written, "a section");
        let (heading, heading_span) = match &written.heading {
            Some(heading) => (heading.value.trim().into(), heading.span),
            None => (title_case(&key.value), key.span),
        };
        let heading_key = snake_case(&heading);
        let is_taken = |other: &Section| {
            other.heading == heading
                || (!heading_key.is_empty() && other.heading_key == heading_key)
        };
        if heading.is_empty() || heading.starts_with('#') || heading.contains(char::is_control) {
            reader.fault(heading_span, "this cannot be a heading", "write one line, without `##`");
        } else if heading_key == "relationships" {
            let help = "that section holds the typed links of every entity: choose another heading";
            reader.fault(heading_span, "the heading `Relationships` is reserved", help);
        } else if sections.iter().any(is_taken) {
            let message = format!("two sections have the heading `{}`", excerpt(&heading));
            reader.fault(heading_span, message, "give each section its own heading");
        } else {
            sections.push(Section {
                required: reader.flag(&written.required),
                search_weight: reader.scalar(&written.search_weight).unwrap_or(5.0) as f32,
                description: prose(&written.description),
                write_rules: reader.texts(&written.write_rules),
                location: reader.location(key.span),
                key: key.value,
                heading,
                heading_key,
            });
        }
    }
    sections
}

/// The heading of a section that declares none.
pub(crate) fn title_case(key: &str) -> CompactString {
    Vec::from_iter(key.split('_').map(capitalised)).join(" ").into()
}

fn read_traits(reader: &mut Reader, written: &Keys<WrittenTraits>) -> Traits {
    let written = reader.known_keys(written, "`traits`");
    let traits = Traits {
        named: reader.flag(&written.named),
        max_depth: reader.scalar(&written.max_depth).unwrap_or(Traits::NONE.max_depth),
        quoted: reader.flag(&written.quoted),
        recheck_after: reader.scalar(&written.recheck_after).unwrap_or(Traits::NONE.recheck_after),
        binding: reader.flag(&written.binding),
        raw: reader.flag(&written.raw),
        one_per_scope: reader.flag(&written.one_per_scope),
        max_age: reader.scalar(&written.max_age),
        people_only: reader.flag(&written.people_only),
        review: reader.scalar(&written.review),
        max_title: reader.scalar(&written.max_title).unwrap_or(Traits::NONE.max_title),
    };
    if let (Some(depth), false) = (&written.max_depth, traits.named) {
        reader.fault(depth.0.span, "`max_depth` has no effect here", "add `named: true`");
    }
    if let (Some(after), false) = (&written.recheck_after, traits.quoted) {
        reader.fault(after.0.span, "`recheck_after` has no effect here", "add `quoted: true`");
    }
    traits
}
