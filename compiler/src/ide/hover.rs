//! A preview of a link's target, or what the schema says about the thing at the cursor.

use compact_str::CompactString;

use super::expressions::{self, Place};
use super::navigation::{is_title, place_of_link, section_at};
use super::{Catalog, Subject, outline, subject_at};
use crate::resolve::FragmentTarget;
use crate::schema::{EntityType, Field, Relationship};
use crate::text::{Span, counted, fold, line_end, line_start, lines};
use crate::{FileId, Snapshot};

const PREVIEW_LINES: usize = 16;
const PREVIEW_BYTES: usize = 1200;

/// Every string is plain text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hover {
    pub title: String,
    /// Short facts, for the title's line.
    pub facts: Vec<String>,
    pub paragraphs: Vec<String>,
    /// The start of a note's Markdown source.
    pub preview: String,
}

pub fn hover(
    snapshot: &Snapshot,
    catalog: &Catalog,
    file: FileId,
    offset: usize,
) -> Option<(Span, Hover)> {
    if let Some(place) = Place::in_base(snapshot, file, offset)
        && let Some(found) = expressions::explain(Some(snapshot), snapshot.text(file), &place)
    {
        return Some(found);
    }
    let (subject, span) = subject_at(snapshot, file, offset)?;
    let hover = match subject {
        Subject::Link(index, _) => {
            let target = snapshot.resolutions(file)[index].file()?;
            Hover::of_file(snapshot, target, place_of_link(snapshot, file, index))
        }
        Subject::Place(place) if is_title(snapshot, file, place) => {
            Hover::of_type(snapshot.type_definition(file)?)
        }
        Subject::Place(place) => {
            let section = section_at(snapshot, file, place)?;
            let facts = ["section", if section.required { "required" } else { "optional" }];
            Hover::of_guidance(
                &section.heading,
                facts.map(String::from).into(),
                [&section.description],
                &section.write_rules,
            )
        }
        Subject::Tag(name) => {
            let count = catalog.files_tagged(&fold(name)).len();
            let uses = format!("in {}", counted(count, "entity"));
            Hover { title: format!("#{name}"), facts: vec![uses], ..Hover::default() }
        }
        Subject::Type(entity_type) => Hover::of_type(entity_type),
        Subject::Field(field) => Hover::of_field(field),
        Subject::Relationship(relationship) => Hover::of_relationship(relationship),
    };
    Some((span, hover))
}

impl Hover {
    pub fn of_file(snapshot: &Snapshot, file: FileId, place: Option<FragmentTarget>) -> Hover {
        let facts = snapshot.entity_type(file).into_iter().chain([&**snapshot.path(file)]);
        Hover {
            title: snapshot.title(file).to_owned(),
            facts: facts.map(String::from).collect(),
            paragraphs: Vec::new(),
            preview: shortened(previewed(snapshot, file, place)),
        }
    }

    fn of_type(entity_type: &EntityType) -> Hover {
        let sections: Vec<_> = entity_type.sections.iter().map(|it| it.heading.clone()).collect();
        let fields: Vec<_> = entity_type.fields.iter().map(|it| it.name.clone()).collect();
        let about = [&entity_type.description, &entity_type.when_to_use];
        let mut hover = Hover::of_guidance(
            &entity_type.name,
            vec!["type".into()],
            about,
            &entity_type.write_rules,
        );
        hover
            .paragraphs
            .extend(listed("Sections:", &sections).into_iter().chain(listed("Fields:", &fields)));
        hover
    }

    pub(super) fn of_field(field: &Field) -> Hover {
        let conditions = field
            .required_when
            .iter()
            .map(|it| listed(&format!("required when {} is", it.field), &it.values));
        let facts = [
            Some(field.type_name()),
            field.required.then(|| "required".into()),
            field.unique.then(|| "unique".into()),
            listed("default", &field.default),
            field.pattern.as_ref().map(|pattern| format!("matches {}", pattern.text)),
            field.min.as_ref().map(|min| format!("at least {}", min.text)),
            field.max.as_ref().map(|max| format!("at most {}", max.text)),
            field.relationship.as_ref().map(|name| format!("makes {name}")),
        ];
        let facts = facts.into_iter().chain(conditions).flatten().collect();
        let mut hover =
            Hover::of_guidance(&field.name, facts, [&field.description], &field.write_rules);
        hover.paragraphs.extend(listed("One of:", &field.allowed));
        hover
    }

    fn of_relationship(relationship: &Relationship) -> Hover {
        let facts = [
            Some("relationship".into()),
            listed("from", &relationship.from),
            listed("to", &relationship.to),
            (relationship.min > 0).then(|| format!("at least {}", relationship.min)),
            relationship.max.map(|max| format!("at most {max}")),
            relationship.acyclic.then(|| "no cycles".into()),
        ];
        let about = [&relationship.description, &relationship.when_to_use];
        Hover::of_guidance(&relationship.name, facts.into_iter().flatten().collect(), about, &[])
    }

    fn of_guidance<const N: usize>(
        title: &str,
        facts: Vec<String>,
        about: [&String; N],
        rules: &[String],
    ) -> Hover {
        let paragraphs = about.into_iter().chain(rules).filter(|it| !it.is_empty()).cloned();
        Hover {
            title: title.to_owned(),
            facts,
            paragraphs: paragraphs.collect(),
            preview: String::new(),
        }
    }
}

fn listed(lead: &str, names: &[CompactString]) -> Option<String> {
    (!names.is_empty()).then(|| format!("{lead} {}", names.join(", ")))
}

/// The section or paragraph that a link names, or else what follows the title.
fn previewed<'a>(snapshot: &'a Snapshot, file: FileId, place: Option<FragmentTarget>) -> &'a str {
    let (document, text) = (snapshot.document(file), snapshot.text(file));
    let span = place.map(|place| place.span(document)).unwrap_or_default();
    if let Some(FragmentTarget::Block(_)) = place {
        let before = &text[..line_start(text, span.start())];
        let paragraph =
            before.split_inclusive('\n').rev().take_while(|line| !line.trim().is_empty());
        let start = before.len() - paragraph.take(PREVIEW_LINES - 1).map(str::len).sum::<usize>();
        return &text[start..line_end(text, span.end())];
    }
    if !span.is_empty() {
        let section = outline(document, text).into_iter().find(|it| it.heading.span == span);
        return section.map_or(&text[line_start(text, span.start())..], |it| &text[it.span]);
    }
    let body = document.body_start();
    let title = document.h1().filter(|title| text[body..title.span.start()].trim().is_empty());
    &text[title.map_or(body, |title| title.span.end())..]
}

fn shortened(source: &str) -> String {
    let source = source.trim();
    let start = &source[..source.floor_char_boundary(PREVIEW_BYTES)];
    let kept: Vec<&str> = lines(start).take(PREVIEW_LINES).collect();
    let is_whole = kept.last().is_none_or(|last| Span::of(last, source).end() == source.len());
    kept.join("\n") + if is_whole { "" } else { " …" }
}
