//! Finding the frontmatter, and keeping what can be kept of it when its YAML is broken.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::yaml::{self, YamlError};
use super::{
    Document, Entry, Found, Mark, MarkKind, Node, Problem, ProblemKind, Quoting, Value,
    double_quoted, marks, yaml_links,
};
use crate::text::{Span, TextEdit, apply_edits, excerpt, line_end, line_start, lines};

const MAX_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frontmatter {
    /// From the start of the file to after the closing line's ending.
    pub span: Span,
    /// The whole lines between the two `---` lines.
    pub yaml: Span,
    pub entries: Box<[Entry]>,
    /// Whether the YAML is broken, so that `entries` may lack some of what the writer wrote.
    pub is_partial: bool,
}

impl Document {
    /// Like `parse` for all that the frontmatter says, without the cost of reading a long body.
    pub fn of_frontmatter(text: &str) -> Document {
        match parse(text, &mut Found::default()) {
            Some(block) if !block.is_partial => super::parse(&text[block.span]),
            None if !text.starts_with("---") => Document::default(),
            // What is wrong with it may be a merge conflict that ends in the body.
            _ => super::parse(text),
        }
    }
}

pub(super) fn parse(text: &str, found: &mut Found) -> Option<Frontmatter> {
    let opener_start = text.len() - text.trim_start().len();
    let mut rest = lines(&text[opener_start..]).peekable();
    let opener = Span::of(rest.next().filter(|line| line.trim_end() == "---")?, text);
    let first_line = *rest.peek()?;
    let Some(closer) = rest.find(|line| matches!(line.trim_end(), "---" | "...")) else {
        if opener_start == 0 && looks_like_entry(first_line) {
            let help = "add a line of `---` after the last key";
            found.problems.push(problem(opener, "the frontmatter is never closed".into(), help));
        }
        return None;
    };
    let yaml = Span::new(Span::of(first_line, text).start(), Span::of(closer, text).start());
    let end = rest.next().map_or(text.len(), |line| Span::of(line, text).start());
    let span = Span::new(0, end);

    if yaml.len() > MAX_BYTES {
        let message = "the frontmatter is larger than the limit of 1 MiB".into();
        found.problems.push(problem(opener, message, "move the long values into the body"));
        return Some(Frontmatter { span, yaml, entries: Box::default(), is_partial: true });
    }
    let parsed = entries(text, yaml);
    if opener_start > 0 {
        // Only keys make it certain that this is frontmatter, and not two rules in the body.
        parsed.as_ref().ok().filter(|_| looks_like_entry(first_line))?;
        let message = "other tools miss this frontmatter: it does not start the file".into();
        found.problems.push(Problem {
            fix: vec![TextEdit::delete(Span::new(0, opener_start))],
            ..problem(opener, message, "remove the blank lines and spaces before `---`")
        });
    }
    if yaml.is_empty() {
        found.problems.extend(doubled_opener(text, span));
    }
    let is_partial = parsed.is_err();
    let entries = parsed.unwrap_or_else(|error| recover(text, yaml, error, found));
    yaml_links::scan(text, &entries, found);
    directives(text, yaml, &entries, &mut found.marks);
    Some(Frontmatter { span, yaml, entries, is_partial })
}

/// An empty block that is followed by keys and a third `---`.
fn doubled_opener(text: &str, block: Span) -> Option<Problem> {
    let mut rest = lines(&text[block.end()..]);
    let first = rest.next()?;
    if !looks_like_entry(first) {
        return None;
    }
    let closer = Span::of(rest.find(|line| line.trim_end() == "---")?, text);
    entries(text, Span::new(block.end(), closer.start())).ok()?;
    let second = Span::of(lines(&text[block]).last()?, text);
    Some(Problem {
        kind: ProblemKind::DoubledFrontmatter,
        span: second,
        message: "this second `---` closes the frontmatter, so the keys below are text".into(),
        help: "remove this line",
        fix: vec![TextEdit::delete(Span::new(second.start(), block.end()))],
    })
}

fn entries(text: &str, part: Span) -> Result<Box<[Entry]>, YamlError> {
    match yaml::parse(text, part)? {
        None => Ok(Box::default()),
        Some(Node { value: Value::Map(entries), .. }) => Ok(entries),
        Some(node) => Err(YamlError {
            offset: node.span.start(),
            message: "expected lines of `key: value`".into(),
        }),
    }
}

/// Reads each top-level key on its own, so that one bad line costs one key and one finding.
fn recover(text: &str, yaml: Span, error: YamlError, found: &mut Found) -> Box<[Entry]> {
    let mut kept = Vec::new();
    let mut keys = FxHashSet::default();
    let mut first_fault = None;
    let mut fix = Vec::new();
    for chunk in top_level_chunks(text, yaml) {
        match entries(text, chunk) {
            Ok(entries) => {
                kept.extend(entries.into_iter().filter(|it| keys.insert(it.key.clone())))
            }
            // An alias is cut off from its anchor here, so its chunk is not at fault.
            Err(fault) if fault.message.contains("anchor") && !chunk.touches(error.offset) => {}
            Err(fault) => {
                fix.extend(quoting_fix(text, chunk));
                yaml_links::scan_string(text, chunk, Quoting::Block, found);
                first_fault.get_or_insert((fault, chunk));
            }
        }
    }
    let is_limit = error.message.contains("more than");
    let (error, region) = first_fault.filter(|_| !is_limit).unwrap_or((error, yaml));
    let span = fault_span(text, region, error.offset);
    let line = &text[line_start(text, span.start())..span.end()];
    let help = if line.contains('\u{a0}') {
        "this line holds a non-breaking space; type an ordinary one"
    } else if line.trim_start_matches(' ').starts_with('\t') {
        "YAML is indented with spaces, not tabs"
    } else if !fix.is_empty() {
        "put the value in quotes"
    } else {
        "frontmatter is YAML: `key: value`, with a space after the colon and each key once"
    };
    let message = format!("the frontmatter is not valid YAML: {}", excerpt(&error.message));
    // An outliner reads each line as a key and a text, and quotes would become part of that text.
    if !found.dialect.outliner {
        found.problems.push(Problem { fix, ..problem(span, message, help) });
    }
    kept.into()
}

