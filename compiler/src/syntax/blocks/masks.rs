//! Making the Markdown parser see the blocks of another dialect.
//!
//! The parser is given a copy of the text in which some ASCII bytes are others. Every offset stays.

use std::borrow::Cow;

use crate::syntax::Dialect;
use crate::text::{Span, lines};

/// Stands for a `$` that is a currency sign.
pub(super) const DOLLAR: &str = "\u{1f}";

/// The bytes to write at each offset.
type Patches = Vec<(usize, String)>;

pub(super) fn for_dialect<'a>(text: &'a str, body: Span, dialect: Dialect) -> Cow<'a, str> {
    let mut patches = Patches::new();
    if dialect.free_indentation {
        flatten(text, body, dialect, &mut patches);
    } else if dialect.admonitions {
        patches.extend(lines(&text[body]).filter_map(|line| admonition_as_item(text, line)));
    }
    patched(text, patches)
}

pub(super) fn without_dollars(text: &str, offsets: &[usize]) -> String {
    patched(text, offsets.iter().map(|at| (*at, DOLLAR.into())).collect()).into_owned()
}

fn patched(text: &str, patches: Patches) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for (at, bytes) in patches {
        masked.to_mut().replace_range(at..at + bytes.len(), &bytes);
    }
    masked
}

/// A list item holds what is indented by four under it, just as an admonition, a tab or a
/// definition does.
fn admonition_as_item(text: &str, line: &str) -> Option<(usize, String)> {
    let content = line.trim_start_matches([' ', '\t']);
    let openers = ["!!! ", "??? ", "???+ ", "=== ", "===+ ", "===! ", ":   "];
    let opener = openers.iter().find(|it| content.starts_with(**it))?;
    if content[opener.len()..].trim().is_empty() {
        return None;
    }
    Some((Span::of(content, text).start(), "-   .".chars().take(opener.len()).collect()))
}

/// Turns the indentation before each block into blank lines, so that none is code.
fn flatten(text: &str, body: Span, dialect: Dialect, patches: &mut Patches) {
    let mut open_fence: Option<&str> = None;
    let mut continues_paragraph = false;
    for line in lines(&text[body]) {
        let start = Span::of(line, text).start();
        let indented = line.trim_start_matches([' ', '\t']);
        let content = without_bullets(indented);
        let mut unindent = |rest: &str| patches.push((start, "\n".repeat(line.len() - rest.len())));
        if let Some(fence) = open_fence {
            if fence == ORG_BEGIN && starts_like(indented, ORG_END) {
                patches.push((start, as_fence(line, indented, indented.trim_end().len())));
                open_fence = None;
            } else if indented.starts_with(fence) && fence_of(indented) == Some(indented.trim_end())
            {
                unindent(indented);
                open_fence = None;
            }
            continue;
        }
        if let Some(fence) = fence_of(content) {
            unindent(content);
            open_fence = Some(fence);
        } else if dialect.outliner && opens_org_code(content) {
            patches.push((start, as_fence(line, content, ORG_BEGIN.len())));
            open_fence = Some(ORG_BEGIN);
        } else if line.len() - indented.len() > 0 && !indented.is_empty() {
            let is_deep = line.len() - indented.len() >= 4 || line.starts_with('\t');
            let starts_block = content != indented || indented.starts_with('#');
            if is_deep && (starts_block || !continues_paragraph) {
                unindent(indented);
            }
        }
        continues_paragraph =
            open_fence.is_none() && !content.is_empty() && !content.starts_with(['#', '<']);
    }
}

const ORG_BEGIN: &str = "#+BEGIN_";
const ORG_END: &str = "#+END_";

fn opens_org_code(content: &str) -> bool {
    let kinds = ["SRC", "QUERY", "EXAMPLE", "EXPORT", "COMMENT"];
    starts_like(content, ORG_BEGIN)
        && kinds.iter().any(|kind| starts_like(&content[ORG_BEGIN.len()..], kind))
}

/// The start of `line` with `length` tildes in the place of `content`.
fn as_fence(line: &str, content: &str, length: usize) -> String {
    "\n".repeat(line.len() - content.len()) + &"~".repeat(length)
}

fn starts_like(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start))
}

fn without_bullets(mut line: &str) -> &str {
    loop {
        let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
        let rest = match after_number.len() < line.len() {
            true => after_number.strip_prefix(['.', ')']),
            false => line.strip_prefix(['-', '*', '+']),
        };
        match rest {
            Some(rest) if rest.is_empty() || rest.starts_with([' ', '\t']) => {
                line = rest.trim_start_matches([' ', '\t']);
            }
            _ => return line,
        }
    }
}

/// The backticks or tildes with which a line opens or closes a code block.
fn fence_of(content: &str) -> Option<&str> {
    let sign = content.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let info = content.trim_start_matches(sign);
    let fence = &content[..content.len() - info.len()];
    if fence.len() < 3 || (sign == '`' && info.contains('`')) { None } else { Some(fence) }
}
