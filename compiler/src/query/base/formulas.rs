//! The formulas of a base, none of which may use itself.

use std::sync::Arc;

use super::{IN_A_BASE, Loader};
use crate::query::eval::Formulas;
use crate::query::run::too_many_columns;
use crate::query::{Expression, Fault, Kind, limits};
use crate::syntax::Node;
use crate::text::{Span, excerpt};

impl<'a> Loader<'a> {
    pub(super) fn read_formulas(&mut self, root: &'a Node) {
        let entries = self.entries(root, "formulas");
        if let Some(entry) = entries.get(limits::COLUMNS) {
            self.report(too_many_columns(Some(entry.key_span)));
        }
        let mut formulas = Formulas::new();
        for entry in entries.iter().take(limits::COLUMNS) {
            // Obsidian saves a formula that has only a name so far.
            let is_blank = entry.value.text().is_some_and(|it| it.trim().is_empty());
            let expression = match is_blank {
                true => Expression::parse("null", IN_A_BASE),
                false => self.unchecked_expression(&entry.value, IN_A_BASE),
            };
            formulas.insert(entry.key.clone(), expression);
        }
        self.formulas = Arc::new(formulas.clone());

        let uses = Vec::from_iter(
            formulas.values().map(|formula| used_formulas(formula.as_ref().ok(), &formulas)),
        );
        for (index, (name, formula)) in formulas.iter_mut().enumerate() {
            let Ok(expression) = formula.clone() else { continue };
            *formula = match way_back(&uses, index) {
                Some(span) => {
                    let message = format!("the formula `{}` uses itself", excerpt(name));
                    Err(self.report(expression.problem(Fault::new(
                        span,
                        message,
                        "take out one step of the circle",
                    ))))
                }
                None => self.check_formula_names(expression),
            };
        }
        self.formulas = Arc::new(formulas);
    }
}

/// The index of each, and a place where it is used.
fn used_formulas(expression: Option<&Expression>, formulas: &Formulas) -> Vec<(usize, Span)> {
    let nodes = expression.into_iter().flat_map(|it| it.root().descendants());
    let mut used = Vec::from_iter(nodes.filter_map(|node| match &node.kind {
        Kind::Formula(name) => Some((formulas.get_index_of(name)?, node.span)),
        _ => None,
    }));
    used.sort_unstable();
    used.dedup_by_key(|it| it.0);
    used
}

/// The use in the formula `start` from which it is reached again.
fn way_back(uses: &[Vec<(usize, Span)>], start: usize) -> Option<Span> {
    let (mut open, mut is_seen) = (uses[start].clone(), vec![false; uses.len()]);
    while let Some((formula, first_step)) = open.pop() {
        if formula == start {
            return Some(first_step);
        }
        if !std::mem::replace(&mut is_seen[formula], true) {
            open.extend(uses[formula].iter().map(|it| (it.0, first_step)));
        }
    }
    None
}
