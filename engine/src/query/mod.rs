//! Queries and the views of bases, over what one caller may read.

mod reader;
mod request;
mod table;

pub use request::Request;
pub use table::{Table, TableJson, Warning};
use wikic_compiler::config::Verb;
use wikic_compiler::query::{self, Base, Problem, Query, Question};
use wikic_compiler::text::{ColumnUnit, LineIndex, closest, excerpt};
use wikic_compiler::{FileId, paths};

use crate::refusal::{Fault, Refusal, invalid_arguments};
use crate::view::View;

/// The file that holds a base.
struct BaseFile<'a> {
    file: Option<FileId>,
    path: &'a str,
    text: &'a str,
    /// The view that the name or the embed asks for.
    view: Option<&'a str>,
    /// The note that embeds it, if that is how it was named.
    embedded_in: Option<FileId>,
}

pub fn run(view: &View<'_>, request: &Request) -> Result<Table, Refusal> {
    view.require(Verb::Read)?;
    let misplaced = match (request.base, request.from, request.view) {
        (Some(_), Some(_), _) => {
            Some(Fault::new("from", "cannot go with `base`, whose rows are files"))
        }
        (None, _, Some(_)) => Some(Fault::new("view", "needs a `base`")),
        _ => None,
    };
    if let Some(fault) = misplaced {
        return Err(invalid_arguments([fault]));
    }
    let base = request.base.map(|name| find_base(view, name, request)).transpose()?;
    let this = request.this.map(|name| find_file(view, name)).transpose()?;
    let this = this.or(base.as_ref().and_then(|it| it.embedded_in));
    let query = match &base {
        Some(base) => Base::in_file(base.path, base.text)
            .and_then(|it| it.view(request.view.or(base.view))?.refined(request.question)),
        None => Query::new(request.from.unwrap_or_default(), request.question),
    };
    let base_file = base.as_ref().and_then(|it| it.file);
    let answer = query
        .and_then(|query| query::run(view, &query, base_file, this, request.page))
        .map_err(|problem| refusal(&problem, request, base.as_ref()))?;
    Ok(Table::new(view, answer, request, |problem| describe(problem, base.as_ref())))
}

fn known_file(view: &View<'_>, name: &str) -> Option<FileId> {
    let (snapshot, name) = (&view.snapshot, name.trim());
    let name = name.strip_prefix("[[").and_then(|it| it.strip_suffix("]]")).unwrap_or(name);
    let mems = snapshot.config().mems().iter();
    let linked = mems.filter_map(|mem| snapshot.resolve_from_folder(&mem.path, name).file());
    snapshot.file(name).into_iter().chain(linked).find(|file| view.may_know_of(*file))
}

/// Any file by its path or as a link names it, or an entity by its id.
fn find_file(view: &View<'_>, name: &str) -> Result<FileId, Refusal> {
    match known_file(view, name) {
        Some(file) => Ok(file),
        None => Ok(view.find_entity(name)?.file),
    }
}

fn find_base<'a>(
    view: &'a View<'_>,
    name: &'a str,
    request: &Request<'a>,
) -> Result<BaseFile<'a>, Refusal> {
    if let Some(text) = request.outside_base {
        return Ok(BaseFile { file: None, path: name, text, view: None, embedded_in: None });
    }
    // Obsidian names a view `Books.base#Top rated`.
    let (name, view_name) = match name.split_once('#') {
        Some((name, view_name)) if paths::is_base(name) => (name, Some(view_name)),
        _ => (name, None),
    };
    let snapshot = &view.snapshot;
    // `Books` often is the name of a note too.
    let named = known_file(view, &format!("{}.base", name.trim()));
    let Some(file) = named.or_else(|| find_file(view, name).ok()) else {
        let bases = snapshot
            .files()
            .filter(|it| paths::is_base(snapshot.path(*it)) && view.may_know_of(*it));
        let bases = Vec::from_iter(bases.map(|file| &**snapshot.path(file)));
        let names = bases.iter().map(|path| paths::file_name(path));
        let meant =
            closest(&format!("{}.base", paths::file_name(name).trim_end_matches(".base")), names);
        let fault =
            Fault::new("base", format!("is `{}`, and no base has that name", excerpt(name)));
        let refusal = invalid_arguments([fault.allowing("", bases)]);
        return Err(match meant {
            Some(meant) => refusal.with_remedy(format!("did you mean `{meant}`?")),
            None => refusal,
        });
    };
    let named = read_base(view, file, view_name)?;
    if Base::is_in(named.path, named.text) {
        return Ok(named);
    }
    Ok(embedded_base(view, file, request.view)?.unwrap_or(named))
}

fn read_base<'a>(
    view: &'a View<'_>,
    file: FileId,
    view_name: Option<&'a str>,
) -> Result<BaseFile<'a>, Refusal> {
    let path = view.snapshot.path(file);
    let text =
        if paths::is_document(path) { view.entity_unchecked(file).readable_text()? } else { "" };
    Ok(BaseFile { file: Some(file), path, text, view: view_name, embedded_in: None })
}

/// The first that a note embeds, or the first of them that has the `wanted` view.
fn embedded_base<'a>(
    view: &'a View<'_>,
    note: FileId,
    wanted: Option<&str>,
) -> Result<Option<BaseFile<'a>>, Refusal> {
    let mut first = None;
    for (link, resolution) in view.snapshot.links(note).filter(|it| it.0.is_embed) {
        let is_base =
            |it: &FileId| paths::is_base(view.snapshot.path(*it)) && view.may_know_of(*it);
        let Some(file) = resolution.file().filter(is_base) else { continue };
        let view_name = link.fragment.as_ref().map(|it| it.text.as_str());
        let base = BaseFile { embedded_in: Some(note), ..read_base(view, file, view_name)? };
        if wanted.is_none()
            || Base::in_file(base.path, base.text).is_ok_and(|it| it.view(wanted).is_ok())
        {
            return Ok(Some(base));
        }
        first.get_or_insert(base);
    }
    Ok(first)
}

/// The message with its place: in the base, or else in the expression.
fn describe(problem: &Problem, base: Option<&BaseFile>) -> String {
    let Some((base, span)) = base.and_then(|base| Some((base, problem.span_in(base.text)?))) else {
        return problem.to_string();
    };
    let at = LineIndex::new(base.text).position(span.start(), ColumnUnit::Scalar);
    format!("{}:{}:{}: {}", base.path, at.line + 1, at.column + 1, problem.fault.message)
}

fn refusal(problem: &Problem, request: &Request, base: Option<&BaseFile>) -> Refusal {
    let Question { filter, select, sort, group_by, summaries } = request.question;
    let source = &*problem.source;
    let has = |written: &[String]| written.iter().any(|it| it.starts_with(source));
    let argument = match () {
        _ if problem.written_at.is_some() => "base",
        _ if source.is_empty() => "",
        _ if filter == Some(source) => "where",
        _ if select.iter().any(|it| it == source) => "select",
        _ if has(sort) => "sort",
        _ if group_by.is_some_and(|it| it.trim_start_matches("each ").starts_with(source)) => {
            "group_by"
        }
        _ if has(summaries) => "summaries",
        _ => "",
    };
    let message = describe(problem, base);
    let refusal =
        invalid_arguments([Fault::new(argument, &message)]).with_remedy(&problem.fault.help);
    let refusal = Refusal { message, ..refusal };
    if source.is_empty() {
        return refusal;
    }
    refusal.with_detail("expression", excerpt(source)).with_detail("column", problem.column())
}
