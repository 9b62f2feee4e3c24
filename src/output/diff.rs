//! What `--fix` would change, as a patch that `git apply` takes.

use std::io::{self, Write};
use std::time::Duration;

use annotate_snippets::renderer::{AnsiColor, Style};
use similar::{ChangeTag, TextDiff};
use wikic_compiler::text::Encoding;
use wikic_engine::check::FixedFile;

use super::printable;

/// Past this, the patch of a huge file is longer than it need be, and still right.
const PATIENCE: Duration = Duration::from_secs(1);

pub fn write_patch(out: &mut dyn Write, path: &str, file: &FixedFile) -> io::Result<()> {
    let bold = Style::new().bold();
    // The tab tells where a name with spaces ends.
    let (path, tab) = (printable(path), if path.contains(' ') { "\t" } else { "" });
    writeln!(out, "{bold}--- a/{path}{tab}\n+++ b/{path}{tab}{bold:#}")?;

    let mark = if file.encoding == Encoding::Utf8Bom { "\u{feff}" } else { "" };
    let texts = [&file.before, &file.after].map(|text| format!("{mark}{text}"));
    let [before, after] = texts.each_ref().map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&before, &after);
    for hunk in diff.unified_diff().iter_hunks() {
        writeln!(out, "{}", hunk.header())?;
        for change in hunk.iter_changes() {
            write_line(out, change.tag(), change.value())?;
        }
    }
    Ok(())
}

fn write_line(out: &mut dyn Write, tag: ChangeTag, line: &str) -> io::Result<()> {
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
    let shown = Vec::from_iter(words.split('\t').map(printable)).join("\t");
    write!(out, "{style}{tag}{shown}{style:#}{ending}")
}
