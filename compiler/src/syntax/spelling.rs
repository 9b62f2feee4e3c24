//! Writing words into a link, a heading or a line, escaped as that place needs.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::{Link, LinkPlace, Quoting, double_quoted};
use crate::text::TextEdit;

const IN_ANGLES: &AsciiSet = &CONTROLS
    .add(b'<')
    .add(b'>')
    .add(b'%')
    .add(b'#')
    .add(b'?')
    .add(b'\\')
    .add(b'|')
    .add(b':')
    .add(b'"')
    .add(b'`');
const BARE: &AsciiSet = &IN_ANGLES.add(b' ').add(b'(').add(b')');

impl Link {
    /// The edit that changes only the target. `None` if this link cannot hold the new one.
    pub fn retarget(&self, text: &str, target: &str) -> Option<TextEdit> {
        let sources = text[self.target_span].split('/');
        if self.is_wiki() || sources.clone().count() != self.target.split('/').count() {
            return Some(TextEdit::replace(self.target_span, self.spell(text, target)?));
        }
        // There are many ways to escape a name, so a segment that stays keeps its writer's.
        let spell = |segment: &str| {
            let kept = self.target.split('/').zip(sources.clone()).find(|(old, _)| *old == segment);
            kept.map(|(_, source)| source.to_owned()).or_else(|| self.spell(text, segment))
        };
        let segments: Option<Vec<_>> = target.split('/').map(spell).collect();
        Some(TextEdit::replace(self.target_span, segments?.join("/")))
    }

    /// The source for a target or a part of a fragment, in this link's style.
    pub(crate) fn spell(&self, text: &str, words: &str) -> Option<String> {
        let spelled = match self.is_wiki() {
            true => fits_wiki_link(words).then(|| words.to_owned())?,
            false => self.percent_encoded(text, words),
        };
        match self.place {
            LinkPlace::Frontmatter(Quoting::Single) => Some(spelled.replace('\'', "''")),
            LinkPlace::Frontmatter(Quoting::Double) => {
                let quoted = double_quoted(&spelled);
                Some(quoted[1..quoted.len() - 1].to_owned())
            }
            LinkPlace::Frontmatter(Quoting::Plain | Quoting::BareLink)
                if spelled.contains(": ") =>
            {
                None
            }
            _ => Some(spelled),
        }
    }

    /// Letters outside ASCII are encoded only if this link's writer encoded them.
    fn percent_encoded(&self, text: &str, words: &str) -> String {
        let in_angles = text[..self.target_span.start()].ends_with('<');
        let encodes_letters = !self.target.is_ascii() && text[self.target_span].is_ascii();
        let mut encoded = String::new();
        for character in words.chars() {
            match character {
                // `&amp;` in a file name would be read as an entity.
                '&' if words.contains(';') => encoded.push_str("%26"),
                _ if character.is_ascii() || encodes_letters => {
                    encoded.extend(utf8_percent_encode(
                        character.encode_utf8(&mut [0; 4]),
                        if in_angles { IN_ANGLES } else { BARE },
                    ))
                }
                _ => encoded.push(character),
            }
        }
        encoded
    }
}

/// Whether `[[words]]` is a link to exactly `words`.
pub fn fits_wiki_link(words: &str) -> bool {
    matches!(&*super::parse(&format!("[[{words}]]")).links, [only] if only.target == words)
}

/// Markdown that reads as exactly `title`. It is escaped only if it has markup, a link or a tag.
pub(crate) fn heading_source(title: &str) -> String {
    let plain = super::parse(&format!("# {title}"));
    let is_inert = plain.links.is_empty() && plain.marks.is_empty() && !title.contains("%%");
    if is_inert && plain.title() == Some(title) {
        return title.into();
    }
    escaped(title, "\\`*_[]<>#&$%^{}~!")
}

/// Escapes a line only if Markdown could read a link, tag, heading or comment in it.
pub fn as_plain_text(line: &str) -> String {
    let document = super::parse(line);
    let has_markup =
        !document.links.is_empty() || !document.marks.is_empty() || !document.headings.is_empty();
    if !has_markup && !["<", "%%", "```", "~~~", "$$"].iter().any(|it| line.contains(it)) {
        return line.into();
    }
    escaped(line, "\\`[]<#%^~$")
}

fn escaped(text: &str, markup: &str) -> String {
    let escape = |c: char| markup.contains(c).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escape).collect()
}
