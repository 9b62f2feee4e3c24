//! HTML for the editor: what the Markdown preview cannot make by itself, and the table of a query.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::Uri;
use wikic_compiler::query::{Page, Problem, Query, Question, Rows};
use wikic_compiler::render::{Renderer, Target};
use wikic_compiler::syntax::LinkPlace;
use wikic_compiler::text::with_line_ending;
use wikic_compiler::{Snapshot, paths};

use super::params::UriParams;
use crate::session::Session;
use crate::to_proto::refusal;

const QUERY_ROWS: usize = 500;
/// A preview can open a file but run no command. So a link to a missing note names a file of this
/// kind below its own note, and the extension answers for it: see preview/missing-notes.ts.
const MISSING_NOTE_EXTENSION: &str = "wikic-missing";

#[derive(Default, Serialize)]
pub(crate) struct Preview {
    properties: String,
    /// By the source of each wiki-link and embed, with `|` for `\|`.
    links: BTreeMap<String, String>,
    /// By the YAML of each `base` code block.
    bases: BTreeMap<String, String>,
}

#[derive(Deserialize)]
pub(crate) struct QueryParams {
    /// The note that is `this`, or a folder of the workspace.
    uri: Uri,
    #[serde(default)]
    from: Rows,
    #[serde(rename = "where")]
    filter: Option<String>,
    #[serde(default)]
    select: Vec<String>,
    #[serde(default)]
    sort: Vec<String>,
    group_by: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct QueryTable {
    html: String,
    /// The folder from which its addresses start.
    root: Uri,
}

/// Addresses start at the note's folder.
pub(crate) fn preview(session: &Session, params: UriParams) -> Result<Option<Preview>> {
    let Some(note) = session.note(&params.uri) else { return Ok(None) };
    Ok(Some(note.view.engine().review(|view| {
        let (snapshot, file) = (view.snapshot(), note.file);
        let addresses = |target: Target| address(snapshot, snapshot.path(file), target);
        let mut renderer = Renderer::new(view.reader(), &addresses);
        let mut preview = Preview { properties: renderer.properties(file), ..Preview::default() };
        let bases = renderer.base_blocks(file).into_iter();
        preview.bases.extend(bases.map(|(yaml, html)| (with_line_ending(&yaml, "\n"), html)));
        for (index, link) in snapshot.document(file).links.iter().enumerate() {
            let is_shown =
                matches!(link.place, LinkPlace::Body | LinkPlace::Table | LinkPlace::Row);
            if link.is_wiki() && is_shown {
                let source = snapshot.text(file)[link.span].replace("\\|", "|");
                preview.links.entry(source).or_insert_with(|| renderer.link(file, index));
            }
        }
        preview
    })))
}

pub(crate) fn query(session: &Session, params: QueryParams) -> Result<QueryTable> {
    let no_folder = || refusal("open a folder of notes to run a query");
    let (folder, path) = session.view(&params.uri).ok_or_else(no_folder)?;
    let question = Question {
        filter: params.filter.as_deref(),
        select: &params.select,
        sort: &params.sort,
        group_by: params.group_by.as_deref(),
        summaries: &[],
    };
    let table = folder.engine().review(|view| {
        let snapshot = view.snapshot();
        let addresses = |target: Target| address(snapshot, "", target);
        let (query, page) =
            (Query::new(params.from, question)?, Page { offset: 0, limit: Some(QUERY_ROWS) });
        Renderer::new(view.reader(), &addresses).table(query, None, snapshot.file(&path), page)
    });
    let explain = |problem: Problem| refusal(format!("{problem}; {}", problem.fault.help));
    Ok(QueryTable {
        html: table.map_err(explain)?.html,
        root: folder.uri("").ok_or_else(no_folder)?,
    })
}

/// As seen from the file at the workspace path `page`.
fn address(snapshot: &Snapshot, page: &str, target: Target) -> Option<String> {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'/');
    let encoded = |text: &str| utf8_percent_encode(text, RESERVED).to_string();
    let to = |path: &str| encoded(&paths::relative(paths::folder_of(page), path));
    Some(match target {
        Target::File { file, anchor: Some(anchor) } => {
            let path = &**snapshot.path(file);
            format!("{}#{}", if path == page { String::new() } else { to(path) }, encoded(anchor))
        }
        Target::File { file, .. } | Target::View { base: file, .. } | Target::Picture(file) => {
            to(snapshot.path(file))
        }
        Target::OnDisk(path) => to(path),
        Target::Missing { from, target } => {
            // In hexadecimal, a target's `/`, `..` and `%` pass through every URL parser.
            let name = String::from_iter(target.bytes().map(|byte| format!("{byte:02x}")));
            format!("{}/{name}.{MISSING_NOTE_EXTENSION}", to(snapshot.path(from)))
        }
        Target::Tag(_) => return None,
    })
}
