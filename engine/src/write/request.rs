//! What goes into a write, and what comes out.

use serde::Serialize;
use wikic_compiler::EntityId;
use wikic_compiler::rules::{Rule, UNRESOLVED_LINK};
use wikic_workspace::ChangeId;
use wikic_workspace::changes::ChangeStatus;

use crate::approval::Waiting;
use crate::warning::Warning;

/// What every write is asked with.
#[derive(Default)]
pub struct Request<'a> {
    /// The tool or command.
    pub action: &'static str,
    pub is_dry_run: bool,
    pub reason: Option<&'a str>,
    pub session: Option<&'a str>,
    /// The entities that the plan stands on, by any name. They are read again first.
    pub rereads: Vec<&'a str>,
    /// Whether the plan has to know every link, so that all files are read again first.
    pub rereads_all: bool,
    /// The rules whose new errors do not refuse the write, and come back as warnings.
    pub tolerated: &'a [&'static Rule],
}

/// Who authorises a write.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Authority {
    Tool,
    /// It alone may add to what a source says of its thread.
    Import,
    /// A person's own command, which no policy holds up.
    Command,
    /// A person's decision. It needs the grant to review, instead of the one to write.
    Decision,
}

impl Authority {
    pub(super) fn is_persons(self) -> bool {
        matches!(self, Authority::Command | Authority::Decision)
    }
}

/// What a write did, or with `dry_run` would do.
#[derive(Debug, Default, Serialize)]
pub struct Receipt {
    /// `None` if nothing was written.
    pub change_id: Option<ChangeId>,
    pub commit_sha: Option<String>,
    /// Whether what the caller asked for is on the disk and would survive a power cut.
    pub durable: bool,
    pub orphan_stubs_removed: Vec<EntityId>,
    pub warnings: Vec<Warning>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dry_run: bool,
    /// A unified diff, for a dry run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    #[serde(flatten)]
    pub waiting: Option<Waiting>,
}

impl Receipt {
    /// For an answer that lists the broken links itself.
    pub fn drop_broken_links(&mut self) {
        self.warnings
            .retain(|it| !matches!(it, Warning::Finding(it) if it.rule == UNRESOLVED_LINK.name));
    }

    /// Whether the files are as they were until a person confirms the change.
    pub fn is_held(&self) -> bool {
        self.waiting.as_ref().is_some_and(|it| it.status == ChangeStatus::Proposed)
    }
}
