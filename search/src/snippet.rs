//! Short excerpts of a passage, with the matches in `**`.

use std::borrow::Cow;
use std::ops::Range;

use crate::prose::{markup, without};
use crate::words::Words;

/// The positions of one match within a passage, and the clause that it satisfies.
pub(crate) struct Mark {
    pub(crate) positions: Range<usize>,
    pub(crate) clause: usize,
}

/// Long words and runs of punctuation are cut to this many bytes each.
const MAX_RUN_BYTES: usize = 80;

/// The first words of a text, on one line.
pub fn opening(text: &str, word_count: usize) -> String {
    snippet(text, &[], word_count)
}

/// About `width` words, on one line, around the place where most clauses meet. `marks` is sorted.
pub(crate) fn snippet(text: &str, marks: &[Mark], width: usize) -> String {
    let shown = Shown::of(text, marks);
    let anchor = shown.moved(&shown.anchor(marks, width * 3 / 4));
    let first = anchor.start.saturating_sub(width / 4);
    let after_last = (first + width).max(anchor.end.min(first + 4 * width));
    let pieces = pieces_through(&shown.text, after_last);
    render(&shown.text, &pieces, &shown.marks(marks), first..after_last)
}

/// As many words around the place where most clauses meet as fit in `room` bytes, and the offset of
/// that place. With no marks it is the start of the text.
pub(crate) fn short_snippet(text: &str, marks: &[Mark], room: usize) -> (String, usize) {
    const WIDTHS: [usize; 9] = [40, 30, 24, 20, 16, 12, 8, 4, 2];
    let shown = Shown::of(text, marks);
    let anchor = shown.anchor(marks, 12);
    let offset = pieces_through(text, anchor.start).get(anchor.start).map_or(0, |it| it.start);
    let (anchor, marks) = (shown.moved(&anchor).start, shown.marks(marks));
    let pieces = pieces_through(&shown.text, anchor + WIDTHS[0]);
    let mut snippet = String::new();
    for width in WIDTHS {
        let first = anchor.saturating_sub(width / 4);
        snippet = render(&shown.text, &pieces, &marks, first..first + width);
        if snippet.len() <= room {
            break;
        }
    }
    (snippet, offset)
}

/// A passage without its markup, such as the addresses of links. A match within one shows the prose around it, and the
/// address only if the text has nothing else.
struct Shown<'a> {
    text: Cow<'a, str>,
    /// For each position up to the last mark, how many of the words before it are shown. `None`
    /// if all are.
    shown_before: Option<Vec<usize>>,
}

impl<'a> Shown<'a> {
    fn of(text: &'a str, marks: &[Mark]) -> Shown<'a> {
        let hidden = markup(text);
        let prose = without(text, &hidden);
        if hidden.is_empty() || Words::new(&prose).next_word().is_none() {
            return Shown { text: text.into(), shown_before: None };
        }
        let needed = marks.iter().map(|mark| mark.positions.end).max().unwrap_or(0);
        let (mut shown_before, mut words) = (vec![0], Words::new(text));
        while shown_before.len() <= needed
            && let Some(word) = words.next_word()
        {
            for piece in word {
                let next = hidden.get(hidden.partition_point(|range| range.end <= piece.start));
                let is_shown = next.is_none_or(|range| range.start > piece.start);
                shown_before.push(shown_before[shown_before.len() - 1] + usize::from(is_shown));
            }
        }
        Shown { text: prose, shown_before: Some(shown_before) }
    }

    /// From positions in the passage to those in what is shown.
    fn moved(&self, positions: &Range<usize>) -> Range<usize> {
        let Some(before) = &self.shown_before else { return positions.clone() };
        let moved = |position: usize| before[position.min(before.len() - 1)];
        moved(positions.start)..moved(positions.end)
    }

    /// Those of the passage's marks that are shown, in their new positions.
    fn marks(&self, marks: &[Mark]) -> Vec<Mark> {
        let moved =
            marks.iter().map(|it| Mark { positions: self.moved(&it.positions), clause: it.clause });
        moved.filter(|mark| !mark.positions.is_empty()).collect()
    }

    /// The match to cut a snippet around, by its positions in the passage.
    fn anchor(&self, marks: &[Mark], width: usize) -> Range<usize> {
        let best = densest(&self.marks(marks), width);
        let chosen = marks.iter().find(|mark| self.moved(&mark.positions) == best);
        chosen.or(marks.first()).map_or(0..0, |mark| mark.positions.clone())
    }
}

/// The pieces of the text's words, at least up to this position if there are that many.
fn pieces_through(text: &str, position: usize) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    let mut words = Words::new(text);
    while pieces.len() <= position
        && let Some(word) = words.next_word()
    {
        pieces.extend_from_slice(word);
    }
    pieces
}

fn render(text: &str, pieces: &[Range<usize>], marks: &[Mark], positions: Range<usize>) -> String {
    let (first, after_last) = (positions.start, positions.end);
    let shown = pieces.get(first..after_last.min(pieces.len())).unwrap_or_default();
    let mut output = String::from(if first > 0 { "…" } else { "" });
    let mut offset = if first > 0 { shown.first().map_or(0, |piece| piece.start) } else { 0 };
    let mut marks = marks.iter().peekable();
    let (mut marked_until, mut is_open) = (0, false);
    for (position, piece) in (first..).zip(shown) {
        let continues = position < marked_until;
        while let Some(mark) = marks.next_if(|mark| mark.positions.start <= position) {
            marked_until = marked_until.max(mark.positions.end);
        }
        let is_marked = position < marked_until;
        if is_open && !(continues || (is_marked && offset == piece.start)) {
            output.push_str("**");
            is_open = false;
        }
        push_run(&text[offset..piece.start], &mut output);
        if is_marked && !is_open {
            output.push_str("**");
            is_open = true;
        }
        push_run(&text[piece.clone()], &mut output);
        offset = piece.end;
    }
    output.push_str(if is_open { "**" } else { "" });
    push_run(if pieces.len() > after_last { "…" } else { &text[offset..] }, &mut output);
    output.trim().into()
}

/// The first match in the window of `width` positions that has the most different clauses.
fn densest(marks: &[Mark], width: usize) -> Range<usize> {
    let mut best = (0, 0..0);
    for (index, mark) in marks.iter().enumerate() {
        let end = mark.positions.start + width;
        let within = marks[index..].iter().take_while(|other| other.positions.start <= end);
        let variety = within.fold(0u128, |set, other| set | 1 << (other.clause % 128)).count_ones();
        if variety > best.0 {
            best = (variety, mark.positions.clone());
        }
    }
    best.1
}

/// Appends text on one line. The writer's own `**` is left out, since here it means a match.
fn push_run(run: &str, output: &mut String) {
    let kept = &run[..run.floor_char_boundary(MAX_RUN_BYTES)];
    for character in kept.split("**").flat_map(str::chars) {
        if !character.is_whitespace() && !character.is_control() {
            output.push(character);
        } else if !output.ends_with(' ') {
            output.push(' ');
        }
    }
    if kept.len() < run.len() && !run.trim().is_empty() {
        output.push('…');
    }
}
