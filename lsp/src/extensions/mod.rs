//! The `wikic/…` messages behind the VS Code extension's views.
//! Their other half is vscode-ext/src/server/protocol.ts.

mod backlinks;
mod entities;
mod graph;
mod review;

use serde::{Deserialize, Serialize};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::notification::Notification;
use tower_lsp_server::ls_types::{DiagnosticSeverity, Uri};
use wikic_compiler::config::PrincipalKind;
use wikic_compiler::resolve::{FragmentTarget, github_slug};

use crate::session::{Session, View};

pub(crate) use backlinks::{backlinks, mentions};
pub(crate) use entities::{entities, new_entity, search, types};
pub(crate) use graph::graph;
pub(crate) use review::{DECIDE_COMMAND, change, execute, inbox, review_lenses};

#[derive(Deserialize)]
pub(crate) struct About {
    uri: Uri,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Status {
    entities: usize,
    errors: usize,
    warnings: usize,
    agents: Vec<Agent>,
}

/// One way in which an agent can start `wikic mcp`.
#[derive(Serialize, Deserialize)]
struct Agent {
    root: Uri,
    /// For `--as`. A workspace that lists no principals needs none.
    principal: Option<String>,
}

fn agents_of(view: &View) -> Vec<Agent> {
    let listed = &view.snapshot.config().principals;
    let agents = listed.iter().filter(|it| it.kind == PrincipalKind::Agent);
    let principals =
        agents.map(|it| Some(it.name.clone())).chain(listed.is_empty().then_some(None));
    principals.filter_map(|principal| Some(Agent { root: view.uri("")?, principal })).collect()
}

pub(crate) enum StatusNotification {}

impl Notification for StatusNotification {
    type Params = Status;
    const METHOD: &'static str = "wikic/status";
}

impl Status {
    pub fn of(session: &Session) -> Status {
        Status {
            entities: session.views().map(|view| view.entity_count()).sum(),
            errors: session.count_findings(DiagnosticSeverity::ERROR),
            warnings: session.count_findings(DiagnosticSeverity::WARNING),
            agents: session.views().flat_map(|view| agents_of(&view)).collect(),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct ResolvedLink {
    destination: String,
    uri: Uri,
    anchor: Option<String>,
}

/// Where each wiki-link of a note leads, for the preview.
pub(crate) fn links(session: &Session, about: About) -> Result<Vec<ResolvedLink>> {
    let Some(note) = session.note(&about.uri) else { return Ok(Vec::new()) };
    let snapshot = &note.view.snapshot;
    let links = snapshot.links(note.file).filter(|(link, _)| link.is_wiki()).filter_map(
        |(link, resolution)| {
            let target = resolution.file()?;
            let place =
                link.fragment.as_ref().and_then(|it| snapshot.anchors(target)?.find(&it.text));
            let anchor = match place {
                Some(FragmentTarget::Heading(index)) => {
                    Some(github_slug(&snapshot.document(target).headings[index].text).into())
                }
                _ => None,
            };
            let inside = note.text()[link.span]
                .trim_start_matches('!')
                .strip_prefix("[[")?
                .strip_suffix("]]")?;
            let destination = inside.split('|').next()?.trim_end_matches('\\').trim().to_owned();
            Some(ResolvedLink { destination, uri: note.view.file_uri(target)?, anchor })
        },
    );
    Ok(links.collect())
}
