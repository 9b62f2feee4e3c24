//! The output. Markup can only be a literal of this crate: any other string is escaped.

use std::sync::LazyLock;

use regex::Regex;

use super::limits::HTML_BYTES;
use crate::syntax::pattern;
use crate::text::replace_controls;

#[derive(Default)]
pub(super) struct Html {
    output: String,
    /// The bytes of the page's earlier parts.
    taken: usize,
}

impl Html {
    pub fn take(&mut self) -> String {
        self.taken += self.output.len();
        std::mem::take(&mut self.output)
    }

    pub fn is_full(&self) -> bool {
        self.taken + self.output.len() > HTML_BYTES
    }

    pub fn markup(&mut self, markup: &'static str) -> &mut Html {
        self.output.push_str(markup);
        self
    }

    /// A character that would hide or reorder text is spelled out.
    pub fn text(&mut self, text: &str) -> &mut Html {
        self.escaped(&replace_controls(text, |control| match control {
            '\t' | '\n' | '\r' => control.to_string(),
            _ => control.escape_default().to_string(),
        }))
    }

    pub fn attribute(&mut self, name: &'static str, value: &str) -> &mut Html {
        self.markup(" ").markup(name).markup("=\"").escaped(value).markup("\"")
    }

    /// Text in which each web address is a link.
    pub fn prose(&mut self, text: &str) {
        static URL: LazyLock<Regex> = LazyLock::new(|| {
            let bracketed = r#"\([^\s<>"()]*\)"#;
            pattern(&format!(
                r#"https?://(?:[^\s<>"()]|{bracketed})*(?:[^\s<>"().,;:!?'*\]]|{bracketed})"#
            ))
        });
        let mut written = 0;
        for url in URL.find_iter(text) {
            self.text(&text[written..url.start()]);
            self.open_outside_link(url.as_str());
            self.text(url.as_str()).markup("</a>");
            written = url.end();
        }
        self.text(&text[written..]);
    }

    /// `url` has passed `is_safe_url`.
    pub fn open_outside_link(&mut self, url: &str) {
        self.markup("<a class=\"wikic-outside\" rel=\"noopener noreferrer\"");
        self.attribute("href", url).markup(">");
    }

    pub fn checkbox(&mut self, is_checked: bool) {
        self.markup("<input type=\"checkbox\" disabled");
        self.markup(if is_checked { " checked>" } else { ">" });
    }

    /// Something that we say, in the place of what cannot be shown.
    pub fn notice(&mut self, text: &str) {
        self.markup("<div class=\"wikic-notice\">").text(text).markup("</div>");
    }

    fn escaped(&mut self, text: &str) -> &mut Html {
        for character in text.chars() {
            match character {
                '&' => self.output.push_str("&amp;"),
                '<' => self.output.push_str("&lt;"),
                '>' => self.output.push_str("&gt;"),
                '"' => self.output.push_str("&quot;"),
                _ => self.output.push(character),
            }
        }
        self
    }
}

/// Whether following it can do no more than open a web page or start a mail.
pub(super) fn is_safe_url(url: &str) -> bool {
    ["https://", "http://", "mailto:"]
        .iter()
        .any(|start| url.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start)))
}
