//! Workflow commands, which GitHub Actions shows as annotations on a pull request.

use std::io::{self, Write};

use wikic_workspace::report::{Finding, Report};

use super::{concise, human, printable};

pub fn write_report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    for finding in report.findings() {
        let Finding { rule, start, end, .. } = finding;
        let command = if finding.severity == "hint" { "notice" } else { finding.severity };
        let file = escaped(&finding.path).replace(':', "%3A").replace(',', "%2C");
        write!(
            out,
            "::{command} title={rule},file={file},line={},endLine={}",
            start.line, end.line
        )?;
        // GitHub takes columns only within one line.
        if start.line == end.line {
            write!(out, ",col={},endColumn={}", start.column, end.column)?;
        }
        // The log shows only the message, so that repeats the place.
        let (message, help) = (escaped(&concise::line(&finding)), escaped(&finding.help));
        writeln!(out, "::{message}%0Ahelp: {help}")?;
    }
    human::write_summary(out, report)
}

/// Stays on its line, so that it cannot start a command of its own.
fn escaped(text: &str) -> String {
    printable(text).replace('%', "%25")
}
