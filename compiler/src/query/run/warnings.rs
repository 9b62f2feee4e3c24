//! What is wrong with a query that runs. Without a word of it, a typo would look like a true answer
//! with no rows.

use rustc_hash::FxHashSet;

use super::worker::Shared;
use super::{Found, Query, Warning};
use crate::Snapshot;
use crate::query::language::Variable;
use crate::query::names::{self, Likeness, Unknown, Vocabulary};
use crate::query::{Fault, Problem, World};

pub(super) fn unknown_names(
    snapshot: &Snapshot,
    shared: &Shared,
    found: &[Found],
) -> Result<Vec<Warning>, Problem> {
    const LIKELIEST: usize = 1000;
    let query = shared.query;
    // The rows have what the filter asks for, so the search mostly ends among them.
    let files = || {
        let rows = found.iter().take(LIKELIEST).filter_map(|it| it.row.file.as_ref());
        let visible = snapshot.files().filter(|file| (shared.visible)(snapshot, *file));
        rows.map(|it| snapshot.file_at(it.index)).chain(visible)
    };
    let mut unknown = shared.on_this_thread(snapshot, |worker| {
        Ok(names::unknown(
            &query.expressions(),
            query.rows,
            &|vocabulary| Some(vocabulary.in_files(snapshot, files())),
            &|target| worker.world.find(target).is_some(),
        ))
    })?;
    // A saved view may well ask for a tag or a folder that is yet to come.
    let is_worth_telling = |it: &Unknown| match it.vocabulary {
        Vocabulary::Properties | Vocabulary::Relationships => true,
        Vocabulary::ValuesOf(_) => it.likeness == Likeness::Slip,
        _ => !query.is_view || it.likeness >= Likeness::Near,
    };
    let mut seen = FxHashSet::default();
    unknown.retain(|it| is_worth_telling(it) && seen.insert(it.problem.fault.message.clone()));
    Ok(unknown.into_iter().map(|it| Warning { problem: it.problem, rows: None }).collect())
}

/// For a view without rows that was meant to be embedded in a note.
pub(super) fn unnamed_this(query: &Query) -> Option<Warning> {
    let (expression, node) = query.nodes().find(|it| it.1.is_variable(Variable::This))?;
    let help = "name the note that it should stand for with the option `this`";
    let fault = Fault::new(node.span, "`this` stands for the base itself", help);
    Some(Warning { problem: expression.problem(fault), rows: None })
}
