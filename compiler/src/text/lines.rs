use std::sync::OnceLock;

use super::Span;

/// The most bytes that are counted to find a column, so that a very long line costs no more.
const BLOCK: usize = 1024;

/// A zero-based line and column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnUnit {
    Utf8,
    Utf16,
    Scalar,
}

impl ColumnUnit {
    fn width(self, character: char) -> usize {
        match self {
            ColumnUnit::Utf8 => character.len_utf8(),
            ColumnUnit::Utf16 => character.len_utf16(),
            ColumnUnit::Scalar => 1,
        }
    }

    /// A character counts where its first byte is, so the UTF-8 may be cut anywhere.
    fn count(self, bytes: &[u8]) -> usize {
        let from = |lowest: u8| bytes.iter().filter(|byte| **byte >= lowest).count();
        let scalars = || bytes.len() - (from(0x80) - from(0xC0));
        match self {
            ColumnUnit::Utf8 => bytes.len(),
            ColumnUnit::Utf16 => scalars() + from(0xF0),
            ColumnUnit::Scalar => scalars(),
        }
    }
}

/// Converts between byte offsets and positions. A line ends at LF, CRLF or a lone CR.
pub struct LineIndex<'a> {
    text: &'a str,
    /// The span of each line without its ending, and whether it is all ASCII.
    lines: Vec<(Span, bool)>,
    /// By unit, the columns before each `BLOCK` of the text, as if it were one line.
    before_blocks: [OnceLock<Vec<usize>>; 3],
}

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a str) -> LineIndex<'a> {
        let mut spans: Vec<_> =
            lines(text).map(|line| (Span::of(line, text), line.is_ascii())).collect();
        if text.is_empty() || text.ends_with(['\n', '\r']) {
            spans.push((Span::empty(text.len()), true));
        }
        LineIndex { text, lines: spans, before_blocks: Default::default() }
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.lines.partition_point(|(line, _)| line.start() <= offset) - 1
    }

    /// The line without its ending. A line past the end is the empty span at the end.
    pub fn line_span(&self, line: usize) -> Span {
        self.lines.get(line).map_or(Span::empty(self.text.len()), |(span, _)| *span)
    }

    pub fn position(&self, offset: usize, unit: ColumnUnit) -> Position {
        let line = self.line_of(offset);
        let (span, is_ascii) = self.lines[line];
        let (start, end) = (span.start(), self.text.floor_char_boundary(offset.min(span.end())));
        let column = match end - start {
            length if is_ascii => length,
            ..BLOCK => unit.count(&self.text.as_bytes()[start..end]),
            _ => self.columns_before(end, unit) - self.columns_before(start, unit),
        };
        Position { line, column }
    }

    fn columns_before(&self, offset: usize, unit: ColumnUnit) -> usize {
        let bytes = self.text.as_bytes();
        let before_blocks = self.before_blocks[unit as usize].get_or_init(|| {
            let mut sums = vec![0];
            bytes.chunks(BLOCK).for_each(|it| sums.push(sums[sums.len() - 1] + unit.count(it)));
            sums
        });
        before_blocks[offset / BLOCK] + unit.count(&bytes[offset - offset % BLOCK..offset])
    }

    /// A position past the end of its line, or of the text, gives that end.
    pub fn offset(&self, position: Position, unit: ColumnUnit) -> usize {
        let span = self.line_span(position.line);
        let mut column = 0;
        for (index, character) in self.text[span].char_indices() {
            column += unit.width(character);
            if column > position.column {
                return span.start() + index;
            }
        }
        span.end()
    }
}

/// The lines of `text` without their endings. Unlike `str::lines`, a lone CR ends a line.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let (line, after) = rest.split_at(line_end(rest, 0));
        rest = &after[if after.starts_with("\r\n") { 2 } else { after.len().min(1) }..];
        Some(line)
    })
}

/// The line that holds `offset`, from 1. For many offsets in one text, use a [`LineIndex`].
pub fn line_number(text: &str, offset: usize) -> usize {
    let bytes = text.as_bytes();
    let endings = memchr::memchr2_iter(b'\n', b'\r', &bytes[..offset]);
    1 + endings.filter(|at| !bytes[*at..].starts_with(b"\r\n")).count()
}

/// The offset at which the line that holds `offset` starts.
pub fn line_start(text: &str, offset: usize) -> usize {
    memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..offset]).map_or(0, |index| index + 1)
}

/// The offset of the next line ending, or the end of the text.
pub fn line_end(text: &str, offset: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text.as_bytes()[offset..])
        .map_or(text.len(), |index| offset + index)
}

/// The ending that new lines in this text take: that of its first line.
pub fn line_ending(text: &str) -> &'static str {
    match &text.as_bytes()[line_end(text, 0)..] {
        [b'\r', b'\n', ..] => "\r\n",
        [b'\r', ..] => "\r",
        _ => "\n",
    }
}

/// `text` with `ending` for each of its line endings.
pub fn with_line_ending(text: &str, ending: &str) -> String {
    let last = if text.ends_with(['\n', '\r']) { ending } else { "" };
    Vec::from_iter(lines(text)).join(ending) + last
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_columns_in_each_unit() {
        let text = "a\r\n🧭é [[\rz";
        let index = LineIndex::new(text);
        let cursor = text.find("\rz").unwrap();
        for (unit, column) in
            [(ColumnUnit::Utf8, 9), (ColumnUnit::Utf16, 6), (ColumnUnit::Scalar, 5)]
        {
            let position = Position { line: 1, column };
            assert_eq!(index.position(cursor, unit), position);
            assert_eq!(index.offset(position, unit), cursor);
        }
        assert_eq!(index.line_of(text.len()), 2);
    }

    #[test]
    fn counts_the_columns_of_a_long_line() {
        let text = format!("é\n{}", "🧭é東 ".repeat(BLOCK));
        let index = LineIndex::new(&text);
        for (count, (offset, _)) in text.match_indices('🧭').enumerate() {
            assert_eq!(index.position(offset, ColumnUnit::Scalar).column, 4 * count);
            assert_eq!(index.position(offset, ColumnUnit::Utf16).column, 5 * count);
        }
    }

    #[test]
    fn clamps_positions_past_the_end() {
        let index = LineIndex::new("ab\ncd");
        assert_eq!(index.offset(Position { line: 0, column: 9 }, ColumnUnit::Utf16), 2);
        assert_eq!(index.offset(Position { line: 9, column: 0 }, ColumnUnit::Utf16), 5);
    }
}
