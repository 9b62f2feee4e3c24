//! Regular expressions, written as in JavaScript.

use fancy_regex::{Regex, RegexBuilder};

use super::Mismatch;
use crate::query::limits;
use crate::text::{excerpt, one_line};

#[derive(Debug)]
pub struct Pattern {
    /// With its slashes and flags.
    pub(super) source: String,
    regex: Regex,
    /// The flag `g`.
    pub(crate) is_global: bool,
    /// Whether it has look-around or a backreference, and so may go over a text many times.
    pub(crate) backtracks: bool,
}

impl Pattern {
    /// The error is a message and a help line.
    pub(crate) fn new(body: &str, flags: &str) -> Result<Pattern, (String, String)> {
        if let Some(flag) = flags.chars().find(|flag| !"gimsu".contains(*flag)) {
            return Err((
                format!("there is no flag `{flag}`"),
                "use `g`, `i`, `m`, `s` or `u`".into(),
            ));
        }
        let inline = "ims".chars().filter(|it| flags.contains(*it)).map(|it| format!("(?{it})"));
        let regex = RegexBuilder::new(&(String::from_iter(inline) + &translated(body)))
            .backtrack_limit(limits::BACKTRACKING)
            .delegate_size_limit(1 << 20)
            .build()
            .map_err(|error| {
                let error = error.to_string();
                let cause = one_line(error.rsplit(": ").next().unwrap_or_default()).to_lowercase();
                let help = "put `\\` before a sign that is meant as itself";
                (format!("this regular expression is not valid: {}", excerpt(&cause)), help.into())
            })?;
        let signs = ["(?=", "(?!", "(?<=", "(?<!", "(?>", "\\k", "\\1", "\\2", "\\3", "\\4"];
        Ok(Pattern {
            source: format!("/{body}/{flags}"),
            regex,
            is_global: flags.contains('g'),
            backtracks: signs.iter().any(|sign| body.contains(sign)),
        })
    }

    pub(crate) fn is_match(&self, text: &str) -> Result<bool, Mismatch> {
        self.regex.is_match(text).map_err(|_| too_hard())
    }

    /// Each match, with the whole of it as the first group.
    pub(crate) fn matches<'t>(
        &'t self,
        text: &'t str,
    ) -> impl Iterator<Item = Result<Vec<Option<&'t str>>, Mismatch>> {
        self.regex.captures_iter(text).map(|found| {
            let found = found.map_err(|_| too_hard())?;
            Ok(found.iter().map(|group| group.map(|it| it.as_str())).collect())
        })
    }
}

fn too_hard() -> Mismatch {
    let message = format!(
        "the regular expression backtracks more than the limit of {} times",
        limits::BACKTRACKING
    );
    Mismatch::limit(message, "do without look-around and backreferences")
}

/// In JavaScript `\d` and `\w` are ASCII, and brackets and braces need fewer backslashes.
fn translated(body: &str) -> String {
    let (mut text, mut is_in_class, mut rest) = (String::new(), false, body);
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        match character {
            '\\' => {
                let Some(escaped) = rest.chars().next() else { break };
                rest = &rest[escaped.len_utf8()..];
                match escaped {
                    'd' => text += "[0-9]",
                    'D' => text += "[^0-9]",
                    'w' => text += "[0-9A-Za-z_]",
                    'W' => text += "[^0-9A-Za-z_]",
                    '/' | '<' | '>' => text.push(escaped),
                    _ if !escaped.is_ascii() => text.push(escaped),
                    _ => text.extend(['\\', escaped]),
                }
                // `[\w-.]` has a hyphen, not a range.
                if is_in_class && "dDwWsS".contains(escaped) && rest.starts_with('-') {
                    text.push('\\');
                }
            }
            '[' if !is_in_class && rest.starts_with("^]") => {
                rest = &rest[2..];
                text += "(?s:.)";
            }
            '[' | '&' | '~' if is_in_class => text.extend(['\\', character]),
            '[' | ']' => {
                is_in_class = character == '[';
                text.push(character);
            }
            '{' if !rest.starts_with(|it: char| it.is_ascii_digit())
                && !text.ends_with(['p', 'P', 'u']) =>
            {
                text += "\\{";
            }
            _ => text.push(character),
        }
    }
    text
}
