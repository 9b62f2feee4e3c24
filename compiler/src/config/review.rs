//! `[review]`: which writes apply at once, and which wait for a person.

use schemars::JsonSchema;
use serde::Deserialize;

use super::file::Text;
use super::load::Loader;
use super::{Mem, MemId, PathKind, is_within};
use crate::schema::ReviewMode;
use crate::text::snake_case;

#[derive(Clone, Debug, Default)]
pub struct ReviewConfig {
    /// Where people reach the server, without a last `/`.
    pub url: Option<String>,
    /// In the order of the file, after the preset's.
    policies: Vec<Policy>,
}

#[derive(Clone, Debug)]
struct Policy {
    /// A mem and a folder from its root. `None` is the whole workspace.
    scope: Option<(MemId, String)>,
    /// In `snake_case`.
    entity_type: Option<String>,
    mode: ReviewMode,
}

impl ReviewConfig {
    /// The nearest scope wins, then an entry that names the type, then the later one.
    pub fn mode(&self, mem: MemId, folder: &str, entity_type: Option<&str>) -> Option<ReviewMode> {
        let entity_type = entity_type.map(|name| snake_case(name).to_string());
        let applies = |policy: &&Policy| {
            policy.scope.as_ref().is_none_or(|it| it.0 == mem && is_within(folder, &it.1))
                && (policy.entity_type.is_none() || policy.entity_type == entity_type)
        };
        let nearness = |policy: &&Policy| {
            let depth = policy.scope.as_ref().map(|it| it.1.split_terminator('/').count());
            (depth, policy.entity_type.is_some())
        };
        self.policies.iter().filter(applies).max_by_key(nearness).map(|policy| policy.mode)
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ReviewTable {
    /// `curated` holds every shared write, unless a policy says otherwise.
    #[schemars(with = "Preset")]
    preset: Option<Preset>,
    /// The address at which people reach `wikic serve`, for the links that agents pass on.
    #[schemars(with = "String")]
    url: Option<Text>,
    /// Modes for scopes and types. The nearest scope wins.
    policy: Vec<PolicyTable>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Preset {
    Curated,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PolicyTable {
    /// `<mem>` or `<mem>/<folder>`. The mode holds there and below. The default is everywhere.
    #[serde(default)]
    #[schemars(with = "String")]
    scope: Option<Text>,
    /// Only entities of this type.
    #[serde(default, rename = "type")]
    #[schemars(with = "String")]
    entity_type: Option<Text>,
    mode: ReviewMode,
}

impl Loader {
    pub(super) fn review(&mut self, table: ReviewTable, mems: &[Mem]) -> ReviewConfig {
        let everything = Policy { scope: None, entity_type: None, mode: ReviewMode::Hold };
        let mut policies = Vec::from_iter(table.preset.map(|Preset::Curated| everything));
        policies.extend(table.policy.iter().map(|it| Policy {
            scope: it.scope.as_ref().and_then(|scope| self.scope("policy", scope, mems)),
            entity_type: it.entity_type.as_ref().map(|name| {
                self.note_path("policy", PathKind::TypeName, name);
                snake_case(name.get_ref()).to_string()
            }),
            mode: it.mode,
        }));
        ReviewConfig { url: table.url.map(|url| self.server_url(&url)), policies }
    }

    fn server_url(&mut self, written: &Text) -> String {
        let url = written.get_ref().trim().trim_end_matches('/');
        let host = url.strip_prefix("https://").or(url.strip_prefix("http://")).unwrap_or_default();
        if host.is_empty() || !host.chars().all(|c| c.is_alphanumeric() || "-._:[]".contains(c)) {
            let help = "give a scheme and a host, such as `https://wiki.example.org`, with no path";
            self.fault(written, "cannot read the address", help);
        }
        url.into()
    }
}
