// Putting the cursor where typing goes on, and offering what may be typed there.

import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient";
import { toRange } from "./editors";

export async function goOnTyping({ uri, range }: lsp.Location): Promise<void> {
  const editor = await showNote(uri, toRange(range));
  if (!isInFrontmatter(editor.document, range.start.line)) return;
  const offered = await vscode.commands.executeCommand<vscode.CompletionList>(
    "vscode.executeCompletionItemProvider",
    editor.document.uri,
    editor.selection.active,
  );
  // Where a field has no values to choose from, VS Code would offer the words of the note.
  const { Text, Snippet } = vscode.CompletionItemKind;
  if (offered.items.some(({ kind }) => kind !== Text && kind !== Snippet)) await suggest();
}

/** An edit leaves the text of a new file unsaved, where no other program would see it. */
export async function openNewNote({ uri, range }: lsp.Location): Promise<void> {
  await (await vscode.workspace.openTextDocument(vscode.Uri.parse(uri))).save();
  await goOnTyping({ uri, range });
}

/** From a preview, in the column of the text beside it. */
export async function showNote(uri: string, selection?: vscode.Range): Promise<vscode.TextEditor> {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const viewColumn = (activeTextEditor ?? visibleTextEditors[0])?.viewColumn;
  return vscode.window.showTextDocument(vscode.Uri.parse(uri), {
    selection,
    viewColumn,
    preview: false,
  });
}

/** VS Code suggests nothing by itself in Markdown, which suits prose but not keys. */
export function suggestKeysWhileTyping(): vscode.Disposable {
  return vscode.workspace.onDidChangeTextDocument(({ document, contentChanges, reason }) => {
    const [change] = contentChanges;
    if (!change || reason || document !== vscode.window.activeTextEditor?.document) return;
    const { line } = change.range.start;
    const isTyped = document.languageId === "markdown" && /^\p{L}$/u.test(change.text);
    if (isTyped && document.lineAt(line).text === change.text && isInFrontmatter(document, line)) {
      void suggest();
    }
  });
}

function isInFrontmatter(document: vscode.TextDocument, line: number): boolean {
  const isFence = (at: number) => document.lineAt(at).text.trimEnd() === "---";
  if (line === 0 || !isFence(0)) return false;
  for (let at = 1; at < document.lineCount; at++) {
    if (isFence(at)) return at > line;
  }
  return false;
}

/** As if typing had asked for it, so that nothing shows where there is nothing to offer. */
async function suggest(): Promise<void> {
  await vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
}
