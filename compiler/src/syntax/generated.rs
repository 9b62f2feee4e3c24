//! What a site generator adds to a note: ids for its tabs and terms, and the text of other notes.

use std::sync::LazyLock;

use regex::Regex;

use super::blocks::Layout;
use super::{Found, Mark, MarkKind, Templates, pattern};
use crate::text::Span;

static TAB: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?m)^[ \t]*===[+!]{0,2} "([^\r\n]+)""#));
static TERM: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^[ \t]*([^\s:][^\r\n]*)(?:\r?\n){1,2}[ \t]*: "));
static INCLUSION: LazyLock<Regex> = LazyLock::new(|| {
    let tags = r"\{%-?\s*include|\{\{\s*#include|\{\{[<%]\s*(?:include|readfile)|--8<--|@include:|^import\s";
    pattern(&format!(r"(?m)(?:{tags})[^\r\n}}]*\.(?:mdx?|markdown)\b"))
});

pub(super) fn scan(text: &str, body: Span, layout: &Layout, found: &mut Found) {
    let dialect = found.dialect;
    let searches = [
        (dialect.admonitions, &TAB, MarkKind::Caption),
        (dialect.term_ids, &TERM, MarkKind::Caption),
        (
            dialect.admonitions || dialect.templates != Templates::None,
            &INCLUSION,
            MarkKind::Inclusion,
        ),
    ];
    for (_, search, kind) in searches.into_iter().filter(|(applies, ..)| *applies) {
        for captures in search.captures_iter(&text[body]) {
            let whole = captures.get_match();
            let span = Span::of(captures.get(1).unwrap_or(whole).as_str(), text);
            // A term may start with a code span, but the colon after it is in none.
            if !layout.code.contains(Span::of(whole.as_str(), text).end() - 1) {
                found.marks.push(Mark { kind, span });
            }
        }
    }
}
