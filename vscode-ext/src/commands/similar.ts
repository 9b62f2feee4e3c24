import * as vscode from "vscode";
import { plain } from "../plain-text";
import * as protocol from "../server/protocol";
import type { Server } from "../server/server";

/** Offers the notes that are about what the open one is about. */
export async function showSimilar(server: Server): Promise<void> {
  const uri = vscode.window.activeTextEditor?.document.uri.toString();
  const notes = uri ? await server.request(protocol.similar, { uri }) : [];
  if (notes.length === 0) {
    void vscode.window.showInformationMessage("No note is like the one that is open.");
    return;
  }
  const items = notes.map((note) => ({
    uri: note.uri,
    label: plain(note.title),
    description: plain(note.path),
  }));
  const chosen = await vscode.window.showQuickPick(items, { title: "Notes like this one" });
  if (chosen) await vscode.window.showTextDocument(vscode.Uri.parse(chosen.uri));
}
