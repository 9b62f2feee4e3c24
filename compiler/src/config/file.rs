//! The shape of `wikic.toml` as it is written.

use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

pub(super) type Text = Spanned<String>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ConfigFile {
    pub format: Option<Spanned<i64>>,
    pub exclude: Vec<Text>,
    pub unchecked: Option<Vec<Text>>,
    pub mems: IndexMap<Text, MemTable>,
    pub rules: IndexMap<Text, Text>,
    pub overrides: Vec<OverrideTable>,
    pub git: GitConfig,
    #[serde(rename = "principals")]
    pub _principals: toml::Table,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct MemTable {
    pub path: Option<Text>,
    pub schemas: Vec<Text>,
    pub version: Option<String>,
    pub links_to: Vec<Text>,
    pub require_type: bool,
    pub origin: Origin,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct OverrideTable {
    pub paths: Vec<Text>,
    pub rules: IndexMap<Text, Text>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GitConfig {
    /// Whether each write is committed.
    pub commit: bool,
}

/// Whose text a mem holds. Agents are told not to trust a third party's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    #[default]
    FirstParty,
    ThirdParty,
}
