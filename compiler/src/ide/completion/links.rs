//! Link targets, and the headings and blocks in them.

use percent_encoding::percent_decode_str;

use super::{Completion, CompletionKind, Completions, Cursor, MAX_OFFERED, frontmatter, structure};
use crate::flavor::PageNames;
use crate::ide::NameMatch;
use crate::ide::catalog::Entry;
use crate::ide::mentions::label_pipe;
use crate::paths;
use crate::resolve::{FragmentTarget, github_slug};
use crate::schema::Relationship;
use crate::syntax::{LabelPlace, LinkSyntax, MarkKind, fits_wiki_link, parse};
use crate::text::{Span, excerpt, line_start};

/// A link that is open at the cursor.
pub(super) struct OpenLink<'a> {
    pub syntax: LinkSyntax,
    /// The line before the link's first bracket.
    lead: &'a str,
    typed: &'a str,
}

pub(super) fn open_link<'a>(cursor: &Cursor<'a>) -> Option<OpenLink<'a>> {
    let opened = |opener, closer, syntax| {
        let (lead, typed) = cursor.before.rsplit_once(opener)?;
        (!typed.contains(closer)).then_some(OpenLink { syntax, lead, typed })
    };
    let in_html =
        || ["src=\"", "href=\""].into_iter().find_map(|it| opened(it, "\"", LinkSyntax::Html));
    let mut link = (opened("[[", "]]", LinkSyntax::Wiki))
        .or_else(|| opened("](", ")", LinkSyntax::Inline))
        .or_else(in_html)?;
    if link.syntax == LinkSyntax::Wiki
        && cursor.snapshot.site(cursor.file).dialect.label == LabelPlace::First
    {
        link.typed = link.typed.split_once('|').map_or(link.typed, |(_, target)| target);
    }
    Some(link)
}

pub(super) fn complete(cursor: &Cursor, link: OpenLink) -> Option<Completions> {
    let is_wiki = link.syntax == LinkSyntax::Wiki;
    if link.typed.contains(if is_wiki { "|" } else { ":" }) || link.typed.starts_with('<') {
        return None;
    }
    let closer = match link.syntax {
        LinkSyntax::Wiki => "]]",
        LinkSyntax::Html => "\"",
        _ => ")",
    };
    let rest = cursor.after.split_once(closer).map(|(rest, _)| rest).filter(|it| !it.contains('['));
    let typed = link.typed.rsplit('#').next().unwrap_or_default();
    let stops: &[char] = if is_wiki { &['#', '|', '\\'] } else { &['#', ' '] };
    let replaced = rest.and_then(|rest| rest.split(stops).next()).unwrap_or_default();
    let span = Span::new(cursor.offset - typed.len(), cursor.offset + replaced.len());

    let mut items = match link.typed.split_once('#') {
        Some((target, _)) => places(cursor, link.syntax, target)?,
        None if is_wiki => {
            let is_label_last = cursor.snapshot.site(cursor.file).dialect.label == LabelPlace::Last;
            let may_label = is_label_last && rest.is_none_or(|rest| rest == replaced);
            let pipe = may_label.then(|| label_pipe(cursor.snapshot, cursor.file, cursor.offset));
            let relationship = typed_relationship(cursor, link.lead);
            entities(cursor, typed, relationship, link.lead.ends_with('!'), pipe)
        }
        None => file_paths(cursor, typed)?,
    };
    if rest.is_none() {
        items.iter_mut().for_each(|item| item.text.push_str(closer));
    }
    Some(Completions { span, items, is_filtered: !link.typed.contains('#') })
}

/// With a `pipe`, an entity that was found by an alias gets it as its label.
pub(super) fn entities(
    cursor: &Cursor,
    typed: &str,
    relationship: Option<&Relationship>,
    with_attachments: bool,
    pipe: Option<&str>,
) -> Vec<Completion> {
    let Cursor { snapshot, file, .. } = *cursor;
    let (path, mem) = (snapshot.path(file), snapshot.mem(file));
    let named_mem = snapshot.config().split_mem_prefix(typed);
    let query = named_mem.map_or(typed, |(_, rest)| rest).trim();
    let is_wanted = |entry: &Entry| {
        entry.file != file
            && may_be_meant(entry, query)
            && (entry.is_entity || with_attachments || query.contains('.'))
            && mem.may_link_to(entry.mem)
            && named_mem.is_none_or(|(named, _)| named.id == entry.mem)
            && relationship
                .is_none_or(|it| entry.is_entity && it.allows_target(entry.entity_type.as_deref()))
    };
    let found = cursor.catalog.find(query, paths::folder_of(path), MAX_OFFERED, is_wanted);
    let completion = |found: NameMatch| {
        let target = snapshot.link_target(path, found.file).filter(|it| fits_wiki_link(it))?;
        let text = match found.alias.filter(|it| !it.contains(['[', ']', '|', '"', '\n'])).zip(pipe)
        {
            Some((alias, pipe)) if !cursor.is_in_frontmatter() => format!("{target}{pipe}{alias}"),
            _ => target.clone(),
        };
        Some(file_completion(cursor, &found, &target, text))
    };
    found.into_iter().filter_map(completion).collect()
}

