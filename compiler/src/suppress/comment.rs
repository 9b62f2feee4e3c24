//! Reading suppression comments: which rules they name, and what they cover.

use super::Reach;
use crate::Settings;
use crate::rules::{Diagnostic, INVALID_SUPPRESSION, Rule, UNUSED_SUPPRESSION};
use crate::syntax::{Document, MarkKind};
use crate::text::{LineIndex, Span, TextEdit, closest, excerpt};

pub(super) struct Suppression {
    pub reach: Reach,
    /// Each rule with the span of its name.
    pub rules: Vec<(&'static Rule, Span)>,
    /// It hides the findings that start in here, or at its end.
    pub covered: Span,
    pub is_for_next_line: bool,
    /// The comment and the space before it, or its whole lines if it stands alone.
    pub with_spacing: Span,
}

impl Reach {
    pub(super) fn keyword(self) -> &'static str {
        match self {
            Reach::Line => "wikic-ignore",
            Reach::File => "wikic-ignore-file",
        }
    }
}

/// What may stand on a line that has no content of its own.
pub(super) const MARGIN: [char; 3] = [' ', '\t', '>'];

/// The suppressions of a file in source order, and the findings about those that are faulty.
pub(super) fn read(
    settings: &Settings,
    text: &str,
    document: &Document,
) -> (Vec<Suppression>, Vec<Diagnostic>) {
    let lines = LineIndex::new(text);
    let line_at = |offset| lines.line_span(lines.line_of(offset));
    let mut suppressions = Vec::new();
    let mut faults = Vec::new();
    // Backwards, so that a stack of comments passes its target up: the start of the comment below,
    // and the end of what that one covers.
    let mut below = None;
    for comment in document.marks_of(MarkKind::Directive).collect::<Vec<_>>().into_iter().rev() {
        let (first_line, last_line) = (line_at(comment.start()), line_at(comment.end()));
        let before = &text[first_line.start()..comment.start()];
        let after = &text[comment.end()..last_line.end().max(comment.end())];
        let is_alone = before.trim_end_matches(MARGIN).is_empty() && after.trim_start().is_empty();
        let end = if is_alone {
            let rest = text[comment.end()..].trim_start_matches([' ', '\t', '>', '\n', '\r']);
            let next = text.len() - rest.len();
            let end = match below {
                Some((start, end)) if start == next => end,
                _ => end_of_reach(document, line_at(next)),
            };
            below = Some((comment.start(), end));
            end
        } else {
            end_of_reach(document, last_line)
        };

        let Some((reach, rules)) = parse(settings, text, comment, &mut faults) else { continue };
        let with_spacing = match is_alone {
            true => {
                let next_line = lines.line_span(lines.line_of(comment.end()) + 1);
                Span::new(first_line.start(), next_line.start())
            }
            false => Span::new(first_line.start() + before.trim_end().len(), comment.end()),
        };
        let covered = match reach {
            Reach::Line => Span::new(first_line.start(), end),
            Reach::File => Span::new(0, text.len()),
        };
        let is_for_next_line = is_alone && reach == Reach::Line;
        suppressions.push(Suppression { reach, rules, covered, is_for_next_line, with_spacing });
    }
    suppressions.reverse();
    (suppressions, faults)
}

/// The line of a top-level key stands for its whole value, since a long string can hold no comment.
fn end_of_reach(document: &Document, line: Span) -> usize {
    let entries = document.entries();
    let entry = entries.get(entries.partition_point(|it| it.key_span.start() < line.start()));
    let on_line = entry.filter(|entry| line.contains(entry.key_span.start()));
    // A block scalar's span runs to the start of the next line, which is not part of it.
    on_line.map_or(line.end(), |it| it.value.span.end().saturating_sub(1).max(line.end()))
}

/// `None` if the comment hides nothing: it is faulty, or holds the facts of an edge.
fn parse(
    settings: &Settings,
    text: &str,
    comment: Span,
    faults: &mut Vec<Diagnostic>,
) -> Option<(Reach, Vec<(&'static Rule, Span)>)> {
    let inside = match text[comment].strip_prefix("<!--") {
        Some(html) => html.strip_suffix("-->").unwrap_or(html),
        None => &text[comment][1..],
    }
    .trim();
    let keyword = inside.split(|c: char| c.is_whitespace() || c == ':').next()?;
    if keyword == "wikic" {
        return None;
    }
    let reaches = [Reach::Line, Reach::File];
    let Some(reach) = reaches.into_iter().find(|reach| reach.keyword() == keyword) else {
        let message = format!("`{}` is not a comment that wikic knows", excerpt(keyword));
        let help = "write `wikic-ignore RULE` for a line, or `wikic-ignore-file RULE`";
        let meant = closest(keyword, reaches.map(Reach::keyword));
        faults.push(fault(text, keyword, message, help, meant));
        return None;
    };

    let rest = inside[keyword.len()..].trim_start_matches(':');
    let list = rest.split(':').next()?.split("--").next()?;
    let names = list.split(|c: char| c.is_whitespace() || c == ',').filter(|it| !it.is_empty());
    let mut rules = Vec::new();
    let mut first_fault = None;
    for name in names {
        let (message, help) = match settings.rule_named(name) {
            Ok(rule) if can_be_suppressed(rule) => {
                rules.push((rule, Span::of(name, text)));
                continue;
            }
            Ok(_) => (format!("a comment cannot hide `{name}`"), "set it in wikic.toml".into()),
            Err(help) => (format!("there is no rule named `{}`", excerpt(name)), help),
        };
        let is_reason = !rules.is_empty() && !name.contains('-');
        let help = if is_reason { "put a colon between the rules and a reason" } else { &help };
        first_fault = Some(fault(text, name, message, help, None));
        break;
    }
    if rules.is_empty() && first_fault.is_none() {
        let help = format!("name what it hides, as in `{keyword} unresolved-link`");
        first_fault = Some(fault(text, keyword, "this comment names no rule".into(), &help, None));
    }
    faults.extend(first_fault);
    (!rules.is_empty()).then_some((reach, rules))
}

pub(super) fn can_be_suppressed(rule: &Rule) -> bool {
    *rule != INVALID_SUPPRESSION && *rule != UNUSED_SUPPRESSION
}

fn fault(text: &str, word: &str, message: String, help: &str, meant: Option<&str>) -> Diagnostic {
    let span = Span::of(word, text);
    Diagnostic::new(&INVALID_SUPPRESSION, span, message, help).about(word).perhaps_fixed_by(
        format!("write `{}`", meant.unwrap_or_default()),
        meant.map(|meant| TextEdit::replace(span, meant)),
    )
}
