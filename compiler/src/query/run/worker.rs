//! What the threads of one query share, and what each keeps for itself.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicU64, Ordering};

use indexmap::IndexMap;
use jiff::ZonedDateTime;
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::{Query, Reader, Visible, Warning};
use crate::query::language::Variable;
use crate::query::world::Hits;
use crate::query::{
    Call, Evaluator, Expression, Fact, Fault, File, Kind, Node, Problem, ProjectWorld, Row, Value,
    World, limits,
};
use crate::text::Span;
use crate::{FileId, Snapshot};

pub(super) struct Shared<'a> {
    pub query: &'a Query,
    pub visible: Visible<'a>,
    pub now: ZonedDateTime,
    origins: Vec<String>,
    this: Option<FileId>,
    hits: Hits,
    most_steps: u64,
    steps: AtomicU64,
    bytes: AtomicU64,
    outcome: Mutex<Outcome>,
}

#[derive(Default)]
struct Outcome {
    /// By `Problem::place`.
    faults: IndexMap<(usize, Span), RowFault>,
    /// The places that gave a value for some row.
    sound: FxHashSet<(usize, Span)>,
    sources: FxHashSet<u32>,
}

struct RowFault {
    problem: Problem,
    rows: usize,
    first_path: String,
    is_in_filter: bool,
}

/// `'q` is the life of the query.
pub(super) struct Worker<'a, 'q: 'a> {
    pub shared: &'q Shared<'q>,
    pub snapshot: &'a Snapshot<'a>,
    pub world: &'a ProjectWorld<'a>,
    evaluator: Evaluator<'a>,
    is_shown: &'a Cell<bool>,
    faults: IndexMap<(usize, Span), RowFault>,
    /// Not yet added to the shared counts, which would be slow for each row.
    steps: u64,
    bytes: u64,
}

/// Notes which files are read while `is_on`.
struct Watched<'a> {
    world: &'a ProjectWorld<'a>,
    is_on: Cell<bool>,
    files: RefCell<FxHashSet<u32>>,
}

impl World for Watched<'_> {
    fn read(&self, file: u32, fact: Fact) -> Value {
        if self.is_on.get() {
            self.files.borrow_mut().insert(file);
        }
        self.world.read(file, fact)
    }

    fn find(&self, target: &str) -> Option<File> {
        self.world.find(target)
    }
}

impl<'a> Shared<'a> {
    /// Does ahead what the threads cannot: the searches, and the index of links.
    pub fn new(
        reader: &'a dyn Reader,
        query: &'a Query,
        origins: Vec<String>,
        this: Option<FileId>,
        files: usize,
    ) -> Result<Shared<'a>, Problem> {
        let mut shared = Shared {
            query,
            visible: reader.visible(),
            now: reader.now(),
            origins,
            this,
            hits: Hits::default(),
            most_steps: limits::STEPS_PER_QUERY + limits::STEPS_PER_FILE * files as u64,
            steps: AtomicU64::new(0),
            bytes: AtomicU64::new(0),
            outcome: Mutex::default(),
        };
        for (expression, node) in query.nodes() {
            let fault = |span, message: &str, help: &str| {
                expression.problem(Fault::new(span, message, help))
            };
            match &node.kind {
                Kind::Variable(Variable::This) if this.is_none() => {
                    return Err(fault(
                        node.span,
                        "`this` stands for no note",
                        "name one with the option `this`",
                    ));
                }
                Kind::Call(Call { receiver: Some(receiver), name, arguments, .. })
                    if name == "matches" && !matches!(receiver.kind, Kind::Literal(_)) =>
                {
                    let Some(words) = arguments.first().filter(|it| it.is_constant) else {
                        let help = "give it a text, or something of `this`";
                        return Err(fault(
                            node.span,
                            "`file.matches` cannot search for other words in each row",
                            help,
                        ));
                    };
                    let value = shared
                        .on_this_thread(reader.snapshot(), |it| it.part(expression, words, true))?;
                    let text = value.to_text();
                    if !shared.hits.contains_key(&*text) {
                        let files = reader
                            .matching(&text)
                            .map_err(|cause| fault(words.span, &cause, "search for other words"))?;
                        shared
                            .hits
                            .insert(text.into(), files.into_iter().map(|it| it.index).collect());
                    }
                }
                _ if node.needs_link_index() => _ = reader.snapshot().link_index(),
                _ => {}
            }
        }
        Ok(shared)
    }

    pub fn on_this_thread<'q, T>(
        &'q self,
        snapshot: &Snapshot,
        work: impl for<'w> FnOnce(&mut Worker<'w, 'q>) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let known = |file| (self.visible)(snapshot, file);
        let world = ProjectWorld::new(snapshot, &known, &self.origins, self.now.time_zone())
            .with_hits(&self.hits);
        let watched = Watched { world: &world, is_on: Cell::new(false), files: RefCell::default() };
        let this = self.this.map(|file| world.file(file));
        let mut worker = Worker {
            shared: self,
            snapshot,
            world: &world,
            evaluator: Evaluator::new(&watched, &self.now).with_base(&self.query.formulas, this),
            is_shown: &watched.is_on,
            faults: IndexMap::new(),
            steps: 0,
            bytes: 0,
        };
        let result = work(&mut worker)?;
        worker.start_row(Row::default())?;
        worker.settle_costs()?;

        let mut outcome = self.outcome.lock();
        for (place, fault) in worker.faults {
            match outcome.faults.get_mut(&place) {
                Some(known) if known.first_path <= fault.first_path => known.rows += fault.rows,
                Some(known) => *known = RowFault { rows: known.rows + fault.rows, ..fault },
                None => _ = outcome.faults.insert(place, fault),
            }
        }
        outcome.sound.extend(worker.evaluator.into_sound_places());
        outcome.sources.extend(watched.files.take());
        Ok(result)
    }

    /// Runs `work` for each item on all cores, and keeps their order. A thread takes one long
    /// stretch, since it computes the constants of the query once.
    pub fn on_all_threads<'q, Item: Sync, T: Send>(
        &'q self,
        snapshot: &Snapshot,
        items: &[Item],
        work: impl for<'w> Fn(&mut Worker<'w, 'q>, &Item, &mut Vec<T>) -> Result<(), Problem> + Sync,
    ) -> Result<Vec<T>, Problem> {
        let parts = snapshot.map_stretches(items, |snapshot, items| {
            self.on_this_thread(snapshot, |worker| {
                let mut results = Vec::new();
                items.iter().try_for_each(|item| work(worker, item, &mut results))?;
                Ok(results)
            })
        });
        let mut all = Vec::new();
        for part in parts {
            if all.is_empty() { all = part? } else { all.append(&mut part?) }
        }
        Ok(all)
    }

    /// For each row, the values of the expressions.
    pub fn cells(
        &self,
        snapshot: &Snapshot,
        rows: &[Row],
        expressions: &[&Expression],
    ) -> Result<Vec<Vec<Value>>, Problem> {
        self.on_all_threads(snapshot, rows, |worker, row, cells| {
            worker.is_shown.set(true);
            worker.start_row(row.clone())?;
            if !row.item.is_null() {
                worker.shared.outcome.lock().sources.extend(row.file.as_ref().map(|it| it.index));
            }
            cells.push(expressions.iter().map(|it| worker.value(it)).collect::<Result<_, _>>()?);
            Ok(())
        })
    }

    /// The faults of single rows, and the files that were read for what is shown. An operation that
    /// fails wherever it has a value to work on is a fault of the query, and so an error.
    pub fn finish(self) -> Result<(Vec<Warning>, FxHashSet<u32>), Problem> {
        let Outcome { faults, sound, sources } = self.outcome.into_inner();
        let mut warnings = Vec::new();
        for (place, RowFault { problem, rows, first_path, is_in_filter }) in faults {
            if !sound.contains(&place) && (is_in_filter || !self.query.is_view) {
                return Err(problem);
            }
            warnings.push(Warning { problem, rows: Some((rows, first_path)) });
        }
        warnings.sort_by_key(|it| {
            (it.problem.written_at, it.problem.source.clone(), it.problem.fault.span)
        });
        Ok((warnings, sources))
    }
}

