//! A `.base` file or a `base` code block, as queries and faults.

mod formulas;
mod places;
mod views;

use std::sync::Arc;

use indexmap::IndexMap;

pub(crate) use places::{base_texts, dropped_negation, expression_in_yaml};

use super::eval::{Formulas, unknown_formula};
use super::names::is_slip;
use super::run::Filter;
use super::{Dialect, Expression, Kind, Problem, Query, Rows};
use crate::paths;
use crate::schema::suggest;
use crate::syntax::{self, Entry, Node, Value};
use crate::text::{Span, closest, excerpt, fold, line_end};

#[derive(Default)]
pub struct Base {
    /// Each with its name. One whose filters are faulty cannot run.
    views: Vec<(String, Result<Query, Problem>)>,
    /// Each has the place where it is written.
    problems: Vec<Problem>,
    /// Those without a fault of their own.
    expressions: Vec<Expression>,
}

/// Keys that Obsidian or a plugin does not know are ignored there, and so here.
struct Loader<'a> {
    text: &'a str,
    problems: Vec<Problem>,
    expressions: Vec<Expression>,
    formulas: Arc<Formulas>,
    summaries: IndexMap<&'a str, Result<Expression, Problem>>,
    /// By the property's id with its prefix.
    display_names: IndexMap<String, &'a str>,
}

const IN_A_BASE: Dialect = Dialect::Query(Rows::Files);

impl Base {
    /// A `.base` file, or the `base` code blocks of a note with their views in a row.
    pub fn in_file(path: &str, text: &str) -> Result<Base, Problem> {
        if paths::is_base(path) {
            return Base::read(text, Span::new(0, text.len()));
        }
        let (text, parts) = base_texts(path, text, &syntax::parse(text));
        let mut all = Base::default();
        for part in parts {
            let Base { views, problems, expressions } = Base::read(&text, part)?;
            all.views.extend(views);
            all.problems.extend(problems);
            all.expressions.extend(expressions);
        }
        if all.views.is_empty() {
            let help = "name a `.base` file, or a note that embeds one or has a `base` code block";
            return Err(Problem::without_expression(
                None,
                format!("`{}` holds no base", excerpt(path)),
                help,
            ));
        }
        Ok(all)
    }

    /// Whether a file is a base, or has a `base` code block.
    pub fn is_in(path: &str, text: &str) -> bool {
        paths::is_base(path) || !base_texts(path, text, &syntax::parse(text)).1.is_empty()
    }

    /// Reads the YAML in `part` of `text`. The error is a fault that leaves nothing to read.
    pub fn read(text: &str, part: Span) -> Result<Base, Problem> {
        let root = syntax::parse_yaml_part(text, part).map_err(|error| {
            let start = error.offset.min(text[..part.end()].trim_end().len().saturating_sub(1)).max(part.start());
            let start = text.floor_char_boundary(start);
            let message = format!("this base is not valid YAML: {}", excerpt(&error.message));
            let help = "indent with spaces, and put an expression in single quotes if it holds `: ` or starts with a sign";
            Problem::without_expression(Some(Span::new(start, line_end(text, start))), message, help)
        })?;
        let empty = Node { span: part, value: Value::Map(Box::default()) };
        let root = root.as_ref().unwrap_or(&empty);
        let (problems, expressions, formulas, summaries, display_names) = Default::default();
        let mut loader = Loader { text, problems, expressions, formulas, summaries, display_names };
        let mut filters = Ok(());
        if !matches!(root.value, Value::Map(_)) {
            filters = Err(loader.fault(
                root.span,
                "a base is a mapping",
                "start with `filters:` or `views:`",
            ));
        }
        let keys = ["filters", "formulas", "properties", "summaries", "views"];
        let filters = filters.and(loader.misspelt_keys(root, &keys));
        let of_keys = loader.problems.clone();
        loader.read_formulas(root);
        for Entry { key, value, .. } in loader.entries(root, "summaries") {
            let expression = loader.expression(value, Dialect::Summary);
            loader.summaries.insert(key, expression);
        }
        for Entry { key, value, .. } in loader.entries(root, "properties") {
            let name = value.get("displayName").and_then(Node::text);
            loader.display_names.extend(name.map(|name| (views::full_id(key), name)));
        }
        let filters = filters.and(loader.filters(root));
        let mut views = loader.views(root, &filters);
        for query in views.iter_mut().flat_map(|it| &mut it.1) {
            query.base_problems.extend(of_keys.iter().take(keys.len()).cloned());
        }
        let mut problems = loader.problems;
        problems.sort_by_key(|it| (it.written_at, it.fault.span));
        problems.dedup();
        Ok(Base { views, problems, expressions: loader.expressions })
    }

    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    pub(crate) fn expressions(&self) -> &[Expression] {
        &self.expressions
    }

