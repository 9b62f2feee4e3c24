//! LSP types to ours.

use std::path::{Path, PathBuf};

use tower_lsp_server::ls_types::{
    InitializeParams, MarkupKind, Position, PositionEncodingKind, Range, ResourceOperationKind,
};
use wikic_compiler::text::{self, ColumnUnit, LineIndex, Span};

use crate::file_uri;

/// The editor's folders and capabilities, from `initialize`.
pub(crate) struct Editor {
    pub folders: Vec<PathBuf>,
    pub columns: ColumnUnit,
    /// Whether it runs our VS Code extension, and so knows its commands and notifications.
    pub has_extension: bool,
    /// Whether it follows the disk by itself, as VS Code does: it opens no file before that exists,
    /// reloads one that has no unsaved text, and makes the folders that a move needs.
    pub tracks_files: bool,
    pub shows_progress: bool,
    pub shows_documents: bool,
    pub shows_markdown: bool,
    pub nests_symbols: bool,
    pub checks_versions: bool,
    pub applies_edits: bool,
    pub creates_files: bool,
    pub renames_files: bool,
    pub refreshes_lenses: bool,
    pub refreshes_tokens: bool,
}

pub(crate) fn editor(params: &InitializeParams) -> Editor {
    let capabilities = &params.capabilities;
    let (workspace, document) =
        (capabilities.workspace.as_ref(), capabilities.text_document.as_ref());
    let mut encodings =
        capabilities.general.iter().flat_map(|it| it.position_encodings.iter().flatten());
    #[allow(deprecated, reason = "editors with one folder may send only this")]
    let folders = match &params.workspace_folders {
        Some(folders) if !folders.is_empty() => folders.iter().map(|it| &it.uri).collect(),
        _ => Vec::from_iter(&params.root_uri),
    };
    let hover_formats = document.and_then(|it| it.hover.as_ref()?.content_format.as_ref());
    let has_option =
        |name: &str| params.initialization_options.as_ref().is_some_and(|it| it[name] == true);
    let operations =
        workspace.and_then(|it| it.workspace_edit.as_ref()?.resource_operations.as_ref());
    let has_operation = |kind| operations.is_some_and(|it| it.contains(&kind));
    Editor {
        folders: folders.into_iter().filter_map(file_uri::to_path).collect(),
        columns: if encodings.any(|it| *it == PositionEncodingKind::UTF8) {
            ColumnUnit::Utf8
        } else {
            ColumnUnit::Utf16
        },
        has_extension: has_option("extension"),
        tracks_files: has_option("tracksFiles"),
        shows_documents: (capabilities.window.as_ref().and_then(|it| it.show_document.as_ref()))
            .is_some_and(|it| it.support),
        applies_edits: workspace.and_then(|it| it.apply_edit) == Some(true),
        creates_files: has_operation(ResourceOperationKind::Create),
        renames_files: has_operation(ResourceOperationKind::Rename),
        shows_progress: capabilities.window.as_ref().and_then(|it| it.work_done_progress)
            == Some(true),
        shows_markdown: hover_formats
            .is_some_and(|formats| formats.contains(&MarkupKind::Markdown)),
        nests_symbols: document
            .and_then(|it| it.document_symbol.as_ref()?.hierarchical_document_symbol_support)
            == Some(true),
        checks_versions: workspace.and_then(|it| it.workspace_edit.as_ref()?.document_changes)
            == Some(true),
        refreshes_lenses: workspace.and_then(|it| it.code_lens.as_ref()?.refresh_support)
            == Some(true),
        refreshes_tokens: workspace.and_then(|it| it.semantic_tokens.as_ref()?.refresh_support)
            == Some(true),
    }
}

/// The path without symlinks in its folders, as a workspace's root is. It need not exist.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => real_folder(folder).join(name),
        _ => path.to_owned(),
    }
}

pub(crate) fn real_folder(folder: &Path) -> PathBuf {
    let real = folder.ancestors().find_map(|existing| {
        let mut real = dunce::canonicalize(existing).ok()?;
        real.extend(folder.strip_prefix(existing).ok()?);
        Some(real)
    });
    real.unwrap_or_else(|| folder.to_owned())
}

/// A position past the end of its line or of the text is clamped to that end.
pub(crate) fn span(lines: &LineIndex, range: Range, columns: ColumnUnit) -> Span {
    let offset = |at: Position| {
        lines.offset(
            text::Position { line: at.line as usize, column: at.character as usize },
            columns,
        )
    };
    Span::new(offset(range.start), offset(range.end))
}
