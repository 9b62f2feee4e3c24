// Links follow a file that is moved in the explorer.

import * as vscode from "vscode";
import { WillRenameFilesRequest } from "vscode-languageclient";
import { describe, plain } from "../plain-text";
import type { Server } from "./server";

/** The client library asks only while the server runs. This has a move wait for it to start. */
export function followMoves(server: Server): vscode.Disposable {
  return vscode.workspace.onWillRenameFiles((event) => event.waitUntil(linkEdits(server, event)));
}

async function linkEdits(
  server: Server,
  event: vscode.FileWillRenameEvent,
): Promise<vscode.WorkspaceEdit | undefined> {
  const files = event.files
    .filter(({ oldUri }) => oldUri.scheme === "file")
    .map(({ oldUri, newUri }) => ({ oldUri: oldUri.toString(), newUri: newUri.toString() }));
  if (files.length === 0) return undefined;
  try {
    const edit = await server.request(WillRenameFilesRequest.type, { files }, event.token);
    if (event.token.isCancellationRequested) throw new Error("the editor did not wait for it");
    return edit ? await server.toEditorEdit(edit) : undefined;
  } catch (error) {
    void vscode.window.showWarningMessage(`wikic: no link was updated: ${plain(describe(error))}`);
    return undefined;
  }
}
