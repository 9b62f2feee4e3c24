//! The change records that a caller may see.

mod cache;
mod listing;
mod readable;
mod redaction;
mod stored;

pub(super) use cache::RecordCache;
pub(super) use listing::renamed_to;
pub use listing::{is_reserved, own, path_of_id, pending, retain_history_of, visible};
pub(crate) use listing::{pending_of, stored};
pub(crate) use readable::may_read_record;
pub(crate) use redaction::{may_see_all_of, may_see_change, may_see_damage, redact_all, redacted};
pub(crate) use stored::{inbox, is_recorded, later_steps, reverters_of, trail};
