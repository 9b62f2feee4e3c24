//! The note and the parts of it that a read names.

use indexmap::IndexMap;
use wikic_compiler::edit::{Headings, Lookup, Place, without_blank_lines};
use wikic_compiler::new_notes::TODAY;
use wikic_compiler::text::{Span, closest, excerpt, line_start, with_line_ending};
use wikic_engine::naming;
use wikic_engine::refusal::{Code, Detail, Refusal};
use wikic_engine::view::{Entity, Node, View};

use crate::headings::ambiguous_section;

/// What a name means, and the heading or block after its `#`. A file's name may hold one too.
pub(super) fn find<'v, 'n>(
    view: &'v View<'_>,
    name: &'n str,
) -> Result<(Node<'v>, Option<&'n str>), Refusal> {
    const MAX_HASHES: usize = 10;
    let exact = |name: &str| view.entity_by_id(name).or_else(|| view.entity_at(name));
    if let Some(entity) = exact(name) {
        return Ok((Node::Entity(entity), None));
    }
    let name = name.trim();
    let inside = name.strip_prefix("[[").and_then(|it| it.strip_suffix("]]")).unwrap_or(name);
    let target = inside.split('|').next().unwrap_or(inside);
    let mut splits = target
        .match_indices('#')
        .take(MAX_HASHES)
        .map(|(at, _)| (&target[..at], &target[at + 1..]));
    let first = splits.clone().next();
    let (note, fragment) = splits.find(|it| exact(it.0).is_some()).or(first).unwrap_or((name, ""));
    let fragment = Some(fragment.trim()).filter(|it| !it.is_empty());
    let Some((daily, _)) = (note == TODAY).then(|| naming::daily_note(view, note)).flatten() else {
        return Ok((
            exact(note).map_or_else(|| view.find(note), |it| Ok(Node::Entity(it)))?,
            fragment,
        ));
    };
    let entity = view.entity_at(&daily.path).ok_or_else(|| {
        Refusal::new(Code::EntityNotFound, "today's note has yet to be written")
            .with_detail("file_path", &daily.path)
            .with_remedy("`update` with the id `today` makes it from its template, and adds to it.")
    })?;
    Ok((Node::Entity(entity), fragment))
}

/// The text of each wanted part. A section comes under its key, and another part as it was named.
/// `sections` has all of the entity's.
pub(super) fn select(
    entity: &Entity<'_>,
    sections: IndexMap<String, String>,
    wanted: &[String],
) -> Result<IndexMap<String, String>, Refusal> {
    let (text, entity_type) = (entity.text(), entity.entity_type());
    let headings = Headings::of(entity.document(), text, entity_type);
    let (mut found, mut unknown) = (IndexMap::new(), Vec::new());
    for name in wanted.iter().filter(|it| *it != "content" || sections.contains_key(*it)) {
        let declared = entity_type.and_then(|it| it.section(name)).filter(|_| !name.contains('#'));
        if let Some((key, text)) =
            sections.get_key_value(declared.map_or(name.as_str(), |it| &it.key))
        {
            found.insert(key.clone(), text.clone());
            continue;
        }
        match headings.find(name) {
            Lookup::Found(place) => {
                let key = place.section.and_then(|it| headings.key_of_section(it)).unwrap_or(name);
                found.insert(
                    key.to_owned(),
                    with_line_ending(without_blank_lines(&text[place.body]), "\n"),
                );
            }
            Lookup::Ambiguous(candidates) => return Err(ambiguous_section(name, &candidates)),
            Lookup::Missing => unknown.push(name.as_str()),
        }
    }
    if unknown.is_empty() {
        return Ok(found);
    }
    Err(unknown_sections(entity, &unknown, sections.into_keys().chain(headings.names())))
}

/// The lines of a part, with that of its heading.
pub(super) fn span_of(entity: &Entity<'_>, name: &str) -> Result<Span, Refusal> {
    let (text, document) = (entity.text(), entity.document());
    let headings = Headings::of(document, text, entity.entity_type());
    match headings.find(name) {
        Lookup::Found(Place { body, .. }) => {
            let heading = document.headings.iter().find(|it| it.span.end() == body.start());
            Ok(Span::new(line_start(text, heading.map_or(body, |it| it.span).start()), body.end()))
        }
        Lookup::Ambiguous(candidates) => Err(ambiguous_section(name, &candidates)),
        Lookup::Missing => Err(unknown_sections(entity, &[name], headings.names().into_iter())),
    }
}

fn unknown_sections(
    entity: &Entity<'_>,
    unknown: &[&str],
    keys: impl Iterator<Item = String>,
) -> Refusal {
    const MAX_LISTED: usize = 200;
    let allowed =
        indexmap::IndexSet::<String>::from_iter(keys.take(MAX_LISTED).chain(["content".into()]));
    let listed = &unknown[..unknown.len().min(MAX_LISTED)];
    let suggestions =
        listed.iter().filter_map(|key| closest(key, allowed.iter().map(String::as_str)));
    let message =
        format!("`{}` has no section `{}`", excerpt(&entity.id()), excerpt(&listed.join("`, `")));
    Refusal::new(Code::UnknownSection, message)
        .with_detail("unknown", Vec::from_iter(listed.iter().map(|key| excerpt(key))))
        .with(Detail::Suggestions(suggestions.map(String::from).collect()))
        .with_detail("allowed", &allowed)
}