impl<'a, 'q: 'a> Worker<'a, 'q> {
    pub fn start_row(&mut self, row: Row) -> Result<(), Problem> {
        self.steps += self.evaluator.start_row(row);
        if self.steps + self.bytes > 1 << 16 { self.settle_costs() } else { Ok(()) }
    }

    pub fn row(&self) -> &Row {
        self.evaluator.row()
    }

    /// A value that the query keeps, and so counts towards the size of its result.
    pub fn value(&mut self, expression: &'q Expression) -> Result<Value, Problem> {
        let value = self.part(expression, expression.root(), false)?;
        self.keep(&value)?;
        Ok(value)
    }

    pub fn keep(&mut self, value: &Value) -> Result<(), Problem> {
        self.bytes += value.bytes() as u64;
        if self.bytes > 1 << 20 { self.settle_costs() } else { Ok(()) }
    }

    pub fn part(
        &mut self,
        expression: &'q Expression,
        node: &'q Node,
        is_in_filter: bool,
    ) -> Result<Value, Problem> {
        let value = self.evaluator.evaluate_part(expression, node).map_err(|limit| *limit)?;
        for problem in self.evaluator.take_fault().into_iter().chain(self.evaluator.take_doubt()) {
            let first_path =
                self.row().file.as_ref().map_or(String::new(), |it| it.path.to_string());
            let new = || RowFault { problem: problem.clone(), rows: 0, first_path, is_in_filter };
            self.faults.entry(problem.place()).or_insert_with(new).rows += 1;
        }
        Ok(value)
    }

    fn settle_costs(&mut self) -> Result<(), Problem> {
        let add = |total: &AtomicU64, own: u64| total.fetch_add(own, Ordering::Relaxed) + own;
        let steps = add(&self.shared.steps, std::mem::take(&mut self.steps));
        let bytes = add(&self.shared.bytes, std::mem::take(&mut self.bytes));
        let (message, help) = if steps > self.shared.most_steps {
            let (fixed, more) = (limits::STEPS_PER_QUERY, limits::STEPS_PER_FILE);
            let message = format!(
                "the query takes more than the limit of {fixed} steps and {more} for each file"
            );
            (message, "put the cheap conditions first, and nest fewer loops")
        } else if bytes > limits::RESULT_BYTES {
            let message = format!(
                "the result is larger than the limit of {} MiB",
                limits::RESULT_BYTES >> 20
            );
            (message, "ask for fewer rows or smaller columns")
        } else {
            return Ok(());
        };
        Err(Problem::without_expression(None, message, help))
    }
}
