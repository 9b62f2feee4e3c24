//! Log lines, which quote paths and messages that others wrote.

use std::io::{self, Write};

use wikic_compiler::text::{printable, printable_json};

/// Standard error. The logger hands it each event whole, as one line.
pub struct LogWriter {
    pub is_json: bool,
}

impl Write for LogWriter {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(event);
        let line = text.strip_suffix('\n').unwrap_or(&text);
        let shown = if self.is_json { printable_json(line) } else { printable(line) };
        io::stderr().write_all(format!("{shown}\n").as_bytes())?;
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}
