use tower_lsp_server::ls_types::*;
use wikic_compiler::text::ColumnUnit;

use super::commands::COMMANDS;
use super::structure::token_legend;
use crate::from_proto::{self, Editor};

pub(crate) fn initialize(params: InitializeParams) -> (Editor, InitializeResult) {
    let editor = from_proto::editor(&params);
    let result = InitializeResult {
        capabilities: capabilities(&editor),
        server_info: Some(ServerInfo {
            name: "wikic".into(),
            version: Some(env!("CARGO_PKG_VERSION").into()),
        }),
        ..Default::default()
    };
    (editor, result)
}

fn capabilities(editor: &Editor) -> ServerCapabilities {
    let is_utf8 = editor.columns == ColumnUnit::Utf8;
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        will_save_wait_until: Some(true),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let action_kinds = vec![
        CodeActionKind::QUICKFIX,
        CodeActionKind::REFACTOR_EXTRACT,
        CodeActionKind::REFACTOR_REWRITE,
    ];
    let tokens = SemanticTokensOptions {
        legend: token_legend(),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    ServerCapabilities {
        position_encoding: Some(if is_utf8 {
            PositionEncodingKind::UTF8
        } else {
            PositionEncodingKind::UTF16
        }),
        text_document_sync: Some(sync.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        hover_provider: Some(true.into()),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        document_link_provider: Some(DocumentLinkOptions {
            resolve_provider: None,
            work_done_progress_options: Default::default(),
        }),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: COMMANDS.map(String::from).into(),
            ..Default::default()
        }),
        semantic_tokens_provider: Some(tokens.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some("[(#^* .".chars().map(String::from).collect()),
            resolve_provider: Some(true),
            ..Default::default()
        }),
        code_action_provider: Some(
            CodeActionOptions { code_action_kinds: Some(action_kinds), ..Default::default() }
                .into(),
        ),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        workspace: Some(workspace_capabilities()),
        ..Default::default()
    }
}

fn workspace_capabilities() -> WorkspaceServerCapabilities {
    // Attachments and folders are link targets too.
    let pattern = FileOperationPattern { glob: "**/*".into(), ..Default::default() };
    let filters = vec![FileOperationFilter { scheme: Some("file".into()), pattern }];
    let every_file = Some(FileOperationRegistrationOptions { filters });
    WorkspaceServerCapabilities {
        workspace_folders: Some(WorkspaceFoldersServerCapabilities {
            supported: Some(true),
            change_notifications: Some(OneOf::Left(true)),
        }),
        file_operations: Some(WorkspaceFileOperationsServerCapabilities {
            will_rename: every_file.clone(),
            did_rename: every_file.clone(),
            did_delete: every_file,
            ..Default::default()
        }),
    }
}
