//! Lossless edits of one note.
//!
//! Each function splices bytes, parses the result, and returns it only if nothing but its target
//! differs. New text takes the note's line ending. Each kind of edit also has a form that makes many
//! at once, and parses the note as often as for one.

mod block_lists;
mod content;
mod fields;
mod headings;
mod merge;
mod outline;
mod places;
mod replace;
mod reserved;
mod rows;
mod section_batch;
mod section_names;
mod sections;
mod trailer;
mod yaml_text;

#[cfg(test)]
mod tests;

use crate::text::{Span, line_end};

pub use block_lists::with_block_lists;
pub use content::{add_text, append_to_content, patch_content, set_content};
pub use fields::{FieldChange, change_fields, set_field, unset_field};
pub use headings::{Headings, Lookup};
pub(crate) use headings::{is_mark, without_tags};
pub use merge::{Merged, merge_bodies};
pub use outline::content_pieces;
pub use places::{Place, SectionEdit, edit_places};
pub use replace::replace_text;
pub use reserved::{Reserved, reserved_changes};
pub use rows::{NewRow, RowEdit, add_row, describe_row, edit_rows, remove_row};
pub use section_batch::SectionBatch;
pub use section_names::{SectionNames, keyed_sections};
pub use sections::{add_last_section, add_section, append_to_section, patch_section, set_section};
pub use trailer::end_before_trailer;
pub use yaml_text::{field_value, yaml_entry, yaml_scalar};

/// The edited text.
pub type Edited = Result<String, EditError>;

/// The text after several edits, and for each whether it changed anything. `None` if one of them
/// fails or depends on another: made in turn, they give the result or name the fault.
pub type EditedTogether = Option<(String, Vec<bool>)>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    /// No key can be set or unset safely until a person has mended it.
    #[error("{message}")]
    BrokenFrontmatter { span: Span, message: String },
    /// The new text would change more than its own place.
    #[error("{0}")]
    Escapes(&'static str),
    /// The text to patch has to occur exactly once.
    #[error("occurs {0} times there, not once")]
    Occurrences(usize),
    #[error("is not in the note")]
    NoSuchPart,
}

fn spliced(text: &str, span: Span, new: &str) -> String {
    [&text[..span.start()], new, &text[span.end()..]].concat()
}

/// A text without the blank lines around it. Its other lines stay whole, since spaces at either end
/// can mean something. A blank text gives the empty slice at its start.
pub fn without_blank_lines(text: &str) -> &str {
    let Some(last) = text.rfind(|c: char| !c.is_whitespace()) else { return &text[..0] };
    let text = &text[..line_end(text, last)];
    let blank = &text[..text.len() - text.trim_start().len()];
    &text[blank.rfind(['\n', '\r']).map_or(0, |end| end + 1)..]
}

/// The offset after the line ending at `offset`, if there is one.
fn after_line_ending(text: &str, offset: usize) -> usize {
    match &text.as_bytes()[offset..] {
        [b'\r', b'\n', ..] => offset + 2,
        [b'\r' | b'\n', ..] => offset + 1,
        _ => offset,
    }
}

/// The offset of the line ending just before `offset`, if there is one.
fn before_line_ending(text: &str, offset: usize) -> usize {
    let before = &text[..offset];
    before.strip_suffix("\r\n").or(before.strip_suffix(['\n', '\r'])).map_or(offset, str::len)
}
