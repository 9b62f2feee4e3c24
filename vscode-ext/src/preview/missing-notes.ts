// A link in the Markdown preview can open a file, but run no command. So the server lets a link to
// a missing note name a file that does not exist: `<linking note>/<target in hex>.wikic-missing`.
// We are the editor of such files, and offer to create the note instead of showing one.

import * as path from "node:path";
import * as vscode from "vscode";

const EXTENSION = ".wikic-missing";

export function answerLinksToMissingNotes(): vscode.Disposable {
  return vscode.window.registerCustomEditorProvider("wikic.missingNote", {
    openCustomDocument: (uri) => ({ uri, dispose: () => undefined }),
    resolveCustomEditor: (document, panel) => {
      // The editor has to finish opening before it can close.
      setTimeout(() => {
        panel.dispose();
        void follow(document.uri);
      });
    },
  });
}

/** Opens the file at an address of the server's HTML, or offers to create the missing note. */
export async function follow(uri: vscode.Uri, column?: vscode.ViewColumn): Promise<void> {
  if (!uri.path.endsWith(EXTENSION)) {
    await vscode.commands.executeCommand("vscode.open", uri, column);
    return;
  }
  const from = uri.with({ path: path.posix.dirname(uri.path) }).toString();
  const target = Buffer.from(path.posix.basename(uri.path, EXTENSION), "hex").toString();
  await vscode.commands.executeCommand("wikic.createNote", { from, target });
}
