use serde_json::json;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;
use wikic_compiler::ide::{self, Action, ActionKind};
use wikic_compiler::text::{LineIndex, apply_edits};

use super::commands::SHOW_COMMAND;
use crate::session::{Note, Session, Settings};
use crate::{from_proto, to_proto};

pub(crate) fn code_actions(
    session: &Session,
    params: CodeActionParams,
) -> Result<Option<CodeActionResponse>> {
    let (uri, columns) = (&params.text_document.uri, session.editor.columns);
    let mut actions: Vec<CodeAction> = if let Some(note) = session.note(uri) {
        let (view, lines) = (&note.view, LineIndex::new(note.text()));
        let selection = from_proto::span(&lines, params.range, columns);
        let convert = |action: Action| {
            Some(CodeAction {
                command: go_on_typing(session, &note, &action),
                kind: Some(kind(action.kind)),
                is_preferred: if action.kind == ActionKind::SafeFix { Some(true) } else { None },
                diagnostics: action
                    .diagnostic
                    .map(|it| vec![to_proto::diagnostic(&lines, &it, columns)]),
                edit: Some(view.workspace_edit(&action.change)?),
                title: action.title,
                ..Default::default()
            })
        };
        let may_create = |path: &str| view.why_not_creatable(path).is_none();
        ide::actions(&view.snapshot, view.catalog(), note.file, selection, &may_create)
            .into_iter()
            .filter_map(convert)
            .collect()
    } else {
        session
            .settings(uri)
            .map(|file| settings_fixes(session, &file, params.range))
            .unwrap_or_default()
    };
    if let Some(wanted) = &params.context.only {
        let is_wanted =
            |kind: &CodeActionKind| wanted.iter().any(|it| kind.as_str().starts_with(it.as_str()));
        actions.retain(|action| action.kind.as_ref().is_some_and(is_wanted));
    }
    Ok(Some(actions.into_iter().map(CodeActionOrCommand::CodeAction).collect()))
}

/// The command that an editor runs after an action's edit, to put the cursor into what it added.
fn go_on_typing(session: &Session, note: &Note, action: &Action) -> Option<Command> {
    let (selection, view) = (action.selection?, &note.view);
    let (uri, range) = match &action.change.created {
        Some((path, text)) => (view.uri(path)?, session.ranges(text)(selection)),
        None => {
            let text = apply_edits(note.text(), &action.change.edits.first()?.1)?;
            (view.file_uri(note.file)?, session.ranges(&text)(selection))
        }
    };
    let command = match action.change.created {
        Some(_) if session.editor.has_extension => "wikic.openNewNote",
        None if session.editor.has_extension => "wikic.goOnTyping",
        _ if session.editor.shows_documents => SHOW_COMMAND,
        _ => return None,
    };
    Some(Command::new("Show".into(), command.into(), Some(vec![json!(Location::new(uri, range))])))
}

fn settings_fixes(session: &Session, file: &Settings, range: Range) -> Vec<CodeAction> {
    let (lines, columns) = (LineIndex::new(file.text), session.editor.columns);
    let selection = from_proto::span(&lines, range, columns);
    // While an edit is postponed, the findings are about an older text.
    let reports = file.view.workspace().setup_reports().iter();
    let current =
        reports.filter(|it| *it.path == file.path && it.content.shown_text() == file.text);
    let selected = current
        .flat_map(|it| &it.diagnostics)
        .filter(|it| it.span.touches(selection.start()) || selection.touches(it.span.start()));
    let fixes =
        selected.flat_map(|diagnostic| diagnostic.fixes.iter().map(move |fix| (diagnostic, fix)));
    let actions =
        fixes.filter_map(|(diagnostic, fix)| {
            Some(CodeAction {
                title: fix.title.clone(),
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![to_proto::diagnostic(&lines, diagnostic, columns)]),
                edit: Some(session.text_only_edit(vec![
                    file.view.document_edit(&file.path, file.text, &fix.edits)?,
                ])),
                ..Default::default()
            })
        });
    actions.collect()
}

fn kind(kind: ActionKind) -> CodeActionKind {
    match kind {
        ActionKind::SafeFix | ActionKind::Fix => CodeActionKind::QUICKFIX,
        ActionKind::Extract => CodeActionKind::REFACTOR_EXTRACT,
        ActionKind::Rewrite => CodeActionKind::REFACTOR_REWRITE,
    }
}
