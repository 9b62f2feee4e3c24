//! Prose that names an entity without linking to it.

use pulldown_cmark::{Event, Parser, Tag};
use regex::{Regex, RegexBuilder};

use super::{Change, FileSpan};
use crate::resolve::{Resolution, Route};
use crate::syntax::{LabelPlace, LinkSyntax, MARKDOWN_OPTIONS, non_prose_spans};
use crate::text::{Span, TextEdit, apply_edits, line_start};
use crate::{FileId, Snapshot, paths};

/// The first mentions of an entity's name, title or aliases in other notes, by path.
pub fn unlinked_mentions(snapshot: &Snapshot, target: FileId, limit: usize) -> Vec<FileSpan> {
    let Some(names) = names_pattern(snapshot, target) else { return Vec::new() };
    let (mem, files) = (snapshot.mem(target).id, Vec::from_iter(snapshot.entities()));
    let mentions_in = |snapshot: &Snapshot, file| {
        let text = snapshot.text(file);
        let named = names.find_iter(text).map(|found| Span::from(found.range()));
        // Most files have no match, or only links, and are not parsed again.
        let is_in_link = |span: Span| {
            let links = &snapshot.document(file).links;
            links[..links.partition_point(|it| it.span.start() <= span.start())]
                .last()
                .is_some_and(|it| it.span.covers(span))
        };
        let mut spans: Vec<Span> =
            named.filter(|span| is_whole_words(text, *span) && !is_in_link(*span)).collect();
        if spans.is_empty() || file == target || !snapshot.mem(file).may_link_to(mem) {
            return Vec::new();
        }
        keep_prose(snapshot, file, &mut spans);
        spans.into_iter().map(|span| FileSpan { file, span }).collect()
    };
    files
        .chunks(4096)
        .flat_map(|files| snapshot.map_files(files, mentions_in))
        .flatten()
        .take(limit)
        .collect()
}

/// Makes a mention a link that reads as it did.
pub fn link_mention(snapshot: &Snapshot, mention: FileSpan, target: FileId) -> Option<Change> {
    let text = snapshot.text(mention.file);
    let words = &text[mention.span];
    let is_own_target = matches!(snapshot.resolve(mention.file, words, LinkSyntax::Wiki),
        Resolution::File(found) if found.file == target && found.rival.is_none() && found.route != Route::Title);
    let link = match snapshot.link_target(snapshot.path(mention.file), target)? {
        _ if is_own_target => format!("[[{words}]]"),
        name => {
            let pipe = label_pipe(snapshot, mention.file, mention.span.start());
            match snapshot.site(mention.file).dialect.label {
                LabelPlace::Last => format!("[[{name}{pipe}{words}]]"),
                LabelPlace::First => format!("[[{words}{pipe}{name}]]"),
                LabelPlace::None => return None,
            }
        }
    };
    // What stands around the words can undo the link, or make an embed of it.
    let before = snapshot.document(mention.file);
    let makes_the_link = |edit: &TextEdit| {
        let end = edit.span.start() + edit.text.len();
        let span = Span::new(end - link.len(), end);
        apply_edits(text, [edit]).map(|text| snapshot.parse_as(mention.file, &text)).is_some_and(
            |after| {
                after.links.iter().any(|it| it.span == span && it.is_wiki())
                    && after.links.len() == before.links.len() + 1
                    && after.problems.len() <= before.problems.len()
            },
        )
    };
    let with_escaped_sign = text[..mention.span.start()].strip_suffix('!').map(|lead| {
        TextEdit::replace(Span::new(lead.len(), mention.span.end()), format!("\\!{link}"))
    });
    let mut edits =
        [TextEdit::replace(mention.span, link.clone())].into_iter().chain(with_escaped_sign);
    Some(Change::in_file(mention.file, vec![edits.find(makes_the_link)?]))
}

/// What starts a label at this place. In a table, a bare pipe would end the cell.
pub(super) fn label_pipe(snapshot: &Snapshot, file: FileId, offset: usize) -> &'static str {
    let (text, body) = (snapshot.text(file), snapshot.document(file).body_start());
    let line = line_start(text, offset);
    let is_in_table = || {
        let mut events = Parser::new_ext(&text[body..], MARKDOWN_OPTIONS).into_offset_iter();
        events.any(|(event, range)| {
            matches!(event, Event::Start(Tag::Table(_)))
                && body + range.start <= offset
                && line < body + range.end
        })
    };
    // A table that is being typed may lack its second line.
    let starts_row = text[line..offset].trim_start().starts_with('|');
    if starts_row || (text.contains('|') && is_in_table()) { "\\|" } else { "|" }
}

/// Drops the spans that lie in code, links, headings, tags and addresses.
pub(super) fn keep_prose(snapshot: &Snapshot, file: FileId, spans: &mut Vec<Span>) {
    let (text, document) = (snapshot.text(file), snapshot.document(file));
    let other = non_prose_spans(text, snapshot.site(file).dialect);
    spans.retain(|span| {
        let next = other.get(other.partition_point(|it| it.end() <= span.start()));
        let headings = &document.headings;
        let heading = headings.get(headings.partition_point(|it| it.span.end() <= span.start()));
        let word_start =
            text[..span.start()].rsplit(char::is_whitespace).next().unwrap_or_default();
        !next.is_some_and(|it| it.overlaps(*span))
            && !heading.is_some_and(|it| it.span.overlaps(*span))
            && !word_start.contains(['#', '/', '@', '^', '['])
    });
}

/// Chinese and Japanese have no spaces, so any of their characters may start or end a word.
fn is_word_character(character: char) -> bool {
    character == '_'
        || (character.is_alphanumeric() && !('\u{2E80}'..='\u{9FFF}').contains(&character))
}

fn is_whole_words(text: &str, span: Span) -> bool {
    !text[..span.start()].ends_with(is_word_character)
        && !text[span.end()..].starts_with(is_word_character)
}

fn names_pattern(snapshot: &Snapshot, file: FileId) -> Option<Regex> {
    let stem = paths::without_note_extension(paths::file_name(snapshot.path(file)));
    let aliases = snapshot.exports(file).aliases.iter().map(|alias| alias.as_str());
    let mut names: Vec<&str> = [stem, snapshot.title(file)].into_iter().chain(aliases).collect();
    // One or two letters, or a number, match all over.
    names.retain(|name| name.len() >= 3 && name.contains(char::is_alphabetic));
    names.sort_by_key(|name| std::cmp::Reverse(name.len()));
    let pattern =
        |name: &&str| name.split([' ', '-']).map(regex::escape).collect::<Vec<_>>().join("[ -]");
    let alternatives: Vec<String> = names.iter().map(pattern).collect();
    names.first()?;
    RegexBuilder::new(&alternatives.join("|")).case_insensitive(true).build().ok()
}
