//! Changes as LSP edits, which the editor applies.

use tower_lsp_server::ls_types::*;
use wikic_compiler::ide::Change;
use wikic_compiler::rename::Move;
use wikic_compiler::text;

use super::note::View;
use super::state::Session;

impl View<'_> {
    /// `None` also if the change would create a file where none may go, or the editor cannot make it.
    pub fn workspace_edit(&self, change: &Change) -> Option<WorkspaceEdit> {
        let edited = self.document_edits(change)?;
        if change.created.is_none() && change.moves.is_empty() {
            return Some(self.session.text_only_edit(edited));
        }
        let mut operations = Vec::new();
        if let Some((path, text)) = &change.created {
            if !self.session.editor.creates_files || self.why_not_creatable(path).is_some() {
                return None;
            }
            let create = CreateFile { uri: self.uri(path)?, options: None, annotation_id: None };
            let fill = [text::TextEdit::insert(0, text)];
            operations.push(DocumentChangeOperation::Op(ResourceOp::Create(create)));
            operations.push(DocumentChangeOperation::Edit(self.document_edit(path, "", &fill)?));
        }
        operations.extend(edited.into_iter().map(DocumentChangeOperation::Edit));
        for Move { from, to } in &change.moves {
            let (old_uri, new_uri) = (self.uri(from)?, self.uri(to)?);
            let rename = RenameFile { old_uri, new_uri, options: None, annotation_id: None };
            operations.push(DocumentChangeOperation::Op(ResourceOp::Rename(rename)));
        }
        Some(WorkspaceEdit {
            document_changes: Some(DocumentChanges::Operations(operations)),
            ..Default::default()
        })
    }

    pub fn document_edits(&self, change: &Change) -> Option<Vec<TextDocumentEdit>> {
        let of_notes = change.edits.iter().map(|(file, edits)| {
            self.document_edit(self.snapshot.path(*file), self.snapshot.text(*file), edits)
        });
        let of_settings =
            change.settings.iter().map(|it| self.document_edit(&it.path, &it.text, &it.edits));
        of_notes.chain(of_settings).collect()
    }

    pub fn document_edit(
        &self,
        path: &str,
        text: &str,
        edits: &[text::TextEdit],
    ) -> Option<TextDocumentEdit> {
        let range = self.session.ranges(text);
        let document = self.session.documents.get(&self.workspace().absolute(path));
        let (uri, version) = (self.uri(path)?, document.map(|it| it.version));
        let edits = edits.iter().map(|it| TextEdit::new(range(it.span), it.text.clone()));
        Some(TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
            edits: edits.map(OneOf::Left).collect(),
        })
    }
}

impl Session {
    /// Opens a file in the editor, with a selection.
    pub fn show(&self, Location { uri, range }: Location) {
        let (take_focus, selection) = (Some(true), Some(range));
        let params = ShowDocumentParams { uri, external: None, take_focus, selection };
        self.outbox.request::<request::ShowDocument>(params);
    }

    pub fn text_only_edit(&self, edited: Vec<TextDocumentEdit>) -> WorkspaceEdit {
        if self.editor.checks_versions {
            return WorkspaceEdit {
                document_changes: Some(DocumentChanges::Edits(edited)),
                ..Default::default()
            };
        }
        let plain = |edit| match edit {
            OneOf::Left(edit) => edit,
            OneOf::Right(AnnotatedTextEdit { text_edit, .. }) => text_edit,
        };
        let by_uri = edited
            .into_iter()
            .map(|it| (it.text_document.uri, it.edits.into_iter().map(plain).collect()));
        WorkspaceEdit::new(by_uri.collect())
    }
}
