//! Running a query: find the rows, order them, group them, and compute the cells of one page.

mod names;
mod query;
mod rows;
mod worker;

use std::cmp::Ordering;

use indexmap::IndexMap;
use jiff::ZonedDateTime;
use rayon::prelude::*;

pub(crate) use names::strike_out;
pub(crate) use query::{
    Column, Filter, SUMMARIES, SortKey, Summary, SummaryFunction, direction, too_many_columns,
};
pub use query::{Query, Question};

use super::values::{Identity, order, sort_key, statistic};
use super::{Problem, Row, Value};
use crate::{FileId, Snapshot, paths};
use worker::{Shared, Worker};

/// Whoever asks, with the part of the workspace that they may see. No row, link, list, count or
/// suggestion tells of any other part.
pub trait Reader {
    fn snapshot(&self) -> &Snapshot<'_>;

    /// Whether the reader may know of a file. It is asked on several threads.
    fn visible(&self) -> Visible<'_>;

    /// Whose private notes a `link("name")` can lead to.
    fn owner(&self) -> Option<&str>;

    /// The notes that a search for all of these words finds. The error is why it cannot be made.
    fn matching(&self, words: &str) -> Result<Vec<FileId>, String>;

    /// The present, in the reader's time zone.
    fn now(&self) -> ZonedDateTime;
}

pub type Visible<'a> = Box<dyn Fn(&Snapshot, FileId) -> bool + Sync + 'a>;

