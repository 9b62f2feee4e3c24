//! The words of an expression. The parser asks for the kind that it expects, since `/` may start a
//! regular expression or divide.

use super::Fault;
use crate::query::values::Pattern;
use crate::text::{Span, excerpt, is_invisible};

#[derive(Clone)]
pub(super) struct Scanner<'a> {
    source: &'a str,
    /// Always past any spaces.
    at: usize,
    /// The end of the latest word.
    pub end: usize,
}

const CURLY_QUOTES: [char; 8] = ['“', '”', '‘', '’', '„', '«', '»', '‚'];

pub(crate) fn is_name_character(character: char) -> bool {
    match character {
        '_' | '$' => true,
        _ if character.is_ascii() => character.is_ascii_alphanumeric(),
        '−' | '–' | '—' | '≥' | '≤' | '≠' => false,
        _ => !is_space(character) && !CURLY_QUOTES.contains(&character),
    }
}

/// Whether a property of this name can be written without `note[""]`.
pub(crate) fn is_bare_name(name: &str) -> bool {
    name.starts_with(|it: char| !it.is_ascii_digit())
        && name.chars().all(is_name_character)
        && !matches!(name, "file" | "note" | "formula" | "this" | "true" | "false" | "null")
}

fn is_space(character: char) -> bool {
    character.is_whitespace()
        || (is_invisible(character) && !matches!(character, '\u{200D}' | '\u{FE0F}'))
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a str) -> Scanner<'a> {
        let mut scanner = Scanner { source, at: 0, end: 0 };
        scanner.take(0);
        scanner
    }

    pub fn start(&self) -> usize {
        self.at
    }

    pub fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn take(&mut self, length: usize) -> Span {
        let span = Span::new(self.at, self.at + length);
        self.end = span.end();
        self.at = self.source.len() - self.source[self.end..].trim_start_matches(is_space).len();
        span
    }

    pub fn eat(&mut self, sign: &str) -> bool {
        let is_next = self.rest().starts_with(sign);
        if is_next {
            self.take(sign.len());
        }
        is_next
    }

    fn word(&self) -> &'a str {
        self.rest().split(|it| !is_name_character(it)).next().unwrap_or_default()
    }

    pub fn name(&mut self) -> Option<(&'a str, Span)> {
        let word = self.word();
        if word.is_empty() { None } else { Some((word, self.take(word.len()))) }
    }

    /// A dot belongs to the number only before a digit, so that `5.isEmpty()` is a call.
    pub fn number(&mut self) -> Result<f64, Fault> {
        let rest = self.rest();
        let digits = |from: usize| rest[from..].bytes().take_while(u8::is_ascii_digit).count();
        let mut length = digits(0);
        for lead in [&["."][..], &["e", "E", "e-", "E-", "e+", "E+"]] {
            let is_next =
                |it: &&&str| rest[length..].starts_with(**it) && digits(length + it.len()) > 0;
            if let Some(lead) = lead.iter().find(is_next) {
                length += lead.len() + digits(length + lead.len());
            }
        }
        let word = self.word();
        if rest[length..].starts_with(is_name_character) {
            let shown = excerpt(word);
            let help =
                format!("write a duration as `\"{shown}\"`, or a property as `note[\"{shown}\"]`");
            return Err(self.fault(word.len(), format!("`{shown}` is not a number"), help));
        }
        // It would be a subtraction, and silently compare with the wrong thing.
        if let Some(day) =
            rest.get(..10).filter(|it| it.parse::<jiff::civil::Date>().is_ok() && length == 4)
        {
            return Err(self.fault(10, "a date needs quotes", format!("write `date(\"{day}\")`")));
        }
        let span = self.take(length);
        self.source[span]
            .parse()
            .map_err(|_| Fault::new(span, "this is not a number", "write digits"))
    }

    /// A text in quotes, with the escapes of JavaScript.
    pub fn text(&mut self, quote: char) -> Result<String, Fault> {
        let (rest, mut text) = (self.rest(), String::new());
        let mut characters = rest.char_indices().skip(1);
        while let Some((at, character)) = characters.next() {
            if character == quote {
                self.take(at + 1);
                return Ok(text);
            }
            if character != '\\' {
                text.push(character);
                continue;
            }
            let Some((at, escaped)) = characters.next() else { break };
            let code = rest.get(at + 1..at + 5).and_then(|it| u32::from_str_radix(it, 16).ok());
            text.push(match (escaped, code.and_then(char::from_u32)) {
                ('n', _) => '\n',
                ('t', _) => '\t',
                ('r', _) => '\r',
                ('u', Some(coded)) => {
                    characters.nth(3);
                    coded
                }
                _ => escaped,
            });
        }
        Err(self.fault(rest.len(), "this text is never closed", format!("end it with `{quote}`")))
    }

    pub fn pattern(&mut self) -> Result<Pattern, Fault> {
        let rest = self.rest();
        let (mut is_escaped, mut is_in_class) = (false, false);
        for (at, character) in rest.char_indices().skip(1) {
            match character {
                _ if is_escaped => {}
                '[' => is_in_class = true,
                ']' => is_in_class = false,
                '/' if !is_in_class => {
                    let flags = rest[at + 1..].bytes().take_while(u8::is_ascii_alphabetic).count();
                    let span = self.take(at + 1 + flags);
                    return Pattern::new(&rest[1..at], &rest[at + 1..at + 1 + flags])
                        .map_err(|(message, help)| Fault::new(span, message, help));
                }
                _ => {}
            }
            is_escaped = !is_escaped && character == '\\';
        }
        Err(self.fault(rest.len(), "this regular expression is never closed", "end it with `/`"))
    }

    pub fn fault(
        &self,
        length: usize,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Fault {
        Fault::new(Span::new(self.at, self.at + length), message, help)
    }

    /// The fault for whatever comes next, with a hint for the habits of other languages.
    pub fn unexpected(&self, expected: &str, help: &str) -> Fault {
        let Some(next) = self.rest().chars().next() else {
            let span =
                Span::new(self.source.floor_char_boundary(self.end.saturating_sub(1)), self.end);
            return Fault::new(span, format!("expected {expected}, but the expression ends"), help);
        };
        let found =
            if self.word().is_empty() { &self.rest()[..next.len_utf8()] } else { self.word() };
        let help = match found.to_ascii_lowercase().as_str() {
            "=" | "is" => "compare with `==`",
            ">" if self.source[..self.at].ends_with('<') => "write `!=`",
            "and" | "&" => "write `&&`",
            "or" | "|" => "write `||`",
            "not" => "write `!` before the condition",
            "≥" | "≤" | "≠" => "write `>=`, `<=` or `!=`",
            "−" | "–" | "—" => "write the ASCII minus, `-`",
            "?" => "write `if(condition, then, otherwise)`",
            "#" => "write `file.hasTag(\"name\")`",
            "in" | "contains" | "like" => "write `list.contains(value)` or `text.contains(part)`",
            _ if CURLY_QUOTES.contains(&next) || next == '`' => {
                "put text in straight quotes: `\"text\"`"
            }
            _ => help,
        };
        self.fault(found.len(), format!("expected {expected}, found `{}`", excerpt(found)), help)
    }
}