fn file_paths(cursor: &Cursor, typed: &str) -> Option<Vec<Completion>> {
    let folder = paths::folder_of(cursor.snapshot.path(cursor.file));
    let query = percent_decode_str(typed.trim_start_matches(['.', '/'])).decode_utf8_lossy();
    let (file, mem) = (cursor.file, cursor.snapshot.mem(cursor.file));
    let is_wanted = |entry: &Entry| {
        entry.file != file && may_be_meant(entry, &query) && mem.may_link_to(entry.mem)
    };
    const SAMPLE: &str = "[a](a)";
    let sample = parse(SAMPLE).links.into_iter().next()?;
    let found = cursor.catalog.find(&query, folder, MAX_OFFERED, is_wanted).into_iter();
    let completions = found.filter_map(|found| {
        let way = paths::relative(folder, cursor.snapshot.path(found.file));
        Some(file_completion(cursor, &found, &way, sample.spell(SAMPLE, &way)?))
    });
    Some(completions.collect())
}

/// A template is offered only to someone who types its folder.
fn may_be_meant(entry: &Entry, query: &str) -> bool {
    !entry.is_template || query.contains('/')
}

fn file_completion(cursor: &Cursor, found: &NameMatch, label: &str, text: String) -> Completion {
    let title = Some(cursor.snapshot.title(found.file)).filter(|title| *title != label);
    let facts = [found.alias, title, cursor.snapshot.entity_type(found.file)];
    let detail = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    Completion::new(CompletionKind::File(found.file), label, text).described(detail, None)
}

/// The relationship that the link will have, if the line gives it one.
fn typed_relationship<'a>(cursor: &Cursor<'a>, lead: &str) -> Option<&'a Relationship> {
    let name = match cursor.is_in_frontmatter() {
        true => frontmatter::field_at(cursor)?.relationship.as_deref()?,
        false => structure::row_name(cursor, lead)?,
    };
    cursor.snapshot.relationship(cursor.file, name)
}

fn places(cursor: &Cursor, syntax: LinkSyntax, target: &str) -> Option<Vec<Completion>> {
    let snapshot = cursor.snapshot;
    let target = match syntax {
        LinkSyntax::Wiki => target.trim().into(),
        _ => percent_decode_str(target).decode_utf8_lossy(),
    };
    let file = snapshot.resolve(cursor.file, &target, syntax).file()?;
    let (document, text, anchors) =
        (snapshot.document(file), snapshot.text(file), snapshot.anchors(file)?);
    let headings = document.headings.iter().enumerate().filter_map(|(index, heading)| {
        let slug = github_slug(&heading.text);
        let is_plain = syntax == LinkSyntax::Wiki
            && snapshot.site(file).page_names == PageNames::Paths
            && !heading.text.contains(['#', '|', '[', ']', '^', '\n']);
        let spellings = (is_plain.then(|| heading.text.to_string()).into_iter())
            .chain([slug.to_string()])
            .chain((1..=index.min(MAX_OFFERED)).map(|repeat| format!("{slug}-{repeat}")));
        let leads_there = |it: &String| anchors.find(it) == Some(FragmentTarget::Heading(index));
        let spelling = spellings.into_iter().find(leads_there)?;
        let detail = format!("{} {}", "#".repeat(heading.level.into()), heading.text);
        Some(Completion::new(CompletionKind::Heading, &spelling, &spelling).described(detail, None))
    });
    let blocks = document.marks_of(MarkKind::BlockId).map(|span| {
        let id = format!("^{}", &text[span]);
        let line = text[line_start(text, span.start())..span.start()].trim_end_matches(['^', ' ']);
        Completion::new(CompletionKind::Block, &id, &id).described(excerpt(line), None)
    });
    Some(headings.chain(blocks).collect())
}
