import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient";
import { toPosition } from "../editors";

/** What a click on a backlink count does. */
export async function showReferences(file: string, at: lsp.Position): Promise<void> {
  const place = [vscode.Uri.parse(file), toPosition(at)];
  const found = await vscode.commands.executeCommand("vscode.executeReferenceProvider", ...place);
  await vscode.commands.executeCommand("editor.action.showReferences", ...place, found);
}
