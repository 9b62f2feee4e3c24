import * as vscode from "vscode";
import { activeEntity } from "../editors";
import { describe } from "../plain-text";
import * as protocol from "../server/protocol";
import type { Server } from "../server/server";
import { follow } from "./missing-notes";
import { expressions } from "./query-messages";
import type { FromPage, Question, ToPage } from "./query-messages";

/** Asks for a condition, and opens its table. The table follows the files until it is closed. */
export async function runQuery(
  server: Server,
  extension: vscode.Uri,
  given?: unknown,
): Promise<void> {
  const about = activeEntity() ?? vscode.workspace.workspaceFolders?.[0]?.uri;
  if (!about) throw new Error("open a folder of notes to run a query");
  const where =
    typeof given === "string"
      ? given
      : await vscode.window.showInputBox({
          title: "Run a query",
          prompt: "A condition in the language of Obsidian Bases. With none, every note passes.",
          placeHolder: 'rating > 5 && file.hasTag("book")',
        });
  if (where === undefined) return;

  const assets = vscode.Uri.joinPath(extension, "dist");
  const folders = vscode.workspace.workspaceFolders?.map((folder) => folder.uri) ?? [];
  const panel = vscode.window.createWebviewPanel("wikic.query", "Query", vscode.ViewColumn.Beside, {
    enableScripts: true,
    enableFindWidget: true,
    retainContextWhenHidden: true,
    localResourceRoots: [assets, ...folders],
  });
  let question: Question | undefined;
  let root: vscode.Uri | undefined;

  const show = async () => {
    const asked = question;
    if (!asked || !panel.visible) return;
    let message: ToPage;
    try {
      const table = await server.request(protocol.query, {
        uri: about.toString(),
        from: asked.from,
        where: asked.where,
        select: expressions(asked.select),
        sort: expressions(asked.sort),
        group_by: asked.group_by.trim() ? asked.group_by : null,
      });
      root = vscode.Uri.parse(table.root);
      if (asked !== question) return;
      message = { html: table.html, base: `${panel.webview.asWebviewUri(root).toString()}/` };
    } catch (error) {
      message = { error: describe(error) };
    }
    if (asked === question) await panel.webview.postMessage(message);
  };

  const listeners = [
    server.onDidChange((state) => state.kind === "ready" && void show()),
    panel.onDidChangeViewState(show),
    panel.webview.onDidReceiveMessage((message: FromPage) => {
      if ("question" in message) {
        question = message.question;
        void show();
      } else if (root) {
        const path = decodeURIComponent(message.open.split("#")[0] ?? "");
        void follow(vscode.Uri.joinPath(root, path), vscode.ViewColumn.One);
      }
    }),
  ];
  panel.onDidDispose(() => {
    question = undefined;
    for (const listener of listeners) listener.dispose();
  });
  panel.webview.html = page(panel.webview, assets, where);
}

function page(webview: vscode.Webview, assets: vscode.Uri, where: string): string {
  const asset = (name: string) =>
    webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const source = webview.cspSource;
  const rows = ["notes", "files", "tasks", "links", "tags"].map((it) => `<option>${it}</option>`);
  const value = where.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
  return `<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy"
    content="default-src 'none'; script-src ${source}; style-src ${source} 'unsafe-inline'; img-src ${source}">
  <link rel="stylesheet" href="${asset("query.css")}">
  <base>
</head>
<body>
  <form spellcheck="false">
    <label>From <select name="from">${rows.join("")}</select></label>
    <label class="wide">Where <input name="where" value="${value}"></label>
    <label>Columns <input name="select" placeholder="file.name, rating"></label>
    <label>Sort <input name="sort" placeholder="rating desc"></label>
    <label>Group by <input name="group_by" placeholder="each tags"></label>
  </form>
  <p id="error" role="alert"></p>
  <main class="wikic-view"></main>
  <script src="${asset("query.js")}"></script>
</body>
</html>`;
}
