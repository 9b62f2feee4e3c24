//! Adding and removing one row of the Relationships section.

use super::outline::Outline;
use super::{
    EditError, Edited, add_section, after_line_ending, append_to_section, before_line_ending,
    spliced, without_blank_lines,
};
use crate::syntax::{Document, RELATIONSHIPS_HEADING, fits_wiki_link, is_relationships, parse};
use crate::text::{Span, line_end, line_ending, line_start};

pub struct NewRow<'a> {
    /// Folded, as `DEPENDS_ON`.
    pub name: &'a str,
    pub target: &'a str,
    /// May be empty.
    pub description: &'a str,
    /// Facts about the edge, for a trailing `<!-- wikic: … -->`. May be empty.
    pub facts: &'a str,
}

/// After the last row and in its style. A note without the section gets it at its end.
pub fn add_row(text: &str, row: &NewRow) -> Edited {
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

    let document = parse(text);
    let edited = match (
        document.rows.last(),
        document.sections(text).position(|it| is_relationships(&it.heading.text)),
    ) {
        (Some(last), _) => {
            let start = line_start(text, last.span.start());
            let bullet = text[start..].split("**").next().unwrap_or_default();
            let at = Span::empty(line_end(text, last.span.end()));
            spliced(text, at, &[line_ending(text), bullet, &content].concat())
        }
        (None, Some(index)) => append_to_section(text, index, &format!("- {content}"))?,
        (None, None) => add_section(text, RELATIONSHIPS_HEADING, &format!("- {content}"), None)?,
    };
    let mut expected = rows(&document);
    expected.push((row.name.into(), row.target.into()));
    verified(text, edited, expected)
}

/// By its index in `Document::rows`. A section that is left empty goes too.
pub fn remove_row(text: &str, index: usize) -> Edited {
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
    let line = Span::new(before_line_ending(text, line_start(text, row.span.start())), end);
    let heading = line_start(text, section.heading.span.start());
    let span = match without_blank_lines(&text[section.body]).trim() == &text[row.span] {
        false => line,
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
    let (document, description) = (parse(text), description.trim());
    check_one_line(description)?;
    let row = document.rows.get(index).ok_or(EditError::NoSuchPart)?;
    let link_end = document.links[row.link as usize].span.end();
    let edited = match (row.description.is_empty(), description.is_empty()) {
        (true, true) => text.to_owned(),
        (true, false) => spliced(text, Span::empty(link_end), &format!(" — {description}")),
        (false, true) => spliced(text, Span::new(link_end, row.description.end()), ""),
        (false, false) => spliced(text, row.description, description),
    };
    verified(text, edited, rows(&document))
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
    let is_intended = rows(&parse(&edited)) == expected && rest(&edited) == rest(text);
    if is_intended {
        Ok(edited)
    } else {
        Err(EditError::Escapes("would change more of the note than its own row"))
    }
}
