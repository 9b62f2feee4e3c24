//! `wikic.toml`, checked and ready to use.

mod checkpoints;
mod evidence;
mod file;
mod globs;
mod language;
mod load;
mod path_settings;
mod principals;
mod private;
mod review;
mod search;
mod sites;

#[cfg(test)]
mod tests;

use compact_str::CompactString;

use crate::EntityId;
use crate::flavor::{Markers, Site};
use crate::paths;
use crate::rules::{Rule, Severity};
use crate::text::{Span, fold};

pub use checkpoints::CheckpointAge;
pub use evidence::EvidenceConfig;
pub use file::{GitConfig, Origin, config_json_schema};
pub use globs::Globs;
pub(crate) use globs::{composed, literal_start};
pub use language::Language;
pub use path_settings::{PathKind, PathSetting};
pub use principals::{
    Grant, LOCAL_PERSON, Principal, PrincipalKind, Verb, Visibility, is_principal_name,
};
pub use private::{PRIVATE_FOLDER, may_refer_to, private_owner};
pub use review::ReviewConfig;
pub use search::SearchConfig;

pub const CONFIG_FILE: &str = "wikic.toml";

#[derive(Clone, Debug)]
pub struct Config {
    /// Never empty, and in the order of the file.
    mems: Vec<Mem>,
    pub exclude: Globs,
    /// What is read although git ignores it, or it lies behind a symlink.
    pub include: Globs,
    pub unchecked: Globs,
    names_unchecked: bool,
    /// What gives each mem its flavor, unless `wikic.toml` names one.
    pub markers: Markers,
    pub(crate) path_settings: Vec<PathSetting>,
    /// Later entries win.
    levels: Vec<RuleLevel>,
    /// The names among them that only a schema can declare, each with its place in `wikic.toml`.
    pub(crate) house_rule_names: Vec<(CompactString, Span)>,
    pub git: GitConfig,
    pub checkpoints: CheckpointAge,
    pub evidence: EvidenceConfig,
    pub review: ReviewConfig,
    pub search: SearchConfig,
    /// With none, there are no grants to keep to.
    pub principals: Vec<Principal>,
    /// The workspace's folder within its git repository. Empty if that is the root, or there is none.
    pub folder_in_repository: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemId(u32);

/// A named folder of entities. It owns their ids and bounds their links.
#[derive(Clone, Debug)]
pub struct Mem {
    pub id: MemId,
    pub name: String,
    /// The name of its folders in private storage, which may be an earlier one.
    private_name: String,
    /// Its folder, as a workspace path.
    pub path: String,
    /// Where `wikic.toml` gives the folder.
    pub path_span: Span,
    /// Each schema reference, with its place in `wikic.toml`.
    pub schemas: Vec<(String, Span)>,
    pub version: Option<String>,
    pub links_to: Vec<MemId>,
    pub require_type: bool,
    pub origin: Origin,
    pub language: Language,
    choices: sites::LinkChoices,
    sites: Vec<Site>,
    /// For the files that none of `sites` holds.
    own_site: Site,
    private_site: Site,
}

#[derive(Clone, Debug)]
struct RuleLevel {
    rule: CompactString,
    paths: Option<Globs>,
    severity: Option<Severity>,
}

/// Whether a folder is another or lies below it. Names are compared as in links.
fn is_within(folder: &str, outer: &str) -> bool {
    let mut names = folder.split('/');
    let is_next = |name| names.next().is_some_and(|it| it == name || fold(it) == fold(name));
    outer.split_terminator('/').all(is_next)
}

impl MemId {
    /// The mem's place in `Config::mems`.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Mem {
    /// A workspace path of this mem, relative to the mem's folder or to its private one.
    pub fn relative<'a>(&self, path: &'a str) -> &'a str {
        let private = private::split(path).map(|(_, rest)| rest);
        private.or_else(|| paths::strip_folder(path, &self.path)).unwrap_or(path)
    }

    /// The id of the entity at a workspace path of this mem.
    pub fn entity_id(&self, path: &str) -> EntityId {
        let name = paths::without_note_extension(self.relative(path));
        match private_owner(path) {
            Some(owner) => EntityId::new(&self.name, &format!("~{owner}/{name}")),
            None => EntityId::new(&self.name, name),
        }
    }

    pub fn may_link_to(&self, other: MemId) -> bool {
        other == self.id || self.links_to.contains(&other)
    }
}

impl Config {
    pub fn mems(&self) -> &[Mem] {
        &self.mems
    }

    pub fn mem(&self, id: MemId) -> &Mem {
        &self.mems[id.index()]
    }

    pub fn mem_named(&self, name: &str) -> Option<&Mem> {
        let name = fold(name);
        self.mems.iter().find(|mem| fold(&mem.name) == name)
    }

    /// The innermost mem that holds a workspace path.
    pub fn mem_of(&self, path: &str) -> Option<&Mem> {
        if let Some(owner) = private_owner(path) {
            let (name, _) = private::split(path).filter(|_| is_principal_name(owner))?;
            return self.mems.iter().find(|mem| mem.private_name == name);
        }
        let holders = self.mems.iter().filter(|mem| paths::strip_folder(path, &mem.path).is_some());
        holders.max_by_key(|mem| mem.path.len())
    }

    /// Splits `mem:path` or `mem--path`, if it starts with the name of a mem.
    pub fn split_mem_prefix<'a>(&self, text: &'a str) -> Option<(&Mem, &'a str)> {
        let separators = text.match_indices(':').take(1).chain(text.match_indices("--").take(8));
        separators.into_iter().find_map(|(at, separator)| {
            Some((self.mem_named(&text[..at])?, text[at + separator.len()..].trim_start()))
        })
    }

    /// The workspace path of a link's target that starts at the root of the git repository, if that
    /// root lies above the workspace's.
    pub(crate) fn path_from_repository(&self, target: &str) -> Option<String> {
        let folder = Some(&self.folder_in_repository).filter(|folder| !folder.is_empty())?;
        Some(paths::relative(folder, &paths::join("", target)))
    }

    /// How a rule is reported in a file. `None` is off.
    pub fn severity(&self, rule: &'static Rule, path: &str) -> Option<Severity> {
        let applies = |level: &&RuleLevel| {
            level.rule == rule.name && level.paths.as_ref().is_none_or(|paths| paths.matches(path))
        };
        self.levels.iter().rev().find(applies).map_or(rule.default, |level| level.severity)
    }

    /// Whether the rule is on for any file, so that a costly one can be skipped.
    pub fn may_report(&self, rule: &'static Rule) -> bool {
        let levels = || self.levels.iter().filter(|level| level.rule == rule.name);
        let everywhere = levels().rfind(|level| level.paths.is_none());
        everywhere.map_or(rule.default, |level| level.severity).is_some()
            || levels().any(|level| level.paths.is_some() && level.severity.is_some())
    }

    /// Makes a rule an error in every file, whatever the config says.
    pub fn deny(&mut self, rule: &str) {
        self.levels.push(RuleLevel {
            rule: rule.into(),
            paths: None,
            severity: Some(Severity::Error),
        });
    }
}