/// From the fault to the end of its line. A fault at the very end belongs to the last line.
fn fault_span(text: &str, region: Span, offset: usize) -> Span {
    let end = region.start() + text[region].trim_end().len();
    if offset < end {
        return Span::of(text[offset..line_end(text, offset)].trim_end(), text);
    }
    Span::of(text[line_start(text, end)..end].trim_start(), text)
}

fn top_level_chunks(text: &str, yaml: Span) -> Vec<Span> {
    let continues =
        |line: &str| line.is_empty() || line.starts_with([' ', '\t', '-', '#', ']', '}']);
    let mut starts = vec![yaml.start()];
    let later_lines = lines(&text[yaml]).skip(1).filter(|line| !continues(line));
    starts.extend(later_lines.map(|line| Span::of(line, text).start()));
    starts.push(yaml.end());
    starts.windows(2).map(|pair| Span::new(pair[0], pair[1])).collect()
}

/// Quotes the values that YAML cannot read as they stand, if that mends the whole chunk.
fn quoting_fix(text: &str, chunk: Span) -> Vec<TextEdit> {
    let source = &text[chunk];
    let mut edits = Vec::new();
    for line in lines(source) {
        let content = line.trim();
        let item = content.strip_prefix("- ").map(str::trim_start);
        let entry = item.unwrap_or(content).split_once(": ").filter(|it| is_simple_key(it.0));
        let Some(value) = entry.map(|(_, value)| value.trim_start()).or(item) else { continue };
        if !is_readable(&format!("key: {value}")) {
            let parts = quoted_parts(value).into_iter();
            edits.extend(parts.map(|(part, meant)| {
                TextEdit::replace(Span::of(part, source), double_quoted(meant))
            }));
        }
    }
    if !apply_edits(source, &edits).is_some_and(|mended| is_readable(&mended)) {
        return Vec::new();
    }
    edits.into_iter().map(|it| TextEdit::replace(it.span.shifted(chunk.start()), it.text)).collect()
}

/// The parts of an unreadable value to put in quotes, each with the text that it stands for.
/// None where quotes could change what the writer meant.
fn quoted_parts(value: &str) -> Vec<(&str, &str)> {
    let inside = |open: char, close: char| value.strip_prefix(open)?.strip_suffix(close);
    let is_unfinished = value.matches(['[', '{']).count() != value.matches([']', '}']).count()
        || (value.starts_with(['"', '\'']) && !value[1..].contains(&value[..1]));
    let is_alias = value.starts_with('*') && !value[1..].contains([' ', '*']);
    let meant = if is_unfinished
        || is_alias
        || value.contains(" #")
        || value.starts_with(['&', '|', '>'])
    {
        None
    } else if value.starts_with("[[") || value.starts_with("{{") {
        Some(value)
    } else if let Some(list) = inside('[', ']') {
        let items =
            list.split(',').map(str::trim).filter(|_| !list.contains(['[', '{', '"', '\'']));
        return items
            .filter(|item| !is_readable(&format!("key: [{item}]")))
            .map(|it| (it, it))
            .collect();
    } else if let Some(text) = inside('"', '"') {
        // A Windows path, whose backslashes were not meant as escapes.
        Some(text).filter(|text| !text.contains('"') && text.get(1..3) == Some(":\\"))
    } else if let Some(text) = inside('\'', '\'') {
        // An apostrophe.
        Some(text).filter(|text| text.matches('\'').count() == 1)
    } else {
        Some(value).filter(|_| inside('{', '}').is_none())
    };
    Vec::from_iter(meant.map(|meant| (value, meant)))
}

fn is_readable(yaml: &str) -> bool {
    entries(yaml, Span::new(0, yaml.len())).is_ok()
}

fn looks_like_entry(line: &str) -> bool {
    line.split_once(':').is_some_and(|(key, value)| {
        is_simple_key(key) && !key.contains(' ') && (value.is_empty() || value.starts_with(' '))
    })
}

fn is_simple_key(key: &str) -> bool {
    !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-. ".contains(c))
}

fn directives(text: &str, yaml: Span, entries: &[Entry], found: &mut Vec<Mark>) {
    let mut comments = lines(&text[yaml]).filter_map(|line| {
        let (hash, _) =
            line.match_indices('#').find(|(at, _)| marks::is_directive(&line[at + 1..]))?;
        Some(Span::of(line[hash..].trim_end(), text))
    });
    let Some(first) = comments.next() else { return };
    let mut scalars = super::blocks::SpanSet::default();
    let mut spans = Vec::new();
    entries.iter().for_each(|it| it.value.for_each_scalar(&mut |span, _| spans.push(span)));
    scalars.extend(spans);
    let outside_strings =
        [first].into_iter().chain(comments).filter(|it| !scalars.contains(it.start()));
    found.extend(outside_strings.map(|span| Mark { kind: MarkKind::Directive, span }));
}

fn problem(span: Span, message: String, help: &'static str) -> Problem {
    Problem { kind: ProblemKind::InvalidFrontmatter, span, message, help, fix: Vec::new() }
}
