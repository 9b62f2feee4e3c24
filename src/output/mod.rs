//! What the commands print.

pub mod answers;
pub mod concise;
pub mod diff;
pub mod github;
pub mod graph;
pub mod human;
pub mod json;
pub mod junit;
pub mod log;
pub mod review;
pub mod sarif;
pub mod schema;

use std::io::{self, BufWriter, Write};

use annotate_snippets::renderer::{AnsiColor, Style};
use wikic_compiler::text::replace_controls;
pub use wikic_compiler::text::{counted, printable, printable_line};

pub const ERROR: Style = AnsiColor::BrightRed.on_default().bold();

/// Writes through a buffer. Colours are dropped unless stdout is a terminal that wants them.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, anstream::stdout().lock());
    write(&mut out)?;
    out.flush()
}

/// A remark on stderr, where it does not mix with what programs read.
pub fn note(text: &str) {
    // There is nowhere left to tell of a failure to write to stderr.
    let _ = writeln!(io::stderr(), "note: {}", printable(text));
}

/// A user's text with its lines and tabs, and nothing else that could steer a terminal.
pub fn write_lines(out: &mut dyn Write, text: &str) -> io::Result<()> {
    text.lines().try_for_each(|line| writeln!(out, "{}", printable_line(line)))
}

/// Our own YAML, in which a user's controls can only stand in double quotes or in a comment.
pub fn write_yaml(out: &mut dyn Write, yaml: &str) -> io::Result<()> {
    let spell = |control: char| format!("\\U{:08X}", control as u32);
    yaml.lines().try_for_each(|line| writeln!(out, "{}", replace_controls(line, spell)))
}

/// Text for an XML element or a quoted attribute. XML has no way to write most control characters.
pub fn xml_escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' | '<' | '>' | '"' | '\n' | '\r' | '\t' => {
                escaped += &format!("&#{};", character as u32)
            }
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(character),
        }
    }
    replace_controls(&escaped, |control| format!("&#{};", control as u32)).into_owned()
}
