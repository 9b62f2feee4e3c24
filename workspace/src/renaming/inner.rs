//! A rename that is made from outside the workspace that it lies in.

use wikic_compiler::paths;
use wikic_compiler::rename::{self, FileEdits, Move, Plan, Rename, RenameError, SettingsEdits};

use crate::workspace::{Located, OpenOptions, Workspace};

impl Workspace {
    /// Only an inner workspace knows its own settings, and how its links are read. So for a move
    /// within one, its plan adds the edits of those settings, and replaces those of its notes.
    pub fn follow_in_inner_workspaces(
        &self,
        what: &Rename,
        plan: &mut Plan,
    ) -> Result<(), RenameError> {
        let snapshot = self.snapshot();
        for folder in self.inner_workspaces() {
            let within = |path: &str| match paths::strip_folder(path, &folder) {
                None | Some("") => None,
                Some(rest) => Some(rest.to_owned()),
            };
            let moves = plan
                .moves
                .iter()
                .map(|it| Some(Move { from: within(&it.from)?, to: within(&it.to)? }));
            let Some(moves) = moves.collect::<Option<Vec<Move>>>() else { continue };
            let options = OpenOptions { is_shared_only: true, ..OpenOptions::default() };
            let inner = Workspace::open(&self.absolute(&folder), options);
            let (own, what_within) = (inner.snapshot(), Rename::Paths(moves));
            if !inner.is_configured() {
                continue;
            }
            let mut own_plan = rename::plan(&own, &what_within)?;
            inner.follow_in_inner_workspaces(&what_within, &mut own_plan)?;
            inner.follow_in_baselines(&mut own_plan);

            let outer_path = |path: &str| paths::join(&folder, path);
            plan.settings.retain(|it| within(&it.path).is_none());
            plan.settings.extend(
                own_plan
                    .settings
                    .into_iter()
                    .map(|it| SettingsEdits { path: outer_path(&it.path).into(), ..it }),
            );
            // The edits of a new title are in the outer plan alone.
            if !matches!(what, Rename::Paths(_)) {
                continue;
            }
            plan.edits.retain(|it| {
                within(snapshot.path(it.file)).is_none_or(|path| own.file(&path).is_none())
            });
            for FileEdits { file, edits } in own_plan.edits {
                let outer = snapshot.file(&outer_path(own.path(file)));
                if let Some(outer) = outer.filter(|it| snapshot.text(*it) == own.text(file)) {
                    plan.edits.push(FileEdits { file: outer, edits });
                }
            }
            plan.edits.sort_by_key(|it| snapshot.path(it.file));
        }
        Ok(())
    }

    /// Whether a file may hold settings of an inner workspace.
    pub fn may_be_inner_settings(&self, path: &str) -> bool {
        let is_data = [".toml", ".yaml", ".yml", ".json"].iter().any(|it| path.ends_with(it));
        let mut folders = paths::ancestors(paths::folder_of(path)).filter(|it| !it.is_empty());
        is_data && folders.any(|folder| Located::is_marked_root(&self.absolute(folder)))
    }
}
