//! Positions, encodings and the ways in which names are compared.

mod controls;
mod encoding;
mod file_names;
mod lines;
mod names;
mod prose;
mod sentences;
mod span;
mod spelling;
mod stretches;

pub use controls::{controls, printable, printable_json, printable_line, replace_controls};
pub use encoding::{Encoding, EncodingError, decode, without_bom};
pub(crate) use file_names::LONGEST_NAME_BYTES;
pub use file_names::{file_names_for, file_stem_for, is_portable_name};
pub use lines::{
    ColumnUnit, LineIndex, Position, line_end, line_ending, line_number, line_start, lines,
    with_line_ending,
};
pub use names::{capitalised, fold, relationship_name, slug, snake_case};
pub use prose::{counted, is_invisible, one_line, sentence_ends, single_spaced};
pub use sentences::sentence_around;
pub use span::{Span, TextEdit, apply_edits};
pub(crate) use spelling::typo_distance;
pub use spelling::{closest, excerpt};
pub use stretches::{common_prefix, common_suffix, differing_stretches};
