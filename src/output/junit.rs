//! JUnit XML, which GitLab, Jenkins and most other CI services show as test results.

use std::io::{self, Write};

use wikic_workspace::report::{Finding, Report};

use super::{concise, counted, printable, xml_escaped};

/// Each finding is a test case, which fails if it is an error, as the check itself does.
pub fn write_report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let summary = report.summary();
    let findings = Vec::from_iter(report.findings());
    let counts =
        format!(r#"tests="{}" failures="{}" errors="0""#, findings.len().max(1), summary.errors);
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="wikic" {counts}>"#)?;
    writeln!(out, r#"  <testsuite name="wikic check" {counts}>"#)?;
    // Jenkins fails a report that holds no test.
    if findings.is_empty() {
        let files = counted(summary.files, "file");
        writeln!(out, r#"    <testcase classname="wikic" name="no findings in {files}"/>"#)?;
    }
    findings.iter().try_for_each(|finding| write_case(out, finding))?;
    writeln!(out, "  </testsuite>\n</testsuites>")
}

fn write_case(out: &mut dyn Write, finding: &Finding) -> io::Result<()> {
    let text = |text: &str| xml_escaped(&printable(text));
    let (rule, line, column) = (finding.rule, finding.start.line, finding.start.column);
    let (path, message) = (text(&finding.path), text(&finding.message));
    let details = format!("{}\nhelp: {}", text(&concise::line(finding)), text(&finding.help));
    // Services merge cases of one name, and several findings can share a place.
    let name = format!("{rule} at {line}:{column}: {message}");
    writeln!(
        out,
        r#"    <testcase classname="{path}" name="{name}" file="{path}" line="{line}">"#
    )?;
    match finding.severity {
        "error" => {
            writeln!(out, r#"      <failure type="{rule}" message="{message}">{details}</failure>"#)
        }
        _ => writeln!(out, "      <system-out>{details}</system-out>"),
    }?;
    writeln!(out, "    </testcase>")
}
