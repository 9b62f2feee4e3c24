//! The tags and further scopes under which a new entity is found.

use wikic_compiler::syntax::is_tag_character;
use wikic_compiler::text::{excerpt, fold};
use wikic_compiler::{Scope, paths};

use super::Draft;
use crate::list::List;

const LONGEST_TAGS: usize = 1000;
const LONGEST_SCOPE: usize = 200;
const MAX_SCOPES: usize = 50;

impl Draft<'_> {
    /// A space would make two tags of one, so it becomes a hyphen.
    pub(crate) fn set_tags(&mut self, argument: &str, tags: Option<&List>) {
        let given = tags.map(List::items).unwrap_or_default();
        let length = given.join(",").chars().count();
        if length > LONGEST_TAGS {
            return self.fault(
                argument,
                format!("has {length} characters, and the limit is {LONGEST_TAGS}"),
            );
        }
        let tags = given
            .iter()
            .map(|tag| Vec::from_iter(tag.trim_start_matches('#').split_whitespace()).join("-"));
        let tags = Vec::from_iter(tags.filter(|tag| tag.contains(is_tag_character)));
        if !tags.is_empty() {
            self.stamp("tags", &tags.into());
        }
    }

    /// The value of `wikic.also`: folders of the own mem, and `<mem>:<folder>` for another.
    pub(crate) fn further_scopes(&mut self, argument: &str, also: Option<&List>) -> Vec<String> {
        let given = also.map(List::items).unwrap_or_default();
        if given.len() > MAX_SCOPES {
            self.fault(argument, format!("must have at most {MAX_SCOPES} items"));
            return Vec::new();
        }
        let own = fold(paths::folder_of(self.mem.relative(&self.path)));
        let mut kept = indexmap::IndexMap::new();
        for scope in given {
            let meant = self.view.scope_for_type(Some(&Scope::from(scope)), self.type_name());
            let problem = match self.view.split_scope(&meant.unwrap_or_default()) {
                _ if scope.chars().count() > LONGEST_SCOPE => "is longer than 200 characters",
                (None, _) => "begins with no mem's name",
                (_, folder) if folder.split('/').any(|it| it == "..") => "leaves its mem",
                (_, folder) if folder.contains(|c: char| c == ':' || c.is_control()) => {
                    "is no folder's name"
                }
                (Some(mem), folder) => {
                    let is_own = mem.name == self.mem.name;
                    if !(is_own && paths::ancestors(&own).any(|above| fold(&folder) == above)) {
                        let stored = if is_own { folder } else { format!("{}:{folder}", mem.name) };
                        kept.entry(fold(&stored)).or_insert(stored);
                    }
                    continue;
                }
            };
            self.fault(argument, format!("holds `{}`, which {problem}", excerpt(scope)));
        }
        kept.into_values().collect()
    }
}
