//! Scopes: where an entity is filed, as `<mem>/<folder>`.

use schemars::JsonSchema;
use serde::Deserialize;
use wikic_compiler::text::fold;

use super::{Entity, View};

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Reach {
    #[default]
    Both,
    Down,
    Up,
    Here,
}

/// The part of the workspace that a read covers.
pub(crate) struct ReadScope {
    /// The mem and then the folders, folded.
    segments: Vec<String>,
    reach: Reach,
}

impl View<'_> {
    /// Nothing stands for the whole workspace. A scope that does not exist is no fault, so that it
    /// cannot be told from one that the caller may not read.
    pub(crate) fn scope(&self, scope: Option<&str>, reach: Option<Reach>) -> Option<ReadScope> {
        let written = scope?.trim().split(['/', '\\']).filter(|it| !matches!(*it, "" | "."));
        let mut segments: Vec<String> = written.map(|segment| fold(segment).into()).collect();
        if let [only] = &Vec::from_iter(self.mems())[..]
            && segments.first().is_none_or(|first| fold(only.name) != first)
        {
            segments.insert(0, fold(only.name).into());
        }
        Some(ReadScope { segments, reach: reach.unwrap_or_default() })
    }
}

impl ReadScope {
    pub(crate) fn covers(&self, entity: &Entity<'_>) -> bool {
        let (mem, folder) = (entity.mem().name, entity.folder());
        let filed = [mem].into_iter().chain(folder.split('/').filter(|it| !it.is_empty()));
        if filed.clone().zip(&self.segments).any(|(own, wanted)| fold(own) != wanted) {
            return false;
        }
        match filed.count().cmp(&self.segments.len()) {
            std::cmp::Ordering::Equal => true,
            std::cmp::Ordering::Less => matches!(self.reach, Reach::Both | Reach::Up),
            std::cmp::Ordering::Greater => matches!(self.reach, Reach::Both | Reach::Down),
        }
    }
}
