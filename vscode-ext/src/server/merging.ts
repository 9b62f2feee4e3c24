// The server merges an edit on disk into a note's unsaved text.

import * as vscode from "vscode";
import { ResponseError, TextDocumentEdit } from "vscode-languageclient";
import type * as lsp from "vscode-languageclient";
import { toRange } from "../editors";

const MERGE_LABEL = "Merge the edit on disk";

type Result = lsp.HandlerResult<lsp.ApplyWorkspaceEditResult, void>;

export function applyMerge(
  params: lsp.ApplyWorkspaceEditParams,
  next: lsp.ApplyWorkspaceEditRequest.HandlerSignature,
): Result {
  const apply = () => next(params, new vscode.CancellationTokenSource().token);
  const change = params.edit.documentChanges?.[0];
  if (params.label !== MERGE_LABEL || !TextDocumentEdit.is(change)) return apply();
  const uri = vscode.Uri.parse(change.textDocument.uri).toString();
  const document = vscode.workspace.textDocuments.find((it) => it.uri.toString() === uri);
  // VS Code reloads it by itself.
  if (!document?.isDirty) return { applied: false };
  const edits = change.edits.filter((edit) => "newText" in edit);
  return keepingCursors(document, edits, apply);
}

/** Text that is inserted at a cursor would push it along, out of the sentence that is being typed. */
async function keepingCursors(
  document: vscode.TextDocument,
  edits: lsp.TextEdit[],
  apply: () => Result,
) {
  const splices = edits.map(({ range, newText }) => {
    const { start, end } = toRange(range);
    return { start: document.offsetAt(start), end: document.offsetAt(end), length: newText.length };
  });
  const moved = (position: vscode.Position) => {
    const offset = document.offsetAt(position);
    const above = splices.filter(({ start, end }) => start < offset && end <= offset);
    return above.reduce((sum, { start, end, length }) => sum + length - (end - start), offset);
  };
  const isAtInsertion = ({ selection }: vscode.TextEditor) =>
    selection.isEmpty && splices.some(({ start }) => start === document.offsetAt(selection.active));
  const cursors = vscode.window.visibleTextEditors
    .filter((editor) => editor.document === document && isAtInsertion(editor))
    .map((editor) => ({ editor, offset: moved(editor.selection.active) }));

  const result = await apply();
  if (result instanceof ResponseError || !result.applied) return result;
  for (const { editor, offset } of cursors) {
    const position = document.positionAt(offset);
    editor.selection = new vscode.Selection(position, position);
  }
  return result;
}
