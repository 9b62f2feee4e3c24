use serde_json::json;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;
use wikic_compiler::ide::{self, Definition};
use wikic_compiler::text::counted;

use crate::session::Session;
use crate::to_proto;

pub(crate) fn definition(
    session: &Session,
    params: GotoDefinitionParams,
) -> Result<Option<GotoDefinitionResponse>> {
    let at = params.text_document_position_params;
    let Some(note) = session.note(&at.text_document.uri) else { return Ok(None) };
    let found = ide::definition(&note.view.snapshot, note.file, note.offset(at.position));
    Ok(found.and_then(|found| note.view.location(found)).map(GotoDefinitionResponse::Scalar))
}

pub(crate) fn references(
    session: &Session,
    params: ReferenceParams,
) -> Result<Option<Vec<Location>>> {
    let at = params.text_document_position;
    let Some(note) = session.note(&at.text_document.uri) else { return Ok(None) };
    let (view, offset) = (&note.view, note.offset(at.position));
    let with_target = params.context.include_declaration;
    let found = ide::references(&view.snapshot, view.catalog(), note.file, offset, with_target);
    Ok(Some(view.locations(&found)))
}

pub(crate) fn hover(session: &Session, params: HoverParams) -> Result<Option<Hover>> {
    let TextDocumentPositionParams { text_document, position } =
        params.text_document_position_params;
    let convert = |text, (span, hover)| Hover {
        contents: HoverContents::Markup(to_proto::markup(&hover, session.editor.shows_markdown)),
        range: Some(session.ranges(text)(span)),
    };
    let Some(note) = session.note(&text_document.uri) else {
        let Some(file) = session.settings(&text_document.uri) else { return Ok(None) };
        let found =
            ide::settings_hover(file.format, file.text, session.offset(file.text, position));
        return Ok(found.map(|found| convert(file.text, found)));
    };
    let found =
        ide::hover(&note.view.snapshot, note.view.catalog(), note.file, note.offset(position));
    Ok(found.map(|found| convert(note.text(), found)))
}

pub(crate) fn document_links(
    session: &Session,
    params: DocumentLinkParams,
) -> Result<Option<Vec<DocumentLink>>> {
    let Some(note) = session.note(&params.text_document.uri) else { return Ok(None) };
    let (snapshot, range) = (&note.view.snapshot, session.ranges(note.text()));
    let links = snapshot.document(note.file).links.iter().enumerate();
    let links = links.filter_map(|(index, link)| {
        let place = note.view.location(Definition::of_link(snapshot, note.file, index)?)?;
        let target = match place.range.start.line {
            0 => place.uri,
            line => format!("{}#L{}", place.uri.as_str(), line + 1).parse().ok()?,
        };
        let (range, target) = (range(link.span), Some(target));
        Some(DocumentLink { range, target, tooltip: None, data: None })
    });
    Ok(Some(links.collect()))
}

pub(crate) fn code_lenses(
    session: &Session,
    params: CodeLensParams,
) -> Result<Option<Vec<CodeLens>>> {
    let uri = params.text_document.uri;
    let Some(note) = session.note(&uri) else { return Ok(None) };
    let range = session.ranges(note.text());
    let counts = ide::backlink_counts(&note.view.snapshot, note.file).into_iter().enumerate();
    let lenses = counts.filter(|(_, (_, count))| *count > 0).map(|(index, (span, count))| {
        let (command, arguments) = match index {
            _ if !session.editor.has_extension => ("", None),
            0 => ("wikic.showBacklinks", None),
            _ => ("wikic.showReferences", Some(vec![json!(uri), json!(range(span).start)])),
        };
        let command = Command::new(counted(count, "backlink"), command.into(), arguments);
        CodeLens { range: range(span), command: Some(command), data: None }
    });
    Ok(Some(crate::extensions::review_lenses(session, &uri).into_iter().chain(lenses).collect()))
}
