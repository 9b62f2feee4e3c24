//! Links inside frontmatter strings.

use compact_str::CompactString;

use super::blocks::{self, SpanSet};
use super::wiki::{self, LineBreaks};
use super::{Entry, Found, LinkPlace, Problem, ProblemKind, Quoting, Scalar, double_quoted, yaml};
use crate::text::{Span, TextEdit, lines};

pub(super) fn scan(text: &str, entries: &[Entry], found: &mut Found) {
    for entry in entries {
        entry.value.for_each_scalar(&mut |span, scalar: &Scalar| {
            // The links of an alias are found where its anchor stands.
            if text[span].contains('[') {
                scan_string(text, span, scalar.quoting, found);
            }
        });
    }
}

pub(super) fn scan_string(text: &str, span: Span, quoting: Quoting, found: &mut Found) {
    let mut inner = Found::new(found.dialect);
    let mut opaque = Vec::new();
    if text[span].contains('`') || text[span].contains("](") {
        // Line by line, because YAML's indentation would read as a code block.
        for line in lines(&text[span]) {
            let layout = blocks::scan(text, Span::of(line.trim_start(), text), &mut inner);
            opaque.extend(layout.opaque.into_vec());
        }
    }
    let mut opaque_set = SpanSet::default();
    opaque_set.extend(opaque);
    let is_one_line = !text[span].contains(['\n', '\r']);
    let line_breaks = if quoting == Quoting::Block { LineBreaks::End } else { LineBreaks::Fold };
    inner.links.extend(wiki::scan(text, span, found.dialect, &opaque_set, line_breaks));

    for mut link in inner.links {
        link.place = LinkPlace::Frontmatter(quoting);
        if link.is_wiki() || quoting == Quoting::Single {
            unescape(&mut link.target, quoting, is_one_line);
            link.fragment.iter_mut().for_each(|it| unescape(&mut it.text, quoting, is_one_line));
        }
        found.links.push(link);
    }
    if quoting == Quoting::BareLink && !found.dialect.outliner {
        // A bracket ends the name of an anchor or tag, and a quote would not.
        let stands_apart = text[..span.start()].ends_with([' ', '\t', '\n', '\r', '[', ',']);
        let quoted =
            format!("{}{}", if stands_apart { "" } else { " " }, double_quoted(&text[span]));
        found.problems.push(Problem {
            kind: ProblemKind::UnquotedLink,
            span,
            message: "without quotes, other tools read this link as a nested list".into(),
            help: "put the link in double quotes",
            fix: vec![TextEdit::replace(span, quoted)],
        });
    }
}

/// Turns a piece of a YAML string's source into what it means.
fn unescape(source: &mut CompactString, quoting: Quoting, is_one_line: bool) {
    if !is_one_line {
        *source = lines(source).map(str::trim).collect::<Vec<_>>().join(" ").into();
    }
    match quoting {
        Quoting::Single if source.contains("''") => *source = source.replace("''", "'").into(),
        Quoting::Double if source.contains('\\') => {
            let quoted = format!("\"{source}\"");
            let node = yaml::parse(&quoted, Span::new(0, quoted.len())).ok().flatten();
            if let Some(meaning) = node.as_ref().and_then(|node| node.text()) {
                *source = meaning.into();
            }
        }
        _ => {}
    }
}
