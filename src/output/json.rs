use std::io::{self, Write};

use serde::Serialize;
use wikic_compiler::text::printable_json;
use wikic_workspace::report::{Finding, Report, Summary};

pub fn write_report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    #[derive(Serialize)]
    struct Output {
        diagnostics: Vec<Finding>,
        summary: Summary,
    }
    let diagnostics = report.findings().collect();
    write_value(out, &Output { diagnostics, summary: report.summary() })
}

pub fn write_value(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    let json = serde_json::to_string_pretty(value)?;
    json.lines().try_for_each(|line| writeln!(out, "{}", printable_json(line)))
}
