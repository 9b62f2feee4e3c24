//! A query, and how the words of a command or a tool become one.

use std::sync::Arc;

use crate::query::eval::Formulas;
use crate::query::{Dialect, Expression, Fault, Kind, Node, Problem, Rows, limits};
use crate::schema::suggest;
use crate::text::{Span, closest, excerpt};

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub(crate) rows: Rows,
    /// All of them must hold.
    pub(crate) filters: Vec<Filter>,
    pub(crate) columns: Vec<Column>,
    pub(crate) sort: Vec<SortKey>,
    pub(crate) group_by: Option<SortKey>,
    /// Whether each item of a list is a group, and not the list as a whole.
    pub(crate) groups_by_item: bool,
    pub(crate) summaries: Vec<Summary>,
    /// A view's `limit`, which comes before groups and summaries.
    pub(crate) most_rows: Option<usize>,
    pub(crate) formulas: Arc<Formulas>,
    /// As in Obsidian, a view of a base still runs when one of its columns cannot.
    pub(crate) is_view: bool,
    pub(crate) column_problems: Vec<Problem>,
    /// The other faults of its base that bear on it, and do not stop it.
    pub(crate) base_problems: Vec<Problem>,
}

/// Each part as its writer spelled it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Question<'a> {
    pub filter: Option<&'a str>,
    pub select: &'a [String],
    /// Each may end in `asc` or `desc`, and so may `group_by`.
    pub sort: &'a [String],
    /// It may start with `each`.
    pub group_by: Option<&'a str>,
    /// Each is an expression and the name of a summary: `price Sum`.
    pub summaries: &'a [String],
}

#[derive(Clone, Debug)]
pub(crate) enum Filter {
    Holds(Expression),
    All(Arc<[Filter]>),
    Any(Arc<[Filter]>),
    NoneOf(Arc<[Filter]>),
}

#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub expression: Expression,
    pub key: String,
    /// A base may give it a display name.
    pub heading: String,
}

#[derive(Clone, Debug)]
pub(crate) struct SortKey {
    pub expression: Expression,
    pub is_descending: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Summary {
    pub key: String,
    pub of: Expression,
    pub function: SummaryFunction,
}

#[derive(Clone, Debug)]
pub(crate) enum SummaryFunction {
    /// One of `SUMMARIES`.
    Builtin(&'static str),
    Custom(Expression),
}

pub(crate) const SUMMARIES: [&str; 14] = [
    "Average",
    "Min",
    "Max",
    "Sum",
    "Range",
    "Median",
    "Stddev",
    "Earliest",
    "Latest",
    "Checked",
    "Unchecked",
    "Empty",
    "Filled",
    "Unique",
];

impl Query {
    pub fn new(rows: Rows, question: Question) -> Result<Query, Problem> {
        let mut query = Query { rows, ..Query::default() }.refined(question)?;
        let parse = |source| Expression::parse(source, Dialect::Query(rows));
        if query.columns.is_empty() {
            let usual: &[&str] = match rows {
                Rows::Notes => &["file.path", "file.title"],
                Rows::Files => &["file.path"],
                Rows::Tasks => &["file.path", "task.line", "task.done", "task.text"],
                Rows::Links => &[
                    "link.source",
                    "link.relationship",
                    "link.target",
                    "link.line",
                    "link.sentence",
                ],
                Rows::Tags => &["tag.name", "tag.count"],
            };
            query.columns =
                usual.iter().map(|it| parse(it).map(Column::new)).collect::<Result<_, _>>()?;
            let mut seen = rustc_hash::FxHashSet::from_iter(usual.iter().copied());
            let others = query.sort.iter().filter(|it| seen.insert(it.expression.source()));
            query.columns.extend(others.map(|it| Column::new(it.expression.clone())));
        }
        if rows == Rows::Tags && query.sort.is_empty() {
            query.sort.push(SortKey { expression: parse("tag.count")?, is_descending: true });
        }
        Ok(query)
    }

    /// Adds the question's filter and summaries. Its other parts replace those of the query.
    pub fn refined(mut self, question: Question) -> Result<Query, Problem> {
        let Question { filter, select, sort, group_by, summaries } = question;
        if select.len() + sort.len() + summaries.len() > limits::COLUMNS {
            return Err(too_many_columns(None));
        }
        let dialect = Dialect::Query(self.rows);
        if let Some(filter) = filter.filter(|it| !it.trim().is_empty()) {
            self.filters.push(Filter::Holds(Expression::parse(filter, dialect)?));
        }
        if !select.is_empty() {
            let distinct = indexmap::IndexSet::<&String>::from_iter(select).into_iter();
            self.columns = distinct
                .map(|it| Expression::parse(it, dialect).map(Column::new))
                .collect::<Result<_, _>>()?;
            self.column_problems.clear();
        }
        if !sort.is_empty() {
            self.sort =
                sort.iter().map(|it| SortKey::parse(it, dialect)).collect::<Result<_, _>>()?;
        }
        if let Some(source) = group_by {
            let whole = SortKey::parse(source, dialect);
            let items = source.trim_start().strip_prefix("each ").filter(|_| whole.is_err());
            self.groups_by_item = items.is_some();
            self.group_by =
                Some(items.map_or(whole, |it| SortKey::parse(it.trim_start(), dialect))?);
        }
        for source in summaries {
            self.summaries.push(Summary::parse(source, dialect)?);
        }
        Ok(self)
    }

