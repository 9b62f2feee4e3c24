//! Regular expressions, written as in JavaScript.
//!
//! Libraries read them. The search is ours, because it has to count its work: a library's can take
//! minutes on one short text, and cannot be stopped.

mod program;
mod search;

use program::Program;
use rustc_hash::FxHashMap;
pub(crate) use search::Search;

use crate::text::{excerpt, one_line};

#[derive(Debug)]
pub struct Pattern {
    /// With its slashes and flags.
    pub(super) source: String,
    program: Program,
    /// The number of each group that has a name.
    names: FxHashMap<String, usize>,
    /// The flag `g`.
    pub(crate) is_global: bool,
}

/// A message and a help line.
type Invalid = (String, String);

impl Pattern {
    pub(crate) fn new(body: &str, flags: &str) -> Result<Pattern, Invalid> {
        if let Some(flag) = flags.chars().find(|flag| !"gimsu".contains(*flag)) {
            return Err((
                format!("there is no flag `{flag}`"),
                "use `g`, `i`, `m`, `s` or `u`".into(),
            ));
        }
        let inline = "ims".chars().filter(|it| flags.contains(*it)).map(|it| format!("(?{it})"));
        let tree = fancy_regex::Expr::parse_tree(&(String::from_iter(inline) + &translated(body)))
            .map_err(invalid)?;
        let names = tree.named_groups.iter();
        Ok(Pattern {
            source: format!("/{body}/{flags}"),
            program: Program::new(&tree.expr)?,
            names: names.filter_map(|(name, all)| Some((name.clone(), *all.first()?))).collect(),
            is_global: flags.contains('g'),
        })
    }

    /// It gives up after that many tries.
    pub(crate) fn search<'a>(&'a self, text: &'a str, most_tries: u64) -> Search<'a> {
        Search::new(&self.program, text, most_tries)
    }

    pub(crate) fn group_named(&self, name: &str) -> Option<usize> {
        self.names.get(name).copied()
    }
}

fn invalid(error: impl ToString) -> Invalid {
    let error = error.to_string();
    let cause = one_line(error.rsplit(": ").next().unwrap_or_default()).to_lowercase();
    let help = "put `\\` before a sign that is meant as itself";
    (format!("this regular expression is not valid: {}", excerpt(&cause)), help.into())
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
