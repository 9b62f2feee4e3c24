//! The shape of `wikic.toml` as it is written. The doc comments are what editors show as hover text.

use indexmap::IndexMap;
use schemars::{JsonSchema, SchemaGenerator, json_schema};
use serde::Deserialize;
use toml::Spanned;

use super::checkpoints::CheckpointTable;
use super::evidence::EvidenceConfig;
use super::language::Language;
use super::principals::PrincipalTable;
use super::review::ReviewTable;
use super::search::SearchConfig;
use crate::flavor::{Flavor, LinksTable};
use crate::rules::{RULES, Severity};

/// The JSON Schema of `wikic.toml`, for editors.
pub fn config_json_schema() -> serde_json::Value {
    crate::schema::json_schema_of::<ConfigFile>()
}

pub(super) type Text = Spanned<String>;

/// The settings of a wikic workspace. Every key is optional.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "wikic.toml")]
pub(super) struct ConfigFile {
    /// The version of this file's format. This is 1.
    #[schemars(with = "i64")]
    pub format: Option<Spanned<i64>>,
    /// Patterns, as in .gitignore, of files that are not read at all.
    #[schemars(with = "Vec<String>")]
    pub exclude: Vec<Text>,
    /// Patterns of files that are read although git ignores them, or they lie behind a symlink.
    #[schemars(with = "Vec<String>")]
    pub include: Vec<Text>,
    /// The tool whose reading of links counts. The default is the one whose settings file is found.
    #[schemars(with = "Flavor")]
    pub flavor: Option<Flavor>,
    pub links: LinksTable,
    /// The language whose word forms and stop words search goes by. The default is English.
    pub language: Language,
    /// Patterns of files that can be linked to but are never reported, such as templates.
    #[schemars(with = "Vec<String>")]
    pub unchecked: Option<Vec<Text>>,
    /// The folders of entities, by name. With none, the whole workspace is one mem.
    #[schemars(with = "IndexMap<String, MemTable>")]
    pub mems: IndexMap<Text, MemTable>,
    /// The level of each rule that is not to have its default.
    #[schemars(schema_with = "rule_levels")]
    pub rules: IndexMap<Text, Text>,
    /// Other levels for some paths. Later entries win.
    pub overrides: Vec<OverrideTable>,
    /// How writes reach git.
    pub git: GitConfig,
    /// Whether search goes by meaning too.
    pub search: SearchConfig,
    /// When checkpoints are overdue.
    pub checkpoints: CheckpointTable,
    /// Whose mail is our own, and which proposed links count.
    pub evidence: EvidenceConfig,
    /// Which of the agents' writes wait for a person.
    pub review: ReviewTable,
    /// The people and agents who have access, by name.
    #[schemars(with = "IndexMap<String, PrincipalTable>")]
    pub principals: IndexMap<Text, PrincipalTable>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct MemTable {
    /// The mem's folder, from this file. The default is `.`.
    #[schemars(with = "String")]
    pub path: Option<Text>,
    /// Built-in schemas, such as `default@1.0.0`, and paths of schema files.
    #[schemars(with = "Vec<String>")]
    pub schemas: Vec<Text>,
    /// The version of the mem's content, which agents are shown.
    pub version: Option<String>,
    /// The other mems that its entities may link into.
    #[schemars(with = "Vec<String>")]
    pub links_to: Vec<Text>,
    /// Report each file that has no type.
    pub require_type: bool,
    /// Whose text it holds. Agents are told not to trust a third party's.
    pub origin: Origin,
    /// The language of this mem's notes, for search.
    #[schemars(with = "Language")]
    pub language: Option<Language>,
    /// The tool whose reading of links counts in this mem.
    #[schemars(with = "Flavor")]
    pub flavor: Option<Flavor>,
    pub links: LinksTable,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OverrideTable {
    /// Patterns of the files that these levels apply to.
    #[schemars(with = "Vec<String>")]
    pub paths: Vec<Text>,
    /// The level of each rule in those files.
    #[schemars(schema_with = "rule_levels")]
    pub rules: IndexMap<Text, Text>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GitConfig {
    /// Whether each write is committed.
    pub commit: bool,
}

/// Whose text a mem holds. Agents are told not to trust a third party's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    #[default]
    FirstParty,
    ThirdParty,
}

fn rule_levels(_: &mut SchemaGenerator) -> schemars::Schema {
    let rules = RULES.iter().map(|rule| {
        let default = rule.default.map_or("off", Severity::name);
        let description = format!("{} Default: {default}.", rule.summary);
        let levels = ["error", "warn", "warning", "hint", "off"];
        (rule.name, json_schema!({ "description": description, "enum": levels }))
    });
    let rules: IndexMap<_, _> = rules.collect();
    let of_schema = json_schema!({ "description": "A rule of a schema.", "enum": ["error", "warn", "warning", "hint", "off"] });
    json_schema!({ "type": "object", "properties": rules, "additionalProperties": of_schema })
}
