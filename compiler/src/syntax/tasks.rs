//! List items that start with a checkbox, and `base` code blocks.

use pulldown_cmark::{CodeBlockKind, Event, Tag};

use super::{Document, Mark, MarkKind};
use crate::text::{Span, line_end};

pub struct Task<'a> {
    /// From the checkbox to the end of its line.
    pub span: Span,
    /// What is in the box. Obsidian takes any one character, such as `/` or `-`.
    pub status: &'a str,
    pub text: &'a str,
}

/// The mark for a block that queries care about: a task, or a base.
pub(super) fn mark_of(event: &Event, text: &str, span: Span) -> Option<Mark> {
    match event {
        Event::Start(Tag::Item) => checkbox(text, span),
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) if &**language == "base" => {
            Some(Mark { kind: MarkKind::BaseBlock, span })
        }
        _ => None,
    }
}

fn checkbox(text: &str, item: Span) -> Option<Mark> {
    let after_sign =
        text[item].trim_start().trim_start_matches(|it: char| it.is_ascii_digit()).get(1..)?;
    let content = after_sign.trim_start_matches([' ', '\t']);
    let mut characters = content.strip_prefix('[')?.chars();
    let status = characters.next().filter(|it| !matches!(it, '[' | ']' | '\n' | '\r'))?;
    let after = characters.as_str().strip_prefix(']')?;
    // `[1] Smith, 2020` is a citation.
    if status.is_ascii_digit() || after.starts_with(|it: char| !it.is_whitespace()) {
        return None;
    }
    Some(Mark {
        kind: MarkKind::Task,
        span: Span::of(&content[..content.len() - after.len()], text),
    })
}

impl Document {
    pub fn tasks<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Task<'a>> {
        self.marks_of(MarkKind::Task).map(|checkbox| {
            let rest = text[checkbox.end()..line_end(text, checkbox.end())].trim_end();
            Task {
                span: Span::new(checkbox.start(), checkbox.end() + rest.len()),
                status: &text[checkbox.start() + 1..checkbox.end() - 1],
                text: rest.trim_start(),
            }
        })
    }
}
