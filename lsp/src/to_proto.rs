//! Our types to LSP's.

use tower_lsp_server::jsonrpc::{Error, ErrorCode};
use tower_lsp_server::ls_types::{
    Diagnostic, DiagnosticSeverity, MarkupContent, MarkupKind, NumberOrString, Position, Range,
};
use wikic_compiler::ide::Hover;
use wikic_compiler::rules::{self, Severity};
use wikic_compiler::text::{ColumnUnit, LineIndex, Span, single_spaced};

pub(crate) fn range(lines: &LineIndex, span: Span, columns: ColumnUnit) -> Range {
    let position = |offset| {
        let position = lines.position(offset, columns);
        Position::new(position.line as u32, position.column as u32)
    };
    Range::new(position(span.start()), position(span.end()))
}

pub(crate) fn diagnostic(
    lines: &LineIndex,
    diagnostic: &rules::Diagnostic,
    columns: ColumnUnit,
) -> Diagnostic {
    Diagnostic {
        range: range(lines, diagnostic.span, columns),
        severity: Some(match diagnostic.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Hint => DiagnosticSeverity::HINT,
        }),
        code: Some(NumberOrString::String(diagnostic.rule.name.into())),
        source: Some("wikic".into()),
        message: format!("{}\nhelp: {}", diagnostic.message, diagnostic.help),
        ..Diagnostic::default()
    }
}

/// A request that was understood, and cannot be done. Editors show the message.
pub(crate) fn refusal(message: impl Into<String>) -> Error {
    const REQUEST_FAILED: i64 = -32803;
    Error {
        code: ErrorCode::ServerError(REQUEST_FAILED),
        message: message.into().into(),
        data: None,
    }
}

/// No text of a note or a schema becomes markup: prose is escaped, and a preview is a code block.
pub(crate) fn markup(hover: &Hover, as_markdown: bool) -> MarkupContent {
    let prose = |text: &str| if as_markdown { escaped(text) } else { text.to_owned() };
    let emphasis = if as_markdown { "**" } else { "" };
    let title = format!("{emphasis}{}{emphasis}", prose(&hover.title));
    let headline =
        Vec::from_iter([title].into_iter().chain(hover.facts.iter().map(|it| prose(it))));
    let mut blocks = vec![headline.join(" · ")];
    blocks.extend(hover.paragraphs.iter().map(|it| prose(it)));
    if !hover.preview.is_empty() {
        blocks.push(if as_markdown { fenced(&hover.preview) } else { hover.preview.clone() });
    }
    let kind = if as_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    MarkupContent { kind, value: blocks.join("\n\n") }
}

fn escaped(text: &str) -> String {
    let line = single_spaced(text);
    let mut escaped = String::new();
    for (index, character) in line.char_indices() {
        let (before, after) = (&line[..index], &line[index + character.len_utf8()..]);
        // Terminal editors show the backslashes, so escape only what could be markup.
        let is_markup = match character {
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            '#' | '-' | '+' | '=' => index == 0,
            ':' => after.starts_with("//"),
            '.' => before.ends_with("www"),
            _ => "\\`*[]<>&~$|@".contains(character),
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

fn fenced(source: &str) -> String {
    let longest_run = source.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}markdown\n{source}\n{fence}")
}
