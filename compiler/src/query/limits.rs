//! What an expression may cost. The manual states each of these.

/// The length of one expression.
pub const SOURCE_BYTES: usize = 64 << 10;
/// Of an expression, of the formulas that it uses, and of a value.
pub const NESTING: usize = 100;
/// For one row, one summary, or one rule on one note. A step is one operation, or `BYTES_PER_STEP`
/// of data that is read or made.
pub const STEPS_PER_EVALUATION: u64 = 5_000_000;
/// A whole query has these, and `STEPS_PER_FILE` more for each file that it looks at.
pub const STEPS_PER_QUERY: u64 = 20_000_000;
pub const STEPS_PER_FILE: u64 = 2_000;
pub const BYTES_PER_STEP: usize = 16;
/// Of one text, list or object.
pub const VALUE_BYTES: usize = 16 << 20;
/// Of all the cells, sort keys and summarised values of a query.
pub const RESULT_BYTES: u64 = 256 << 20;
/// The columns, sort keys and summaries of a query, and the formulas of a base.
pub const COLUMNS: usize = 500;
/// The parts of a regular expression, with each `{n}` written out.
pub const PATTERN_PARTS: usize = 20_000;
/// How often a regular expression may try one of its parts at one place, for one step.
pub const TRIES_PER_STEP: u64 = 4;
