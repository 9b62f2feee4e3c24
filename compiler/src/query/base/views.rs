//! The views of a base. Whatever its layout, a view is its rows and its `order` of columns.

use super::{IN_A_BASE, Loader};
use crate::query::run::{
    Column, Filter, SUMMARIES, SortKey, Summary, SummaryFunction, direction, too_many_columns,
};
use crate::query::{Expression, Problem, Query, Rows, limits};
use crate::schema::suggest;
use crate::syntax::{Node, Value};
use crate::text::excerpt;

type Filters = Result<Vec<Filter>, Problem>;

impl<'a> Loader<'a> {
    /// A base that declares none has one table, as in Obsidian.
    pub(super) fn views(
        &mut self,
        root: &'a Node,
        common: &Filters,
    ) -> Vec<(String, Result<Query, Problem>)> {
        let common = common.clone().map(|filters| Filter::All(filters.into()));
        let mut views = Vec::new();
        for node in root.get("views").map_or(&[][..], Node::items) {
            let name =
                node.get("name").or(node.get("type")).and_then(Node::text).unwrap_or_default();
            let view = self.view(node);
            views.push((name.to_owned(), view));
        }
        if views.is_empty() {
            views.push(("Table".into(), Ok(self.all_files())));
        }
        for (_, view) in &mut views {
            match (&common, view.as_mut()) {
                (Err(problem), _) => *view = Err(problem.clone()),
                (Ok(filter), Ok(query)) => query.filters.insert(0, filter.clone()),
                (Ok(_), Err(_)) => {}
            }
        }
        views
    }

    fn all_files(&self) -> Query {
        let name = Expression::parse("file.name", IN_A_BASE).ok();
        Query {
            rows: Rows::Files,
            columns: Vec::from_iter(name.clone().map(|it| self.column("file.name", it))),
            sort: Vec::from_iter(
                name.map(|expression| SortKey { expression, is_descending: false }),
            ),
            formulas: self.formulas.clone(),
            is_view: true,
            ..Query::default()
        }
    }

    fn view(&mut self, node: &'a Node) -> Result<Query, Problem> {
        if !matches!(node.value, Value::Map(_)) {
            return Err(self.fault(
                node.span,
                "a view is a mapping",
                "start it with `- type: table`",
            ));
        }
        let earlier_problems = self.problems.len();
        let keys = self.misspelt_keys(node, &["filters", "order", "groupBy", "summaries", "limit"]);
        let items = |key| node.get(key).map_or(&[][..], Node::items);
        let summaries = self.entries(node, "summaries");
        if items("order").len() + items("sort").len() + summaries.len() > limits::COLUMNS {
            return Err(self.report(too_many_columns(Some(node.span))));
        }
        let base_problems = self.problems[earlier_problems..].to_vec();
        let (filters, most_rows) = (keys.and(self.filters(node)), self.limit(node));
        let (mut query, first_problem) = (self.all_files(), self.problems.len());

        let mut columns = Vec::new();
        for item in items("order") {
            let expression =
                self.property(item).or_else(|_| Expression::parse("null", IN_A_BASE))?;
            columns.extend(item.text().map(|id| self.column(id, expression)));
        }
        if !columns.is_empty() {
            query.columns = columns;
        }
        let sort = Vec::from_iter(items("sort").iter().filter_map(|it| self.sort_key(it).ok()));
        query.sort.splice(..0, sort);
        query.group_by = items("groupBy").first().and_then(|it| self.sort_key(it).ok());
        for entry in summaries {
            let of = Expression::property_id(&entry.key, Some(entry.key_span))
                .map_err(|it| self.report(it));
            let of = of.and_then(|it| self.check_formula_names(it));
            if let (Ok(of), Ok(function)) = (of, self.summary_function(&entry.value)) {
                query.summaries.push(Summary { key: entry.key.to_string(), of, function });
            }
        }
        query.column_problems = self.problems[first_problem..].to_vec();
        Ok(Query { filters: filters?, most_rows: most_rows?, base_problems, ..query })
    }

    fn column(&self, id: &str, expression: Expression) -> Column {
        let heading = self.display_names.get(&full_id(id)).copied().unwrap_or(id);
        Column { expression, key: id.into(), heading: heading.into() }
    }

    fn property(&mut self, node: &Node) -> Result<Expression, Problem> {
        let Some(id) = node.text() else {
            return Err(self.fault(
                node.span,
                "expected a property",
                "write `file.name`, `formula.name` or a note's key",
            ));
        };
        let expression =
            Expression::property_id(id, Some(node.span)).map_err(|it| self.report(it))?;
        self.check_formula_names(expression)
    }

    /// The first versions of Bases wrote `column` for `property`.
    fn sort_key(&mut self, node: &Node) -> Result<SortKey, Problem> {
        let expression =
            self.property(node.get("property").or(node.get("column")).unwrap_or(node))?;
        let Some(word) = node.get("direction") else {
            return Ok(SortKey { expression, is_descending: false });
        };
        match word.text().and_then(direction) {
            Some(is_descending) => Ok(SortKey { expression, is_descending }),
            None => Err(self.fault(word.span, "this is no direction", "write `ASC` or `DESC`")),
        }
    }

    /// Obsidian takes 0 for no limit.
    fn limit(&mut self, view: &Node) -> Result<Option<usize>, Problem> {
        let Some(node) = view.get("limit").filter(|it| !it.is_null()) else { return Ok(None) };
        match node.text().map(|it| it.trim().parse()) {
            Some(Ok(0)) => Ok(None),
            Some(Ok(limit)) => Ok(Some(limit)),
            _ => Err(self.fault(node.span, "this is no limit", "write a whole number")),
        }
    }

    fn summary_function(&mut self, node: &Node) -> Result<SummaryFunction, Problem> {
        let name = node.text().unwrap_or_default();
        if let Some(custom) = self.summaries.get(name) {
            return custom.clone().map(SummaryFunction::Custom).map_err(|it| self.report(it));
        }
        SummaryFunction::builtin(name).ok_or_else(|| {
            let help = suggest(name, self.summaries.keys().copied().chain(SUMMARIES));
            self.fault(node.span, format!("there is no summary `{}`", excerpt(name)), help)
        })
    }
}

/// `note.status` for `status`.
pub(super) fn full_id(id: &str) -> String {
    match id.split_once('.') {
        Some(("note" | "file" | "formula", _)) => id.into(),
        _ => format!("note.{id}"),
    }
}
