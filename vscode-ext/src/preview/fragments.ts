import * as vscode from "vscode";
import * as protocol from "../server/protocol";
import type { Server } from "../server/server";
import type { FindPreview } from "./wiki-links";

const REMEMBERED_DOCUMENTS = 8;

interface Entry {
  preview: protocol.Preview | undefined;
  /** Whether the files have changed since the server was asked. */
  isStale: boolean;
  /** Whether a preview may be showing it. Others are not kept current, as their views cost time. */
  isShown: boolean;
}

/**
 * The server's HTML for previewed documents. Rendering cannot wait for the server, so it uses the
 * last answer, and the preview is refreshed when a new answer differs.
 */
export class PreviewFragments {
  private readonly documents = new Map<string, Entry>();
  private readonly listener: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.listener = server.onDidChange((state) => {
      if (state.kind !== "ready") return;
      const isOpen = hasPreviewTab();
      for (const [uri, entry] of this.documents) {
        entry.isStale = true;
        if (isOpen && entry.isShown) void this.fetch(uri, entry);
      }
    });
  }

  readonly find: FindPreview = (environment) => {
    const uri = (environment as { currentDocument?: vscode.Uri }).currentDocument?.toString();
    if (!uri) return undefined;
    const entry = this.documents.get(uri) ?? { preview: undefined, isStale: true, isShown: true };
    // Set again, so that the map is ordered by last use.
    this.documents.delete(uri);
    this.documents.set(uri, entry);
    for (const old of [...this.documents.keys()].slice(0, -REMEMBERED_DOCUMENTS)) {
      this.documents.delete(old);
    }
    entry.isShown = true;
    if (entry.isStale) void this.fetch(uri, entry);
    return entry.preview;
  };

  dispose(): void {
    this.listener.dispose();
  }

  private async fetch(uri: string, entry: Entry): Promise<void> {
    entry.isStale = false;
    const preview = await this.server.query(protocol.preview, { uri });
    if (!preview || JSON.stringify(preview) === JSON.stringify(entry.preview)) return;
    entry.preview = preview;
    // Each preview that is open now renders again, and so marks its document.
    for (const other of this.documents.values()) other.isShown = other === entry;
    await vscode.commands.executeCommand("markdown.preview.refresh");
  }
}

function hasPreviewTab(): boolean {
  const inputs = vscode.window.tabGroups.all.flatMap((group) => group.tabs.map((tab) => tab.input));
  return inputs.some(
    (input) =>
      (input instanceof vscode.TabInputWebview || input instanceof vscode.TabInputCustom) &&
      input.viewType.includes("markdown.preview"),
  );
}
