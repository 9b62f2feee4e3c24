use serde_json::json;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;
use wikic_compiler::ide::{self, CompletionKind, Completions};

use crate::session::{Session, View};
use crate::to_proto;

pub(crate) fn completion(
    session: &Session,
    params: CompletionParams,
) -> Result<Option<CompletionResponse>> {
    let TextDocumentPositionParams { text_document, position } = params.text_document_position;
    if let Some(note) = session.note(&text_document.uri) {
        let (view, offset) = (&note.view, note.offset(position));
        let found = ide::completions(&view.snapshot, view.catalog(), note.file, offset);
        return Ok(found.map(|found| list(session, view, note.text(), offset, found)));
    }
    let Some(file) = session.settings(&text_document.uri) else { return Ok(None) };
    let offset = session.offset(file.text, position);
    let found = ide::settings_completions(&file.view.snapshot, file.format, file.text, offset);
    Ok(found.map(|found| list(session, &file.view, file.text, offset, found)))
}

/// Adds a preview to the one entity that is selected in the list.
pub(crate) fn resolve_completion(
    session: &Session,
    mut item: CompletionItem,
) -> Result<CompletionItem> {
    let uri = item.data.as_ref().and_then(|data| data.as_str()?.parse().ok());
    if let Some(note) = uri.and_then(|uri| session.note(&uri)) {
        let preview = ide::Hover::of_file(&note.view.snapshot, note.file, None);
        item.documentation = Some(Documentation::MarkupContent(to_proto::markup(
            &preview,
            session.editor.shows_markdown,
        )));
    }
    Ok(item)
}

fn list(
    session: &Session,
    view: &View,
    text: &str,
    offset: usize,
    found: Completions,
) -> CompletionResponse {
    let range = session.ranges(text)(found.span);
    // The editor would drop an entity that was found by its title, unless it matches what was typed.
    let typed = if found.is_filtered { &text[found.span.start()..offset] } else { "" };
    let items = found.items.into_iter().enumerate().map(|(rank, item)| {
        let detail = if item.detail.is_empty() { None } else { Some(item.detail) };
        let continues = item.continues && session.editor.has_extension;
        let suggest_again =
            || Command::new("Suggest".into(), "editor.action.triggerSuggest".into(), None);
        CompletionItem {
            label: item.label,
            label_details: Some(CompletionItemLabelDetails {
                detail: None,
                description: detail.clone(),
            }),
            detail,
            kind: Some(kind(item.kind)),
            documentation: item.guidance.map(Documentation::String),
            sort_text: Some(format!("{rank:04}")),
            filter_text: if typed.is_empty() { None } else { Some(typed.into()) },
            text_edit: Some(TextEdit::new(range, item.text).into()),
            command: if continues { Some(suggest_again()) } else { None },
            data: match item.kind {
                CompletionKind::File(file) => Some(json!(view.file_uri(file))),
                _ => None,
            },
            ..Default::default()
        }
    });
    CompletionResponse::List(CompletionList {
        is_incomplete: found.is_filtered,
        items: items.collect(),
    })
}

fn kind(kind: CompletionKind) -> CompletionItemKind {
    match kind {
        CompletionKind::File(_) => CompletionItemKind::FILE,
        CompletionKind::Heading | CompletionKind::Block => CompletionItemKind::REFERENCE,
        CompletionKind::Tag => CompletionItemKind::CONSTANT,
        CompletionKind::Key => CompletionItemKind::PROPERTY,
        CompletionKind::Value => CompletionItemKind::ENUM_MEMBER,
        CompletionKind::Type => CompletionItemKind::CLASS,
        CompletionKind::Function => CompletionItemKind::FUNCTION,
        CompletionKind::Relationship => CompletionItemKind::KEYWORD,
    }
}
