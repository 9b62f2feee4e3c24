//! The steps of a transaction, as the plan stores them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use wikic_compiler::paths;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Step {
    Move {
        from: String,
        to: String,
        /// The files of a folder, by their paths in it.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        inside: Vec<String>,
        /// Its notes, by their paths in the folder, or by the empty path for a single one.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        notes: BTreeMap<String, MovedNote>,
    },
    Write(Write),
}

/// Git takes a moved note for a new one, which `git clean` deletes. So its text is kept too.
#[derive(Serialize, Deserialize)]
pub(super) struct MovedNote {
    pub hash: String,
    /// Whether other accounts could not read it.
    pub is_closed: bool,
}

/// Creates, edits or removes a file.
#[derive(Serialize, Deserialize)]
pub(super) struct Write {
    /// Where the file is after the moves.
    pub path: String,
    /// The hashes of the file, where there is one.
    pub before: Option<String>,
    pub after: Option<String>,
    /// The file whose attributes a new one takes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub like: Option<String>,
}

impl Step {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let source = if let Step::Move { from, .. } = self { Some(from.as_str()) } else { None };
        source.into_iter().chain([self.destination()])
    }

    pub fn destination(&self) -> &str {
        match self {
            Step::Move { to: path, .. } | Step::Write(Write { path, .. }) => path,
        }
    }
}

/// Finds where a file was before the moves.
pub(super) struct Sources<'a>(FxHashMap<&'a str, (usize, &'a str)>);

impl<'a> Sources<'a> {
    pub fn new(steps: &'a [Step]) -> Sources<'a> {
        let moves = steps.iter().enumerate().filter_map(|(index, step)| match step {
            Step::Move { from, to, .. } => Some((to.as_str(), (index, from.as_str()))),
            Step::Write(_) => None,
        });
        Sources(moves.collect())
    }

    /// The index of the move that brings a file to `path`, and the file's earlier path.
    pub fn of(&self, path: &str) -> Option<(usize, String)> {
        paths::ancestors(path).find_map(|to| {
            let (index, from) = self.0.get(to)?;
            Some((*index, format!("{from}{}", &path[to.len()..])))
        })
    }
}

/// Whether the file is wikic's own account of a change, and no note.
pub(super) fn is_record(path: &str) -> bool {
    path.starts_with(".wikic/") && !paths::is_note(path)
}
