//! The arguments of `remember`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use wikic_compiler::Scope;

use super::super::Terms;
use crate::list::List;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// One thing to a memory.
    #[schemars(length(min = 1, max = 5))]
    pub(super) memories: Vec<Memory>,
    /// Each end is a draft key or an existing id.
    #[serde(default)]
    #[schemars(length(max = 100))]
    pub(super) edges: Vec<Edge>,
    /// Makes a retry safe: a repeat writes nothing.
    #[schemars(length(max = 200))]
    pub(super) batch_id: Option<String>,
    /// From `schema`. The batch is refused if the schema has changed since.
    pub(super) schema_fingerprint: Option<String>,
    #[serde(flatten)]
    pub(super) terms: Terms,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("additionalProperties" = {}))]
pub(super) struct Memory {
    /// Its name in `edges`.
    pub(super) draft_key: Option<String>,
    /// A free-text type from `schema`.
    #[serde(rename = "type")]
    pub(super) type_name: Option<String>,
    /// Required. The fact itself, in one line.
    #[serde(default)]
    pub(super) title: String,
    /// Required. Markdown.
    #[serde(default)]
    pub(super) content: String,
    /// Words to find it by.
    pub(super) tags: Option<List>,
    /// `mem/folder`.
    pub(super) scope: Option<Scope>,
    /// More scopes whose reads should find it.
    pub(super) also: Option<List>,
    /// `private`, `project` (the default), `team` or `org`.
    pub(super) visibility: Option<String>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub(super) unknown: Map<String, Value>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Edge {
    /// The source.
    pub from: String,
    /// The relationship.
    #[serde(rename = "type")]
    pub rel_type: String,
    /// The target.
    pub to: String,
}
