//! Cutting an entity that is over the budget into chunks that together hold all of it.

use std::mem::take;

use serde::Serialize;
use wikic_engine::refusal::Refusal;
use wikic_search::BYTES_PER_TOKEN;

use super::answer::{Body, Reading};
use crate::budget::{self, Chunk};
use crate::outline::outline;

/// The chunk with this number, from 1.
pub(super) fn chunk(
    mut reading: Reading,
    number: usize,
    budget: usize,
) -> Result<Reading, Refusal> {
    const SMALLEST_ROOM: usize = 160;
    if budget::cost(&reading) <= budget {
        return Ok(Reading { chunk: Chunk::new(number, 1)?, ..reading });
    }
    let whole = take(&mut reading.body);
    let empty = Body {
        backlinks: whole.backlinks.as_ref().map(|_| Vec::new()),
        history: whole.history.as_ref().map(|_| Vec::new()),
        ..Body::default()
    };
    let widest =
        Reading { body: empty.clone(), chunk: Chunk::widest(), omitted: Some(999_999), ..reading };
    // In the text form, each fence around foreign text takes two more lines.
    let frame = budget::cost_of_frame(&widest) + widest.untrusted.len() * 8;
    let room = budget.saturating_sub(frame).saturating_mul(BYTES_PER_TOKEN);
    if room < SMALLEST_ROOM {
        return Err(budget::too_small(frame + SMALLEST_ROOM / BYTES_PER_TOKEN));
    }

    let mut packer = Packer { room, used: 0, current: 1, wanted: number, omitted: 0, body: empty };
    for entry in whole.metadata {
        packer.add(entry, |body, (key, value)| _ = body.metadata.insert(key, value));
    }
    if !whole.content.is_empty() {
        packer.add_text("content", &whole.content, |body, text| body.content = text);
    }
    for (key, text) in &whole.sections {
        packer.add_text(key, text, |body, text| _ = body.sections.insert(key.clone(), text));
    }
    for edge in whole.relationships {
        packer.add(edge, |body, edge| body.relationships.push(edge));
    }
    for edge in whole.backlinks.into_iter().flatten() {
        packer.add(edge, |body, edge| body.backlinks.get_or_insert_default().push(edge));
    }
    for change in whole.history.into_iter().flatten() {
        packer.add(change, |body, change| body.history.get_or_insert_default().push(change));
    }
    let omitted = Some(packer.omitted).filter(|omitted| *omitted > 0);
    Ok(Reading { chunk: Chunk::new(number, packer.current)?, omitted, body: packer.body, ..widest })
}

/// Fills one chunk after another, and keeps only the wanted one. Sizes are in bytes, and
/// are upper bounds for both forms of the answer.
struct Packer {
    room: usize,
    used: usize,
    current: usize,
    wanted: usize,
    /// Items that cannot be cut and are larger than a chunk.
    omitted: usize,
    body: Body,
}

/// What a line can gain in the text form, where it is indented.
const LINE_COST: usize = 8;

impl Packer {
    fn add<T: Serialize>(&mut self, item: T, put: impl FnOnce(&mut Body, T)) {
        let text = outline(&serde_json::to_value(&item).unwrap_or_default());
        let text_size: usize = text.chars().map(character_size).sum();
        let size = text_size.max(budget::json_length(&item)) + LINE_COST;
        if size > self.room {
            self.omitted += 1;
            return;
        }
        self.make_room(size);
        self.used += size;
        if self.current == self.wanted {
            put(&mut self.body, item);
        }
    }

    /// A text is cut only if it is larger than a chunk, and then after a line or word if it can.
    fn add_text(&mut self, key: &str, mut text: &str, put: impl Fn(&mut Body, String)) {
        // The key appears again under `_partial`.
        let overhead = 2 * key.len() + 6 * LINE_COST;
        if overhead + 2 * LINE_COST > self.room {
            self.omitted += 1;
            return;
        }
        let whole_size = overhead + text.chars().map(character_size).sum::<usize>();
        let is_cut = whole_size > self.room;
        self.make_room(if is_cut { overhead.midpoint(self.room) } else { whole_size });
        loop {
            let piece = leading_piece(text, self.room - self.used - overhead);
            self.used += overhead + piece.chars().map(character_size).sum::<usize>();
            if self.current == self.wanted {
                put(&mut self.body, piece.into());
                self.body.partial.extend(is_cut.then(|| key.into()));
            }
            text = &text[piece.len()..];
            if text.is_empty() {
                return;
            }
            self.make_room(self.room);
        }
    }

    fn make_room(&mut self, size: usize) {
        if self.used + size > self.room {
            self.current += 1;
            self.used = 0;
        }
    }
}

pub(super) fn leading_piece(text: &str, mut room: usize) -> &str {
    for (offset, character) in text.char_indices() {
        let Some(left) = room.checked_sub(character_size(character)) else {
            let fitting = &text[..offset];
            let after = |separator| fitting.rfind(separator).filter(|at| *at > offset / 2);
            return after('\n').or_else(|| after(' ')).map_or(fitting, |at| &text[..=at]);
        };
        room = left;
    }
    text
}

fn character_size(character: char) -> usize {
    match character {
        _ if character.is_control() => LINE_COST,
        // An escape may be escaped again in a fence, and a backtick may lengthen both its ends.
        '"' | '\\' | '`' => 3,
        _ => character.len_utf8(),
    }
}
