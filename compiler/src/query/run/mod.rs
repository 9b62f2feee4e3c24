//! Running a query: find the rows, order them, group them, and compute the cells of one page.

mod groups;
mod query;
mod rows;
mod warnings;
mod worker;

use std::cmp::Ordering;

use jiff::ZonedDateTime;
use rayon::prelude::*;

pub(crate) use query::{
    Column, Filter, SUMMARIES, SortKey, Summary, SummaryFunction, direction, too_many_columns,
};
pub use query::{Query, Question};

use super::values::order;
use super::{Problem, Row, Value};
use crate::schema::parse_number;
use crate::{FileId, Snapshot, paths};
use worker::Shared;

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
    let own_folder = base.or(this).map(|file| paths::folder_of(snapshot.path(file)).to_owned());
    let mut origins = Vec::from_iter(own_folder);
    for mem in snapshot.config().mems() {
        let private = reader.owner().map(|owner| mem.private_folder(owner));
        origins.extend([mem.path.clone()].into_iter().chain(private));
    }
    let shared = Shared::new(reader, query, origins, this.or(base), files.len())?;

    let mut found = rows::find(snapshot, &shared, &files)?;
    let mut warnings = warnings::unknown_names(snapshot, &shared, &found)?;
    if found.is_empty()
        && this.is_none()
        && base.is_some_and(|it| paths::is_base(snapshot.path(it)))
    {
        warnings.extend(warnings::unnamed_this(query));
    }
    found.iter_mut().enumerate().for_each(|(position, it)| it.position = position);
    let total = found.len().min(query.most_rows.unwrap_or(usize::MAX));
    let page_end = page.offset.saturating_add(page.limit.unwrap_or(usize::MAX));
    let needs_all = query.group_by.is_some() || !query.summaries.is_empty();
    sort(&mut found, query, if needs_all { total } else { page_end.min(total) });
    let mut rows = Vec::from_iter(found.into_iter().map(|it| it.row));

    let mut answer = Answer {
        columns: query.columns.iter().map(|it| it.key.clone()).collect(),
        headings: query.columns.iter().map(|it| it.heading.clone()).collect(),
        group_by: query.group_by.as_ref().map(|it| it.expression.source().into()),
        total,
        ..Answer::default()
    };
    if needs_all {
        warnings.extend(groups::group_and_summarise(snapshot, &shared, &mut rows, &mut answer)?);
        answer.total = rows.len();
    }
    let end = page_end.min(answer.total);
    let (shown, mut start) = (page.offset.min(end)..end, 0);
    for group in &mut answer.groups {
        group.shown = (start + group.count).min(shown.end).saturating_sub(start.max(shown.start));
        start += group.count;
    }
    answer.rows = shared.cells(
        snapshot,
        &rows[shown],
        &Vec::from_iter(query.columns.iter().map(|it| &it.expression)),
    )?;
    let problems = query.base_problems.iter().chain(&query.column_problems);
    warnings.extend(problems.map(|it| Warning { problem: it.clone(), rows: None }));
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
    // As for `<`, a text that spells a number is one among numbers.
    for column in 0..query.sort.len() {
        if !found.iter().any(|it| matches!(it.keys[column], Value::Number(_))) {
            continue;
        }
        for key in found.iter_mut().map(|it| &mut it.keys[column]) {
            if let Some(number) = key.as_str().and_then(|it| parse_number(it.trim())) {
                *key = Value::number(number);
            }
        }
    }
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
