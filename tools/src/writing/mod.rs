//! The tools that write, and what they have in common.

pub(crate) mod archive;
mod backlink;
pub(super) mod checkpoint;
pub(super) mod create;
pub(super) mod delete;
pub(crate) mod draft;
pub(super) mod ingest;
pub(super) mod r#move;
mod placing;
mod quoting;
pub(super) mod refactor;
pub(super) mod relate;
pub(super) mod remember;
pub(super) mod rename;
pub(super) mod respond;
mod succession;
mod text_form;
pub(super) mod update;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_compiler::EntityId;
use wikic_engine::write::{Receipt, Request};
use wikic_workspace::ContentHash;

use crate::breadcrumbs::Breadcrumbs;
use crate::tool::Answer;

/// The arguments of every write.
#[derive(Default, Deserialize, JsonSchema)]
pub(crate) struct Terms {
    /// Only check, and give the diff.
    #[serde(default)]
    dry_run: bool,
    /// Why, for the history.
    #[schemars(length(max = 2000))]
    reason: Option<String>,
    /// Groups a conversation's writes.
    #[schemars(length(max = 200))]
    session: Option<String>,
}

impl Terms {
    pub(crate) fn request<'a>(
        &'a self,
        action: &'static str,
        rereads: impl IntoIterator<Item = &'a str>,
    ) -> Request<'a> {
        Request {
            action,
            is_dry_run: self.dry_run,
            reason: self.reason.as_deref(),
            session: self.session.as_deref(),
            rereads: Vec::from_iter(indexmap::IndexSet::<&str>::from_iter(rereads)),
            ..Request::default()
        }
    }
}

/// The entity that a write is about, as the write leaves it.
#[derive(Serialize)]
pub(crate) struct Subject {
    pub(crate) id: EntityId,
    #[serde(rename = "_hash")]
    pub(crate) hash: Option<ContentHash>,
    #[serde(rename = "_mem_schema")]
    pub(crate) mem_schema: Option<String>,
    /// For a `named` entity.
    #[serde(flatten)]
    pub(crate) breadcrumbs: Option<Breadcrumbs>,
}

/// The answer of every write: its subject, what the tool adds, and the receipt.
#[derive(Serialize)]
pub(crate) struct Written<T> {
    #[serde(flatten)]
    subject: Subject,
    #[serde(flatten)]
    details: T,
    #[serde(flatten)]
    receipt: Receipt,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untrusted: Vec<&'static str>,
}

impl<T> From<((Subject, T), Receipt)> for Written<T> {
    fn from(((mut subject, details), mut receipt): ((Subject, T), Receipt)) -> Written<T> {
        shorten_diff(&mut receipt);
        // A held write leaves the file as it was, so it gives no new lock token.
        subject.hash.take_if(|_| receipt.is_held());
        // A diff quotes whatever files the write touches.
        let mut untrusted = Vec::from_iter(receipt.diff.as_ref().map(|_| "diff"));
        untrusted.extend(subject.breadcrumbs.iter().flat_map(|_| ["title", "path"]));
        Written { subject, details, receipt, untrusted }
    }
}

impl<T: Serialize> Answer for Written<T> {
    fn text(&self) -> String {
        text_form::of_write(self)
    }
}

fn shorten_diff(receipt: &mut Receipt) {
    const LONGEST_DIFF: usize = 24_000;
    if let Some(diff) = receipt.diff.as_mut().filter(|diff| diff.len() > LONGEST_DIFF) {
        let rest = diff.split_off(diff.floor_char_boundary(LONGEST_DIFF));
        diff.push_str(&format!("\n… and {} more lines\n", rest.lines().count()));
    }
}