#[derive(Clone, Copy, Debug, Default)]
pub struct Page {
    pub offset: usize,
    pub limit: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Answer {
    /// As they were written.
    pub columns: Vec<String>,
    /// The same, apart from those that a base gives a display name.
    pub headings: Vec<String>,
    /// Those of the page, group after group.
    pub rows: Vec<Vec<Value>>,
    /// On all pages.
    pub total: usize,
    /// The expression that the rows are grouped by.
    pub group_by: Option<String>,
    /// All of them, whichever the page.
    pub groups: Vec<Group>,
    /// Over all rows.
    pub summaries: Vec<(String, Value)>,
    pub warnings: Vec<Warning>,
    /// The files that were read for the cells, keys and summaries.
    pub sources: Vec<FileId>,
}

#[derive(Debug)]
pub struct Group {
    pub key: Value,
    pub count: usize,
    /// How many of the page's rows are its own.
    pub shown: usize,
    pub summaries: Vec<(String, Value)>,
}

#[derive(Debug)]
pub struct Warning {
    pub problem: Problem,
    /// For a fault of some rows: how many, and the file of the first.
    pub rows: Option<(usize, String)>,
}

/// A row that passed the filters.
struct Found {
    row: Row,
    /// As `sort_key` makes them.
    keys: smallvec::SmallVec<[Value; 1]>,
    /// Its place in the order of paths and lines, which settles ties.
    position: usize,
}

/// `base` is the file that holds the query, from which its links are resolved.
pub fn run(
    reader: &dyn Reader,
    query: &Query,
    base: Option<FileId>,
    this: Option<FileId>,
    page: Page,
) -> Result<Answer, Problem> {
    let snapshot = reader.snapshot();
    let files = Vec::from_iter(snapshot.files());
    let mut origins = Vec::from_iter(base.or(this).map(|file| snapshot.path(file).to_string()));
    for mem in snapshot.config().mems() {
        let private = reader.owner().map(|owner| mem.private_folder(owner));
        origins.extend(
            [mem.path.clone()].into_iter().chain(private).map(|folder| paths::join(&folder, "-")),
        );
    }
    let shared = Shared::new(reader, query, origins, this.or(base), files.len())?;
    let mut warnings = names::unknown(snapshot, &shared);

    let mut found = rows::find(snapshot, &shared, &files)?;
    found.iter_mut().enumerate().for_each(|(position, it)| it.position = position);
    let total = found.len().min(query.most_rows.unwrap_or(usize::MAX));
    let end = page.offset.saturating_add(page.limit.unwrap_or(usize::MAX)).min(total);
    let needs_all = query.group_by.is_some() || !query.summaries.is_empty();
    sort(&mut found, query, if needs_all { total } else { end });
    let mut rows = Vec::from_iter(found.into_iter().map(|it| it.row));

    let mut answer = Answer {
        columns: query.columns.iter().map(|it| it.key.clone()).collect(),
        headings: query.columns.iter().map(|it| it.heading.clone()).collect(),
        group_by: query.group_by.as_ref().map(|it| it.expression.source().into()),
        total,
        ..Answer::default()
    };
    let shown = page.offset.min(end)..end;
    if needs_all {
        group_and_summarise(snapshot, &shared, &mut rows, &shown, &mut answer)?;
    }
    answer.rows = shared.cells(
        snapshot,
        &rows[shown],
        &Vec::from_iter(query.columns.iter().map(|it| &it.expression)),
    )?;
    warnings
        .extend(query.column_problems.iter().map(|it| Warning { problem: it.clone(), rows: None }));
    let (faults, sources) = shared.finish()?;
    warnings.extend(faults);
    Ok(Answer {
        warnings,
        sources: sources.into_iter().map(|it| snapshot.file_at(it)).collect(),
        ..answer
    })
}

/// Keeps the first `wanted` rows, in order, without sorting the rest.
fn sort(found: &mut Vec<Found>, query: &Query, wanted: usize) {
    let compare = |left: &Found, right: &Found| {
        let keys = left.keys.iter().zip(&right.keys).zip(&query.sort);
        let mut orderings =
            keys.map(|((left, right), key)| directed(left, right, key.is_descending));
        orderings.find(|it| it.is_ne()).unwrap_or_else(|| left.position.cmp(&right.position))
    };
    if wanted < found.len() && !query.sort.is_empty() {
        found.select_nth_unstable_by(wanted, compare);
    }
    found.truncate(wanted);
    found.par_sort_unstable_by(compare);
}

/// What is empty comes last in both directions.
fn directed(left: &Value, right: &Value, is_descending: bool) -> Ordering {
    let ordering = order(left, right);
    if is_descending && !left.is_null() && !right.is_null() { ordering.reverse() } else { ordering }
}

/// Also puts the rows of each group together.
fn group_and_summarise(
    snapshot: &Snapshot,
    shared: &Shared,
    rows: &mut Vec<Row>,
    shown: &std::ops::Range<usize>,
    answer: &mut Answer,
) -> Result<(), Problem> {
    let query = shared.query;
    let expressions = query
        .summaries
        .iter()
        .map(|it| &it.of)
        .chain(query.group_by.iter().map(|it| &it.expression));
    let values = shared.cells(snapshot, rows, &Vec::from_iter(expressions))?;

    let mut groups: IndexMap<Identity, (Value, Vec<usize>)> = IndexMap::new();
    for (index, key) in values.iter().filter_map(|it| it.get(query.summaries.len())).enumerate() {
        let key = if key.is_empty() { &Value::Null } else { key };
        groups.entry(Identity::of(key)).or_insert_with(|| (key.clone(), Vec::new())).1.push(index);
    }
    let mut groups = Vec::from_iter(
        groups.into_values().map(|(key, members)| (sort_key(key.clone()), key, members)),
    );
    let is_descending = query.group_by.as_ref().is_some_and(|it| it.is_descending);
    groups.sort_by(|left, right| directed(&left.0, &right.0, is_descending));

    shared.on_this_thread(snapshot, |worker| {
        answer.summaries = summarise(worker, &values, &Vec::from_iter(0..rows.len()))?;
        let mut start = 0;
        for (_, key, members) in &groups {
            let end = start + members.len();
            let shown = end.min(shown.end).saturating_sub(start.max(shown.start));
            let summaries = summarise(worker, &values, members)?;
            answer.groups.push(Group { key: key.clone(), count: members.len(), shown, summaries });
            start = end;
        }
        Ok(())
    })?;
    if query.group_by.is_some() {
        *rows = groups
            .iter()
            .flat_map(|it| &it.2)
            .map(|index| std::mem::take(&mut rows[*index]))
            .collect();
    }
    Ok(())
}

fn summarise(
    worker: &mut Worker,
    values: &[Vec<Value>],
    members: &[usize],
) -> Result<Vec<(String, Value)>, Problem> {
    let mut summaries = Vec::new();
    for (column, summary) in worker.shared.query.summaries.iter().enumerate() {
        let values = Vec::from_iter(members.iter().map(|row| values[*row][column].clone()));
        let value = match &summary.function {
            SummaryFunction::Builtin(name) => {
                statistic(&name.to_ascii_lowercase(), &values).unwrap_or_default()
            }
            SummaryFunction::Custom(expression) => {
                worker.start_row(Row { file: None, item: Value::list(values) })?;
                worker.value(expression)?
            }
        };
        summaries.push((summary.key.clone(), value));
    }
    Ok(summaries)
}
