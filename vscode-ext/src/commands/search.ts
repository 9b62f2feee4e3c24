import * as vscode from "vscode";
import { describe, plain } from "../plain-text";
import * as protocol from "../server/protocol";
import type { Server } from "../server/server";

interface Item extends vscode.QuickPickItem {
  uri?: string;
}

/** Full-text search as you type. */
export function search(server: Server): void {
  // Without `sortByLabel: false`, VS Code puts its own label matches above better hits.
  const picker = Object.assign(vscode.window.createQuickPick<Item>(), { sortByLabel: false });
  picker.title = "Search entities";
  picker.placeholder = "Words in a title, an alias or the text";
  let latest = new vscode.CancellationTokenSource();

  picker.onDidChangeValue(async (query) => {
    latest.cancel();
    const { token } = (latest = new vscode.CancellationTokenSource());
    picker.busy = true;
    const items = query.trim() ? await find(server, query, token) : [];
    if (token.isCancellationRequested) return;
    picker.items = items;
    picker.busy = false;
  });
  picker.onDidAccept(() => {
    const uri = picker.selectedItems[0]?.uri;
    if (!uri) return;
    picker.hide();
    void vscode.window.showTextDocument(vscode.Uri.parse(uri));
  });
  picker.onDidHide(() => {
    latest.cancel();
    picker.dispose();
  });
  picker.show();
}

async function find(
  server: Server,
  query: string,
  token: vscode.CancellationToken,
): Promise<Item[]> {
  try {
    const hits = await server.request(protocol.search, { query }, token);
    if (hits.length === 0) return [{ label: "No entity has these words", alwaysShow: true }];
    return hits.map((hit) => ({
      uri: hit.uri,
      label: plain(hit.title),
      description: plain(hit.type ? `${hit.type} · ${hit.path}` : hit.path),
      // The stars mark the matched words, but a picker shows no bold text.
      detail: plain(hit.snippet.replaceAll("**", "")),
      alwaysShow: true,
    }));
  } catch (error) {
    return [{ label: `$(error) ${plain(describe(error))}`, alwaysShow: true }];
  }
}
