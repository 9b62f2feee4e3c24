//! Listing, showing and deciding as one person, and printing the result.

use std::io::Write;
use std::process::ExitCode;

use serde::Serialize;
use wikic_compiler::text::decode;
use wikic_engine::Engine;
use wikic_engine::access::Caller;
use wikic_engine::refusal::{Code, Refusal};
use wikic_engine::write::Warning;
use wikic_review::{
    Decision, DecisionOptions, Detail, Filter, Item, Matches, PrivateSource, Selection, decide,
    inbox_matching,
};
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
    /// With a filter: the value of `--until` for a decision on just these.
    #[serde(skip_serializing_if = "Option::is_none")]
    until: Option<String>,
}

impl Reviewer<'_> {
    pub fn list(&self, includes_settled: bool, filter: &Filter) -> Outcome {
        let ((changes, unreadable), matches) = self.engine.review(&self.person, |view| {
            let matches = if filter.is_empty() { None } else { Some(Matches::of(view, filter)) };
            if !includes_settled {
                return Ok((inbox_matching(view, filter), matches));
            }
            let history = view.history();
            let changes = history.changes.iter().filter(|it| filter.matches(view, it));
            Ok(((changes.map(|it| Item::of(view, it)).collect(), history.damaged), matches))
        })?;
        for Damage { path, cause, .. } in &unreadable {
            output::note(&format!("cannot read `{path}`: {cause}"));
        }
        let until = matches.as_ref().and_then(|it| it.until.clone());
        if matches.is_some() && until.is_none() && changes.is_empty() {
            output::note("no change in the history matches this filter");
        }
        self.print(Ok(ChangeList { changes, unreadable, until }), |out, listing| {
            output::review::write_list(out, &listing.changes, !includes_settled)?;
            matches.iter().try_for_each(|it| output::review::write_matches(out, it))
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

    /// The warnings that the decision would give. A refusal is left to the decision itself.
    pub fn warn_of(&self, decision: &Decision) -> Result<(), Failure> {
        let options = DecisionOptions { is_dry_run: true, ..self.options };
        let Ok(outcome) = decide(self.engine, &self.person, decision, &options) else {
            return Ok(());
        };
        Ok(output::to_stdout(|out| output::review::write_warnings(out, &outcome))?)
    }

    pub fn apply_selection(&self, selection: &Selection, skips_collisions: bool) -> Outcome {
        let decision = selection.decision(skips_collisions);
        let is_undo = selection.action.is_undo();
        let mut outcome = match decide(self.engine, &self.person, &decision, &self.options) {
            Ok(outcome) => outcome,
            Err(refusal) if is_undo && !skips_collisions && refusal.code == Code::EditsCollide => {
                return self.refuse(refusal.with_remedy("`--skip-collisions` undoes the rest"));
            }
            Err(refusal) => return self.refuse(refusal),
        };
        // People have been told already.
        if self.prints_json {
            let left_out = selection.left_out.iter().map(|(item, obstacle)| Warning::Notice {
                rule: "left-out",
                message: format!("left out {}: {}", item.change_id, obstacle.cause()),
                help: "decide on it by itself",
            });
            outcome.receipt.warnings.extend(left_out);
        }
        self.print(Ok(outcome), |out, outcome| {
            output::review::write_outcome(out, outcome)?;
            match &outcome.receipt.change_id {
                _ if !is_undo || outcome.receipt.dry_run => Ok(()),
                Some(id) => writeln!(out, "to take it back: wikic review revert {id}"),
                None => {
                    writeln!(out, "to take it back: `wikic review reopen` with the same filter")
                }
            }
        })
    }

    pub fn refuse(&self, refusal: Refusal) -> Outcome {
        self.print(Err::<(), _>(refusal), |_, ()| Ok(()))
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
