//! Workflow commands, which GitHub Actions shows as annotations on a pull request.

use std::io::{self, Write};

use wikic_workspace::report::{Finding, Report};

use super::{concise, human, printable};

pub fn write_report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    for finding in report.findings() {
        let Finding { rule, start, end, .. } = finding;
        let command = if finding.severity == "hint" { "notice" } else { finding.severity };
        let file = escaped(&finding.path).replace(':', "%3A").replace(',', "%2C");
        let (first, last) = (start.line, end.line);
        write!(out, "::{command} title={rule},file={file},line={first},endLine={last}")?;
        // GitHub takes columns only within one line.
        if start.line == end.line {
            write!(out, ",col={},endColumn={}", start.column, end.column)?;
        }
        // The log shows only the message, so the message repeats the location.
        let (message, help) = (escaped(&concise::line(&finding)), escaped(&finding.help));
        writeln!(out, "::{message}%0Ahelp: {help}")?;
    }
    human::write_summary(out, report)
}

/// Escapes line breaks, so that the text cannot start a workflow command.
fn escaped(text: &str) -> String {
    printable(text).replace('%', "%25")
}
