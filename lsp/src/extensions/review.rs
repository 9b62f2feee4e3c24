//! The inbox in the editor: lenses, a listing, and the command that decides.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::{CodeLens, Command, ExecuteCommandParams, Range, Uri};
use wikic_compiler::text::excerpt;
use wikic_engine::refusal::{Code, Refusal};
use wikic_review::{Decision, DecisionOptions, Detail, Group, Item, Outcome, Target};

use crate::session::Session;

/// The server runs this command, so it works in any editor.
pub(crate) const DECIDE_COMMAND: &str = "wikic.decide";
const MAX_LENSES: usize = 3;
const MAX_LISTED: usize = 1000;

/// The one argument of `DECIDE_COMMAND`.
#[derive(Deserialize)]
struct DecideParams {
    /// The workspace, or a file in it.
    uri: Uri,
    verdict: String,
    /// Each as `ID@HASH`. With none, the entity at `uri`.
    #[serde(default)]
    targets: Vec<String>,
    /// The edited text, the visibility, or the entity to merge into.
    #[serde(default)]
    argument: String,
}

#[derive(Serialize)]
pub(crate) struct InboxItem {
    root: Uri,
    heading: &'static str,
    #[serde(flatten)]
    item: Item,
}

#[derive(Deserialize)]
pub(crate) struct ChangeParams {
    uri: Uri,
    id: String,
}

pub(crate) fn inbox(session: &Session, _: serde_json::Value) -> Result<Vec<InboxItem>> {
    let listed = session.views().filter_map(|view| {
        let (root, items) =
            (view.uri("")?, view.engine().review(|review| wikic_review::inbox(review).0));
        Some(items.into_iter().map(move |item| InboxItem {
            root: root.clone(),
            heading: item.group.heading(),
            item,
        }))
    });
    Ok(listed.flatten().take(MAX_LISTED).collect())
}

pub(crate) fn change(session: &Session, params: ChangeParams) -> Result<Detail> {
    let (view, _) = session.view(&params.uri).ok_or_else(not_in_workspace)?;
    view.engine()
        .review(|review| Detail::of(review, &params.id))
        .map_err(|it| Error::invalid_params(it.message))
}

/// The newest first, which is the order in which they can be reverted.
pub(crate) fn review_lenses(session: &Session, uri: &Uri) -> Vec<CodeLens> {
    let Some((view, path)) = session.view(uri) else { return Vec::new() };
    let items: Vec<Item> = view.engine().review(|review| {
        review.inbox_of(&path).iter().take(MAX_LENSES).map(|it| Item::of(review, it)).collect()
    });
    let lenses = items.into_iter().flat_map(|item| {
        let (state, undo, verdict) = match item.status.name() {
            "proposed" => ("Held", "Reject", "reject"),
            _ => ("Unconfirmed", "Revert", "revert"),
        };
        let what = if item.group == Group::Links { "link" } else { "change" };
        // VS Code reads `$(name)` as an icon.
        let title = format!("{state} {what} by {}", excerpt(&item.by)).replace("$(", "$ (");
        let show = if session.editor.has_extension { "wikic.showChange" } else { "" };
        let order = |verdict| {
            Some(vec![json!({"uri": uri, "verdict": verdict, "targets": [item.target()]})])
        };
        [
            Command::new(title, show.into(), Some(vec![json!({"uri": uri, "id": item.change_id})])),
            Command::new("Confirm".into(), DECIDE_COMMAND.into(), order("confirm")),
            Command::new(undo.into(), DECIDE_COMMAND.into(), order(verdict)),
        ]
    });
    lenses
        .map(|command| CodeLens { range: Range::default(), command: Some(command), data: None })
        .collect()
}

/// Decides on the files as they are saved. A refusal is shown as a message, and answered with `null`.
pub(crate) fn execute(
    session: &mut Session,
    params: ExecuteCommandParams,
) -> Result<Option<serde_json::Value>> {
    let (root, decision) = prepare(session, params)?;
    let taken = session.on_saved_files(&root, |engine, person| {
        wikic_review::decide(engine, person, &decision, &DecisionOptions::default())
    });
    let taken = taken.ok_or_else(Error::internal_error)?;
    let answer = taken.as_ref().ok().map(|outcome| json!(outcome));
    report(session, taken);
    Ok(answer)
}

fn prepare(session: &Session, params: ExecuteCommandParams) -> Result<(PathBuf, Decision)> {
    if params.command != DECIDE_COMMAND {
        return Err(Error::invalid_params(format!("the only command is `{DECIDE_COMMAND}`")));
    }
    let argument = params.arguments.into_iter().next();
    let order: DecideParams = serde_json::from_value(argument.unwrap_or_default())
        .map_err(|it| Error::invalid_params(it.to_string()))?;
    let (view, path) = session.view(&order.uri).ok_or_else(not_in_workspace)?;
    let mut targets = Vec::from_iter(order.targets.iter().map(|it| Target::from(&**it)));
    if targets.is_empty() {
        targets.extend(view.engine().review(|review| Target::of_entity(review, &path)));
    }
    let decision = Decision::parse(&order.verdict, targets, &order.argument);
    let decision = decision.map_err(|it| Error::invalid_params(it.message))?;
    Ok((view.workspace().root().to_owned(), decision))
}

fn report(session: &mut Session, taken: std::result::Result<Outcome, Refusal>) {
    match taken {
        Ok(outcome) => {
            outcome.receipt.warnings.iter().take(3).for_each(|it| session.warn(&it.to_string()));
        }
        Err(refusal) if refusal.code == Code::HashMismatch => {
            session.warn(&format!("{refusal}; save the file, look at it again, and then decide"));
        }
        Err(refusal) if refusal.remedy != refusal.code.remedy() => {
            session.warn(&format!("{refusal}; {}", refusal.remedy))
        }
        Err(refusal) => session.warn(&refusal.message),
    }
}

fn not_in_workspace() -> Error {
    Error::invalid_params("that is in no workspace")
}
