//! What one page may cost, however its notes embed each other. The manual states these.

/// Of one note's body. The Markdown parser takes up to fifty times a text's memory.
pub(super) const NOTE_BYTES: usize = 1 << 20;
/// Of all the notes and bases that a page reads.
const SOURCE_BYTES: usize = 8 << 20;
/// Once a page has this much HTML, it gets no further text, embed or row.
pub(super) const HTML_BYTES: usize = 8 << 20;
pub(super) const EMBED_DEPTH: usize = 6;
const EMBEDS: usize = 200;
const VIEWS: usize = 40;
/// Of a view within a note.
pub(super) const ROWS: usize = 200;
/// Of a list in a cell or a property.
pub(super) const ITEMS: usize = 100;
/// Of a text in a cell.
pub(super) const CELL_BYTES: usize = 2000;
/// Of quotes, lists and emphasis. What lies deeper is shown as if it did not.
pub(super) const NESTING: usize = 24;

#[derive(Default)]
pub(super) struct Budget {
    source_bytes: usize,
    embeds: usize,
    views: usize,
}

/// Each method spends, and says whether there was anything left to.
impl Budget {
    pub fn read(&mut self, bytes: usize) -> bool {
        let has_room = self.source_bytes < SOURCE_BYTES;
        self.source_bytes = self.source_bytes.saturating_add(bytes);
        has_room
    }

    pub fn embed(&mut self) -> bool {
        self.embeds += 1;
        self.embeds <= EMBEDS
    }

    pub fn view(&mut self) -> bool {
        self.views += 1;
        self.views <= VIEWS
    }
}
