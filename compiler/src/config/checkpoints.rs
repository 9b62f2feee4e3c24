//! The `[checkpoints]` table.

use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::Deserialize;

use super::file::Text;
use super::load::Loader;
use crate::schema::parse_duration;

/// When a checkpoint is overdue.
#[derive(Clone, Copy, Debug, Default)]
pub enum CheckpointAge {
    #[default]
    OfType,
    After(SignedDuration),
    Never,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct CheckpointTable {
    /// When a checkpoint is overdue and holds up agents' writes, such as `30 days`, or `off`. It
    /// replaces the `max_age` of the types that have one.
    #[schemars(with = "String")]
    max_age: Option<Text>,
}

impl CheckpointAge {
    pub fn limit(self, of_type: Option<SignedDuration>) -> Option<SignedDuration> {
        match self {
            CheckpointAge::OfType => of_type,
            CheckpointAge::After(limit) => of_type.and(Some(limit)),
            CheckpointAge::Never => None,
        }
    }
}

impl Loader {
    pub(super) fn checkpoint_age(&mut self, table: &CheckpointTable) -> CheckpointAge {
        let Some(written) = &table.max_age else { return CheckpointAge::OfType };
        let text = written.get_ref().trim();
        let limit = parse_duration(text);
        if limit.is_none() && text != "off" {
            self.fault(
                written,
                "cannot read the age",
                "write hours, days or weeks, as in `30 days`, or `off`",
            );
        }
        limit.map_or(CheckpointAge::Never, CheckpointAge::After)
    }
}
