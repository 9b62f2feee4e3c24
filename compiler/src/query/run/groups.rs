//! The groups of a query's rows, and the summaries of each group and of all.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::worker::{Shared, Worker};
use super::{Answer, Group, SummaryFunction, Warning, directed};
use crate::Snapshot;
use crate::query::values::{Identity, conform, sort_key, statistic};
use crate::query::{Fault, Problem, Row, Value, World};
use crate::text::excerpt;

/// For each row, the value of each summary and then its group's key.
type Cells = [Vec<Value>];

/// Also puts the rows of each group together.
pub(super) fn group_and_summarise(
    snapshot: &Snapshot,
    shared: &Shared,
    rows: &mut Vec<Row>,
    answer: &mut Answer,
) -> Result<Vec<Warning>, Problem> {
    let query = shared.query;
    let keys = query.group_by.iter().map(|it| &it.expression);
    let expressions = query.summaries.iter().map(|it| &it.of).chain(keys);
    let mut cells = shared.cells(snapshot, rows, &Vec::from_iter(expressions))?;
    let mut warnings = conform_summarised(shared, rows, &mut cells)?;
    warnings.extend(whole_lists(shared, &cells));

    shared.on_this_thread(snapshot, |worker| {
        answer.summaries = summarise(worker, &cells, &Vec::from_iter(0..rows.len()))?;
        let Some(group_by) = &query.group_by else { return Ok(()) };
        let groups = groups(worker, &cells).into_iter();
        let mut groups = Vec::from_iter(groups.map(|it| (sort_key(it.0.clone()), it)));
        groups.sort_by(|left, right| directed(&left.0, &right.0, group_by.is_descending));
        let mut grouped = Vec::with_capacity(rows.len());
        for (_, (key, members)) in groups {
            let summaries = summarise(worker, &cells, &members)?;
            answer.groups.push(Group {
                key: key.clone(),
                count: members.len(),
                shown: 0,
                summaries,
            });
            grouped.extend(members.into_iter().map(|index| match query.groups_by_item {
                true => rows[index].clone(),
                false => std::mem::take(&mut rows[index]),
            }));
        }
        *rows = grouped;
        Ok(())
    })?;
    Ok(warnings)
}

/// Each key, with the indexes of its rows.
fn groups<'a>(worker: &Worker, cells: &'a Cells) -> Vec<(&'a Value, Vec<usize>)> {
    let mut keys = Vec::with_capacity(cells.len());
    for (row, key) in cells.iter().filter_map(|it| it.last()).enumerate() {
        if key.is_empty() {
            keys.push((row, &Value::Null));
        } else if worker.shared.query.groups_by_item {
            keys.extend(key.items().iter().map(|item| (row, item)));
        } else {
            keys.push((row, key));
        }
    }
    let identities = Identity::of_each(keys.iter().map(|it| it.1), &|it| worker.world.find(it));
    let mut groups: IndexMap<Identity, (&Value, Vec<usize>)> = IndexMap::new();
    for ((row, key), identity) in keys.into_iter().zip(identities) {
        let (_, members) = groups.entry(identity).or_insert((key, Vec::new()));
        if members.last() != Some(&row) {
            members.push(row);
        }
    }
    groups.into_values().collect()
}

/// Whoever groups by a list mostly wants its items. A view stays as Obsidian shows it.
fn whole_lists(shared: &Shared, cells: &Cells) -> Option<Warning> {
    let (query, key) = (shared.query, &shared.query.group_by.as_ref()?.expression);
    let has_several = |row: &Vec<Value>| row.last().is_some_and(|it| it.items().len() > 1);
    if query.is_view || query.groups_by_item || !cells.iter().any(has_several) {
        return None;
    }
    let message = "some rows have a list here, and each whole list is a group";
    let help = format!("for a group for each item, group by `each {}`", excerpt(key.source()));
    Some(Warning { problem: key.problem(Fault::new(key.root().span, message, help)), rows: None })
}

/// As for an operation, values that a summary cannot use are a warning, or if all are, an error.
fn conform_summarised(
    shared: &Shared,
    rows: &[Row],
    cells: &mut Cells,
) -> Result<Vec<Warning>, Problem> {
    let mut warnings = Vec::new();
    for (column, summary) in shared.query.summaries.iter().enumerate() {
        let SummaryFunction::Builtin(name) = summary.function else { continue };
        let values = cells.iter_mut().map(|it| &mut it[column]).collect();
        let Some(left_out) = conform(name, values, shared.now.time_zone()) else { continue };
        let problem = summary.of.problem(left_out.mismatch.at(summary.of.root().span));
        if left_out.is_all && !shared.query.is_view {
            return Err(problem);
        }
        let first = rows[left_out.indexes[0]].file.as_ref().map(|it| it.path.to_string());
        let rows = Some((left_out.indexes.len(), first.unwrap_or_default()));
        warnings.push(Warning { problem, rows });
    }
    Ok(warnings)
}

fn summarise(
    worker: &mut Worker,
    cells: &Cells,
    members: &[usize],
) -> Result<Vec<(String, Value)>, Problem> {
    let mut summaries = Vec::new();
    for (column, summary) in worker.shared.query.summaries.iter().enumerate() {
        let values = Vec::from_iter(members.iter().map(|row| cells[*row][column].clone()));
        let value = match &summary.function {
            SummaryFunction::Builtin("Unique") => {
                let filled = values.iter().filter(|it| !it.is_empty());
                let identities = Identity::of_each(filled, &|it| worker.world.find(it));
                Value::count(FxHashSet::from_iter(identities).len())
            }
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
