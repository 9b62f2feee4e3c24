#![allow(deprecated, reason = "symbols have a deprecated field that must be filled in")]

use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;
use wikic_compiler::ide::{self, Highlight};

use crate::session::Session;

const MAX_WORKSPACE_SYMBOLS: usize = 100;

/// Standard types, so that every theme colours them.
const TOKEN_TYPES: [(Highlight, SemanticTokenType); 6] = [
    (Highlight::Link, SemanticTokenType::CLASS),
    (Highlight::Tag, SemanticTokenType::ENUM_MEMBER),
    (Highlight::BlockId, SemanticTokenType::COMMENT),
    (Highlight::Relationship, SemanticTokenType::KEYWORD),
    (Highlight::Type, SemanticTokenType::TYPE),
    (Highlight::Field, SemanticTokenType::PROPERTY),
];

pub(crate) fn document_symbols(
    session: &Session,
    params: DocumentSymbolParams,
) -> Result<Option<DocumentSymbolResponse>> {
    let uri = params.text_document.uri;
    let Some(note) = session.note(&uri) else { return Ok(None) };
    let range = session.ranges(note.text());
    let mut entries = ide::outline(note.view.snapshot.document(note.file), note.text());
    // Editors refuse a symbol without a name.
    entries.retain(|entry| !entry.heading.text.trim().is_empty());
    if !session.editor.nests_symbols {
        let flat = entries.iter().map(|it| {
            let location = Location::new(uri.clone(), range(it.span));
            symbol(&it.heading.text, SymbolKind::STRING, location, None)
        });
        return Ok(Some(DocumentSymbolResponse::Flat(flat.collect())));
    }
    // Go backwards, so that a heading's subheadings are built before it.
    let mut later: Vec<DocumentSymbol> = Vec::new();
    for entry in entries.iter().rev() {
        let whole = range(entry.span);
        let children =
            std::iter::from_fn(|| later.pop_if(|next| next.range.start < whole.end)).collect();
        later.push(DocumentSymbol {
            name: entry.heading.text.to_string(),
            detail: None,
            kind: SymbolKind::STRING,
            tags: None,
            deprecated: None,
            range: whole,
            selection_range: range(entry.heading.text_span),
            children: Some(children),
        });
    }
    later.reverse();
    Ok(Some(DocumentSymbolResponse::Nested(later)))
}

pub(crate) fn workspace_symbols(
    session: &Session,
    params: WorkspaceSymbolParams,
) -> Result<Option<WorkspaceSymbolResponse>> {
    let mut symbols = Vec::new();
    for view in session.views() {
        let found = view.catalog().find_entities(&params.query, MAX_WORKSPACE_SYMBOLS);
        symbols.extend(found.into_iter().filter(|it| view.owns(it.file)).filter_map(|found| {
            let location = Location::new(view.file_uri(found.file)?, Range::default());
            let name = found.alias.unwrap_or(view.snapshot.title(found.file));
            Some(symbol(name, SymbolKind::FILE, location, view.snapshot.entity_type(found.file)))
        }));
    }
    Ok(Some(WorkspaceSymbolResponse::Flat(symbols)))
}

pub(crate) fn semantic_tokens(
    session: &Session,
    params: SemanticTokensParams,
) -> Result<Option<SemanticTokensResult>> {
    let Some(note) = session.note(&params.text_document.uri) else { return Ok(None) };
    let range = session.ranges(note.text());
    let mut previous = Position::default();
    let tokens =
        ide::highlights(&note.view.snapshot, note.file).into_iter().map(|(span, highlight)| {
            let Range { start, end } = range(span);
            let from = std::mem::replace(&mut previous, start);
            SemanticToken {
                delta_line: start.line - from.line,
                delta_start: start.character
                    - if start.line == from.line { from.character } else { 0 },
                length: end.character - start.character,
                // An unresolved link has the first type, and the one modifier.
                token_type: TOKEN_TYPES.iter().position(|(it, _)| *it == highlight).unwrap_or(0)
                    as u32,
                token_modifiers_bitset: u32::from(highlight == Highlight::UnresolvedLink),
            }
        });
    Ok(Some(SemanticTokens { result_id: None, data: tokens.collect() }.into()))
}

pub(super) fn token_legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TOKEN_TYPES.map(|(_, token_type)| token_type).into(),
        token_modifiers: vec![SemanticTokenModifier::new("unresolved")],
    }
}

fn symbol(
    name: &str,
    kind: SymbolKind,
    location: Location,
    container: Option<&str>,
) -> SymbolInformation {
    SymbolInformation {
        name: name.into(),
        kind,
        tags: None,
        deprecated: None,
        location,
        container_name: container.map(String::from),
    }
}
