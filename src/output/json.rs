use std::io::{self, Write};

use serde::Serialize;
use wikic_engine::check::{Finding, Report, Summary};

pub fn write_report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    #[derive(Serialize)]
    struct Output {
        diagnostics: Vec<Finding>,
        summary: Summary,
    }
    write_value(
        out,
        &Output { diagnostics: report.findings().collect(), summary: report.summary() },
    )
}

pub fn write_value(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}
