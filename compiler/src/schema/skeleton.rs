//! The text of a new entity, for a person to fill in.

use super::{EntityType, Field, Section};
use crate::edit::{yaml_entry, yaml_scalar};
use crate::syntax::heading_source;
use crate::text::one_line;

/// Opens the comment that stands in a section until it is written.
pub(crate) const TO_DO: &str = "<!-- To do:";

/// The type, each required field with its default, the title, and each required section with its
/// write rules in a comment. With no type it is the title alone. Lines end in `\n`.
pub fn skeleton(entity_type: Option<&EntityType>, title: &str) -> String {
    let title = one_line(title);
    parts(entity_type, &title, format!("# {}\n", heading_source(&title)))
}

/// For a note that has its title elsewhere.
pub(crate) fn untitled_skeleton(entity_type: Option<&EntityType>) -> String {
    parts(entity_type, "", String::new())
}

fn parts(entity_type: Option<&EntityType>, title: &str, mut body: String) -> String {
    let mut keys = String::new();
    if let Some(entity_type) = entity_type {
        keys += &format!("type: {}\n", yaml_scalar(&entity_type.name));
        let matching = entity_type.matching_properties();
        keys.extend(matching.iter().map(|(key, value)| yaml_entry(key, value) + "\n"));
        let is_open =
            |field: &&Field| field.required && !matching.contains_key(field.name.as_str());
        for field in entity_type.fields.iter().filter(is_open) {
            let value = if field.name == "title" {
                format!(" {}", yaml_scalar(title))
            } else {
                default_of(field)
            };
            keys += &format!("{}:{value}\n", yaml_scalar(&field.name));
        }
        let required = entity_type.sections.iter().filter(|section| section.required);
        body.extend(required.map(|section| format!("\n{}", section_skeleton(section))));
    }
    let body = body.trim_start();
    match (keys.is_empty(), body.is_empty()) {
        (true, _) => body.into(),
        (false, true) => format!("---\n{keys}---\n"),
        (false, false) => format!("---\n{keys}---\n\n{body}"),
    }
}

pub(crate) fn section_skeleton(section: &Section) -> String {
    let prompt = section.guidance().unwrap_or_else(|| "Write this section.".to_owned());
    // The lead keeps a schema's prose from reading as one of our own directives.
    format!("## {}\n{TO_DO} {} -->\n", heading_source(&section.heading), prompt.replace("--", "–"))
}

fn default_of(field: &Field) -> String {
    let is_literal = field.value_type.is_literal();
    let spell = |value: &str| if is_literal { value.to_owned() } else { yaml_scalar(value) };
    let values: Vec<String> = field.default.iter().map(|value| spell(value)).collect();
    match &values[..] {
        _ if field.is_list => format!(" [{}]", values.join(", ")),
        [value, ..] => format!(" {value}"),
        [] => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn the_skeleton_of_each_default_type_passes_and_keeps_its_title() {
        let config = "//- wikic.toml\nmems.m.schemas = ['default']";
        let settings = Fixture::parse(config).settings().unwrap();
        let titles = ["Retry", "C# *and* [[x]] #tag", "a <b> &amp; `c` #", "$5 or $6 %% x {#id}"];
        let types = settings.schemas(settings.config.mems()[0].id).types();
        for (entity_type, title) in types.zip(titles.into_iter().cycle()) {
            let text = skeleton(Some(entity_type), title);
            let project = Fixture::parse(&format!("{config}\n//- a.md\n{text}")).project();
            let snapshot = project.snapshot();
            let file = snapshot.file("a.md").unwrap();
            assert_eq!(snapshot.diagnostics(file), [], "{text}");
            assert_eq!(
                (snapshot.title(file), snapshot.entity_type(file)),
                (title, Some(&*entity_type.name))
            );
        }
    }
}
