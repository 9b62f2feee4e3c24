import * as vscode from "vscode";
import { activeEntity } from "../editors";
import * as protocol from "../server/protocol";
import type { Server } from "../server/server";
import type { Extent, FromPage, Graph, ToPage } from "./messages";

/** The graph's tab. It follows the editor, and the files as they change. */
export class GraphPanel {
  private panel: vscode.WebviewPanel | undefined;
  private subject = activeEntity();
  private extent: Extent = 1;
  private cluster: number | undefined;
  private graph: Graph | null = null;
  private pending = new vscode.CancellationTokenSource();
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly extensionFolder: vscode.Uri,
  ) {
    this.listeners = vscode.Disposable.from(
      server.onDidChange(() => {
        // Clustering looks at every entity, which is too much to repeat while someone types.
        const isClustered = this.cluster !== undefined || this.graph?.nodes[0]?.cluster;
        if (!isClustered) void this.refresh();
      }),
      vscode.window.onDidChangeActiveTextEditor(() => {
        this.subject = activeEntity() ?? this.subject;
        if (this.extent !== "workspace") void this.refresh();
      }),
    );
  }

  async showNeighbourhood(uri: unknown): Promise<void> {
    if (uri instanceof vscode.Uri) this.subject = uri;
    await this.show(this.subject ? 1 : "workspace");
  }

  async showWorkspace(): Promise<void> {
    await this.show("workspace");
  }

  dispose(): void {
    this.listeners.dispose();
    this.panel?.dispose();
  }

  private async show(extent: Extent): Promise<void> {
    this.extent = extent;
    this.cluster = undefined;
    if (this.panel) this.panel.reveal();
    else this.open();
    await this.refresh();
  }

  private open(): void {
    const assets = vscode.Uri.joinPath(this.extensionFolder, "dist");
    const panel = vscode.window.createWebviewPanel(
      "wikic.graph",
      "Graph",
      vscode.ViewColumn.Beside,
      {
        enableScripts: true,
        localResourceRoots: [assets],
      },
    );
    panel.webview.html = page(panel.webview, assets);
    panel.webview.onDidReceiveMessage((message: FromPage) => this.receive(message));
    panel.onDidDispose(() => (this.panel = undefined));
    this.panel = panel;
  }

  private async receive(message: FromPage): Promise<void> {
    if (message.kind === "ready") return this.refresh();
    if (message.kind === "extent") return this.show(message.extent);
    const node = this.graph?.nodes.find(({ id }) => id === message.id);
    if (node?.cluster) {
      this.cluster = node.cluster.index;
      await this.refresh();
    } else if (node?.uri) {
      const { One, Beside } = vscode.ViewColumn;
      const viewColumn = this.panel?.viewColumn === One ? Beside : One;
      await vscode.commands.executeCommand("vscode.open", vscode.Uri.parse(node.uri), viewColumn);
    }
  }

  private async refresh(): Promise<void> {
    if (!this.panel?.visible) return;
    this.pending.cancel();
    const { token } = (this.pending = new vscode.CancellationTokenSource());
    const { extent, cluster } = this;
    const uri = (this.subject ?? vscode.workspace.workspaceFolders?.[0]?.uri)?.toString() ?? "";
    const params = extent === "workspace" ? { uri, cluster } : { uri, depth: extent };
    const graph = await this.server.query(protocol.graph, params, token);
    if (!token.isCancellationRequested) await this.send({ graph: graph ?? null, extent });
  }

  private async send(message: ToPage): Promise<void> {
    this.graph = message.graph;
    await this.panel?.webview.postMessage(message);
  }
}

/** The page holds no text from notes: that arrives as data, and is drawn or set as `textContent`. */
function page(webview: vscode.Webview, assets: vscode.Uri): string {
  const asset = (name: string) =>
    webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const source = webview.cspSource;
  return `<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy"
    content="default-src 'none'; script-src ${source}; style-src ${source} 'unsafe-inline'">
  <link rel="stylesheet" href="${asset("graph.css")}">
</head>
<body>
  <header>
    <h1 id="title"></h1>
    <nav aria-label="Extent">
      <button data-extent="1">Neighbours</button>
      <button data-extent="2">Two steps</button>
      <button data-extent="workspace">Workspace</button>
    </nav>
  </header>
  <main id="canvas"></main>
  <ul id="nodes" aria-label="Entities in the graph"></ul>
  <footer><ul id="legend" aria-label="Types"></ul><p id="note" role="status">Loading…</p></footer>
  <script src="${asset("graph.js")}"></script>
</body>
</html>`;
}
