//! One line for each finding, as editors' error lists and `grep` expect.

use std::io::{self, Write};

use wikic_workspace::report::{Finding, Report};

use super::{human, printable};

pub fn write_report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    for finding in report.findings() {
        writeln!(out, "{}", line(&finding))?;
    }
    human::write_summary(out, report)
}

pub(super) fn line(finding: &Finding) -> String {
    let Finding { path, start, severity, rule, message, .. } = finding;
    let (path, message) = (printable(path), printable(message));
    format!("{path}:{}:{}: {severity}[{rule}]: {message}", start.line, start.column)
}
