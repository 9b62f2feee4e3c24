//! A file's own text, for a caller who is going to edit it.

use serde::Serialize;
use wikic_compiler::EntityId;
use wikic_compiler::text::{LineIndex, Span, lines};
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments};
use wikic_engine::view::{Entity, Node};
use wikic_search::BYTES_PER_TOKEN;
use wikic_workspace::ContentHash;

use super::chunks::leading_piece;
use crate::budget::{self, Chunk};
use crate::outline::outline;
use crate::reading::metadata::has_foreign_fields;
use crate::tool::Answer;

#[derive(Serialize)]
pub struct RawText {
    id: EntityId,
    #[serde(rename = "_hash")]
    hash: Option<ContentHash>,
    /// The first and the last line of `text`, from 1.
    lines: [usize; 2],
    #[serde(rename = "_total_lines")]
    total_lines: usize,
    /// Only if there are several.
    #[serde(flatten)]
    chunk: Option<Chunk>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untrusted: Vec<&'static str>,
    text: String,
}

impl Answer for RawText {
    /// The text comes last and is not indented, so that it can be copied into an edit.
    fn text(&self) -> String {
        let mut fields = serde_json::to_value(self).unwrap_or_default();
        let has_controls = self.text.contains(|it: char| it.is_control() && !"\n\r\t".contains(it));
        if has_controls || !self.untrusted.is_empty() {
            return outline(&fields);
        }
        fields.as_object_mut().and_then(|it| it.shift_remove("text"));
        format!("{}text:\n{}", outline(&fields), self.text)
    }
}

/// The whole lines from `wanted[0]` to `wanted[1]`. Without the second, up to the end.
pub(super) fn span_of_lines(text: &str, wanted: &[usize]) -> Result<Span, Refusal> {
    let (index, total) = (LineIndex::new(text), lines(text).count().max(1));
    let (first, last) =
        (wanted.first().copied().unwrap_or(1), wanted.get(1).copied().unwrap_or(usize::MAX));
    if first == 0 || first > last.min(total) {
        let problem = format!("must be a first and a last line, from 1; the file has {total}");
        return Err(
            invalid_arguments([Fault::new("lines", problem)]).with_detail("total_lines", total)
        );
    }
    Ok(Span::new(index.line_span(first - 1).start(), index.line_span(last).start()))
}

/// The chunk with this number of a part of the file.
pub(super) fn read(
    entity: Entity<'_>,
    part: Span,
    number: usize,
    budget: usize,
) -> Result<RawText, Refusal> {
    const SMALLEST_ROOM: usize = 160;
    let text = entity.readable_text()?;
    let (index, total_lines) = (LineIndex::new(text), lines(text).count());
    let is_foreign = has_foreign_fields(&Node::Entity(entity));
    let answer = |piece: Span, chunk| RawText {
        id: entity.id(),
        hash: entity.hash(),
        lines: [piece.start(), piece.end().saturating_sub(1).max(piece.start())]
            .map(|it| index.line_of(it) + 1),
        total_lines,
        chunk,
        untrusted: Vec::from_iter(is_foreign.then_some("text")),
        text: text[piece].into(),
    };
    let whole = answer(part, None);
    if budget::cost(&whole) <= budget {
        return Chunk::new(number, 1).map(|_| whole);
    }
    // With room for the fence around foreign text.
    let frame = budget::cost_of_frame(&answer(Span::empty(text.len()), Some(Chunk::widest()))) + 16;
    let room = budget.saturating_sub(frame).saturating_mul(BYTES_PER_TOKEN);
    if room < SMALLEST_ROOM {
        return Err(budget::too_small(frame + SMALLEST_ROOM / BYTES_PER_TOKEN));
    }
    let (mut pieces, mut rest) = (Vec::new(), &text[part]);
    while !rest.is_empty() {
        let piece = leading_piece(rest, room);
        pieces.push(Span::of(piece, text));
        rest = &rest[piece.len()..];
    }
    let chunk = Chunk::new(number, pieces.len())?;
    Ok(answer(pieces[number - 1], Some(chunk)))
}
