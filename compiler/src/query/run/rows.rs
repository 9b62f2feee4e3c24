//! The rows that each kind of query starts from, and those of them that pass its filters.

use compact_str::CompactString;
use indexmap::IndexMap;

use super::worker::{Shared, Worker};
use super::{Filter, Found};
use crate::graph::{REFERENCES, typed_link};
use crate::query::language::Variable;
use crate::query::values::{sort_key, tag_name};
use crate::query::{Fact, Fault, File, Kind, Node, Note, Problem, Row, Rows, Value, World};
use crate::text::{LineIndex, Span, fold, one_line, sentence_ends};
use crate::{FileId, Snapshot, paths};

/// In the order of paths and lines.
pub(super) fn find(
    snapshot: &Snapshot,
    shared: &Shared,
    files: &[FileId],
) -> Result<Vec<Found>, Problem> {
    let rows = shared.query.rows;
    if rows == Rows::Tags {
        return find_tags(snapshot, shared, files);
    }
    shared.on_all_threads(snapshot, files, |worker, file, found| {
        if !has_rows(worker, *file) {
            return Ok(());
        }
        let source = worker.world.file(*file);
        let items = match rows {
            Rows::Tasks => worker.world.with_note(*file, |note| note.tasks()),
            Rows::Links => worker.world.with_note(*file, |note| link_rows(note, &source)),
            _ => return offer(worker, Row::of(source), &|_| true, found),
        };
        let mut rows = items.into_iter().map(|item| Row { file: Some(source.clone()), item });
        rows.try_for_each(|row| offer(worker, row, &|_| true, found))
    })
}

fn has_rows(worker: &Worker, file: FileId) -> bool {
    (worker.shared.query.rows == Rows::Files || paths::is_note(worker.snapshot.path(file)))
        && (worker.shared.visible)(worker.snapshot, file)
}

/// Keeps the row if those conditions hold that `applies` to.
fn offer(
    worker: &mut Worker,
    row: Row,
    applies: &dyn Fn(&Node) -> bool,
    found: &mut Vec<Found>,
) -> Result<(), Problem> {
    let query = worker.shared.query;
    worker.start_row(row)?;
    if any_is(false, worker, &query.filters, applies)? {
        return Ok(());
    }
    let keys = query.sort.iter().map(|key| worker.value(&key.expression).map(sort_key));
    let (keys, row) = (keys.collect::<Result<_, _>>()?, worker.row().clone());
    worker.keep(&row.item)?;
    found.push(Found { row, keys, position: 0 });
    Ok(())
}

