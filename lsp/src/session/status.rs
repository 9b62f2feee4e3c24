//! `wikic/status`, which the VS Code extension shows in its status bar.

use serde::{Deserialize, Serialize};
use tower_lsp_server::ls_types::notification::Notification;
use tower_lsp_server::ls_types::{DiagnosticSeverity, Uri};
use wikic_compiler::config::PrincipalKind;

use super::note::View;
use super::state::Session;

#[derive(Serialize, Deserialize)]
pub(super) struct Status {
    entities: usize,
    errors: usize,
    warnings: usize,
    agents: Vec<Agent>,
}

/// The arguments with which an agent can start `wikic mcp`.
#[derive(Serialize, Deserialize)]
struct Agent {
    root: Uri,
    /// For `--as`. A workspace that lists no principals needs none.
    principal: Option<String>,
}

fn agents_of(view: &View) -> Vec<Agent> {
    let listed = &view.snapshot.config().principals;
    let Some(root) = view.uri("") else { return Vec::new() };
    if listed.is_empty() {
        return vec![Agent { root, principal: None }];
    }
    let agents = listed.iter().filter(|it| it.kind == PrincipalKind::Agent);
    agents.map(|it| Agent { root: root.clone(), principal: Some(it.name.clone()) }).collect()
}

pub(super) enum StatusNotification {}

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