    /// Adds a last column with the file of each row: null for a tag, which has none.
    pub(crate) fn with_file_column(mut self) -> Result<Query, Problem> {
        let source = if self.rows == Rows::Tags { "null" } else { "file.file" };
        self.columns.push(Column::new(Expression::parse(source, Dialect::Query(self.rows))?));
        Ok(self)
    }

    /// The expressions that are computed for each row that passes the filters.
    pub(super) fn row_expressions(&self) -> impl Iterator<Item = &Expression> {
        let keys = self.sort.iter().chain(&self.group_by).map(|it| &it.expression);
        keys.chain(self.summaries.iter().map(|it| &it.of))
            .chain(self.columns.iter().map(|it| &it.expression))
    }

    /// Every node that may run, with its expression.
    pub(super) fn nodes(&self) -> impl Iterator<Item = (&Expression, &Node)> {
        let expressions = self.expressions().into_iter();
        expressions.flat_map(|it| it.root().descendants().map(move |node| (it, node)))
    }

    /// All that may run. A formula is there if it is used.
    pub(super) fn expressions(&self) -> Vec<&Expression> {
        let mut expressions = Vec::new();
        let mut open = Vec::from_iter(self.filters.iter().rev());
        while let Some(filter) = open.pop() {
            match filter {
                Filter::Holds(expression) => expressions.push(expression),
                Filter::All(parts) | Filter::Any(parts) | Filter::NoneOf(parts) => {
                    open.extend(parts.iter().rev())
                }
            }
        }
        expressions.extend(self.row_expressions());
        let (mut used, mut next) = (rustc_hash::FxHashSet::default(), 0);
        while let Some(&expression) = expressions.get(next) {
            for node in expression.root().descendants() {
                if let Kind::Formula(name) = &node.kind
                    && let Some(Ok(formula)) = self.formulas.get(name)
                    && used.insert(name)
                {
                    expressions.push(formula);
                }
            }
            next += 1;
        }
        expressions
    }
}

impl Column {
    fn new(expression: Expression) -> Column {
        Column { key: expression.source().into(), heading: expression.source().into(), expression }
    }
}

impl SortKey {
    fn parse(source: &str, dialect: Dialect) -> Result<SortKey, Problem> {
        let (before, word) = source.trim_end().rsplit_once(char::is_whitespace).unwrap_or_default();
        match (direction(word), Expression::parse(before.trim_end(), dialect)) {
            (Some(is_descending), Ok(expression)) => Ok(SortKey { expression, is_descending }),
            // `a + desc` is a whole expression.
            (Some(_), Err(problem)) => match Expression::parse(source, dialect) {
                Ok(expression) => Ok(SortKey { expression, is_descending: false }),
                Err(_) => Err(problem),
            },
            (None, without_word) => match Expression::parse(source, dialect) {
                Ok(expression) => Ok(SortKey { expression, is_descending: false }),
                Err(mut problem) => {
                    let meant = closest(word, ["desc", "asc", "descending", "ascending"]);
                    if let (Some(meant), Ok(_)) = (meant, without_word) {
                        problem.fault.help = format!("did you mean `{meant}`?");
                    }
                    Err(problem)
                }
            },
        }
    }
}

/// Whether a word means descending. `None` if it is no direction.
pub(crate) fn direction(word: &str) -> Option<bool> {
    match word.to_ascii_lowercase().as_str() {
        "asc" | "ascending" => Some(false),
        "desc" | "descending" => Some(true),
        _ => None,
    }
}

impl Summary {
    fn parse(source: &str, dialect: Dialect) -> Result<Summary, Problem> {
        let (of, name) = source.trim_end().rsplit_once(char::is_whitespace).unwrap_or(("", source));
        let Some(function) = SummaryFunction::builtin(name).filter(|_| !of.is_empty()) else {
            let meant = match name.to_ascii_lowercase().as_str() {
                "avg" | "mean" => "Average",
                "total" => "Sum",
                "count" => "Filled",
                "distinct" => "Unique",
                _ => name,
            };
            let help =
                format!("end it with a summary, as in `price Sum`: {}", suggest(meant, SUMMARIES));
            let fault = Fault::new(
                Span::of(name, source),
                format!("`{}` is no summary of a value", excerpt(name)),
                help,
            );
            return Err(Problem { source: source.into(), written_at: None, fault });
        };
        Ok(Summary { key: source.into(), of: Expression::parse(of, dialect)?, function })
    }
}

impl SummaryFunction {
    pub fn builtin(name: &str) -> Option<SummaryFunction> {
        SUMMARIES.into_iter().find(|it| it.eq_ignore_ascii_case(name)).map(SummaryFunction::Builtin)
    }
}

pub(crate) fn too_many_columns(written_at: Option<Span>) -> Problem {
    let message = format!(
        "there are more columns, sort keys, summaries or formulas than the limit of {}",
        limits::COLUMNS
    );
    Problem::without_expression(written_at, message, "ask for fewer")
}
