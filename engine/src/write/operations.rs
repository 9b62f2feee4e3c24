//! The writes that the command line makes for a person.

use wikic_compiler::Snapshot;
use wikic_compiler::rename::{Move, Rename};

use super::{Receipt, Request, plan_rename};
use crate::refusal::Refusal;
use crate::{Caller, Engine};

impl Engine {
    /// Moves a note, attachment or folder, and gives the number of notes whose links it respelled.
    pub fn rename_path(
        &self,
        caller: &Caller,
        from: &str,
        to: &str,
        is_dry_run: bool,
    ) -> Result<(usize, Receipt), Refusal> {
        let request = Request {
            action: "rename",
            is_dry_run,
            is_direct: true,
            rereads_all: true,
            ..Request::default()
        };
        self.write(caller, &request, |view, plan| {
            plan_rename(
                view,
                plan,
                &Rename::Paths(vec![Move { from: from.into(), to: to.into() }]),
            )?;
            plan.summary = format!("Rename {from} to {to}");
            Ok(plan.files.iter().filter(|file| file.before != file.after).count())
        })
    }

    /// Gives notes new texts as one change, without stamps. `texts` gives each note's workspace path
    /// and text, and runs again if one of them turns out to have been edited.
    pub fn rewrite(
        &self,
        caller: &Caller,
        is_dry_run: bool,
        texts: impl Fn(&Snapshot) -> Vec<(std::sync::Arc<str>, String)>,
    ) -> Result<Receipt, Refusal> {
        // Mending broken YAML can uncover errors that were there all along.
        let request = Request {
            action: "fix",
            is_direct: true,
            is_dry_run,
            tolerated: wikic_compiler::rules::RULES,
            ..Request::default()
        };
        let written = self.write(caller, &request, |view, plan| {
            for (path, text) in texts(view.unfiltered()) {
                let entity = view.entity_at(&path).ok_or_else(|| view.not_found(&path))?;
                plan.change(&path, entity.content(), Some(&path), Some(text));
            }
            plan.summary = "Apply safe fixes".into();
            Ok(())
        });
        written.map(|((), receipt)| receipt)
    }
}
