//! The rules that a schema states. They may read other notes, so they run outside salsa, and
//! `project::verdicts` knows which of them an edit wakes.

mod blame;
#[cfg(test)]
mod tests;

use std::cell::{Cell, RefCell};
use std::sync::LazyLock;

use compact_str::CompactString;
use jiff::tz::TimeZone;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Diagnostic, Rule, Severity};
use crate::config::may_refer_to;
use crate::graph::{REFERENCES, typed_link};
use crate::query::{Evaluator, Fact, File, Node, Note, Problem, ProjectWorld, Row, Value, World};
use crate::schema::HouseRule;
use crate::text::{excerpt, one_line};
use crate::{FileId, Snapshot};
use blame::Place;

impl Rule {
    /// Findings name their rule by a reference that outlives any schema. So each distinct house rule
    /// is made once, and kept for the life of the process.
    pub(crate) fn of_schema(name: &str, default: Option<Severity>, summary: &str) -> &'static Rule {
        type Key = (&'static str, Option<&'static str>, &'static str);
        static MADE: LazyLock<Mutex<FxHashMap<Key, &'static Rule>>> = LazyLock::new(Mutex::default);
        let (mut made, level) = (MADE.lock(), default.map(Severity::name));
        let known: &FxHashMap<(&str, Option<&str>, &str), &'static Rule> = &made;
        if let Some(rule) = known.get(&(name, level, summary)) {
            return rule;
        }
        let (name, summary) = (&*name.to_owned().leak(), &*summary.to_owned().leak());
        let rule = Box::leak(Box::new(Rule {
            name,
            default,
            summary,
            explanation: "",
            example: "",
            check: None,
        }));
        made.insert((name, level, summary), rule);
        rule
    }
}

/// What one rule read to reach its verdict on one note.
#[derive(Default)]
pub(crate) struct Reads {
    pub facts: FxHashMap<(u32, Fact), Value>,
    /// The link targets that it looked up.
    pub names: Vec<CompactString>,
}

/// With `known`, the findings are those of a workspace that has only these files.
pub(crate) fn check(
    snapshot: &Snapshot,
    file: FileId,
    known: Option<&dyn Fn(FileId) -> bool>,
    found: &mut Vec<Diagnostic>,
) {
    let rules = snapshot.schemas(snapshot.mem(file).id).house_rules();
    let kept = if rules.is_empty() { None } else { snapshot.kept().of(file) };
    for (index, rule) in rules.iter().enumerate() {
        let is_obeyed = || {
            kept.as_ref().is_some_and(|it| it.obeys(index))
                || snapshot.is_known_to_obey(file, index)
        };
        let is_settled = known.is_none() && !rule.reads_outside && is_obeyed();
        if !is_settled && applies(snapshot, file, rule) {
            found.extend(judge(snapshot, file, rule, known, None));
        }
    }
}

/// A note whose frontmatter cannot be read has a finding for that, and its properties are unknown.
pub(crate) fn applies(snapshot: &Snapshot, file: FileId, rule: &HouseRule) -> bool {
    let (config, path) = (snapshot.config(), snapshot.path(file));
    snapshot.is_entity(file)
        && rule
            .of_type
            .as_ref()
            .is_none_or(|name| snapshot.type_definition(file).is_some_and(|it| it.name == name))
        && !config.unchecked.matches(path)
        && config.severity(rule.rule, path).is_some()
        && snapshot.summary(file).has_all_keys
}

pub(crate) fn judge(
    snapshot: &Snapshot,
    file: FileId,
    rule: &HouseRule,
    known: Option<&dyn Fn(FileId) -> bool>,
    reads: Option<&RefCell<Reads>>,
) -> Vec<Diagnostic> {
    let origin = [crate::paths::folder_of(snapshot.path(file)).to_owned()];
    // CI has no private notes, so they have no say in a shared note's verdict.
    let is_known =
        |other| may_refer_to(&origin[0], snapshot.path(other)) && known.is_none_or(|it| it(other));
    let project = ProjectWorld::new(snapshot, &is_known, &origin, &UTC);
    let (sees_all, may_lack_files) = (known.is_none(), Cell::new(false));
    let world = RuleWorld { snapshot, project: &project, sees_all, may_lack_files, reads };
    let now = snapshot.now().to_zoned_datetime(TimeZone::UTC);
    let mut evaluator = Evaluator::new(&world, &now);
    evaluator.start_row(Row::of(project.file(file)));

    let (expression, part, help) = match first_failure(&mut evaluator, rule) {
        Ok(None) => return Vec::new(),
        Ok(Some(part)) => {
            let asked = || {
                format!(
                    "the schema asks that `{}`",
                    excerpt(&one_line(&rule.assert.source()[part.span]))
                )
            };
            let mut help = rule.help.clone().unwrap_or_else(asked);
            if let Some(name) = project.with_note(file, |note| missing_property(note, part)) {
                help += &format!("; this note has no `{}`", excerpt(name));
            } else if let Some(Problem { fault, .. }) = evaluator.take_doubt() {
                help += &format!("; {}: {}", fault.message, fault.help);
            }
            (&rule.assert, part, help)
        }
        Err(failure) => {
            let (expression, part, problem) = *failure;
            (
                expression,
                part,
                format!("the rule cannot be worked out: {problem}; {}", problem.fault.help),
            )
        }
    };
    let is_undecided = !sees_all && (evaluator.has_met_missing_file || world.may_lack_files.get());
    let places =
        project.with_note(file, |note| blame::places(&mut evaluator, note, rule, expression, part));
    let finding = |Place { span, subject, is_item }| {
        let message = match is_item {
            true => format!("{}: `{}`", rule.rule.summary.trim_end_matches('.'), excerpt(&subject)),
            false => rule.rule.summary.into(),
        };
        Diagnostic {
            is_undecided,
            ..Diagnostic::new(rule.rule, span, message, &help).about(subject)
        }
    };
    places.into_iter().map(finding).collect()
}

