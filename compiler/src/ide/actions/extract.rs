//! Moving a section's text into an entity of its own.
//!
//! The heading stays, with a link under it, so links to it and required sections still hold. The new
//! file stands in the same folder, so every link to another file means what it did.

use std::collections::BTreeMap;

use crate::ide::navigation::place_of_link;
use crate::ide::{Change, links_to, outline};
use crate::syntax::{Heading, Link, RELATIONSHIPS_HEADING};
use crate::text::{
    Span, TextEdit, apply_edits, file_names_for, fold, line_ending, line_start, lines,
};
use crate::{FileId, Snapshot, paths};

pub(super) fn extract_section<'a>(
    snapshot: &'a Snapshot,
    file: FileId,
    offset: usize,
) -> Option<(&'a Heading, Change)> {
    let (document, text, path) =
        (snapshot.document(file), snapshot.text(file), snapshot.path(file));
    let section = outline(document, text).into_iter().find(|it| it.heading.span.touches(offset))?;
    let heading = section.heading;
    let body = &text[heading.span.end()..section.span.end()];
    let first_word = heading.span.end() + body.find(|it: char| !it.is_whitespace())?;
    let moved = Span::new(line_start(text, first_word), section.span.end());
    if heading.level == 1 || heading.text.eq_ignore_ascii_case(RELATIONSHIPS_HEADING) {
        return None;
    }
    let new_path = free_path(snapshot, paths::folder_of(path), &heading.text)?;
    let new_name = paths::without_md(paths::file_name(&new_path));
    let target = |link: &Link, from: FileId, to: &str| match link.is_wiki() {
        false => Some(paths::relative(paths::folder_of(snapshot.path(from)), to)),
        _ if to == &**path => snapshot.link_target(&new_path, file),
        _ if snapshot.mem(from).id == snapshot.mem(file).id => Some(new_name.to_owned()),
        _ => Some(format!("{}:{new_name}", snapshot.mem(file).name)),
    };

    let mut within: Vec<TextEdit> =
        promoted_headings(&document.headings, text, moved, heading.level - 1).collect();
    let mut elsewhere = BTreeMap::from([(path, (file, Vec::new()))]);
    for incoming in links_to(snapshot, file) {
        let from = incoming.from.file;
        let link = &snapshot.document(from).links[incoming.link];
        let is_moved = from == file && moved.covers(link.span);
        let leads_to_moved = place_of_link(snapshot, from, incoming.link)
            .is_some_and(|it| moved.covers(it.span(document)));
        let destination = if leads_to_moved { &new_path } else { &**path };
        let stays_right =
            if link.target.is_empty() { is_moved == leads_to_moved } else { !leads_to_moved };
        if stays_right {
            continue;
        }
        let edit = link.retarget(snapshot.text(from), &target(link, from, destination)?)?;
        match is_moved {
            true => within.push(edit),
            false => {
                elsewhere.entry(snapshot.path(from)).or_insert((from, Vec::new())).1.push(edit)
            }
        }
    }
    for edit in &mut within {
        edit.span = Span::new(edit.span.start() - moved.start(), edit.span.end() - moved.start());
    }

    let (inside, ending) = (&text[moved], line_ending(text));
    let outside = [&text[..moved.start()], &text[moved.end()..]].concat();
    let content = apply_edits(inside, &within)? + &definitions_for(inside, &outside, ending);
    let link = format!("[[{new_name}]]{}", definitions_for(&outside, inside, ending));
    elsewhere.get_mut(path)?.1.push(TextEdit::replace(moved, link));
    let title = lines(&heading.text).collect::<Vec<_>>().join(" ");
    let created = Some((new_path.clone(), format!("# {title}{ending}{ending}{content}{ending}")));
    Some((heading, Change { created, edits: elsewhere.into_values().collect(), moves: Vec::new() }))
}

/// The slug of a title in a folder, numbered if a link could already mean something else by it.
fn free_path(snapshot: &Snapshot, folder: &str, title: &str) -> Option<String> {
    let mut places = file_names_for(title).map(|name| paths::join(folder, &name));
    places.find(|path| {
        snapshot.resolve_from_path(path, paths::without_md(paths::file_name(path))).file().is_none()
    })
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

/// The reference and footnote definitions in `source` that `user` needs, as a closing paragraph.
fn definitions_for(user: &str, source: &str, ending: &str) -> String {
    let user = fold(user);
    let is_needed = |line: &&str| {
        let label = line.split_once("]:").map(|(label, _)| label).filter(|it| it.starts_with('['));
        label.is_some_and(|label| user.contains(&format!("{}]", fold(label))))
    };
    let needed: Vec<&str> = lines(source).filter(is_needed).collect();
    if needed.is_empty() {
        String::new()
    } else {
        format!("{ending}{ending}{}", needed.join(ending))
    }
}