    pub fn view_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.views.iter().map(|it| it.0.as_str())
    }

    pub(crate) fn views(&self) -> impl Iterator<Item = (&str, &Result<Query, Problem>)> {
        self.views.iter().map(|(name, query)| (name.as_str(), query))
    }

    /// With no name, the first.
    pub fn view(&self, name: Option<&str>) -> Result<Query, Problem> {
        let views = || self.views.iter();
        let found = match name {
            Some(name) => views()
                .find(|it| it.0 == name)
                .or_else(|| views().find(|it| fold(&it.0) == fold(name.trim()))),
            None => views().next(),
        };
        found.map(|it| it.1.clone()).unwrap_or_else(|| {
            let name = name.unwrap_or_default();
            let message = format!("this base has no view `{}`", excerpt(name));
            Err(Problem::without_expression(None, message, suggest(name, self.view_names())))
        })
    }
}

impl<'a> Loader<'a> {
    fn report(&mut self, problem: Problem) -> Problem {
        self.problems.push(problem.clone());
        problem
    }

    fn fault(
        &mut self,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Problem {
        self.report(Problem::without_expression(Some(span), message, help))
    }

    /// `filter:` for `filters:` would show every file, so it is a fault of the filters.
    fn misspelt_keys(&mut self, node: &Node, known: &[&str]) -> Result<(), Problem> {
        let Value::Map(entries) = &node.value else { return Ok(()) };
        let mut filters = Ok(());
        for entry in entries.iter().filter(|it| !known.contains(&it.key.as_str())) {
            if let Some(meant) =
                closest(&entry.key, known.iter().copied()).filter(|it| node.get(it).is_none())
            {
                let message = format!("the key `{}` has no effect", excerpt(&entry.key));
                let problem =
                    self.fault(entry.key_span, message, format!("did you mean `{meant}`?"));
                if matches!(meant, "filters" | "views") && is_slip(&entry.key, meant) {
                    filters = Err(problem);
                }
            }
        }
        filters
    }

    fn entries(&mut self, parent: &'a Node, key: &str) -> &'a [Entry] {
        match parent.get(key) {
            Some(Node { value: Value::Map(entries), .. }) => entries,
            Some(node) if !node.items().is_empty() => {
                self.fault(
                    node.span,
                    format!("`{key}` must be a mapping"),
                    "write lines of `name: value`",
                );
                &[]
            }
            _ => &[],
        }
    }

    fn unchecked_expression(
        &mut self,
        node: &Node,
        dialect: Dialect,
    ) -> Result<Expression, Problem> {
        let Value::Scalar(scalar) = &node.value else {
            return Err(self.fault(node.span, "expected an expression", "put it in single quotes"));
        };
        expression_in_yaml(self.text, node.span, &scalar.text, dialect)
            .map_err(|it| self.report(it))
    }

    fn expression(&mut self, node: &Node, dialect: Dialect) -> Result<Expression, Problem> {
        let expression = self.unchecked_expression(node, dialect)?;
        self.check_formula_names(expression)
    }

    fn check_formula_names(&mut self, expression: Expression) -> Result<Expression, Problem> {
        let unknown = expression.root().descendants().find_map(|node| match &node.kind {
            Kind::Formula(name) if !self.formulas.contains_key(name) => {
                Some(unknown_formula(name, Some(&self.formulas)).at(node.span))
            }
            _ => None,
        });
        match unknown {
            Some(fault) => Err(self.report(expression.problem(fault))),
            None => {
                self.expressions.push(expression.clone());
                Ok(expression)
            }
        }
    }

    fn filters(&mut self, parent: &Node) -> Result<Vec<Filter>, Problem> {
        match parent.get("filters") {
            Some(node) => self.filter_list(node),
            None => Ok(Vec::new()),
        }
    }

    /// Reads all of them, so that each fault is reported.
    fn filter_list(&mut self, node: &Node) -> Result<Vec<Filter>, Problem> {
        // `filters: !done` is a YAML tag and no value.
        if node.is_null() && places::follows_tag(self.text, node.span) {
            return Ok(vec![self.filter(node)?]);
        }
        Vec::from_iter(node.items().iter().map(|it| self.filter(it))).into_iter().collect()
    }

    /// The YAML reader bounds the recursion.
    fn filter(&mut self, node: &Node) -> Result<Filter, Problem> {
        let Value::Map(entries) = &node.value else {
            return self.expression(node, IN_A_BASE).map(Filter::Holds);
        };
        let parts = entries.iter().map(|entry| {
            let group = match entry.key.as_str() {
                "and" => Filter::All,
                "or" => Filter::Any,
                "not" => Filter::NoneOf,
                other => {
                    let help = "write `and`, `or` or `not`, and put an expression that holds `: ` in single quotes";
                    return Err(self.fault(entry.key_span, format!("`{}` is no group of filters", excerpt(other)), help));
                }
            };
            // Obsidian saves a group as soon as it is added, and an empty one hides nothing.
            self.filter_list(&entry.value).map(|parts| if parts.is_empty() { Filter::All(parts.into()) } else { group(parts.into()) })
        });
        Vec::from_iter(parts).into_iter().collect::<Result<Arc<[Filter]>, _>>().map(Filter::All)
    }
}