/// The YAML reader bounds the recursion.
fn any_is<'q>(
    wanted: bool,
    worker: &mut Worker<'_, 'q>,
    filters: &'q [Filter],
    applies: &dyn Fn(&Node) -> bool,
) -> Result<bool, Problem> {
    for filter in filters {
        let holds = match filter {
            Filter::Holds(expression) => {
                let parts = match &expression.root().kind {
                    Kind::And(parts) => &parts[..],
                    _ => std::slice::from_ref(expression.root()),
                };
                let mut holds = true;
                for part in parts {
                    holds = holds
                        && (!applies(part) || worker.part(expression, part, true)?.is_truthy());
                }
                holds
            }
            Filter::All(parts) => !any_is(false, worker, parts, applies)?,
            Filter::Any(parts) => any_is(true, worker, parts, applies)?,
            Filter::NoneOf(parts) => !any_is(true, worker, parts, applies)?,
        };
        if holds == wanted {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The conditions about a note choose the notes that are counted, and the others choose tags.
fn find_tags(
    snapshot: &Snapshot,
    shared: &Shared,
    files: &[FileId],
) -> Result<Vec<Found>, Problem> {
    if let Some(expression) = shared.query.row_expressions().find(|it| reads_note(it.root())) {
        let help = "use `tag.name` and `tag.count` here; only the filter can look at the notes";
        return Err(expression.problem(Fault::new(
            expression.root().span,
            "a tag is not of one note",
            help,
        )));
    }
    let tag =
        |name: &Value, count: Value| Value::object([("name", name.clone()), ("count", count)]);
    let uses = shared.on_all_threads(snapshot, files, |worker, file, uses| {
        if !has_rows(worker, *file) {
            return Ok(());
        }
        for written in worker.world.read(file.index, Fact::Tags).items() {
            let name = &Value::Tag(tag_name(written.as_str().unwrap_or_default()).into());
            worker.start_row(Row {
                file: Some(worker.world.file(*file)),
                item: tag(name, Value::Null),
            })?;
            if !any_is(false, worker, &worker.shared.query.filters, &reads_note)? {
                uses.push(name.clone());
            }
        }
        Ok(())
    })?;
    let mut counts: IndexMap<CompactString, (Value, usize)> = IndexMap::new();
    for name in uses {
        counts.entry(fold(name.as_str().unwrap_or_default())).or_insert((name, 0)).1 += 1;
    }
    counts.sort_unstable_keys();
    shared.on_all_threads(
        snapshot,
        &Vec::from_iter(counts.into_values()),
        |worker, (name, count), found| {
            offer(
                worker,
                Row { file: None, item: tag(name, Value::count(*count)) },
                &|it| !reads_note(it),
                found,
            )
        },
    )
}

fn reads_note(node: &Node) -> bool {
    node.descendants().any(|it| {
        matches!(
            it.kind,
            Kind::Variable(Variable::File | Variable::Note) | Kind::Property { of: None, .. }
        )
    })
}

fn link_rows(note: &Note, source: &File) -> Vec<Value> {
    let mut lines = None;
    let row = |(index, link): (usize, &crate::syntax::Link)| {
        let lines = lines.get_or_insert_with(|| LineIndex::new(note.text));
        let (line, target) = (lines.line_of(link.span.start()), note.link(index));
        let relationship = typed_link(note.document, note.entity_type, index)
            .map_or(REFERENCES, |it| it.relationship);
        let is_in_prose = link.span.start() >= note.document.body_start();
        Value::object([
            ("source", Value::File(source.clone())),
            ("target", target.as_file().cloned().map_or_else(|| target.clone(), Value::File)),
            ("resolved", Value::Boolean(target.as_file().is_some())),
            ("relationship", Value::text(relationship)),
            ("line", Value::count(line + 1)),
            ("sentence", Value::text(sentence(note.text, lines, line, link.span, is_in_prose))),
        ])
    };
    note.links().map(row).collect()
}

/// A sentence may be wrapped over several lines.
fn sentence(text: &str, lines: &LineIndex, line: usize, link: Span, is_in_prose: bool) -> String {
    const REACH: usize = 400;
    let continues = |line: usize| {
        let (before, words) = (
            text[lines.line_span(line - 1)].trim_start(),
            text[lines.line_span(line)].trim_start(),
        );
        let is_item = words.split_once(' ').is_some_and(|(sign, _)| {
            matches!(sign, "-" | "*" | "+")
                || sign.trim_end_matches(['.', ')']).parse::<u32>().is_ok()
        });
        let stands_alone = |it: &str| {
            it.is_empty() || ["#", "|", "---", "```", "==="].iter().any(|sign| it.starts_with(sign))
        };
        is_in_prose && !is_item && !stands_alone(before) && !stands_alone(words)
    };
    let (mut first, mut last) = (line, line);
    while first > 0 && link.start() - lines.line_span(first).start() < REACH && continues(first) {
        first -= 1;
    }
    while lines.line_span(last).end() < link.end() + REACH && continues(last + 1) {
        last += 1;
    }
    let start = text.floor_char_boundary(
        lines.line_span(first).start().max(link.start().saturating_sub(REACH)),
    );
    let end =
        text.floor_char_boundary(lines.line_span(last).end().clamp(link.end(), link.end() + REACH));
    let ends = Vec::from_iter(sentence_ends(&text[start..end]).map(|at| start + at));
    let from = ends.iter().copied().rfind(|at| *at <= link.start()).unwrap_or(start);
    let to = ends.iter().copied().find(|at| *at >= link.end()).unwrap_or(end);
    let words = one_line(&text[from..to]);
    ["- ", "* ", "+ ", "> "]
        .iter()
        .find_map(|sign| words.strip_prefix(sign))
        .unwrap_or(&words)
        .into()
}
