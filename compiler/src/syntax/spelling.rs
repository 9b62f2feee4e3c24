//! Writing words into a link, a heading or a line, escaped as that place needs.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::{Link, LinkPlace, LinkSyntax, Quoting, double_quoted, is_tag_character};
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
const IN_HTML: &AsciiSet = &BARE.add(b'\'').add(b',').add(b'{').add(b'}');

impl Link {
    /// The edit that changes only the target. `None` if this link cannot hold the new one.
    pub fn retarget(&self, text: &str, target: &str) -> Option<TextEdit> {
        let sources = text[self.target_span].split('/');
        let is_tag =
            self.is_wiki() && self.place == LinkPlace::Body && self.span == self.target_span;
        if is_tag && !target.chars().all(is_tag_character) {
            return Some(TextEdit::replace(
                self.span,
                format!("[[{}]]", self.spell(text, target)?),
            ));
        }
        let is_verbatim = !self.syntax.is_url() || self.place == LinkPlace::Canvas;
        if is_verbatim || sources.clone().count() != self.target.split('/').count() {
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
        let spelled = match self.syntax {
            LinkSyntax::Wiki if !fits_wiki_link(words) => return None,
            syntax if syntax.is_url() => self.percent_encoded(text, words),
            _ => words.to_owned(),
        };
        match self.place {
            LinkPlace::Frontmatter(quoting) => within_string(spelled, quoting),
            LinkPlace::Canvas => within_string(spelled, Quoting::Double),
            LinkPlace::Formula { quoting, is_single_quoted } => {
                let quote = if is_single_quoted { '\'' } else { '"' };
                within_string(spelled.replace(quote, &format!("\\{quote}")), quoting)
            }
            _ => Some(spelled),
        }
    }

    /// Letters outside ASCII are encoded only if this link's writer encoded them.
    fn percent_encoded(&self, text: &str, words: &str) -> String {
        let in_angles = text[..self.target_span.start()].ends_with('<');
        let reserved = match self.syntax {
            LinkSyntax::Html => IN_HTML,
            _ if in_angles => IN_ANGLES,
            _ => BARE,
        };
        let encodes_letters = !self.target.is_ascii() && text[self.target_span].is_ascii();
        let mut encoded = String::new();
        for character in words.chars() {
            match character {
                // `&amp;` in a file name would be read as an entity.
                '&' if words.contains(';') => encoded.push_str("%26"),
                _ if character.is_ascii() || encodes_letters => encoded
                    .extend(utf8_percent_encode(character.encode_utf8(&mut [0; 4]), reserved)),
                _ => encoded.push(character),
            }
        }
        encoded
    }
}

/// `words` as a part of a YAML or JSON string. `None` if a string without quotes cannot hold them.
fn within_string(words: String, quoting: Quoting) -> Option<String> {
    match quoting {
        Quoting::Single => Some(words.replace('\'', "''")),
        Quoting::Double => {
            let quoted = double_quoted(&words);
            Some(quoted[1..quoted.len() - 1].to_owned())
        }
        Quoting::Plain | Quoting::BareLink if words.contains(": ") => None,
        _ => Some(words),
    }
}

/// `[label](path#fragment)`. The label is Markdown already.
pub fn markdown_link(label: &str, path: &str, fragment: Option<&str>) -> String {
    let encoded = |words: &str| {
        let spell = |it: char| match it.is_ascii() {
            true => utf8_percent_encode(it.encode_utf8(&mut [0; 4]), BARE).to_string(),
            false => it.into(),
        };
        String::from_iter(words.chars().map(spell))
    };
    let parts = [path].into_iter().chain(fragment.into_iter().flat_map(|it| it.split('#')));
    format!("[{}]({})", escaped(label, "[]"), Vec::from_iter(parts.map(encoded)).join("#"))
}

/// Whether `[[words]]` is a link to exactly `words`.
pub fn fits_wiki_link(words: &str) -> bool {
    let words = words.strip_prefix(super::VAULT_SCHEME).unwrap_or(words);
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
