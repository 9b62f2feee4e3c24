//! `query`: questions in the language of Obsidian Bases, and the views of `.base` files.

use schemars::JsonSchema;
use serde::Deserialize;
use wikic_compiler::query::{Page, Question, Rows};
use wikic_engine::query::{self, Request, TableJson};
use wikic_engine::refusal::Refusal;
use wikic_engine::view::View;

use crate::budget;
use crate::list::List;
use crate::tool::{Answer, ReadTool, Tool};

pub(crate) struct Query;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// The condition.
    #[serde(rename = "where")]
    filter: Option<String>,
    /// What a row is. By default `notes`.
    from: Option<Rows>,
    /// The columns.
    select: Option<List>,
    /// Such as `due` or `file.mtime desc`.
    sort: Option<List>,
    /// Counts the rows by this.
    group_by: Option<String>,
    /// Such as `price Sum`.
    summaries: Option<List>,
    /// A `.base` file to run.
    base: Option<String>,
    /// Its view. By default the first.
    view: Option<String>,
    /// The note that `this` means.
    this: Option<String>,
    /// The most rows.
    #[serde(default = "budget::of::<20>")]
    #[schemars(range(max = 10_000))]
    limit: usize,
    /// How many to skip.
    #[serde(default)]
    offset: usize,
    /// The most tokens to return.
    #[serde(default = "budget::of::<8000>")]
    token_budget: usize,
}

impl Tool for Query {
    const NAME: &str = "query";
    const DESCRIPTION: &str = "Filters, sorts, groups and counts notes with Obsidian Bases \
        expressions. Bare names are frontmatter keys. Where: `status == 'open' && due < today() + \
        '7d'`, `list(by).contains(link('Ada'))`, `file.hasTag('x')`, `file.matches('x')`, \
        `file.reaches('USES', link('db'))`. Also `file.` name, folder, type, links, \
        backlinks, `related('REL')`, `incoming('REL')`. Open tasks: from `tasks` where \
        `!task.done`. Tag counts: from `tags`. Folders: group_by `file.folder`, limit 0. Recent: \
        sort `file.mtime desc`.";
    type Arguments = Arguments;
    type Answer = TableJson;
}

impl Answer for TableJson {}

impl ReadTool for Query {
    fn run(view: &View<'_>, arguments: Arguments) -> Result<TableJson, Refusal> {
        let Arguments { select, sort, summaries, offset, limit, .. } = arguments;
        let [select, sort, summaries] =
            [select, sort, summaries].map(|it| it.unwrap_or_default().unsplit());
        let request = Request {
            from: arguments.from,
            question: Question {
                filter: arguments.filter.as_deref(),
                select: &select,
                sort: &sort,
                group_by: arguments.group_by.as_deref(),
                summaries: &summaries,
            },
            base: arguments.base.as_deref(),
            outside_base: None,
            view: arguments.view.as_deref(),
            this: arguments.this.as_deref(),
            page: Page { offset, limit: Some(limit) },
        };
        let table = query::run(view, &request)?;
        budget::fit(arguments.token_budget, table.length(), |count| table.to_json(count))
    }
}
