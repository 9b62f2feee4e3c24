//! Which function answers which message.
//!
//! The library runs handlers in any order once they have awaited, so each one queues its work first.

use std::path::PathBuf;

use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{ClientSocket, LanguageServer, LspService};

use crate::outbox::Outbox;
use crate::session::Session;
use crate::worker::Worker;
use crate::{extensions, requests};

pub(super) struct Methods {
    worker: Worker,
}

pub(super) fn service(directory: PathBuf) -> (LspService<Methods>, ClientSocket) {
    macro_rules! route {
        ($answer:path) => {
            |it: &Methods, params| it.worker.ask($answer, params)
        };
    }
    LspService::build(|client| Methods { worker: Worker::start(Outbox::new(client), directory) })
        .custom_method("wikic/backlinks", route!(extensions::backlinks))
        .custom_method("wikic/mentions", route!(extensions::mentions))
        .custom_method("wikic/preview", route!(extensions::preview))
        .custom_method("wikic/query", route!(extensions::query))
        .custom_method("wikic/types", route!(extensions::types))
        .custom_method("wikic/entities", route!(extensions::entities))
        .custom_method("wikic/newEntity", route!(extensions::new_entity))
        .custom_method("wikic/templates", route!(extensions::templates))
        .custom_method("wikic/dailyNote", route!(extensions::daily_note))
        .custom_method("wikic/missingLinks", route!(extensions::missing_links))
        .custom_method("wikic/follow", route!(extensions::follow))
        .custom_method("wikic/graph", route!(extensions::graph))
        .custom_method("wikic/search", route!(extensions::search))
        .custom_method("wikic/similar", route!(extensions::similar))
        .custom_method("wikic/inbox", route!(extensions::inbox))
        .custom_method("wikic/change", route!(extensions::change))
        .finish()
}

impl LanguageServer for Methods {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let (editor, result) = requests::initialize(params);
        self.worker.tell(|session| session.editor = editor);
        Ok(result)
    }

    async fn initialized(&self, _: InitializedParams) {
        self.worker.tell(|session| session.load_folders());
    }

    async fn shutdown(&self) -> Result<()> {
        self.worker.tell(Session::clean_up);
        // Jobs run in order, so this waits for the removal.
        self.worker.ask(|_, ()| Ok(()), ()).await
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.worker.tell(|session| session.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.worker.tell(|session| session.change(params));
    }

    async fn will_save_wait_until(
        &self,
        params: WillSaveTextDocumentParams,
    ) -> Result<Option<Vec<TextEdit>>> {
        let prepare = |session: &mut Session, uri: Uri| {
            session.will_save(&uri);
            Ok(None)
        };
        self.worker.ask_to_change(prepare, params.text_document.uri).await
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.worker.tell(move |session| session.did_save(&params.text_document.uri));
    }

    async fn did_change_configuration(&self, _: DidChangeConfigurationParams) {}

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.worker.tell(move |session| session.close(&params.text_document.uri));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.worker.tell(|session| session.change_folders(params.event));
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        self.worker.tell(|session| session.reread(params.changes.into_iter().map(|it| it.uri)));
    }

    async fn did_rename_files(&self, params: RenameFilesParams) {
        let uris = params.files.into_iter().flat_map(|it| [it.old_uri, it.new_uri]);
        self.worker.tell(|session| session.reread(uris.filter_map(|uri| uri.parse().ok())));
    }

    async fn did_delete_files(&self, params: DeleteFilesParams) {
        let uris = params.files.into_iter().filter_map(|it| it.uri.parse().ok());
        self.worker.tell(|session| session.reread(uris));
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        self.worker.ask(requests::definition, params).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.worker.ask(requests::references, params).await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.worker.ask(requests::document_links, params).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.worker.ask(requests::hover, params).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.worker.ask(requests::code_lenses, params).await
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        self.worker.ask(requests::document_symbols, params).await
    }

    async fn symbol(
        &self,
        params: WorkspaceSymbolParams,
    ) -> Result<Option<WorkspaceSymbolResponse>> {
        self.worker.ask(requests::workspace_symbols, params).await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        self.worker.ask(requests::semantic_tokens, params).await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.worker.ask(requests::completion, params).await
    }

    async fn completion_resolve(&self, params: CompletionItem) -> Result<CompletionItem> {
        self.worker.ask(requests::resolve_completion, params).await
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        self.worker.ask(requests::prepare_rename, params).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.worker.ask_to_change(requests::rename, params).await
    }

    async fn will_rename_files(&self, params: RenameFilesParams) -> Result<Option<WorkspaceEdit>> {
        self.worker.ask_to_change(requests::will_rename_files, params).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<LSPAny>> {
        self.worker.ask_to_change(requests::execute, params).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.worker.ask(requests::code_actions, params).await
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::sync::mpsc;

    use super::*;

    #[tokio::test]
    async fn a_panic_fails_one_request_and_a_cancelled_one_never_runs() {
        static HAS_RUN: AtomicBool = AtomicBool::new(false);
        let worker = service(PathBuf::new()).0.inner().worker.clone();
        let (release, held) = mpsc::channel::<()>();
        worker.tell(move |_| _ = held.recv());
        drop(worker.ask(|_, ()| Ok(HAS_RUN.swap(true, Ordering::Relaxed)), ()));
        drop(release);

        let failed: Result<()> = worker.ask(|_, ()| panic!("on purpose"), ()).await;
        assert!(failed.unwrap_err().message.contains("bug"));
        assert_eq!(worker.ask(|_, ()| Ok(HAS_RUN.load(Ordering::Relaxed)), ()).await, Ok(false));
    }
}