/// The first property that a part reads and the note has no value for.
fn missing_property<'a>(note: &Note, part: &'a Node) -> Option<&'a str> {
    let mut names = part.descendants().filter_map(Node::own_property);
    names.find(|name| note.read(&Fact::Property((*name).into())).is_null())
}

/// A verdict must not depend on where it is reached.
static UTC: TimeZone = TimeZone::UTC;

type Unworkable<'a> = Box<(&'a crate::query::Expression, &'a Node, Problem)>;

/// The first part of `assert` that does not hold.
fn first_failure<'a>(
    evaluator: &mut Evaluator<'a>,
    rule: &'a HouseRule,
) -> Result<Option<&'a Node>, Unworkable<'a>> {
    let mut holds = |expression, part| {
        let value = evaluator
            .evaluate_part(expression, part)
            .map_err(|limit| (expression, part, *limit))?;
        match evaluator.take_fault() {
            Some(problem) => Err(Box::new((expression, part, problem))),
            None => Ok(value.is_truthy()),
        }
    };
    if let Some(when) = &rule.when
        && !holds(when, when.root())?
    {
        return Ok(None);
    }
    for part in rule.assert.root().conjuncts() {
        if !holds(&rule.assert, part)? {
            return Ok(Some(part));
        }
    }
    Ok(None)
}

struct RuleWorld<'a> {
    snapshot: &'a Snapshot<'a>,
    project: &'a ProjectWorld<'a>,
    sees_all: bool,
    /// Whether it has given a list in which a file that is not known could be.
    may_lack_files: Cell<bool>,
    reads: Option<&'a RefCell<Reads>>,
}

impl RuleWorld<'_> {
    /// It must not ask whether there is such a file, since the answer would tell of it.
    fn could_have_unknown_file(&self, file: u32, fact: &Fact) -> bool {
        let Fact::Related(name) = fact else { return matches!(fact, Fact::Incoming(_)) };
        self.project.with_note(self.snapshot.file_at(file), |note| {
            note.links().any(|(index, _)| {
                let typed = typed_link(note.document, note.entity_type, index);
                name == typed.map_or(REFERENCES, |it| it.relationship)
                    && (note.target)(index).is_none()
            })
        })
    }
}

impl World for RuleWorld<'_> {
    fn read(&self, file: u32, fact: Fact) -> Value {
        if !self.sees_all && self.could_have_unknown_file(file, &fact) {
            self.may_lack_files.set(true);
        }
        let value = match fact.clone() {
            Fact::Reaches(..) if !self.sees_all => Value::Null,
            // A search of the whole graph for each note would be quadratic.
            Fact::Reaches(name, goal) => {
                Value::Boolean(self.snapshot.link_index().reaches(file, name, goal))
            }
            fact => self.project.read(file, fact),
        };
        if let Some(reads) = self.reads {
            reads.borrow_mut().facts.insert((file, fact), value.clone());
        }
        value
    }

    fn find(&self, target: &str) -> Option<File> {
        if let Some(reads) = self.reads {
            reads.borrow_mut().names.push(target.into());
        }
        self.project.find(target)
    }
}

/// What a rule would read now. The answer is the same for every note that may know of the file,
/// apart from `Fact::Incoming`.
pub(crate) fn read_fact(snapshot: &Snapshot, file: u32, fact: Fact) -> Value {
    let project = ProjectWorld::new(snapshot, &|_| true, &[], &UTC);
    let may_lack_files = Cell::new(false);
    RuleWorld { snapshot, project: &project, sees_all: true, may_lack_files, reads: None }
        .read(file, fact)
}
