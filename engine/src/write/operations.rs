//! The writes that the command line makes for a person.

use std::fs::{self, File};
use std::io::ErrorKind;

use wikic_compiler::Snapshot;
use wikic_compiler::rename::{Move, Rename};

use super::{Receipt, Request, plan_rename, write_failed};
use crate::evidence::questions::QuestionBook;
use crate::refusal::Refusal;
use crate::state::{LOCAL_FOLDER, SEARCH_CACHE};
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

    /// After a purge: deletes what else may repeat the text of these files. The search index keeps
    /// the words of a deleted line until its segment is merged.
    pub fn forget_copies_of(&self, person: &Caller, paths: &[String]) -> Result<(), Refusal> {
        let layout = self.layout();
        let forget = |place| {
            let mut book = QuestionBook::open(place, File::lock)?;
            book.state.asked.retain(|question| !paths.contains(&question.path));
            book.save()
        };
        let place = self.read(person, |view| Ok(QuestionBook::place(view)))?;
        if place.as_ref().is_some_and(|(_, folder)| QuestionBook::exists(&layout, folder)) {
            forget(place).map_err(|error| write_failed("questions.json", &error))?;
        }
        let index = format!("{LOCAL_FOLDER}/{SEARCH_CACHE}");
        let segments = fs::read_dir(layout.absolute(&index)).into_iter().flatten().flatten();
        let removed = segments.map(|it| fs::remove_file(it.path())).filter_map(Result::err);
        let mut errors = removed.filter(|error| error.kind() != ErrorKind::NotFound);
        errors.next().map_or(Ok(()), |error| Err(write_failed(&layout.shown(&index), &error)))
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
