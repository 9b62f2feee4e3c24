//! What `--fix` would change, as a patch that `git apply` takes.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::time::{Duration, Instant};

use annotate_snippets::renderer::{AnsiColor, Style};
use anstream::{AutoStream, ColorChoice};
use similar::ChangeTag;
use wikic_compiler::text::{Encoding, controls, replace_controls};
use wikic_workspace::check::FixedFile;
use wikic_workspace::diff;

use super::{printable_line, to_stdout};

/// After this timeout the patch of a huge file is still right, but not minimal.
const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
enum Reader {
    /// Gets colours, and escaped control characters.
    Person,
    /// Gets the notes' own bytes, without which the patch would not apply.
    Program,
}

pub fn print_patches(files: &[FixedFile]) -> io::Result<()> {
    let stdout = io::stdout();
    if stdout.is_terminal() || AutoStream::choice(&stdout) != ColorChoice::Never {
        return to_stdout(|out| {
            files.iter().try_for_each(|it| write_patch(out, it, Reader::Person))
        });
    }
    let mut out = BufWriter::new(stdout.lock());
    files.iter().try_for_each(|file| write_patch(&mut out, file, Reader::Program))?;
    out.flush()
}

fn write_patch(out: &mut dyn Write, file: &FixedFile, reader: Reader) -> io::Result<()> {
    let bold = if reader == Reader::Person { Style::new().bold() } else { Style::new() };
    let [old, new] = ["a", "b"].map(|side| header_name(&format!("{side}/{}", file.path)));
    writeln!(out, "{bold}--- {old}\n+++ {new}{bold:#}")?;

    let mark = if file.encoding == Encoding::Utf8Bom { "\u{feff}" } else { "" };
    let texts = [&file.before, &file.after].map(|text| format!("{mark}{text}"));
    let [before, after] = texts.each_ref().map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let diff = diff::of_lines(&before, &after, Instant::now() + DIFF_TIMEOUT);
    for hunk in diff.unified_diff().iter_hunks() {
        writeln!(out, "{}", hunk.header())?;
        for change in hunk.iter_changes() {
            write_line(out, change.tag(), change.value(), reader)?;
        }
    }
    Ok(())
}

/// As in git, a path with a control character is quoted, with octal escapes.
fn header_name(path: &str) -> String {
    if controls(path).next().is_none() {
        // The tab tells where a name with spaces ends.
        return format!("{path}{}", if path.contains(' ') { "\t" } else { "" });
    }
    let octal =
        |control: char| control.to_string().bytes().map(|it| format!("\\{it:03o}")).collect();
    format!("\"{}\"", replace_controls(&path.replace('\\', "\\\\").replace('"', "\\\""), octal))
}

fn write_line(out: &mut dyn Write, tag: ChangeTag, line: &str, reader: Reader) -> io::Result<()> {
    let style = match tag {
        ChangeTag::Delete => AnsiColor::Red.on_default(),
        ChangeTag::Insert => AnsiColor::Green.on_default(),
        ChangeTag::Equal => Style::new(),
    };
    let words = line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line);
    let ending = match &line[words.len()..] {
        "" => "\n\\ No newline at end of file\n",
        ending => ending,
    };
    match reader {
        Reader::Person => write!(out, "{style}{tag}{}{style:#}{ending}", printable_line(words)),
        Reader::Program => write!(out, "{tag}{words}{ending}"),
    }
}
