//! The answer to a query, and its form as JSON.

use serde::Serialize;
use serde_json::{Map, Value as Json};
use wikic_compiler::config::Origin;
use wikic_compiler::query::{Answer, Group, Problem, Rows, Value};
use wikic_compiler::text::counted;

use super::request::Request;
use crate::view::{Node, View};

pub struct Table {
    pub answer: Answer,
    pub warnings: Vec<Warning>,
    offset: usize,
    /// Whether a cell, a key or a summary may hold text from outside.
    has_foreign_values: bool,
    /// Whether any note may. A warning can quote one that is not among the rows.
    has_foreign_notes: bool,
}

#[derive(Clone, Serialize)]
pub struct Warning {
    pub message: String,
    pub help: String,
}

#[derive(Serialize)]
pub struct TableJson {
    columns: Vec<String>,
    rows: Vec<Map<String, Json>>,
    #[serde(rename = "_total")]
    total: usize,
    /// The rows of this page that there was no room for.
    #[serde(rename = "_omitted", skip_serializing_if = "Option::is_none")]
    omitted: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<Vec<GroupJson>>,
    #[serde(rename = "_total_groups", skip_serializing_if = "Option::is_none")]
    total_groups: Option<usize>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    summaries: Map<String, Json>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<Warning>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untrusted: Vec<&'static str>,
}

#[derive(Serialize)]
struct GroupJson {
    key: Json,
    count: usize,
    /// How many of `rows`, which come group after group, are its own.
    #[serde(rename = "_returned", skip_serializing_if = "Option::is_none")]
    returned: Option<usize>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    summaries: Map<String, Json>,
}

impl Table {
    pub(super) fn new(
        view: &View<'_>,
        answer: Answer,
        request: &Request,
        describe: impl Fn(&Problem) -> String,
    ) -> Table {
        let warnings = answer.warnings.iter().map(|warning| {
            let (message, help) = (describe(&warning.problem), warning.problem.fault.help.clone());
            let message = match &warning.rows {
                None => message,
                Some((count, first)) if first.is_empty() => {
                    format!("{message} ({})", counted(*count, "time"))
                }
                Some((1, path)) => format!("{message} (for `{path}`)"),
                Some((count, first)) => format!("{message} (for `{first}` and {} more)", count - 1),
            };
            Warning { message, help }
        });
        let has_foreign_notes = view.mems().any(|mem| mem.config.origin == Origin::ThirdParty)
            || view.has_type(|it| it.traits.raw || it.traits.named);
        let mut sources = answer.sources.iter().filter_map(|file| view.entity(*file));
        let has_foreign_values = has_foreign_notes
            && (request.from == Some(Rows::Tags)
                || sources.any(|it| Node::Entity(it).has_foreign_name()));
        Table {
            warnings: warnings.collect(),
            answer,
            offset: request.page.offset,
            has_foreign_values,
            has_foreign_notes,
        }
    }

    /// The `most` that leaves nothing out of the JSON.
    pub fn length(&self) -> usize {
        self.answer.rows.len().max(self.answer.groups.len())
    }

    /// With at most that many rows, and that many groups.
    pub fn to_json(&self, most: usize) -> TableJson {
        let answer = &self.answer;
        let row = |cells: &Vec<Value>| {
            answer.columns.iter().cloned().zip(cells.iter().map(Value::to_json)).collect()
        };
        let rows = Vec::from_iter(answer.rows.iter().take(most).map(row));
        let mut rows_left = rows.len();
        let group = |group: &Group| {
            let returned = group.shown.min(rows_left);
            rows_left -= returned;
            GroupJson {
                key: group.key.to_json(),
                count: group.count,
                returned: Some(returned).filter(|count| *count > 0),
                summaries: summaries(&group.summaries),
            }
        };
        let groups =
            Vec::from_iter(answer.groups.iter().skip(self.first_group(most)).take(most).map(group));
        let mut untrusted = Vec::new();
        if self.has_foreign_values {
            untrusted.push("rows");
            untrusted.extend(answer.group_by.as_ref().map(|_| "groups"));
            untrusted.extend(answer.summaries.first().map(|_| "summaries"));
        }
        if self.has_foreign_notes && !self.warnings.is_empty() {
            untrusted.push("warnings");
        }
        TableJson {
            columns: answer.columns.clone(),
            total: answer.total,
            omitted: Some(answer.rows.len() - rows.len()).filter(|count| *count > 0),
            rows,
            total_groups: Some(answer.groups.len()).filter(|all| *all > groups.len()),
            groups: answer.group_by.as_ref().map(|_| groups),
            summaries: summaries(&answer.summaries),
            warnings: self.warnings.clone(),
            untrusted,
        }
    }

    /// Where not all fit, those of the page's rows do. With no rows, `offset` counts groups.
    fn first_group(&self, most: usize) -> usize {
        match self.answer.groups.iter().position(|group| group.shown > 0) {
            None => self.offset,
            Some(_) if self.answer.groups.len() <= most => 0,
            Some(first) => first,
        }
    }
}

fn summaries(all: &[(String, Value)]) -> Map<String, Json> {
    all.iter().map(|(key, value)| (key.clone(), value.to_json())).collect()
}
