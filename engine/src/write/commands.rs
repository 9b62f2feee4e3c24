//! The writes that the command line makes for a person.

use std::cell::RefCell;

use wikic_compiler::rename::{self, Rename};
use wikic_workspace::check::FixedFile;

use super::request::{Authority, Receipt, Request};
use crate::access::Caller;
use crate::engine::Engine;
use crate::plan::plan_rename;
use crate::refusal::Refusal;

impl Engine {
    /// Moves a note, attachment or folder, and gives the number of notes whose links it respelled.
    pub fn rename_path(
        &self,
        caller: &Caller,
        from: &str,
        to: &str,
        is_dry_run: bool,
    ) -> Result<(usize, Receipt), Refusal> {
        let request =
            Request { action: "rename", is_dry_run, rereads_all: true, ..Request::default() };
        self.write(caller, Authority::Command, &request, |view, plan| {
            plan_rename(
                view,
                plan,
                &Rename::Paths(vec![rename::Move { from: from.into(), to: to.into() }]),
            )?;
            plan.summary = format!("Rename {from} to {to}");
            Ok(plan.files.iter().filter(|file| file.before != file.after).count())
        })
    }

    /// Writes planned fixes, all or none. A note that was edited since is taken out of `files`.
    pub fn write_fixes(
        &self,
        caller: &Caller,
        files: &mut Vec<FixedFile>,
    ) -> Result<Receipt, Refusal> {
        // Mending broken YAML can uncover errors that were there all along.
        let request = Request {
            action: "fix",
            tolerated: wikic_compiler::rules::RULES,
            ..Request::default()
        };
        let files = RefCell::new(files);
        let written = self.write(caller, Authority::Command, &request, |view, plan| {
            files.borrow_mut().retain(|file| {
                let entity = view.entity_at(&file.path).filter(|it| it.text() == &*file.before);
                let Some(entity) = entity else { return false };
                plan.change(
                    &file.path,
                    entity.content(),
                    Some(&file.path),
                    Some(file.after.to_string()),
                );
                true
            });
            plan.summary = "Apply safe fixes".into();
            Ok(())
        });
        written.map(|((), receipt)| receipt)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use wikic_workspace::{OpenOptions, Workspace};

    use super::*;

    #[test]
    fn a_note_that_is_edited_after_the_plan_keeps_the_edit() {
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        for (path, text) in
            [("oak.md", "# Big oak"), ("a.md", "[[Big oak]]"), ("b.md", "[[Big oak]]")]
        {
            fs::write(root.join(path), text).unwrap();
        }
        let mut workspace = Workspace::open(&root, OpenOptions::default());
        let mut files = workspace.plan_fixes(&[String::new()]);
        fs::write(root.join("a.md"), "[[Big oak]] by hand").unwrap();

        Engine::from_workspace(workspace).write_fixes(&Caller::local_person(), &mut files).unwrap();
        let texts = ["a.md", "b.md"].map(|path| fs::read_to_string(root.join(path)).unwrap());
        assert_eq!(texts, ["[[Big oak]] by hand", "[[oak|Big oak]]"]);
        assert_eq!(files.len(), 1);
    }
}
