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
pub mod table;

use std::io::{self, BufWriter, Write};

use annotate_snippets::renderer::{AnsiColor, Style};
use askama_escape::{Html, escape};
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
    // A failure to write to stderr cannot be reported anywhere.
    let _ = writeln!(io::stderr(), "note: {}", printable(text));
}

/// Like `note`, for something that may make the answer other than was meant.
pub fn warning(message: &str, help: &str) {
    let _ = writeln!(io::stderr(), "warning: {}\n  help: {}", printable(message), printable(help));
}

/// Writes a user's text, with all control characters but line breaks and tabs escaped.
pub fn write_lines(out: &mut dyn Write, text: &str) -> io::Result<()> {
    text.lines().try_for_each(|line| writeln!(out, "{}", printable_line(line)))
}

/// Writes YAML that we generated, where control characters occur only in double quotes or comments.
pub fn write_yaml(out: &mut dyn Write, yaml: &str) -> io::Result<()> {
    let spell = |control: char| format!("\\U{:08X}", control as u32);
    yaml.lines().try_for_each(|line| writeln!(out, "{}", replace_controls(line, spell)))
}

/// Text for an XML element or a quoted attribute. XML has no way to write most control characters.
pub fn xml_escaped(text: &str) -> String {
    let is_invalid =
        |it| matches!(it, '\0'..' ' | '\u{fffe}' | '\u{ffff}') && !"\n\r\t".contains(it);
    let escaped = escape(&text.replace(is_invalid, "\u{fffd}"), Html).to_string();
    replace_controls(&escaped, |control| format!("&#{};", control as u32)).into_owned()
}
