//! Moving a section's text into an entity of its own.
//!
//! The heading stays, with a link under it, so links to it and required sections still hold. The new
//! file stands in the same folder, so every link to another file means what it did.

use crate::provenance::OWN;
use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::json;

use super::MayCreate;
use super::definitions::Definitions;
use crate::edit::set_field;
use crate::ide::{Change, links_to, outline};
use crate::new_notes::{starting_text, style_in};
use crate::resolve::{Anchors, FragmentTarget, github_slugs};
use crate::schema::{Traits, skeleton};
use crate::syntax::{DeclaredVisibility, Document, Heading, Link, is_relationships, parse};
use crate::text::{Span, TextEdit, apply_edits, line_ending, line_start, with_line_ending};
use crate::{FileId, Snapshot, paths};

/// The names never end, and a folder may admit none of them.
const MAX_NAMES_TRIED: usize = 50;

pub(super) fn extract_section<'a>(
    snapshot: &'a Snapshot,
    file: FileId,
    offset: usize,
    may_create: MayCreate,
) -> Option<(&'a Heading, Change)> {
    let (document, text, path) =
        (snapshot.document(file), snapshot.text(file), snapshot.path(file));
    let section = outline(document, text).into_iter().find(|it| it.heading.span.touches(offset))?;
    let heading = section.heading;
    let body = &text[heading.span.end()..section.span.end()];
    let first_word = heading.span.end() + body.find(|it: char| !it.is_whitespace())?;
    let moved = Span::new(line_start(text, first_word), section.span.end());
    if heading.level == 1 || is_relationships(&heading.text) {
        return None;
    }
    let new_path = free_path(snapshot, paths::folder_of(path), &heading.text, may_create)?;
    let new_name = paths::without_note_extension(paths::file_name(&new_path));
    let target = |link: &Link, from: FileId, to: &str| match link.is_wiki() {
        false => Some(paths::relative(paths::folder_of(snapshot.path(from)), to)),
        _ if to == &**path => snapshot.link_target(&new_path, file),
        _ if snapshot.mem(from).id == snapshot.mem(file).id => Some(new_name.to_owned()),
        _ => Some(format!("{}:{new_name}", snapshot.mem(file).name)),
    };

    let definitions = Definitions::of(text, document.body_start());
    let taken_along = definitions.lacked_by(text, |span| moved.covers(span))?;
    let left_behind = definitions.lacked_by(text, |span| !moved.covers(span))?;
    let ending = line_ending(text);
    let paragraphs = |first: &str, spans: &[Span], edits: &[TextEdit]| {
        let rest = spans.iter().map(|span| edited_part(text, *span, edits));
        let first = if first.is_empty() { None } else { Some(Some(first.to_owned())) };
        let all: Option<Vec<String>> = first.into_iter().chain(rest).collect();
        Some(all?.join(&ending.repeat(2)))
    };
    let title = match starting_text(snapshot.mem(file), None, &new_path, &heading.text) {
        // At the top of a file, a rule would open frontmatter.
        title
            if title.is_empty() && ["---", "+++"].iter().any(|it| text[moved].starts_with(it)) =>
        {
            skeleton(None, &heading.text)
        }
        title => title,
    };
    let title = with_line_ending(&title, ending);
    let new_parts = [&[moved], &taken_along[..]].concat();
    let new_text =
        |edits: &[TextEdit]| Some(paragraphs(title.trim_end(), &new_parts, edits)? + ending);
    let stand_in = |edits: &[TextEdit]| {
        Some(TextEdit::replace(moved, paragraphs(&format!("[[{new_name}]]"), &left_behind, edits)?))
    };

    // A copied definition can be shadowed by one in the section, or fall into an unclosed fence.
    let unedited = new_text(&[])?;
    let in_effect = Definitions::of(&unedited, 0).used_in(&unedited, Span::new(0, unedited.len()));
    if !in_effect.is_superset(&definitions.used_in(text, moved)) {
        return None;
    }

    let mut within: Vec<TextEdit> =
        promoted_headings(&document.headings, text, moved, heading.level - 1).collect();
    let halves =
        Halves::new(document, moved, &apply_edits(text, [&stand_in(&[])?])?, &new_text(&within)?);
    let mut elsewhere = BTreeMap::from([(path, (file, Vec::new()))]);
    for incoming in links_to(snapshot, file) {
        let from = incoming.from.file;
        let (link, source) = (&snapshot.document(from).links[incoming.link], snapshot.text(from));
        let leads_to_moved = incoming.place.is_some_and(|it| moved.covers(it.span(document)));
        let destination = if leads_to_moved { &new_path } else { &**path };
        let mended = |is_in_new_file: bool| {
            let stays_right = if link.target.is_empty() {
                is_in_new_file == leads_to_moved
            } else {
                !leads_to_moved
            };
            let mut edits = halves.respelled_fragment(link, source, incoming.place)?;
            if !stays_right {
                edits.insert(0, link.retarget(source, &target(link, from, destination)?)?);
            }
            Some(edits)
        };
        // A link in a definition that both files need stands in both.
        let is_in = |parts: &[Span]| from == file && parts.iter().any(|it| it.covers(link.span));
        if is_in(&new_parts) {
            within.extend(mended(true)?);
        }
        if !is_in(&[moved]) || is_in(&left_behind) {
            let edits = &mut elsewhere.entry(snapshot.path(from)).or_insert((from, Vec::new())).1;
            edits.extend(mended(false)?);
        }
    }
    let own_edits = &mut elsewhere.get_mut(path)?.1;
    let replacement = stand_in(own_edits)?;
    own_edits.retain(|edit| !moved.covers(edit.span));
    own_edits.push(replacement);

    let content = with_inherited_keys(snapshot, file, &new_path, new_text(&within)?)?;
    let edits = elsewhere.into_values().filter(|(_, edits)| !edits.is_empty()).collect();
    Some((
        heading,
        Change { created: Some((new_path.clone(), content)), edits, ..Change::default() },
    ))
}

