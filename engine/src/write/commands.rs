//! The writes that the command line makes for a person.

use std::cell::RefCell;

use wikic_compiler::paths;
use wikic_compiler::refactor::Refactoring;
use wikic_compiler::rename::{self, Rename};
use wikic_compiler::text::excerpt;
use wikic_workspace::Leftover;
use wikic_workspace::check::FixedFile;

use super::request::{Authority, Receipt, Request};
use crate::access::Caller;
use crate::engine::Engine;
use crate::plan::plan_with_leftovers;
use crate::refactoring::{Refactored, plan_refactoring};
use crate::refusal::{Code, Refusal};
use crate::removal::{BrokenLink, keep_former_links, plan_removal};

/// What a rename did besides moving.
pub struct Renamed {
    /// How many notes had a link respelled.
    pub notes: usize,
    /// The canvases, bases, settings files and baselines that were updated.
    pub other_files: Vec<String>,
    pub leftovers: Vec<Leftover>,
}

impl Engine {
    /// The workspace paths of the files that an id or a link text could mean.
    pub fn paths_named(&self, caller: &Caller, text: &str) -> Result<Vec<String>, Refusal> {
        self.read(caller, |view| {
            let files =
                view.snapshot.files_named(text).into_iter().filter(|it| view.may_know_of(*it));
            Ok(files.map(|file| view.snapshot.path(file).to_string()).collect())
        })
    }

    /// `Site::stem_of_page` in the site of the note at `path`.
    pub fn stem_of_page(
        &self,
        caller: &Caller,
        path: &str,
        name: &str,
    ) -> Result<Option<String>, Refusal> {
        self.read(caller, |view| {
            let site = view.snapshot.config().site_of(path).filter(|_| paths::is_note(path));
            Ok(site.and_then(|site| site.stem_of_page(name)))
        })
    }

    /// Moves a note, attachment or folder.
    pub fn rename_path(
        &self,
        caller: &Caller,
        from: &str,
        to: &str,
        is_dry_run: bool,
    ) -> Result<(Renamed, Receipt), Refusal> {
        let request =
            Request { action: "rename", is_dry_run, rereads_all: true, ..Request::default() };
        self.write(caller, Authority::Command, &request, |view, plan| {
            let what = Rename::Paths(vec![rename::Move { from: from.into(), to: to.into() }]);
            let leftovers = plan_with_leftovers(view, plan, &what)?;
            plan.summary = format!("Rename {from} to {to}");
            let edited = plan.files.iter().filter(|file| file.before != file.after);
            let (notes, others): (Vec<_>, _) =
                edited.map(|it| it.path()).partition(|it| paths::is_note(it));
            let other_files = others.into_iter().map(String::from).collect();
            Ok(Renamed { notes: notes.len(), other_files, leftovers })
        })
    }

    /// Takes workspace paths. Gives the links that are left without their note.
    pub fn delete_notes(
        &self,
        caller: &Caller,
        paths: &[String],
        is_dry_run: bool,
    ) -> Result<(Vec<BrokenLink>, Receipt), Refusal> {
        let request =
            Request { action: "delete", is_dry_run, rereads_all: true, ..Request::default() };
        self.write(caller, Authority::Command, &request, |view, plan| {
            let mut broken = Vec::new();
            for path in indexmap::IndexSet::<&String>::from_iter(paths) {
                let entity = view.entity_at(path).ok_or_else(|| {
                    match view.workspace.absolute(path).exists() {
                        true => Refusal::new(
                            Code::InvalidPath,
                            format!("`{}` is no note of this workspace", excerpt(path)),
                        )
                        .with_remedy(
                            "only a note's text can be kept for a revert, so delete it by hand",
                        ),
                        false => view.not_found(path),
                    }
                })?;
                entity.readable_text()?;
                broken.extend(plan_removal(view, plan, &entity));
            }
            keep_former_links(view, plan);
            broken.retain(|it| !paths.contains(&it.path));
            if plan.files.len() > 1 {
                plan.summary = format!("Delete {} notes", plan.files.len());
            }
            Ok(broken)
        })
    }

    /// `filter` chooses the notes, as in a query.
    pub fn refactor(
        &self,
        caller: &Caller,
        what: &Refactoring,
        filter: Option<&str>,
        is_dry_run: bool,
    ) -> Result<(Refactored, Receipt), Refusal> {
        let request =
            Request { action: "refactor", is_dry_run, rereads_all: true, ..Request::default() };
        self.write(caller, Authority::Command, &request, |view, plan| {
            plan_refactoring(view, plan, what, filter, true)
        })
        .map_err(|refusal| crate::refactoring::with_cause(refusal, what))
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
                let content = view.snapshot.file(&file.path).map(|it| view.snapshot.content(it));
                let Some(content) = content.filter(|it| it.text() == Some(&file.before)) else {
                    return false;
                };
                plan.change(&file.path, content, Some(&file.path), Some(file.after.to_string()));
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
        let mut files = workspace.plan_fixes(&[String::new()], &[]);
        fs::write(root.join("a.md"), "[[Big oak]] by hand").unwrap();

        Engine::from_workspace(workspace).write_fixes(&Caller::local_person(), &mut files).unwrap();
        let texts = ["a.md", "b.md"].map(|path| fs::read_to_string(root.join(path)).unwrap());
        assert_eq!(texts, ["[[Big oak]] by hand", "[[oak|Big oak]]"]);
        assert_eq!(files.len(), 1);
    }
}
