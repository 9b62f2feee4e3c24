//! Listing, showing and deciding as one person, and printing the result.

use std::io::Write;
use std::process::ExitCode;

use serde::Serialize;
use wikic_compiler::paths;
use wikic_compiler::text::{decode, fold};
use wikic_engine::Engine;
use wikic_engine::access::Caller;
use wikic_engine::refusal::Refusal;
use wikic_review::{Decision, DecisionOptions, Detail, Item, PrivateSource, decide, inbox};
use wikic_workspace::changes::Damage;

use crate::failure::{Failure, Outcome};
use crate::output;

/// One run of the command.
pub(super) struct Reviewer<'a> {
    pub engine: &'a Engine,
    pub person: Caller,
    pub options: DecisionOptions<'a>,
    pub prints_json: bool,
}

#[derive(Serialize)]
struct ChangeList {
    changes: Vec<Item>,
    unreadable: Vec<Damage>,
}

impl Reviewer<'_> {
    pub fn list(
        &self,
        includes_settled: bool,
        scope: Option<String>,
        session: Option<String>,
    ) -> Outcome {
        let (mut changes, unreadable) = self.engine.review(&self.person, |view| {
            if !includes_settled {
                return Ok(inbox(view));
            }
            let history = view.history();
            Ok((history.changes.iter().map(|it| Item::of(view, it)).collect(), history.damaged))
        })?;
        let scope = fold(scope.as_deref().unwrap_or_default().trim_matches('/'));
        changes.retain(|item| {
            paths::strip_folder(&fold(&item.scope), &scope).is_some()
                && session.as_ref().is_none_or(|it| *it == item.session)
        });
        for Damage { path, cause, .. } in &unreadable {
            output::note(&format!("cannot read `{path}`: {cause}"));
        }
        self.print(Ok(ChangeList { changes, unreadable }), |out, listing| {
            output::review::write_list(out, &listing.changes, !includes_settled)
        })
    }

    pub fn show(&self, change_id: &str) -> Outcome {
        let detail = self.engine.review(&self.person, |view| Detail::of(view, change_id));
        self.print(detail, output::review::write_detail)
    }

    pub fn show_source(&self, change_id: &str) -> Outcome {
        let source = self.engine.review(&self.person, |view| PrivateSource::of(view, change_id));
        self.print(source, |out, PrivateSource { path, text, hash, .. }| {
            output::write_lines(out, &format!("{path}\n\n{text}"))?;
            let command = format!("wikic review confirm {change_id} --share-source {hash}");
            writeln!(out, "\nto share all of this: {command}")
        })
    }

    pub fn apply(&self, decision: &Decision) -> Outcome {
        let outcome = decide(self.engine, &self.person, decision, &self.options);
        self.print(outcome, output::review::write_outcome)
    }

    /// For a refusal the exit code is 1, since the command did run.
    fn print<T: Serialize>(
        &self,
        answer: Result<T, Refusal>,
        for_people: impl FnOnce(&mut dyn Write, &T) -> std::io::Result<()>,
    ) -> Outcome {
        output::to_stdout(|out| match &answer {
            Ok(data) if self.prints_json => output::json::write_value(out, data),
            Ok(data) => for_people(out, data),
            Err(refusal) if self.prints_json => output::json::write_value(out, refusal),
            Err(refusal) => output::review::write_refusal_details(out, refusal),
        })?;
        let Err(refusal) = answer else { return Ok(ExitCode::SUCCESS) };
        if !self.prints_json {
            Failure::from(refusal).report();
        }
        Ok(ExitCode::FAILURE)
    }
}

pub(super) fn read_text(file: &std::path::Path) -> Result<String, Failure> {
    let unreadable = |cause: String| {
        let message = format!("cannot read `{}`: {cause}", file.display());
        Failure::new(message, "nothing has been changed")
    };
    let bytes = std::fs::read(file).map_err(|error| unreadable(error.to_string()))?;
    Ok(decode(&bytes).map_err(|error| unreadable(error.to_string()))?.0.to_string())
}
