// The server merges an edit on disk into a note's unsaved text.

import * as vscode from "vscode";
import { TextDocumentEdit } from "vscode-languageclient";
import type * as lsp from "vscode-languageclient";
import { toRange } from "../editors";

const MERGE_LABEL = "Merge the edit on disk";

type Result = lsp.HandlerResult<lsp.ApplyWorkspaceEditResult, void>;

export function applyMerge(
  params: lsp.ApplyWorkspaceEditParams,
  next: lsp.ApplyWorkspaceEditRequest.HandlerSignature,
): Result {
  const change = params.edit.documentChanges?.[0];
  if (params.label !== MERGE_LABEL || !TextDocumentEdit.is(change))
    return next(params, new vscode.CancellationTokenSource().token);
  const uri = vscode.Uri.parse(change.textDocument.uri).toString();
  const document = vscode.workspace.textDocuments.find((it) => it.uri.toString() === uri);
  // VS Code reloads a saved one by itself, and the server merges again after more typing.
  if (!document?.isDirty || document.version !== change.textDocument.version)
    return { applied: false };
  const edits = change.edits.filter((edit) => "newText" in edit);
  const edit = new vscode.WorkspaceEdit();
  edit.set(document.uri, keepingCursor(document, edits));
  return vscode.workspace.applyEdit(edit).then((applied) => ({ applied }));
}

/**
 * Text that is inserted at the cursor would push it along, out of the sentence that is being typed.
 * Only a snippet sets text and cursor in one step, so that no key lands in between.
 */
function keepingCursor(
  document: vscode.TextDocument,
  edits: lsp.TextEdit[],
): (vscode.TextEdit | vscode.SnippetTextEdit)[] {
  const plain = edits.map(({ range, newText }) => vscode.TextEdit.replace(toRange(range), newText));
  const editor = vscode.window.activeTextEditor;
  const cursor =
    editor?.document === document && editor.selection.isEmpty && editor.selection.active;
  const atCursor = plain.find(({ range }) => cursor && range.start.isEqual(cursor));
  if (!atCursor) return plain;
  return plain.map((edit) => {
    const snippet = new vscode.SnippetString(edit === atCursor ? "${0}" : "").appendText(
      edit.newText,
    );
    return Object.assign(new vscode.SnippetTextEdit(edit.range, snippet), { keepWhitespace: true });
  });
}