/// The name for a title in a folder, numbered if it is taken or a link could mean something else by it.
fn free_path(
    snapshot: &Snapshot,
    folder: &str,
    title: &str,
    may_create: MayCreate,
) -> Option<String> {
    let style = style_in(snapshot.config().mem_of(folder)?, folder, &Traits::NONE);
    let names = style.file_names_for(title).take(MAX_NAMES_TRIED);
    names.map(|name| paths::join(folder, &name)).find(|path| {
        let name = paths::without_note_extension(paths::file_name(path));
        snapshot.resolve_from_path(path, name).file().is_none() && may_create(path)
    })
}

/// The text keeps its audience and, where the new file has to declare a type, its type.
fn with_inherited_keys(
    snapshot: &Snapshot,
    source: FileId,
    path: &str,
    mut text: String,
) -> Option<String> {
    if snapshot.mem(source).require_type && snapshot.settings().type_of(path, None).is_none() {
        text = set_field(&text, "type", &json!(snapshot.entity_type(source)?)).ok()?;
    }
    let declared = snapshot.document(source).visibility;
    if declared != DeclaredVisibility::Absent {
        text = set_field(&text, OWN, &json!({"visibility": declared.effective()})).ok()?;
    }
    Some(text)
}

/// A part of a text, after those of the edits that lie in it.
fn edited_part(text: &str, part: Span, edits: &[TextEdit]) -> Option<String> {
    let inside = edits.iter().filter(|edit| part.covers(edit.span)).map(|edit| {
        let span = Span::new(edit.span.start() - part.start(), edit.span.end() - part.start());
        TextEdit::replace(span, edit.text.clone())
    });
    apply_edits(&text[part], &Vec::from_iter(inside))
}

/// The headings of the two files. Repeated ones are numbered anew in each.
struct Halves {
    old: (Document, Anchors),
    new: (Document, Anchors),
    /// The indexes that the moved headings had.
    moved: Range<usize>,
}

impl Halves {
    fn new(before: &Document, moved: Span, old_text: &str, new_text: &str) -> Halves {
        let read = |text: &str| {
            let document = parse(text);
            let anchors = Anchors::of(&document, text);
            (document, anchors)
        };
        let index_at = |offset| before.headings.partition_point(|it| it.span.start() < offset);
        Halves {
            old: read(old_text),
            new: read(new_text),
            moved: index_at(moved.start())..index_at(moved.end()),
        }
    }

    /// What keeps a link on its heading. `None` if nothing can.
    fn respelled_fragment(
        &self,
        link: &Link,
        source: &str,
        place: Option<FragmentTarget>,
    ) -> Option<Vec<TextEdit>> {
        let (Some(fragment), Some(FragmentTarget::Heading(index))) = (&link.fragment, place) else {
            return Some(Vec::new());
        };
        let ((document, anchors), index) = match index {
            _ if index < self.moved.start => (&self.old, index),
            // The new file may have a title before them.
            _ if index < self.moved.end => {
                (&self.new, (self.new.0.headings.len() + index).checked_sub(self.moved.end)?)
            }
            _ => (&self.old, index - self.moved.len()),
        };
        let leads_there = |words: &str| anchors.find(words) == Some(FragmentTarget::Heading(index));
        if leads_there(&fragment.text) {
            return Some(Vec::new());
        }
        let words =
            document.headings.get(index).filter(|_| link.is_wiki()).map(|it| it.text.clone());
        let spellings = words.into_iter().chain(github_slugs(&document.headings).nth(index));
        let spelled =
            spellings.filter(|it| leads_there(it)).find_map(|it| link.spell(source, &it))?;
        Some(vec![TextEdit::replace(fragment.span, spelled)])
    }
}

fn promoted_headings(
    headings: &[Heading],
    text: &str,
    moved: Span,
    levels: u8,
) -> impl Iterator<Item = TextEdit> {
    let below = headings.iter().filter(move |it| moved.covers(it.span) && !it.nested);
    below.filter_map(move |heading| {
        let start = heading.span.start() + text[heading.span].find('#')?;
        Some(TextEdit::delete(Span::new(start, start + usize::from(levels))))
    })
}
