import * as path from "node:path";
import * as vscode from "vscode";
import type { Server } from "./server/server";

/** The part of the API that arrived in VS Code 1.101, which is newer than the oldest we run on. */
interface McpApi {
  McpStdioServerDefinition?: new (
    label: string,
    command: string,
    args: string[],
    env: Record<string, string>,
    version: string,
  ) => object;
  lm?: {
    registerMcpServerDefinitionProvider?: (
      id: string,
      provider: {
        onDidChangeMcpServerDefinitions: vscode.Event<void>;
        provideMcpServerDefinitions: () => object[];
      },
    ) => vscode.Disposable;
  };
}

/** Offers `wikic mcp` for each workspace to the editor's own agent. */
export function offerMcpServers(server: Server): vscode.Disposable {
  const { lm, McpStdioServerDefinition: Definition } = vscode as McpApi;
  if (!lm?.registerMcpServerDefinitionProvider || !Definition) return vscode.Disposable.from();

  const changed = new vscode.EventEmitter<void>();
  let definitions: object[] = [];
  let offered = "";
  const listener = server.onDidChange((state) => {
    if (state.kind !== "ready" || !vscode.workspace.isTrusted) return;
    const { executable, version, status } = state;
    const offer = JSON.stringify([executable, version, status.roots]);
    if (offer === offered) return;
    offered = offer;
    definitions = status.roots.map((root) => {
      const folder = vscode.Uri.parse(root).fsPath;
      const label = `wikic (${path.basename(folder)})`;
      return new Definition(label, executable, ["-C", folder, "mcp"], {}, version);
    });
    changed.fire();
  });
  const provider = lm.registerMcpServerDefinitionProvider("wikic", {
    onDidChangeMcpServerDefinitions: changed.event,
    provideMcpServerDefinitions: () => definitions,
  });
  return vscode.Disposable.from(listener, provider, changed);
}
