import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient";

/** The Markdown file that is being edited, if any. */
export function activeEntity(): vscode.Uri | undefined {
  const document = vscode.window.activeTextEditor?.document;
  if (document?.uri.scheme !== "file") return undefined;
  const isEntity = document.languageId === "markdown" || /\.mdx$/i.test(document.uri.path);
  return isEntity ? document.uri : undefined;
}

export function openCommand(uri: string, range?: lsp.Range): vscode.Command {
  const selection = range && toRange(range);
  return {
    title: "Open",
    command: "vscode.open",
    arguments: [vscode.Uri.parse(uri), { selection }],
  };
}

export function toPosition(position: lsp.Position): vscode.Position {
  return new vscode.Position(position.line, position.character);
}

export function toRange(range: lsp.Range): vscode.Range {
  return new vscode.Range(toPosition(range.start), toPosition(range.end));
}
