import * as path from "node:path";
import * as vscode from "vscode";
import * as protocol from "../server/protocol";
import type { Server } from "../server/server";
import type { FindTarget } from "./wiki-links";

const REMEMBERED_DOCUMENTS = 8;

/**
 * Where the links of previewed documents lead. Rendering cannot wait for the server, so it uses the
 * last answer, and the preview is refreshed when a new answer differs.
 */
export class PreviewTargets {
  private readonly documents = new Map<string, Map<string, string>>();
  private readonly listener: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.listener = server.onDidChange((state) => {
      if (state.kind === "ready") for (const uri of this.documents.keys()) void this.fetch(uri);
    });
  }

  readonly find: FindTarget = (destination, environment) => {
    const uri = (environment as { currentDocument?: vscode.Uri }).currentDocument?.toString();
    if (!uri) return undefined;
    const known = this.documents.get(uri);
    // Set again, so that the map is ordered by last use.
    this.documents.delete(uri);
    this.documents.set(uri, known ?? new Map<string, string>());
    if (known) return known.get(destination);
    for (const old of [...this.documents.keys()].slice(0, -REMEMBERED_DOCUMENTS)) {
      this.documents.delete(old);
    }
    void this.fetch(uri);
    return undefined;
  };

  dispose(): void {
    this.listener.dispose();
  }

  private async fetch(uri: string): Promise<void> {
    const links = await this.server.query(protocol.links, { uri });
    const known = this.documents.get(uri);
    if (!links || !known) return;
    const targets = new Map(links.map((link) => [link.destination, address(link, uri)]));
    if (JSON.stringify([...targets]) === JSON.stringify([...known])) return;
    this.documents.set(uri, targets);
    await vscode.commands.executeCommand("markdown.preview.refresh");
  }
}

function address(link: protocol.ResolvedLink, from: string): string {
  const [source, target] = [vscode.Uri.parse(from).fsPath, vscode.Uri.parse(link.uri).fsPath];
  const anchor = link.anchor === null ? "" : `#${encodeURIComponent(link.anchor)}`;
  if (source === target && anchor) return anchor;
  const segments = path.relative(path.dirname(source), target).split(path.sep);
  return segments.map(encodeURIComponent).join("/") + anchor;
}
