//! The workspaces that the given paths lie in.

use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use wikic_compiler::config::CONFIG_FILE;
use wikic_compiler::paths;
use wikic_compiler::rules::rule_named;
use wikic_workspace::{Located, Workspace, read_settings};

use super::args::{ALL_WARNINGS, Args};
use crate::commands::Context;
use crate::failure::Failure;

/// A workspace, and the workspace paths to report on.
pub(super) struct Target {
    pub workspace: ManuallyDrop<Workspace>,
    pub selection: Vec<String>,
    /// Whether it was found in the nearest target before it that is not such a one.
    pub is_inner: bool,
}

pub(super) type Selections = BTreeMap<PathBuf, Vec<String>>;

/// For each workspace's root, the workspace paths to report on.
pub(super) fn selections(context: &Context, paths: &[PathBuf]) -> Result<Selections, Failure> {
    let current = [PathBuf::from(".")];
    let given = if paths.is_empty() { &current } else { paths };
    let mut places = given.iter().map(|it| context.locate(it)).collect::<Result<Vec<_>, _>>()?;
    // Outer roots come first, so that a folder with no workspace of its own can join one.
    places.sort_by(|a, b| a.root.cmp(&b.root));
    let mut selections = Selections::new();
    for place in places {
        let root = match place.root.ancestors().find(|it| selections.contains_key(*it)) {
            Some(outer) if !Located::is_marked_root(&place.root) => outer,
            _ => &place.root,
        };
        let folder = Context { directory: root.to_owned() }.shown(&place.root);
        selections.entry(root.to_owned()).or_default().push(paths::join(&folder, &place.path));
    }
    Ok(selections)
}

/// Each selected workspace, followed by those that lie in its selected folders.
pub(super) fn open(context: &Context, args: &Args, mut selections: Selections) -> Vec<Target> {
    let mut targets = Vec::new();
    while let Some((root, selection)) = selections.pop_first() {
        let mut waiting = vec![(root, selection, false)];
        while let Some((root, selection, is_inner)) = waiting.pop() {
            let mut workspace = context.open(&root, args.deny.clone());
            workspace.cede_inner_workspaces();
            for folder in workspace.ceded().iter().rev() {
                let is_selected =
                    selection.iter().any(|it| paths::strip_folder(folder, it).is_some());
                if is_selected
                    && !workspace.config().unchecked.matches(&paths::join(folder, CONFIG_FILE))
                {
                    selections.remove(&workspace.absolute(folder));
                    waiting.push((workspace.absolute(folder), vec![String::new()], true));
                }
            }
            targets.push(Target { workspace, selection, is_inner });
        }
    }
    targets
}

/// A house rule has to be stated in one of the workspaces.
pub(super) fn require_known_rules(
    names: &[String],
    selections: &Selections,
) -> Result<(), Failure> {
    for name in names.iter().filter(|it| *it != ALL_WARNINGS && rule_named(it).is_err()) {
        let lookups = selections.keys().map(|root| read_settings(root).rule_named(name).map(drop));
        if let Some(Err(help)) = lookups.min() {
            return Err(Failure::new(format!("cannot deny `{name}`: no such rule"), help));
        }
    }
    Ok(())
}
