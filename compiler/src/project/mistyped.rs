//! The house rules and `match` conditions that name something which is not there. Such a one may
//! never fire, and so never show its fault.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{SchemaFinding, Snapshot};
use crate::FileId;
use crate::config::private_owner;
use crate::query::names::{self, Likeness, Unknown, Vocabulary, Words};
use crate::query::{Expression, Problem, Rows, try_match};
use crate::rules::{Diagnostic, UNUSED_SETTING};
use crate::schema::{EntityType, Location, SchemaSet};
use crate::text::excerpt;

impl Snapshot<'_> {
    /// Sorted by path and position.
    pub(super) fn mistyped_conditions(&self) -> Vec<SchemaFinding> {
        let types = || self.schema_sets().flat_map(SchemaSet::types);
        let matches = types().filter_map(|it| Some((it.matches.as_ref()?, &it.location)));
        let rules = self
            .settings()
            .house_rules()
            .flat_map(|rule| rule.when.iter().chain([&rule.assert]).map(|it| (it, &rule.location)));
        let conditions: Vec<(&Expression, &Location)> = matches.chain(rules).collect();
        let mut problems = self.unknown_names(&Vec::from_iter(conditions.iter().map(|it| it.0)));
        problems.extend(types().filter_map(|it| self.unworkable_match(it)));

        let locations =
            FxHashMap::from_iter(conditions.iter().map(|it| (it.0.source().as_ptr(), it.1)));
        let mut texts = FxHashMap::<&str, Arc<str>>::default();
        let mut findings = Vec::from_iter(problems.into_iter().filter_map(|problem| {
            let Location { file, span } = locations.get(&problem.source.as_ptr())?;
            let severity = self.config().severity(&UNUSED_SETTING, &file.path)?;
            let (span, fault) = (problem.span_in(&file.text).unwrap_or(*span), problem.fault);
            let found = Diagnostic::new(&UNUSED_SETTING, span, &fault.message, fault.help);
            Some(SchemaFinding {
                path: file.path.as_str().into(),
                text: texts.entry(&file.path).or_insert_with(|| file.text.as_str().into()).clone(),
                diagnostic: Diagnostic { severity, ..found.about(fault.message) },
            })
        }));
        // Several mems may list one schema.
        findings.sort_by_key(|it| (it.path.clone(), it.diagnostic.span));
        findings.dedup_by_key(|it| (it.path.clone(), it.diagnostic.span));
        findings
    }

    /// A name that is like no other may be one that notes are yet to get.
    fn unknown_names(&self, conditions: &[&Expression]) -> Vec<Problem> {
        let words = |vocabulary: &Vocabulary| -> Option<Words> {
            let declared =
                Vec::from_iter(self.schema_sets().flat_map(|it| vocabulary.in_schemas(it)));
            Some(Box::new(
                declared.into_iter().chain(vocabulary.in_files(self, self.shared_files())),
            ))
        };
        let resolves = |target: &str| {
            let mut mems = self.config().mems().iter();
            self.file(target).is_some()
                || mems.any(|mem| self.resolve_from_folder(&mem.path, target).file().is_some())
        };
        let is_mistyped = |it: &Unknown| match it.vocabulary {
            Vocabulary::ValuesOf(_) => it.likeness == Likeness::Slip,
            _ if it.likeness >= Likeness::Near => true,
            Vocabulary::Types => self.schema_sets().all(SchemaSet::is_exhaustive),
            Vocabulary::Relationships => {
                !self.schema_sets().any(|it| it.allows_undeclared_relationships(None))
            }
            _ => false,
        };
        let unknown = names::unknown(conditions, Rows::Notes, &words, &resolves).into_iter();
        unknown.filter(is_mistyped).map(|it| it.problem).collect()
    }

    /// The first fault of a `match` that holds for no note.
    fn unworkable_match(&self, entity_type: &EntityType) -> Option<Problem> {
        let (condition, mut first) = (entity_type.matches.as_ref()?, None);
        for file in self.shared_files().filter(|file| self.is_entity(*file)) {
            let path = self.path(file);
            match try_match(condition, path, self.data(file)) {
                Ok(true) => return None,
                Ok(false) => {}
                Err(problem) => _ = first.get_or_insert((path, problem)),
            }
        }
        let (path, mut problem) = first?;
        problem.fault.message = format!(
            "this `match` holds for no note: in `{}`, {}",
            excerpt(path),
            problem.fault.message
        );
        Some(problem)
    }

    fn schema_sets(&self) -> impl Iterator<Item = &SchemaSet> {
        self.config().mems().iter().map(|mem| self.schemas(mem.id))
    }

    /// Those that CI has too.
    fn shared_files(&self) -> impl Iterator<Item = FileId> {
        self.files().filter(|file| private_owner(self.path(*file)).is_none())
    }
}
