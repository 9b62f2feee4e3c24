//! Adding and removing rows of the Relationships section.

use super::outline::Outline;
use super::trailer::{edit_before, end_before_settings};
use super::{
    EditError, Edited, add_section, after_line_ending, append_to_section, before_line_ending,
    spliced, without_blank_lines,
};
use crate::syntax::{
    Document, RELATIONSHIPS_HEADING, Row, Section, fits_wiki_link, is_relationships, parse,
};
use crate::text::{Span, TextEdit, apply_edits, line_end, line_ending, line_start};

pub struct NewRow<'a> {
    /// Folded, as `DEPENDS_ON`.
    pub name: &'a str,
    pub target: &'a str,
    /// May be empty.
    pub description: &'a str,
    /// Facts about the edge, for a trailing `<!-- wikic: … -->`. May be empty.
    pub facts: &'a str,
}

/// One of the edits of `edit_rows`. An index is one of `Document::rows` before any of them.
pub enum RowEdit<'a> {
    Add(NewRow<'a>),
    Describe(usize, &'a str),
    Remove(usize),
}

/// After the last row and in its style. A note without the section gets it at its end.
pub fn add_row(text: &str, row: &NewRow) -> Edited {
    before_settings(text, |text| with_row(text, row))
}

/// A board's settings stay last.
fn before_settings(text: &str, edit: impl FnOnce(&str) -> Edited) -> Edited {
    match end_before_settings(text) {
        Some(end) if end > 0 => edit_before(text, end, edit),
        _ => edit(text),
    }
}

fn with_row(text: &str, row: &NewRow) -> Edited {
    let content = row_source(row)?;
    let document = parse(text);
    let after_last = document.rows.last().map(|last| row_after(text, last, &content));
    let section = document.sections(text).position(|it| is_relationships(&it.heading.text));
    let mut expected = rows(&document);
    expected.push((row.name.into(), row.target.into()));
    drop(document);
    let edited = match (after_last, section) {
        (Some(edit), _) => spliced(text, edit.span, &edit.text),
        (None, Some(index)) => append_to_section(text, index, &format!("- {content}"))?,
        (None, None) => add_section(text, RELATIONSHIPS_HEADING, &format!("- {content}"), None)?,
    };
    verified(text, edited, expected)
}

/// By its index in `Document::rows`. A section that is left empty goes too.
pub fn remove_row(text: &str, index: usize) -> Edited {
    before_settings(text, |text| without_row(text, index))
}

fn without_row(text: &str, index: usize) -> Edited {
    let document = parse(text);
    let row = document.rows.get(index).ok_or(EditError::NoSuchPart)?;
    let section =
        document.sections(text).find(|it| it.body.covers(row.span)).ok_or(EditError::NoSuchPart)?;
    if text[row.span].contains(['\n', '\r']) {
        return Err(EditError::Escapes(
            "has more text under its row, so a person has to remove it",
        ));
    }
    let end = line_end(text, row.span.end());
    let heading = line_start(text, section.heading.span.start());
    let span = match without_blank_lines(&text[section.body]).trim() == &text[row.span] {
        false => line_of(text, row),
        true if section.body.end() < text.len() => Span::new(heading, section.body.end()),
        true if heading == 0 => Span::new(0, after_line_ending(text, end)),
        true => {
            // Undoes `add_section`: the blank line before the heading goes too.
            let gap = before_line_ending(text, heading);
            Span::new(before_line_ending(text, gap), end)
        }
    };
    let mut expected = rows(&document);
    expected.remove(index);
    verified(text, spliced(text, span, ""), expected)
}

/// Gives the row at this index of `Document::rows` another description, or with an empty one, none.
pub fn describe_row(text: &str, index: usize, description: &str) -> Edited {
    let document = parse(text);
    let edit = description_edit(&document, index, description)?;
    verified(text, spliced(text, edit.span, &edit.text), rows(&document))
}

/// What `add_row`, `describe_row` and `remove_row` would make of each edit in turn, for the cost of
/// one. `document` is that of `text`. `None` if one of them fails or depends on another.
pub fn edit_rows(text: &str, document: &Document, edits: &[RowEdit]) -> Option<String> {
    let mut expected = Vec::from_iter(rows(document).into_iter().map(Some));
    let mut splices = Vec::new();
    for edit in edits {
        splices.push(match edit {
            RowEdit::Add(row) => {
                expected.push(Some((row.name.into(), row.target.into())));
                row_after(text, document.rows.last()?, &row_source(row).ok()?)
            }
            RowEdit::Describe(index, words) => description_edit(document, *index, words).ok()?,
            RowEdit::Remove(index) => {
                let row = document.rows.get(*index)?;
                if text[row.span].contains(['\n', '\r']) {
                    return None;
                }
                expected[*index] = None;
                TextEdit::delete(line_of(text, row))
            }
        });
    }
    // A section may go with its last row, and new rows follow the last one that is left.
    let own = &expected[..document.rows.len()];
    let is_emptied = |section: Section| {
        let [first, end] = [section.body.start(), section.body.end()]
            .map(|offset| document.rows.partition_point(|row| row.span.start() < offset));
        first < end && own[first..end].iter().all(Option::is_none)
    };
    let is_last_gone = own.last().is_some_and(Option::is_none);
    if document.sections(text).any(is_emptied) || (is_last_gone && expected.len() > own.len()) {
        return None;
    }
    // A description comes before the rows that are added at the end of its line.
    let (added, others): (Vec<_>, Vec<_>) =
        splices.iter().zip(edits).partition(|(_, edit)| matches!(edit, RowEdit::Add(_)));
    let edited = apply_edits(text, others.into_iter().chain(added).map(|(splice, _)| splice))?;
    verified(text, edited, expected.into_iter().flatten().collect()).ok()
}

/// Without its bullet.
fn row_source(row: &NewRow) -> Result<String, EditError> {
    let description = row.description.trim();
    if !fits_wiki_link(row.target) {
        return Err(EditError::Escapes("names a target that a wiki-link cannot hold"));
    }
    [description, row.facts].into_iter().try_for_each(check_one_line)?;
    let mut content = format!("**{}**: [[{}]]", row.name, row.target);
    if !description.is_empty() {
        content += &format!(" — {description}");
    }
    if !row.facts.is_empty() {
        content += &format!(" <!-- wikic: {} -->", row.facts);
    }
    Ok(content)
}

fn row_after(text: &str, last: &Row, content: &str) -> TextEdit {
    let bullet = text[line_start(text, last.span.start())..].split("**").next().unwrap_or_default();
    TextEdit::insert(line_end(text, last.span.end()), [line_ending(text), bullet, content].concat())
}

/// With the line ending before it.
fn line_of(text: &str, row: &Row) -> Span {
    let start = before_line_ending(text, line_start(text, row.span.start()));
    Span::new(start, line_end(text, row.span.end()))
}

fn description_edit(
    document: &Document,
    index: usize,
    description: &str,
) -> Result<TextEdit, EditError> {
    let description = description.trim();
    check_one_line(description)?;
    let row = document.rows.get(index).ok_or(EditError::NoSuchPart)?;
    let link_end = document.links[row.link as usize].span.end();
    Ok(match (row.description.is_empty(), description.is_empty()) {
        (true, true) => TextEdit::insert(link_end, ""),
        (true, false) => TextEdit::insert(link_end, format!(" — {description}")),
        (false, true) => TextEdit::delete(Span::new(link_end, row.description.end())),
        (false, false) => TextEdit::replace(row.description, description),
    })
}

fn check_one_line(words: &str) -> Result<(), EditError> {
    match words.contains(char::is_control)
        || ["<!--", "-->", "%%"].iter().any(|it| words.contains(it))
    {
        true => Err(EditError::Escapes("needs a description of one line, without a comment")),
        false => Ok(()),
    }
}

fn rows(document: &Document) -> Vec<(String, String)> {
    let rows = document.rows.iter();
    rows.map(|row| (row.name.to_string(), document.links[row.link as usize].target.to_string()))
        .collect()
}

fn verified(text: &str, edited: String, expected: Vec<(String, String)>) -> Edited {
    let rest = |text: &str| {
        let mut outline = Outline::of(text);
        outline.sections.retain(|(heading, _)| !is_relationships(heading));
        outline
    };
    let has_rows = rows(&parse(&edited)) == expected;
    if has_rows && rest(&edited) == rest(text) {
        Ok(edited)
    } else {
        Err(EditError::Escapes("would change more of the note than its own row"))
    }
}
