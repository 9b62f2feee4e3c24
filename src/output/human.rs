//! Findings as a compiler prints them.

use std::io::{self, Write};

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use wikic_compiler::rules::{Diagnostic, Severity};
use wikic_compiler::text::{LineIndex, Span, controls};
use wikic_workspace::report::{FileReport, Finding, Report};

use super::{ERROR, counted, printable, printable_line};

const PASSED: Style = AnsiColor::BrightGreen.on_default().bold();
/// Lines longer than this are not excerpted: the renderer would read all of one for each finding.
const MAX_LINE_BYTES: usize = 4000;
const JOINER: &str = "\u{200d}";
/// Has the joiner's length and width, and never occurs in escaped text.
const JOINER_PLACEHOLDER: &str = "\u{2060}";

pub fn write_report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    write_findings(out, &report.files)?;
    write_summary(out, report)
}

pub(super) fn write_summary(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let summary = report.summary();
    let counts = [
        (summary.errors, "error"),
        (summary.warnings, "warning"),
        (report.count(Severity::Hint), "hint"),
    ];
    let found: Vec<_> = counts.iter().filter(|it| it.0 > 0).map(|it| counted(it.0, it.1)).collect();
    let found = if found.is_empty() { "no findings".into() } else { found.join(", ") };
    let style = if summary.errors > 0 { ERROR } else { PASSED };
    let files = match (summary.files, report.bases_checked) {
        (0, bases @ 1..) => counted(bases, "base"),
        (files, _) => counted(files, "file"),
    };
    let links = counted(summary.links, "link");
    writeln!(out, "checked {files} with {links}: {style}{found}{style:#}")
}

pub fn write_findings(out: &mut dyn Write, files: &[FileReport]) -> io::Result<()> {
    for file in files {
        let text = file.content.shown_text();
        let lines = LineIndex::new(text);
        for (diagnostic, finding) in file.diagnostics.iter().zip(file.findings()) {
            let line = lines.line_span(finding.start.line - 1);
            writeln!(out, "{}\n", render(text, line, diagnostic, &finding))?;
        }
    }
    Ok(())
}

/// Shows the first line of the finding.
fn render(text: &str, line: Span, diagnostic: &Diagnostic, finding: &Finding) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Hint => Level::NOTE.with_name("hint"),
    };
    let path = for_renderer(&printable(&finding.path));
    let title = level.primary_title(for_renderer(&printable(&finding.message))).id(finding.rule);
    let group = if text.is_empty() || line.len() > MAX_LINE_BYTES {
        title.element(Origin::path(path).line(finding.start.line).char_column(finding.start.column))
    } else {
        let in_line = |offset: usize| offset.clamp(line.start(), line.end()) - line.start();
        let [start, end] = [diagnostic.span.start(), diagnostic.span.end()]
            .map(|offset| shown_offset(&text[line], in_line(offset)));
        let source = for_renderer(&printable_line(&text[line]));
        let snippet = Snippet::source(source).line_start(finding.start.line).path(path);
        title.element(snippet.annotation(AnnotationKind::Primary.span(start..end)))
    };
    let help = Level::HELP.message(for_renderer(&printable(&finding.help)));
    Renderer::styled().render(&[group.element(help)]).replace(JOINER_PLACEHOLDER, JOINER)
}

/// The renderer would drop the joiners that emoji and Indic scripts are spelled with.
fn for_renderer(printable: &str) -> String {
    printable.replace(JOINER, JOINER_PLACEHOLDER)
}

/// Maps an offset in `line` to the offset after its control characters are escaped.
fn shown_offset(line: &str, offset: usize) -> usize {
    let earlier = controls(line).take_while(|(at, _)| *at < offset);
    let spelled = earlier.map(|(at, control)| &line[at..at + control.len_utf8()]);
    offset + spelled.map(|control| printable_line(control).len() - control.len()).sum::<usize>()
}
